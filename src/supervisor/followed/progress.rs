//! The evidence that a fault is gone. A turn that merely goes on, or ends, is none.

use std::sync::Arc;

use crate::decision::{GateReason, Reason, RescueReason};
use crate::supervisor::Supervisor;
use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::observation::{Observation, Status};
use crate::tools::work::CheckKind;
use crate::tools::work::checks::Doubt;

/// More different calls than fail between a trip and the end of its turn. Beyond it the oldest is forgotten.
const MAX_FAILED_CALLS: usize = 64;

#[derive(Clone)]
struct FailedCall {
    call: Arc<Call>,
    /// Since it last failed, it has succeeded or a check has passed.
    is_mended: bool,
}

impl FailedCall {
    /// Whether `call` is the same call, the same command, or another edit of the same file.
    fn is_tried_by(&self, call: &Call) -> bool {
        match self.call.kind {
            kind if kind.writes() => call.retries(&self.call),
            Kind::Shell => call.command.subject == self.call.command.subject,
            _ => call.identity == self.call.identity,
        }
    }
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
    passed_checks: u32,
    /// The latest failure comes last.
    failed: Vec<FailedCall>,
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
        if !is_good {
            self.failed.retain(|failed| !failed.is_tried_by(call));
            if self.failed.len() == MAX_FAILED_CALLS {
                self.failed.remove(0);
            }
            self.failed.push(FailedCall {
                call: Arc::new(call.clone()),
                is_mended: false,
            });
        } else if !seen.is_running {
            let is_check = call.runs_a_check();
            self.passed_checks += u32::from(is_check);
            for failed in &mut self.failed {
                failed.is_mended |= is_check || failed.is_tried_by(call);
            }
        }
    }

    /// What failed for an earlier request says nothing of this one.
    pub fn begin_request(&mut self) {
        self.request += 1;
        self.failed.clear();
    }

    /// Whether the fault `reason`, which was found when things stood as in `then`, is shown to be gone.
    pub(super) fn shows_gone(&self, reason: &Reason, then: &Self) -> bool {
        use RescueReason::{FalseClaim, NoCall, OpenTodos, Unfinished};
        match reason {
            // Only another verdict of the same kind can say.
            Reason::Gate(GateReason::Review) | Reason::Judge(_) => false,
            Reason::Gate(_) => !self.has_failed_check && self.has_mended_trip(then),
            Reason::Rescue(reason @ (FalseClaim | OpenTodos)) => self.mended.contains(reason),
            Reason::Rescue(reason @ (Unfinished | NoCall)) => {
                self.mended.contains(reason) && self.good_calls > then.good_calls
            }
            _ => self.whole_outputs > then.whole_outputs,
        }
    }

    /// The call that tripped is the last that stood failed. With none, only a check can show anything.
    fn has_mended_trip(&self, then: &Self) -> bool {
        let tripped = then.failed.iter().rfind(|failed| !failed.is_mended);
        let mut failed = self.failed.iter();
        match tripped.and_then(|tripped| failed.rfind(|now| now.is_tried_by(&tripped.call))) {
            Some(now) => now.is_mended,
            None => self.passed_checks > then.passed_checks,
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
