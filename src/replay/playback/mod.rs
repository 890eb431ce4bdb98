//! Showing one log's events to a supervisor, as the plugin would have shown them live.

mod attempts;
mod calls;
mod ledger;
mod live;
mod stream;

use std::collections::VecDeque;

use self::ledger::Ledger;
use self::live::Live;
use crate::decision::{Action, Decision, Excerpts, Guard};
use crate::guards::gate::StepStart;
use crate::guards::{Completion, Pending, Role};
use crate::model::Route;
use crate::replay::Options;
use crate::replay::log::event::{Event, Finished, Message};
use crate::replay::log::fault::Fault;
use crate::replay::log::header::Header;
use crate::replay::log::limits::MAX_LINE_BYTES;
use crate::replay::report::{Report, TurnResult};
use crate::settings::Settings;
use crate::supervisor::inbound::{Inbound, Sender};
use crate::supervisor::{Next, Stopping, Supervisor};
use crate::tools::call::Call;

/// More messages than open a step, and more calls than ever run at once.
const MAX_WAITING: usize = 1024;

enum Phase {
    BetweenSteps,
    /// The step's messages are still coming.
    Collecting {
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
    inbound: Vec<Message>,
    live: Live,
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
            live: Live::default(),
            chunks: Vec::new(),
            finished: None,
            calls: VecDeque::new(),
            last_words: String::new(),
        }
    }

    pub fn play(&mut self, event: Event) -> Result<(), Fault> {
        match event {
            Event::Restart { inherited } => {
                self.end_turn(TurnResult::Interrupted);
                self.supervisor = Supervisor::new(self.role);
                if inherited {
                    self.ledger.drop_inherited();
                }
            }
            Event::Title(title) => self.ledger.set_title(title),
            Event::Route(route) => {
                self.settle(None);
                self.route = Some(route);
            }
            Event::TurnStart { turn, seq, time } => {
                self.end_turn(TurnResult::Interrupted);
                self.ledger.begin_turn(turn, seq, time);
            }
            Event::TurnEnd(ending) => self.end_turn(ending),
            Event::GateHalt => {
                self.end_step();
                self.count_gate_halt();
                self.end_turn(TurnResult::Halted);
            }
            Event::StepStart { turn, step } => {
                self.end_step();
                self.phase = Phase::Collecting { turn, step };
            }
            Event::StepEnd => self.end_step(),
            Event::Compaction => self.supervisor.note_compaction(),
            Event::Inbound(message) => self.receive(message),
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
        self.end_turn(TurnResult::Open);
        self.ledger.close()
    }

    fn receive(&mut self, message: Message) {
        if message.sender == Sender::Backstop {
            self.ledger.note_backstop();
        }
        // A message in the middle of a step, such as the nudge after a cut, passes no hook.
        if !matches!(self.phase, Phase::Running) && self.inbound.len() < MAX_WAITING {
            self.inbound.push(message);
        }
    }

    /// Opens the step if its messages have only just ended. False outside of any step.
    fn enter_step(&mut self) -> bool {
        if let Phase::Collecting { turn, step } = self.phase {
            let messages = std::mem::take(&mut self.inbound);
            self.live.begin_step(&messages);
            // The turn would have ended here, had Backstop not sent it on.
            if step > 1 && self.live.has_notice() {
                self.stop(self.acting);
            }
            let inbound: Vec<_> = messages
                .iter()
                .map(|Message { sender, text, .. }| Inbound {
                    sender: *sender,
                    text,
                })
                .collect();
            let start = self
                .supervisor
                .begin_step(self.settings, turn, step, &inbound);
            if let Some(StepStart::Ask(unasked)) = start {
                self.leave_unasked(self.settings, *unasked);
            }
            self.collect();
            self.live.forget_notices();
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

    fn end_turn(&mut self, ending: TurnResult) {
        self.end_step();
        if matches!(ending, TurnResult::Completed | TurnResult::MaxTokens) {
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

    /// A halt that came with a last word is counted already. Any other leaves only its error in the log.
    fn count_gate_halt(&mut self) {
        self.ledger.note_backstop();
        if self.ledger.has_gate_halt() {
            return;
        }
        let (reason, steps_back) = self.live.halt();
        self.supervisor.note_gate_halt(self.settings, reason);
        for mut decision in self.supervisor.take_decisions() {
            decision.step = decision.step.saturating_sub(steps_back);
            self.ledger.record(decision, None, &self.last_words);
        }
    }

    fn stop(&mut self, settings: &Settings) {
        while let Some(next) = self.supervisor.stop(settings, Stopping::default()) {
            if let Next::Ask(unasked) = next {
                self.leave_unasked(settings, *unasked);
            }
        }
        self.collect();
    }

    /// Whatever follows from an opinion that nobody gave is only a candidate.
    fn leave_unasked(&mut self, settings: &Settings, unasked: Pending) {
        self.collect();
        self.supervisor
            .conclude(settings, unasked, Completion::default());
        for mut decision in self.supervisor.take_decisions() {
            if settings.second_opinion {
                decision.action = Action::Pass;
            }
            self.record(decision);
        }
    }

    fn collect(&mut self) {
        for decision in self.supervisor.take_decisions() {
            self.record(decision);
        }
    }

    fn record(&mut self, decision: Decision) {
        if let Some(decision) = self.live.reconcile(decision) {
            let excerpt = match &decision.details.text {
                Some(excerpts) if decision.guard() == Guard::Gate => evidence(excerpts),
                _ => self.last_words.clone(),
            };
            self.ledger.record(decision, None, &excerpt);
        }
    }
}

fn evidence(Excerpts { tried, failure, .. }: &Excerpts) -> String {
    let parts: Vec<_> = tried
        .last()
        .into_iter()
        .chain(failure)
        .map(String::as_str)
        .collect();
    parts.join(" → ")
}
