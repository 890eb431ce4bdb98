//! The calls that tripped the gate, held until something changes, and the count that ends a turn
//! which does nothing but run into them.

use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::observation::{Observation, Status};

/// Steps that only hit denials or repeat a stuck call, before the turn ends.
pub const FUTILE_STEPS: u32 = 6;
/// Steps with any denial at all, so that a read beside each denied call is no way to go on forever.
pub const DENIED_STEPS: u32 = 24;
/// More than the longest cycle that the detector reports.
const MAX_HELD: usize = 16;

#[derive(Default)]
pub struct Hold {
    culprits: Vec<Observation>,
}

impl Hold {
    pub fn is_empty(&self) -> bool {
        self.culprits.is_empty()
    }

    pub fn add(&mut self, culprits: Vec<Observation>) {
        self.culprits.extend(culprits);
        self.culprits
            .drain(..self.culprits.len().saturating_sub(MAX_HELD));
    }

    pub fn holds(&self, call: &Call) -> bool {
        self.culprits
            .iter()
            .any(|held| held.call.identity == call.identity)
    }

    /// Whether `seen` is a stuck call with the same result once more.
    pub fn repeats(&self, seen: &Observation) -> bool {
        let same = |held: &Observation| {
            (held.call.identity, held.result) == (seen.call.identity, seen.result)
        };
        self.culprits.iter().any(same)
    }

    pub fn retain(&mut self, keep: impl Fn(&Call) -> bool) {
        self.culprits.retain(|held| keep(&held.call));
    }

    /// Frees each culprit for which `seen` changed something.
    pub fn release(&mut self, seen: &Observation, ran_acting_tool: bool) {
        if seen.status != Status::Succeeded {
            return;
        }
        let user_answered = matches!(seen.call.kind, Kind::Question | Kind::Plan);
        self.culprits.retain(|held| {
            if held.call.identity == seen.call.identity {
                return held.result == seen.result;
            }
            let failed_on = held
                .call
                .target
                .as_ref()
                .filter(|_| held.status == Status::Failed);
            !(ran_acting_tool
                || user_answered
                || failed_on.is_some_and(|file| seen.call.reads(file)))
        });
    }
}

/// What the calls of one step came to.
#[derive(Clone, Copy, Default)]
pub struct StepTally {
    pub denied: bool,
    pub repeated: bool,
    /// Some call ran that was no repeat.
    pub moved: bool,
}

#[derive(Default)]
pub struct Patience {
    futile: u32,
    denied: u32,
}

impl Patience {
    pub fn spend(&mut self, step: StepTally) {
        self.futile += u32::from((step.denied || step.repeated) && !step.moved);
        self.denied += u32::from(step.denied);
    }

    /// The number of steps that used it up, if they have.
    pub fn exhausted_by(&self) -> Option<u32> {
        if self.futile >= FUTILE_STEPS {
            Some(self.futile)
        } else {
            (self.denied >= DENIED_STEPS).then_some(self.denied)
        }
    }
}
