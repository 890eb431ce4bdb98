//! The gate and tool calls: which it denies, and what it learns from those that run.

use super::patience::Patience;
use super::stuck::{Limits, Stuck};
use super::{Gate, Phase, tool_name, wording};
use crate::decision::{Action, Details, GateReason, Guard, Mode};
use crate::guards::Context;
use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::observation::{Observation, Status};

/// How the host names a call, and the Code Mode call that made it, if one did.
#[derive(Clone, Copy, Default)]
pub struct CallId<'a> {
    pub id: &'a str,
    pub parent: Option<&'a str>,
}

/// What the calls of the present step have come to.
#[derive(Default)]
pub(super) struct StepCalls {
    /// The rest of the step was written before the model saw this, so it still runs.
    pub tripped: Option<Stuck>,
    pub ran_a_call: bool,
    denied: Vec<String>,
    /// For each call that a Code Mode program made: its parent, and whether it succeeded.
    nested: Vec<(String, bool)>,
}

impl StepCalls {
    pub fn has_denials(&self) -> bool {
        !self.denied.is_empty()
    }

    /// Whether a program's result only passes on what its nested calls came to.
    fn only_relays(&self, id: &str, seen: &Observation) -> bool {
        let mut nested = self.nested.iter().filter(|(parent, _)| parent == id);
        nested.any(|&(_, succeeded)| !seen.is_error || !succeeded)
    }
}

impl Gate {
    /// The reason to deny `call`, if there is one.
    pub fn screen(&mut self, id: &str, call: &Call, context: &mut Context) -> Option<String> {
        if context.mode(Guard::Gate) != Mode::On {
            return None;
        }
        let language = context.language();
        let (reason, message) = match &mut self.phase {
            Phase::Halting(_) => (GateReason::LastWord, wording::no_more_tools(language)),
            _ if is_allowed(call, context) => return None,
            Phase::Open => (
                GateReason::Unchanged,
                wording::unchanged(self.hold.find(call)?, language),
            ),
            Phase::Asking {
                answers,
                repeated_itself,
                ..
            } => {
                let denial = match repeated_itself {
                    true => (GateReason::SameAnswers, wording::same_answers(language)),
                    false => (
                        GateReason::Unanswered,
                        wording::unanswered(&answers.missing(), language),
                    ),
                };
                answers.note_denial(&denial.1);
                denial
            }
        };
        self.step.denied.push(id.to_owned());
        let details = Details {
            tool: Some(tool_name(call)),
            ..Details::default()
        };
        context.decide(Action::Deny, reason, details);
        Some(message)
    }

    pub fn has_denied(&self, id: &str) -> bool {
        self.step.denied.iter().any(|denied| denied == id)
    }

    /// `output` is the text that the model got.
    pub fn observe(&mut self, id: CallId, seen: &Observation, output: &str, context: &Context) {
        if let Some(parent) = id.parent {
            self.step.nested.push((parent.to_owned(), !seen.is_error));
        }
        if self.has_denied(id.id)
            || self.step.only_relays(id.id, seen)
            || seen.status == Status::Void
        {
            return;
        }
        self.step.ran_a_call = true;
        if seen.call.acts() && !is_allowed(&seen.call, context) {
            self.patience = Patience::default();
        }
        self.hold.release(seen);
        self.problems.forget_solved(seen);
        self.rounds.observe(seen, output);
        self.history.add(seen, output);
        self.ground.record(self.steps, &seen.call);
        if self.step.tripped.is_none() {
            let limits = Limits::from(&context.settings.gate);
            let stuck = self.detector.record(self.steps, seen, &limits);
            self.step.tripped = stuck.or_else(|| self.overdue());
        }
    }

    /// A trip on a known failure that comes round too slowly for the detector to report it in time.
    fn overdue(&mut self) -> Option<Stuck> {
        if self.detector.saw_progress() {
            self.problems.note_progress();
        }
        let stuck = self
            .problems
            .follow(self.detector.latest()?, &self.ground)?;
        self.detector.count_afresh();
        Some(stuck)
    }
}

/// A Code Mode program passes, since the calls that it makes are gated. So does a call that only waits.
pub(super) fn is_allowed(call: &Call, context: &Context) -> bool {
    call.kind == Kind::Program
        || call.waits && !call.acts()
        || call.is_listed(&context.settings.gate.allowlist)
}
