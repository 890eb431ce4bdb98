//! The rule for an agent that answers a failed command with one failing guess after another.

use std::collections::VecDeque;

use super::streak::Streak;
use crate::tools::observation::{Failure, Observation};

/// This many steps without a failure are a look at the problem, and no longer guessing.
const CALM_STEPS: u64 = 3;
/// The failures that a new one is compared with.
const MEMORY: usize = 16;

#[derive(Debug, Default)]
pub struct DeadEnds {
    steps: Streak,
    /// What was run, and how it failed.
    tried: VecDeque<(u64, u64)>,
    /// Some failure came twice. A series of new errors is progress.
    went_back: bool,
}

impl DeadEnds {
    /// The steps that have failed since a command did, with no change or clean run between,
    /// once there are `needed`.
    pub fn record(&mut self, step: u64, seen: &Observation, needed: u32) -> Option<Streak> {
        let Some(failure) = &seen.failure else {
            if seen.call.acts() || seen.call.waits {
                *self = Self::default();
            }
            return None;
        };
        let (subject, how) = (seen.call.command.subject, failure.signature().digest());
        let progress = self
            .tried
            .iter()
            .any(|old| old.0 == subject && old.1 != how);
        if progress || seen.call.waits || step - self.steps.last > CALM_STEPS {
            *self = Self::default();
        }
        if self.tried.is_empty() && !matches!(failure, Failure::Exited(_)) {
            return None;
        }
        self.went_back |= self.tried.iter().any(|old| old.1 == how);
        self.tried.truncate(MEMORY - 1);
        self.tried.push_front((subject, how));
        self.steps.add(step);
        self.steps.at_least(needed).filter(|_| self.went_back)
    }
}
