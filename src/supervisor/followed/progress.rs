//! The evidence that a fault is gone. A turn that merely goes on, or ends, is none.

use crate::decision::{GateReason, Reason, RescueReason};
use crate::supervisor::Supervisor;
use crate::tools::catalogue::Kind;
use crate::tools::observation::{Observation, Status};
use crate::tools::work::CheckKind;
use crate::tools::work::checks::Doubt;

/// Only a call of the same sort makes up for one that failed: an edit does not show that a command works.
#[derive(Clone, PartialEq, Eq)]
enum Sort {
    Edit,
    Command,
    Tool(String),
}

/// What the agent has achieved so far. An intervention compares it with how things stood then.
#[derive(Clone, Default)]
pub struct Progress {
    /// The turn and the step.
    pub(super) position: (u32, u32),
    /// How many requests have begun.
    pub(super) request: u32,
    /// Attempts that the model finished with a call or a usable reply.
    whole_outputs: u32,
    good_calls: u32,
    /// Of those, the ones that did more than look.
    good_actions: u32,
    /// The sorts whose last action failed.
    failing: Vec<Sort>,
    has_failed_check: bool,
    /// The faults that the rescue told of, and that the last reply no longer has.
    pub(super) mended: Vec<RescueReason>,
}

impl Progress {
    pub fn note_whole_output(&mut self) {
        self.whole_outputs += 1;
    }

    pub fn note_call(&mut self, seen: &Observation) {
        let (call, is_good) = (&seen.call, seen.status == Status::Succeeded);
        self.good_calls += u32::from(is_good);
        if seen.is_running || call.kind.only_talks() || !(call.acts() || call.kind == Kind::Job) {
            return;
        }
        let sort = if call.edits() {
            Sort::Edit
        } else if call.runs_commands() {
            Sort::Command
        } else {
            Sort::Tool(call.tool.clone())
        };
        self.good_actions += u32::from(is_good);
        self.failing.retain(|failing| *failing != sort);
        self.failing.extend((!is_good).then_some(sort));
    }

    /// What failed for an earlier request says nothing of this one.
    pub fn begin_request(&mut self) {
        self.request += 1;
        self.failing.clear();
    }

    /// Whether the fault `reason`, which was found when things stood as in `then`, is shown to be gone.
    pub(super) fn shows_gone(&self, reason: &Reason, then: &Self) -> bool {
        use RescueReason::{FalseClaim, NoCall, OpenTodos, Unfinished};
        match reason {
            // Only another verdict of the same kind can say.
            Reason::Gate(GateReason::Review) | Reason::Judge(_) => false,
            Reason::Gate(_) => {
                self.good_actions > then.good_actions
                    && self.failing.is_empty()
                    && !self.has_failed_check
            }
            Reason::Rescue(reason @ (FalseClaim | OpenTodos)) => self.mended.contains(reason),
            Reason::Rescue(reason @ (Unfinished | NoCall)) => {
                self.mended.contains(reason) && self.good_calls > then.good_calls
            }
            _ => self.whole_outputs > then.whole_outputs,
        }
    }
}

impl Supervisor {
    pub fn progress(&self) -> Progress {
        let checks = &self.state.work.checks;
        let mut doubts = CheckKind::ALL
            .into_iter()
            .flat_map(|kind| checks.doubts(kind));
        Progress {
            position: (self.state.turn, self.state.step),
            has_failed_check: doubts.any(|doubt| !matches!(doubt, Doubt::NotRun(_))),
            mended: self.guards.rescue.mended().to_vec(),
            ..self.progress.clone()
        }
    }
}
