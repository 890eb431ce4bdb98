//! The rule for polls in which nothing moves but the clock.

use std::collections::VecDeque;

use super::streak::Streak;
use crate::tools::digest;
use crate::tools::observation::Observation;

/// A round of polls has no more different calls than this.
const MEMORY: usize = 8;

#[derive(Debug, Default)]
pub struct Ticking {
    /// Calls with their results apart from times; latest first.
    known: VecDeque<u64>,
    steps: Streak,
}

impl Ticking {
    /// The steps since a result last differed in more than a time or a duration.
    pub fn record(&mut self, step: u64, what: u64, seen: &Observation) -> Streak {
        let key = digest::pair(what, seen.timeless);
        if !self.known.contains(&key) {
            self.known.truncate(MEMORY - 1);
            self.known.push_front(key);
            self.steps = Streak::default();
        }
        if seen.timeless != seen.result {
            self.steps.add(step);
        }
        self.steps
    }
}
