//! The rule for an agent that answers a failed command with one failing guess after another.

use super::memory::Memory;
use super::streak::Streak;
use crate::tools::observation::{FailureSource, Observation};

/// This many steps without a failure are a look at the problem, and no longer guessing.
const CALM_STEPS: u64 = 3;
/// The failures that a new one is compared with.
const KEPT_TRIES: usize = 16;

#[derive(Debug, Default)]
pub struct DeadEnds {
    steps: Streak,
    /// The subject of each command that was run, and how it failed.
    tried: Memory<u64, KEPT_TRIES>,
    /// Some failure came twice. A series of new errors is progress.
    went_back: bool,
}

impl DeadEnds {
    /// The steps that have failed since a command did, with no change or clean run between,
    /// once there are `needed`.
    pub fn record(&mut self, step: u64, seen: &Observation, needed: u32) -> Option<Streak> {
        let call = &seen.call;
        if call.waits || call.acts() && seen.failure.is_none() {
            *self = Self::default();
            return None;
        }
        let source = seen.failure_source().filter(|_| !seen.is_transient())?;
        let earlier = self.tried.0.peek(&call.command.subject);
        if earlier.is_some_and(|&gist| gist != seen.gist) || step - self.steps.last > CALM_STEPS {
            *self = Self::default();
        }
        if self.steps.count == 0 && source != FailureSource::Exit {
            return None;
        }
        self.went_back |= self.tried.0.iter().any(|(_, &gist)| gist == seen.gist);
        self.tried.0.put(call.command.subject, seen.gist);
        self.steps
            .add(step)
            .at_least(needed)
            .filter(|_| self.went_back)
    }
}
