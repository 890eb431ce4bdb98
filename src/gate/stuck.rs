//! Deciding when experiments have stopped converging.

use std::collections::VecDeque;

use serde::Serialize;

use super::call::{Call, Kind};
use super::observation::{Observation, Status};

const WINDOW: usize = 12;

/// The user's settings for when to trip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub failure_threshold: u32,
    pub repeat_threshold: u32,
    pub strict: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            failure_threshold: 2,
            repeat_threshold: 2,
            strict: false,
        }
    }
}

/// The way in which an agent is stuck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// Tools keep failing on one problem.
    ToolErrors,
    /// Commands keep failing in the same way.
    SameFailure,
    /// One call is repeated, with one result.
    Repeat,
    /// Several calls take turns, and bring nothing new.
    Cycle,
    /// What is polled or waited for does not change.
    Poll,
}

/// Why the gate trips.
#[derive(Clone, Debug)]
pub struct Stuck {
    pub rule: Rule,
    /// How many attempts came to the same thing.
    pub count: u32,
    /// A few distinct calls for the evidence, oldest first.
    pub tried: Vec<Call>,
    /// One readable line of what kept failing.
    pub failure: Option<String>,
    /// The very calls that tripped it.
    pub culprits: Vec<Observation>,
}

/// Watches one agent's calls.
#[derive(Debug, Default)]
pub struct StuckDetector {
    recent: VecDeque<(u64, Observation)>,
}

impl StuckDetector {
    /// Takes the next result. Calls with one `step` are one attempt. Starts afresh after a report.
    pub fn record(&mut self, step: u64, seen: &Observation, limits: &Limits) -> Option<Stuck> {
        if seen.status == Status::Void || self.recent.back().is_some_and(|last| last.0 == step) {
            return None;
        }
        self.recent.push_back((step, seen.clone()));
        if self.recent.len() > WINDOW {
            self.recent.pop_front();
        }
        let past = || self.recent.iter().rev().map(|(_, old)| old);
        let same = |old: &&Observation| old.result == seen.result;
        let repeats = past()
            .take_while(|old| same(old) && old.call.identity == seen.call.identity)
            .count() as u32;
        let failures = past().filter(|old| old.status == Status::Failed);
        let (rule, count, needed) = if seen.call.waits || seen.call.kind == Kind::Poll {
            (Rule::Poll, repeats, 10)
        } else if repeats >= limits.repeat_threshold.max(2) || seen.status != Status::Failed {
            (Rule::Repeat, repeats, limits.repeat_threshold.max(2))
        } else if seen.call.command.is_empty() {
            let count = failures
                .filter(|old| old.call.target == seen.call.target)
                .count();
            (Rule::ToolErrors, count as u32, limits.failure_threshold)
        } else {
            (
                Rule::SameFailure,
                failures.filter(same).count() as u32,
                limits.failure_threshold.saturating_add(1),
            )
        };
        (count >= needed).then(|| {
            self.recent.clear();
            Stuck {
                rule,
                count,
                tried: vec![seen.call.clone()],
                failure: seen.failure.clone(),
                culprits: vec![seen.clone()],
            }
        })
    }
}
