//! Showing one log's events to a supervisor, as the plugin would have shown them live.

use std::collections::VecDeque;

use super::Options;
use super::event::{Event, Finished, Stored, ToolResult};
use super::fault::Fault;
use super::header::Header;
use super::ledger::Ledger;
use super::limits::MAX_LINE_BYTES;
use super::output::Output;
use super::report::{Ending, Report};
use crate::audit::record::{Decision, Excerpts};
use crate::breaker::detector::{Loop, LoopKind};
use crate::gate::CallId;
use crate::gate::call::Call;
use crate::gate::observation::Outcome;
use crate::model::{Channel, Finish, Route};
use crate::settings::Settings;
use crate::supervisor::consultation::Closing;
use crate::supervisor::inbound::{Inbound, Sender};
use crate::supervisor::stop::{Move, Stopping};
use crate::supervisor::{Opening, Role, Supervisor};
use crate::text::{head, tail};

/// More messages than open a step, and more calls than ever run at once.
const MAX_WAITING: usize = 1024;
/// Enough to recognise a loop or a thought by.
const EXCERPT_CHARS: usize = 120;
/// dsh writes results with these codes when it repairs a log. No hook ever saw them.
const REPAIR_CODES: [&str; 2] = ["TOOL_NOT_STARTED", "TOOL_OUTCOME_UNKNOWN"];
/// A log knows a denial of ours only by its words. Code Mode wraps them in an error of its own.
const DENIALS: [&str; 2] = ["Backstop denied this call", "Backstop 拦截了这次调用"];
/// The reason of a cut that Backstop really made, before the log held enough to find the loop again.
const CUT_LIVE: &str = "cut-live";

enum Phase {
    BetweenSteps,
    /// The step's messages are still coming.
    Opening {
        turn: u32,
        step: u32,
    },
    Running,
}

struct RunningCall {
    id: String,
    parent: Option<String>,
    call: Box<Call>,
}

pub struct Playback<'a> {
    settings: &'a Settings,
    /// For where the log shows that Backstop did act, so that its budgets are spent as they were.
    acting: &'a Settings,
    role: Role,
    supervisor: Supervisor,
    ledger: Ledger<'a>,
    phase: Phase,
    route: Option<Route>,
    inbound: Vec<(Sender, String)>,
    chunks: Vec<u8>,
    finished: Option<Finished>,
    calls: VecDeque<RunningCall>,
    /// How the last reply ended, to show beside a rescue.
    last_words: String,
}

impl<'a> Playback<'a> {
    pub fn new(options: &'a Options, header: &Header, file: String) -> Self {
        Self {
            settings: &options.dry_run,
            acting: &options.acting,
            role: header.role(),
            supervisor: Supervisor::new(header.role()),
            ledger: Ledger::new(options, header, file),
            phase: Phase::BetweenSteps,
            route: None,
            inbound: Vec::new(),
            chunks: Vec::new(),
            finished: None,
            calls: VecDeque::new(),
            last_words: String::new(),
        }
    }

    pub fn play(&mut self, event: Event) -> Result<(), Fault> {
        match event {
            Event::Restart { inherited } => {
                self.end_turn(Ending::Interrupted);
                self.supervisor = Supervisor::new(self.role);
                if inherited {
                    self.ledger.disown();
                }
            }
            Event::Title(title) => self.ledger.entitle(title),
            Event::Route(route) => {
                self.settle(None);
                self.route = Some(route);
            }
            Event::TurnStart { seq, time } => {
                self.end_turn(Ending::Interrupted);
                self.ledger.begin_turn(seq, time);
            }
            Event::TurnEnd(ending) => self.end_turn(ending),
            Event::StepStart { turn, step } => {
                self.end_step();
                self.phase = Phase::Opening { turn, step };
            }
            Event::StepEnd => self.end_step(),
            Event::Inbound(sender, text) => self.receive(sender, text),
            _ if !self.enter_step() => {}
            Event::Chunks(lines) => {
                self.settle_if_finished();
                if self.chunks.len() + lines.len() > MAX_LINE_BYTES {
                    return Err(Fault::LongLine);
                }
                self.chunks.extend_from_slice(&lines);
            }
            Event::Finish(finished) => {
                self.settle_if_finished();
                self.finished = Some(finished);
            }
            Event::Settle(stored) => self.settle(stored),
            Event::Call { id, parent, call } => self.begin_call(RunningCall { id, parent, call }),
            Event::Result(result) => self.end_call(&result),
        }
        Ok(())
    }

    pub fn finish(mut self) -> Report {
        self.end_turn(Ending::Open);
        self.ledger.close()
    }

    fn receive(&mut self, sender: Sender, text: String) {
        if sender == Sender::Backstop {
            self.ledger.note_backstop();
        }
        // A message in the middle of a step, such as the nudge after a cut, passes no hook.
        if !matches!(self.phase, Phase::Running) && self.inbound.len() < MAX_WAITING {
            self.inbound.push((sender, text));
        }
    }

    /// Opens the step if its messages have only just ended. False outside of any step.
    fn enter_step(&mut self) -> bool {
        if let Phase::Opening { turn, step } = self.phase {
            let messages = std::mem::take(&mut self.inbound);
            // The turn would have ended here, had Backstop not sent it on.
            if step > 1
                && messages
                    .iter()
                    .any(|(sender, _)| *sender == Sender::Backstop)
            {
                self.stop(self.acting);
            }
            let inbound: Vec<_> = messages
                .iter()
                .map(|(sender, text)| Inbound {
                    sender: *sender,
                    text,
                })
                .collect();
            self.supervisor
                .begin_step(self.settings, turn, step, &inbound);
            self.collect();
            self.phase = Phase::Running;
        }
        matches!(self.phase, Phase::Running)
    }

    fn end_step(&mut self) {
        self.enter_step();
        self.settle(None);
        self.calls.clear();
        self.phase = Phase::BetweenSteps;
    }

    fn end_turn(&mut self, ending: Ending) {
        self.end_step();
        if matches!(ending, Ending::Completed | Ending::MaxTokens) {
            self.stop(self.settings);
        }
        // What a turn left undecided is not for the next one to answer.
        self.supervisor.stop(
            self.settings,
            Stopping {
                overtaken: true,
                ..Stopping::default()
            },
        );
        self.ledger.end_turn(ending, self.route.as_ref());
    }

    fn stop(&mut self, settings: &Settings) {
        while let Some(next) = self.supervisor.stop(settings, Stopping::default()) {
            if let Move::Consult(unasked) = next {
                self.supervisor
                    .conclude(settings, *unasked, Closing::default());
            }
        }
        for decision in self.supervisor.take_decisions() {
            self.ledger.record(decision, None, &self.last_words);
        }
    }

    /// A failed attempt leaves no message: only the next one shows that it is over.
    fn settle_if_finished(&mut self) {
        if self.finished.is_some() {
            self.settle(None);
        }
    }

    fn settle(&mut self, stored: Option<Stored>) {
        let finished = self.finished.take();
        let (output, finish) = match (stored, finished.map(|finished| finished.finish)) {
            (None, None) if self.chunks.is_empty() => return,
            (None, finish) => (
                Output::of_chunks(&self.chunks),
                finish.unwrap_or(Finish::Aborted),
            ),
            (
                Some(Stored {
                    mut output,
                    route,
                    interrupted,
                }),
                finish,
            ) => {
                self.route = route.or(self.route.take());
                if finish == Some(Finish::MaxTokens)
                    && Output::of_chunks(&self.chunks).before_call.is_some()
                {
                    output.begin_call();
                }
                (
                    output,
                    if interrupted {
                        Finish::Aborted
                    } else {
                        finish.unwrap_or_default()
                    },
                )
            }
        };
        self.chunks.clear();

        let opening = self
            .supervisor
            .begin_attempt(self.settings, self.route.clone());
        self.collect();
        let is_ours = finished.is_some_and(|finished| finished.is_ours);
        if is_ours {
            self.ledger.note_backstop();
        }
        let chars = output
            .runs
            .iter()
            .map(|(_, run)| run.chars().count() as u64)
            .sum();
        self.ledger.count_output(chars);
        if opening == Opening::Watch {
            self.watch(&output, chars, is_ours);
        }
        let reply = output.into_reply(finish);
        if !reply.runs_tools() {
            let words = Some(reply.said())
                .filter(|said| !said.is_empty())
                .unwrap_or(reply.thought());
            tail(words, EXCERPT_CHARS).clone_into(&mut self.last_words);
        }
        self.supervisor.end_attempt(self.settings, reply);
        self.collect();
    }

    /// Streams an attempt past the breaker. Of its `chars`, those after an alarm would have been saved.
    fn watch(&mut self, output: &Output, chars: u64, was_cut: bool) {
        let runs = output.watched();
        let chars_of = |runs: &[(Channel, String)], only: Option<Channel>| -> u64 {
            let chosen = runs
                .iter()
                .filter(|(channel, _)| only.is_none_or(|only| only == *channel));
            chosen.map(|(_, run)| run.chars().count() as u64).sum()
        };
        for (index, (channel, run)) in runs.iter().enumerate() {
            let mut units = vec![0; run.len()];
            let length = encoding_rs::mem::convert_str_to_utf16(run, &mut units);
            let found = self.supervisor.delta(*channel, &units[..length]);
            // The delta that raised a live alarm never reached the log.
            let unseen = (was_cut && index + 1 == runs.len()).then(|| Loop {
                kind: LoopKind::Cycle,
                at: chars_of(runs, Some(*channel)),
                length: 0,
            });
            let Some(alarm) = found.or(unseen) else {
                continue;
            };
            self.supervisor.cut(
                if was_cut { self.acting } else { self.settings },
                *channel,
                &alarm,
            );

            let within = alarm
                .at
                .saturating_sub(chars_of(&runs[..index], Some(*channel)));
            let after = chars.saturating_sub(chars_of(&runs[..index], None) + within);
            for mut decision in self.supervisor.take_decisions() {
                if found.is_none() {
                    (decision.reason, decision.details.length) = (CUT_LIVE.into(), None);
                }
                self.ledger.record(
                    decision,
                    Some(after),
                    tail(head(run, within as usize), EXCERPT_CHARS),
                );
            }
            return;
        }
    }

    fn begin_call(&mut self, running: RunningCall) {
        if running.parent.is_none() {
            self.ledger.count_call();
        }
        if self.supervisor.screens() {
            self.supervisor
                .screen(self.settings, &running.id, &running.call);
            self.collect();
        }
        if self.calls.len() == MAX_WAITING {
            self.calls.pop_front();
        }
        self.calls.push_back(running);
    }

    fn end_call(
        &mut self,
        ToolResult {
            id,
            output,
            is_error,
            code,
        }: &ToolResult,
    ) {
        let index = self.calls.iter().position(|running| running.id == *id);
        let Some(RunningCall { id, parent, call }) =
            index.and_then(|index| self.calls.remove(index))
        else {
            return;
        };
        let code = code.as_deref();
        if *is_error && DENIALS.iter().any(|denial| output.contains(denial)) {
            self.ledger.note_backstop();
        } else if !code.is_some_and(|code| REPAIR_CODES.contains(&code)) {
            let outcome = Outcome {
                output,
                is_error: *is_error,
                exit_code: None,
                code,
            };
            self.supervisor.observe(
                self.settings,
                CallId {
                    id: &id,
                    parent: parent.as_deref(),
                },
                *call,
                &outcome,
            );
            self.collect();
        }
    }

    /// Takes the gate's decisions, which bring their own evidence.
    fn collect(&mut self) {
        for decision in self.supervisor.take_decisions() {
            let excerpt = evidence(&decision);
            self.ledger.record(decision, None, &excerpt);
        }
    }
}

fn evidence(decision: &Decision) -> String {
    let Some(Excerpts { tried, failure, .. }) = &decision.details.text else {
        return String::new();
    };
    let parts: Vec<_> = tried
        .last()
        .into_iter()
        .chain(failure)
        .map(String::as_str)
        .collect();
    parts.join(" → ")
}
