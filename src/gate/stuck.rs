//! Deciding when experiments have stopped converging.

mod dead_ends;
mod repeats;
mod same_failure;
mod streak;
#[cfg(test)]
mod tests;
mod ticking;
mod tool_errors;

use std::collections::VecDeque;

use serde::Serialize;

use self::dead_ends::DeadEnds;
use self::repeats::Repeats;
use self::same_failure::SameFailure;
use self::streak::Streak;
use self::tool_errors::ToolErrors;
use super::call::Call;
use super::observation::{Observation, Status};

/// The calls that evidence is drawn from.
const KEPT_CALLS: usize = 24;
/// Evidence has to stay short.
const MAX_TRIED: usize = 5;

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
    /// Guess after guess fails, with nothing changed between.
    DeadEnds,
    /// One call is repeated, with one result.
    Repeat,
    /// Several calls take turns, and bring nothing new.
    Cycle,
    /// What is polled or waited for does not change.
    Poll,
    /// Changes are thrown away again and again.
    Undo,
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
    step: Option<u64>,
    /// Counts the steps that had a call. The host's own numbers may skip or start again.
    attempt: u64,
    /// The current step has been reported, and the rest of its calls belong to that report.
    reported: bool,
    recent: VecDeque<(u64, Observation)>,
    failures: Failures,
    repeats: Repeats,
}

/// The rules that count failures.
#[derive(Debug, Default)]
struct Failures {
    tool_errors: ToolErrors,
    same_failure: SameFailure,
    dead_ends: DeadEnds,
    /// Every tool error, for the strict rule.
    all_errors: Streak,
}

impl Failures {
    fn record(
        &mut self,
        attempt: u64,
        seen: &Observation,
        limits: &Limits,
    ) -> Option<(Rule, Streak)> {
        let threshold = limits.failure_threshold.max(1);
        if limits.strict {
            seen.is_error.then(|| self.all_errors.add(attempt))?;
            return Some((Rule::ToolErrors, self.all_errors.at_least(threshold)?));
        }
        if seen.call.tool == "ask_user_question" && seen.status == Status::Succeeded {
            *self = Self::default();
        }
        // The first sighting of a command's failure only shows the problem.
        let sightings = threshold.saturating_add(1);
        // Failures that differ are weaker evidence, so it takes twice as many.
        let dead_ends = sightings.saturating_mul(2);
        [
            (
                Rule::ToolErrors,
                self.tool_errors.record(attempt, seen),
                threshold,
            ),
            (
                Rule::SameFailure,
                self.same_failure.record(attempt, seen),
                sightings,
            ),
            (
                Rule::DeadEnds,
                self.dead_ends.record(attempt, seen),
                dead_ends,
            ),
        ]
        .into_iter()
        .find_map(|(rule, streak, needed)| Some((rule, streak?.at_least(needed)?)))
    }
}

impl StuckDetector {
    /// Takes the next result. Calls with one `step` are one attempt. Starts afresh after a report.
    pub fn record(&mut self, step: u64, seen: &Observation, limits: &Limits) -> Option<Stuck> {
        if seen.status == Status::Void {
            return None;
        }
        if self.step.replace(step) != Some(step) {
            self.attempt += 1;
            self.reported = false;
        }
        if self.reported {
            return None;
        }
        if self.recent.len() == KEPT_CALLS {
            self.recent.pop_front();
        }
        self.recent.push_back((self.attempt, seen.clone()));

        let failing = self.failures.record(self.attempt, seen, limits);
        let repeating = self.repeats.record(self.attempt, seen, limits);
        let (rule, streak) = failing.or(repeating)?;
        let stuck = self.report(rule, streak, seen);
        *self = Self {
            step: self.step,
            reported: true,
            ..Self::default()
        };
        Some(stuck)
    }

    fn report(&self, rule: Rule, streak: Streak, last: &Observation) -> Stuck {
        let newest_first = self.recent.iter().rev();
        let tried = newest_first
            .take_while(|(attempt, _)| *attempt >= streak.first)
            .map(|(_, seen)| seen);
        let (tried, culprits) = match rule {
            Rule::ToolErrors | Rule::SameFailure | Rule::DeadEnds => (
                distinct(
                    tried.filter(|seen| seen.status == Status::Failed || seen.call.acts()),
                    MAX_TRIED,
                ),
                vec![last],
            ),
            Rule::Undo => (distinct(tried, MAX_TRIED), vec![last]),
            Rule::Repeat | Rule::Cycle | Rule::Poll => (
                distinct(tried.clone(), MAX_TRIED),
                distinct(tried, KEPT_CALLS),
            ),
        };
        let failure = culprits.iter().rev().find_map(|seen| seen.failure.as_ref());
        Stuck {
            rule,
            count: streak.count,
            tried: tried.into_iter().map(|seen| seen.call.clone()).collect(),
            failure: failure.map(|failure| failure.signature().line.clone()),
            culprits: culprits.into_iter().cloned().collect(),
        }
    }
}

/// The latest `most` different calls, oldest first.
fn distinct<'a>(
    newest_first: impl Iterator<Item = &'a Observation>,
    most: usize,
) -> Vec<&'a Observation> {
    let mut calls: Vec<&Observation> = Vec::new();
    for seen in newest_first {
        if calls.len() < most
            && calls
                .iter()
                .all(|kept| kept.call.identity != seen.call.identity)
        {
            calls.push(seen);
        }
    }
    calls.reverse();
    calls
}
