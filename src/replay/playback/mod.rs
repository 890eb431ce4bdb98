//! Showing one log's events to a supervisor, as the plugin would have shown them live.

mod attempts;
mod calls;
mod ledger;
mod limits;
mod stream;

use std::collections::VecDeque;

use self::ledger::Ledger;
use crate::decision::{Action, Decision, Excerpts, GateReason, Guard};
use crate::guards::limits::Usage;
use crate::guards::{Completion, Pending, Role};
use crate::model::Route;
use crate::replay::Options;
use crate::replay::log::act::Act;
use crate::replay::log::event::{Event, Finished, LoggedCall, Message};
use crate::replay::log::fault::Fault;
use crate::replay::log::header::Header;
use crate::replay::log::limits::MAX_LINE_BYTES;
use crate::replay::report::{Report, TurnResult};
use crate::replay::subagents::{Step, Subagents};
use crate::settings::Settings;
use crate::supervisor::inbound::{Inbound, Sender};
use crate::supervisor::{Next, Stopping, Supervisor};

/// More messages than open a step, and more calls than ever run at once.
const MAX_WAITING: usize = 1024;

enum Phase {
    BetweenSteps,
    /// The step's messages are still coming.
    Collecting,
    Running,
}

pub struct Playback<'a> {
    settings: &'a Settings,
    role: Role,
    parent: Option<String>,
    subagents: &'a Subagents,
    /// Those of its subagents that are still to be counted, the earliest last.
    steps_below: Vec<Step>,
    supervisor: Supervisor,
    ledger: Ledger<'a>,
    phase: Phase,
    now_ms: u64,
    route: Option<Route>,
    inbound: Vec<Message>,
    /// The turn and the step under way, and the last ones in which the model sent anything.
    position: (u32, u32),
    answered: (u32, u32),
    /// Of the last decision by which Backstop ended a turn.
    halted: Option<(u32, u32)>,
    chunks: Vec<u8>,
    finished: Option<Finished>,
    calls: VecDeque<LoggedCall>,
    /// How the last reply ended, to show beside a rescue.
    last_words: String,
}

impl<'a> Playback<'a> {
    pub fn new(
        options: &'a Options,
        subagents: &'a Subagents,
        header: &Header,
        file: String,
    ) -> Self {
        Self {
            settings: &options.settings,
            role: header.role(),
            parent: header.parent_session.clone(),
            subagents,
            steps_below: match header.role() {
                Role::Root => subagents.take_steps_below(&header.id),
                Role::Subagent => Vec::new(),
            },
            supervisor: Supervisor::new(header.role()),
            ledger: Ledger::new(options, header, file),
            phase: Phase::BetweenSteps,
            now_ms: 0,
            route: None,
            inbound: Vec::new(),
            position: (0, 0),
            answered: (0, 0),
            halted: None,
            chunks: Vec::new(),
            finished: None,
            calls: VecDeque::new(),
            last_words: String::new(),
        }
    }

    pub fn play(&mut self, event: Event) -> Result<(), Fault> {
        match event {
            Event::Restart { inherited, time } => {
                self.count_subagents_until(time);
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
                self.count_subagents_until(time);
                self.end_turn(TurnResult::Interrupted);
                self.ledger.begin_turn(turn, seq, time);
                // A person may have spoken since, which only the log at the top shows.
                if self.role == Role::Subagent {
                    *self.supervisor.usage() = Usage::default();
                }
            }
            Event::TurnEnd(ending, act) => {
                self.end_step();
                if let Some(act) = act {
                    self.record_act(act);
                }
                self.end_turn(ending);
            }
            Event::StepStart { turn, step, time } => {
                self.end_step();
                self.count_subagents_until(time);
                self.advance_to(time);
                (self.phase, self.position) = (Phase::Collecting, (turn, step));
                self.ledger.count_step(self.now_ms);
            }
            Event::StepEnd => self.end_step(),
            Event::Compaction => self.supervisor.note_compaction(),
            Event::Inbound(message) => self.receive(message),
            _ if !self.enter_step() => {}
            Event::Time(time) => {
                self.advance_to(time);
            }
            Event::Approval(time) => {
                let waited = self.advance_to(time);
                self.supervisor.leave_out_wait(waited);
            }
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
            Event::Call(call) => self.begin_call(call),
            Event::Result(result) => self.end_call(&result),
        }
        Ok(())
    }

    pub fn finish(mut self) -> Report {
        self.count_subagents_until(i64::MAX);
        self.end_turn(TurnResult::Open);
        if let (Role::Subagent, Some(parent)) = (self.role, self.parent) {
            self.ledger.hand_up_steps(parent, self.subagents);
        }
        self.ledger.close()
    }

    /// Gives the milliseconds that have passed. A clock that was set back stands still.
    fn advance_to(&mut self, time: i64) -> u64 {
        let passed = u64::try_from(time).unwrap_or(0).saturating_sub(self.now_ms);
        self.now_ms += passed;
        self.supervisor.set_time(self.now_ms);
        passed
    }

    fn receive(&mut self, message: Message) {
        match self.phase {
            // A message in the middle of a step, such as the nudge after a cut, passes no hook.
            Phase::Running => {
                if let Some(act) = message.act {
                    self.settle_if_finished();
                    self.record_act(act);
                }
            }
            _ if self.inbound.len() < MAX_WAITING => self.inbound.push(message),
            _ => {}
        }
    }

    /// Opens the step if its messages have only just ended. False outside of any step.
    fn enter_step(&mut self) -> bool {
        if matches!(self.phase, Phase::Collecting) {
            self.phase = Phase::Running;
            let messages = std::mem::take(&mut self.inbound);
            self.begin_step(&messages);
            for act in messages.into_iter().filter_map(|message| message.act) {
                self.record_act(act);
            }
        }
        matches!(self.phase, Phase::Running)
    }

    fn begin_step(&mut self, messages: &[Message]) {
        let inbound = Vec::from_iter(messages.iter().map(|message| {
            Inbound {
                sender: message
                    .sender
                    .sent_by(message.from.as_deref(), self.parent.as_deref()),
                text: &message.text,
            }
        }));
        let is_request =
            |message: &Inbound| message.sender == Sender::User && !message.only_says_go_on();
        if inbound.iter().any(is_request) {
            self.ledger.begin_request();
        }
        let (turn, step) = self.position;
        let start = self
            .supervisor
            .begin_step(self.settings, turn, step, &inbound);
        if let Some(unasked) = start {
            self.leave_unasked(*unasked);
        }
        self.go_on_after_limit();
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
            self.stop();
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

    /// One halt shows in its last word, in its error, and in each wake-up that it then holds back.
    fn record_act(&mut self, mut act: Act) {
        let halted_here = self.halted.filter(|(turn, _)| *turn == self.position.0);
        let position = act.position.or(halted_here).unwrap_or(self.answered);
        if act.ends_turn() && self.halted.replace(position) == Some(position) {
            return;
        }
        // An error without a mark or a last word came after an idle round, or else failed the step unsent.
        if act.guard == Guard::Gate
            && act.position.is_none()
            && matches!(self.phase, Phase::BetweenSteps)
        {
            let is_idle = self.answered == self.position;
            act.reason = Some(
                if is_idle {
                    GateReason::IdleRounds
                } else {
                    GateReason::NoWayForward
                }
                .into(),
            );
        }
        self.ledger
            .record_act(act, position, self.route.as_ref(), &self.last_words);
    }

    fn stop(&mut self) {
        while let Some(next) = self.supervisor.stop(self.settings, Stopping::default()) {
            if let Next::Ask(unasked) = next {
                self.leave_unasked(*unasked);
            }
        }
        self.collect();
    }

    /// Whatever follows from an opinion that nobody gave is only a candidate.
    fn leave_unasked(&mut self, unasked: Pending) {
        self.collect();
        self.supervisor
            .conclude(self.settings, unasked, Completion::default());
        for mut decision in self.supervisor.take_decisions() {
            if self.settings.second_opinion && decision.action.steps_in() {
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
        let excerpt = match &decision.details.text {
            Some(excerpts) if decision.guard() == Guard::Gate => evidence(excerpts),
            _ => self.last_words.clone(),
        };
        self.ledger.record(decision, None, &excerpt);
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
