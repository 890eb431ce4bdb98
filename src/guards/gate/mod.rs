//! The gate: stops an agent that keeps attacking one problem the same way.

mod hold;
pub mod questions;
pub mod stuck;
pub mod wording;

use super::{Context, ErrorCode, Interruption, Notice};
use crate::decision::{Action, Details, Excerpts, GateReason, Guard, Mode};
use crate::text::one_line;
use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::observation::{Observation, Status};
use hold::{Hold, Patience, StepTally};
use questions::{Answers, Question};
use stuck::{Limits, Stuck, StuckDetector};

/// A tool's name is the model's to make up, so the audit file gets only so much of it.
const TOOL_NAME_CHARS: usize = 64;

/// How the host names a call, and the `run_code` call that made it, if one did.
#[derive(Clone, Copy)]
pub struct CallId<'a> {
    pub id: &'a str,
    pub parent: Option<&'a str>,
}

#[derive(Default)]
enum Phase {
    #[default]
    Open,
    /// The rest of this step was written before the model saw the failure, so it still runs.
    Tripped(Stuck),
    Asking(Answers),
}

#[derive(Default)]
struct Step {
    tally: StepTally,
    denied: Vec<String>,
    /// For each call made by `run_code`: its parent, and whether it succeeded.
    nested: Vec<(String, bool)>,
}

#[derive(Default)]
pub struct Gate {
    detector: StuckDetector,
    phase: Phase,
    hold: Hold,
    patience: Patience,
    steps: u64,
    step: Step,
}

impl Gate {
    /// The questions that are still open, if the gate is waiting for answers.
    pub fn missing(&self) -> Vec<Question> {
        match self.phase {
            Phase::Asking(answers) => answers.missing(),
            _ => Vec::new(),
        }
    }

    /// Whether any call could be denied now.
    pub fn is_shut(&self) -> bool {
        match self.phase {
            Phase::Open => !self.hold.is_empty(),
            Phase::Tripped(_) => false,
            Phase::Asking(_) => true,
        }
    }

    /// New work that is not the user's: the gate stays as it is, with its patience restored.
    pub fn renew(&mut self) {
        self.patience = Patience::default();
        self.step = Step::default();
    }

    /// Lifts the gate for the user. False if there was nothing to lift.
    pub fn unlock(&mut self, context: &mut Context) -> bool {
        let was_pending = self.is_shut() || matches!(self.phase, Phase::Tripped(_));
        if was_pending {
            self.lift();
            context.decide(Action::Unlock, GateReason::User, Details::default());
        }
        was_pending
    }

    /// Closes the books on the last step, and asks the questions if it tripped the gate.
    pub fn begin_step(&mut self, context: &mut Context) -> Option<Notice> {
        self.steps += 1;
        let tally = std::mem::take(&mut self.step).tally;
        if self.is_shut() {
            self.patience.spend(tally);
        }
        if matches!(self.phase, Phase::Open) && tally.moved {
            // A call that is never denied is held only to count its repeats, and those have stopped.
            self.hold.retain(|call| !is_allowed(call, context));
        }
        let notice = match &self.phase {
            Phase::Tripped(stuck) if context.mode(Guard::Gate) != Mode::Off => {
                let trip = context.draft(Action::Trip, stuck.rule, evidence(stuck));
                let notice = context.instruct(trip, wording::trip(stuck, context.language()));
                self.phase = Phase::Asking(Answers::default());
                notice
            }
            _ => None,
        };
        if context.mode(Guard::Gate) != Mode::On || !self.is_shut() {
            self.lift();
            return None;
        }
        notice
    }

    /// Ends a turn that the gate cannot get moving. The next one starts with the gate open.
    pub fn halt(&mut self, context: &mut Context) -> Option<Interruption> {
        let steps = self.patience.exhausted_by()?;
        let message = wording::halt(steps, &self.missing(), context.language());
        *self = Self::default();
        let details = Details {
            count: Some(steps),
            ..Details::default()
        };
        context
            .decide(Action::Halt, GateReason::NoWayForward, details)
            .then_some(Interruption {
                code: ErrorCode::STUCK,
                message,
                retry: None,
            })
    }

    pub fn read_reply(&mut self, reply: &str, context: &mut Context) {
        let Phase::Asking(answers) = &mut self.phase else {
            return;
        };
        answers.read(reply);
        if answers.missing().is_empty() {
            self.phase = Phase::Open;
            context.decide(Action::Unlock, GateReason::Answered, Details::default());
        }
    }

    /// The reason to deny `call`, if there is one.
    pub fn screen(&mut self, id: &str, call: &Call, context: &mut Context) -> Option<String> {
        if !self.is_shut() || context.mode(Guard::Gate) != Mode::On || is_allowed(call, context) {
            return None;
        }
        let (reason, message) = match self.phase {
            Phase::Asking(answers) => (
                GateReason::Unanswered,
                wording::unanswered(&answers.missing(), context.language()),
            ),
            _ if self.hold.holds(call) => (
                GateReason::Unchanged,
                wording::unchanged(context.language()),
            ),
            _ => return None,
        };
        self.step.denied.push(id.to_owned());
        self.step.tally.denied = true;
        let details = Details {
            tool: Some(tool_name(call)),
            ..Details::default()
        };
        context.decide(Action::Deny, reason, details);
        Some(message)
    }

    pub fn check(&mut self, _: &crate::model::ModelOutput, _: &mut Context) -> super::Check {
        super::Check::Pass
    }

    pub fn conclude(&mut self, settled: super::Settled, context: &mut Context) -> super::Check {
        context.record(settled.draft);
        super::Check::Pass
    }

    pub fn has_denied(&self, id: &str) -> bool {
        self.step.denied.iter().any(|denied| denied == id)
    }

    pub fn observe(&mut self, id: CallId, seen: &Observation, _: &str, context: &Context) {
        if let Some(parent) = id.parent {
            self.step.nested.push((parent.to_owned(), !seen.is_error));
        }
        if self.has_denied(id.id) || self.only_relays(id, seen) {
            return;
        }
        if seen.status == Status::Void {
            return;
        }
        let repeats = self.hold.repeats(seen);
        if repeats && self.is_shut() {
            self.step.tally.repeated = true;
            return;
        }
        let ran_acting_tool = !is_allowed(&seen.call, context) && !seen.call.kind.is_harmless();
        self.step.tally.moved = true;
        self.hold.release(seen, ran_acting_tool);
        if ran_acting_tool {
            self.patience = Patience::default();
        }
        if matches!(self.phase, Phase::Tripped(_)) {
            return;
        }
        let limits = Limits::from(&context.settings.gate);
        if let Some(stuck) = self.detector.record(self.steps, seen, &limits) {
            self.hold.add(stuck.culprits.clone());
            if matches!(self.phase, Phase::Open) {
                self.phase = Phase::Tripped(stuck);
            }
        }
    }

    /// Whether a `run_code` result only passes on what its nested calls came to.
    fn only_relays(&self, id: CallId, seen: &Observation) -> bool {
        let mut nested = self
            .step
            .nested
            .iter()
            .filter(|(parent, _)| parent == id.id);
        nested.any(|&(_, succeeded)| !seen.is_error || !succeeded)
    }

    fn lift(&mut self) {
        self.phase = Phase::Open;
        self.hold = Hold::default();
        self.patience = Patience::default();
    }
}

/// Code Mode's program always passes, and the calls that it makes are gated.
fn is_allowed(call: &Call, context: &Context) -> bool {
    call.kind == Kind::Program || call.is_listed(&context.settings.gate.allowlist)
}

fn tool_name(call: &Call) -> String {
    one_line(&call.tool, TOOL_NAME_CHARS)
}

/// A line for each call that was tried.
pub fn tried(stuck: &Stuck) -> Vec<String> {
    stuck
        .tried
        .iter()
        .map(|call| format!("{} {}", tool_name(call), call.preview))
        .collect()
}

fn evidence(stuck: &Stuck) -> Details {
    Details {
        tool: stuck.culprits.last().map(|seen| tool_name(&seen.call)),
        count: Some(stuck.count),
        text: Some(Excerpts {
            tried: tried(stuck),
            failure: stuck.failure.clone(),
            fix: None,
        }),
        ..Details::default()
    }
}
