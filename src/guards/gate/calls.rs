//! The gate and tool calls: which it denies, and what it learns from those that run.

use super::stuck::{Stuck, Thresholds};
use super::{Gate, Phase, tool_name, wording};
use crate::decision::{Action, Details, GateReason, Guard, Mode};
use crate::guards::{Context, Role};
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
    ran: u32,
    /// The calls that waited on purpose, and did not fail.
    waited: u32,
    denied: Vec<String>,
    /// For each call that a Code Mode program made: its parent, and whether it succeeded.
    nested: Vec<(String, bool)>,
}

impl StepCalls {
    pub fn ran_a_call(&self) -> bool {
        self.ran > 0
    }

    pub fn only_waited(&self) -> bool {
        self.ran_a_call() && self.waited == self.ran
    }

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
        let language = context.language();
        let (reason, message) = match &mut self.phase {
            _ if context.state.halt.is_last_word() => {
                (GateReason::LastWord, wording::no_more_tools(language))
            }
            _ if context.mode(Guard::Gate) != Mode::On || is_allowed(call, context) => return None,
            Phase::Open => (
                GateReason::Unchanged,
                wording::unchanged(self.hold.find(call)?, language),
            ),
            Phase::Repeated => (GateReason::SameAnswers, wording::same_answers(language)),
            Phase::Asking { answers, .. } => {
                let denial = wording::unanswered(&answers.missing(), language);
                answers.note_denial(&denial);
                (GateReason::Unanswered, denial)
            }
        };
        self.step.denied.push(id.to_owned());
        let details = Details {
            tool: Some(tool_name(call)),
            ..Details::default()
        };
        let mut denial = context.draft(Action::Deny, reason, details);
        // A limit has its last word whatever the gate's mode.
        denial.dry_run = false;
        context.record(denial);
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
        if self.has_denied(id.id) || self.step.only_relays(id.id, seen) {
            return;
        }
        // A refused approval is no failure to the rules, but a review has to see that it keeps coming.
        self.excerpt.add_call(seen, output);
        if seen.status == Status::Void {
            return;
        }
        self.step.ran += 1;
        self.step.waited += u32::from(seen.call.waits && seen.status != Status::Failed);
        let thresholds = Thresholds::from(&context.settings.gate);
        let stuck = self.detector.record(self.steps, seen, &thresholds);
        self.step.tripped = self.step.tripped.take().or(stuck);
        self.hold.release(seen);
        self.problems.forget_solved(seen);
        self.rounds.observe(seen, output, &mut self.detector);
    }
}

/// A Code Mode program passes, since the calls that it makes are gated. So does a call that only waits,
/// and a subagent's message, which is how it finishes.
pub(super) fn is_allowed(call: &Call, context: &Context) -> bool {
    call.kind == Kind::Program
        || call.waits && !call.acts()
        || call.kind == Kind::Message && context.state.role == Role::Subagent
        || call.is_listed(&context.settings.gate.allowlist)
}
