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

use self::dead_ends::DeadEnds;
use self::repeats::Repeats;
use self::same_failure::SameFailure;
use self::streak::Streak;
use self::tool_errors::ToolErrors;
use crate::decision::GateReason;
use crate::settings::GateSettings;
use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::observation::{Observation, Status};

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

impl From<&GateSettings> for Limits {
    fn from(settings: &GateSettings) -> Self {
        Self {
            failure_threshold: settings.failure_threshold,
            repeat_threshold: settings.repeat_threshold,
            strict: settings.strict,
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::from(&GateSettings::default())
    }
}

/// Why the gate trips.
#[derive(Clone, Debug)]
pub struct Stuck {
    pub rule: GateReason,
    /// How many steps came to the same thing.
    pub count: u32,
    /// A few distinct calls for the evidence, oldest first.
    pub tried: Vec<Call>,
    /// One readable line of what kept failing.
    pub failure: Option<String>,
    /// The very calls that tripped it.
    pub culprits: Vec<Observation>,
}

impl Stuck {
    /// Whether the agent is stuck on the same thing as in `earlier`.
    pub fn is_same_problem(&self, earlier: &Self) -> bool {
        let is_same = |a: &Observation, b: &Observation| match (&a.failure, &b.failure) {
            (Some(a), Some(b)) => a.signature().retells(b.signature()),
            _ => a.call.command.subject == b.call.command.subject,
        };
        let mut culprits = self.culprits.iter();
        culprits.any(|ours| earlier.culprits.iter().any(|theirs| is_same(ours, theirs)))
    }

    /// Whether `seen` shows that the problem is gone.
    pub fn is_solved_by(&self, seen: &Observation) -> bool {
        let is_mended = |culprit: &Observation| {
            culprit.status == Status::Failed
                && culprit.call.command.subject == seen.call.command.subject
        };
        seen.status == Status::Succeeded && self.culprits.iter().any(is_mended)
    }

    /// Whether the agent is only letting time pass, on purpose.
    pub fn is_waiting(&self) -> bool {
        self.rule == GateReason::Poll && self.culprits.iter().any(|seen| seen.call.waits)
    }
}

/// Watches one agent's calls.
#[derive(Debug, Default)]
pub struct StuckDetector {
    host_step: Option<u64>,
    /// Counts the steps that had a call. The host's own numbers may skip or start again.
    step: u64,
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
        step: u64,
        seen: &Observation,
        limits: &Limits,
    ) -> Option<(GateReason, Streak)> {
        let threshold = limits.failure_threshold.max(1);
        if limits.strict {
            seen.is_error.then(|| self.all_errors.add(step))?;
            return Some((GateReason::ToolErrors, self.all_errors.at_least(threshold)?));
        }
        if seen.call.kind == Kind::Question && seen.status == Status::Succeeded {
            *self = Self::default();
        }
        // The first sighting of a command's failure only shows the problem.
        let sightings = threshold.saturating_add(1);
        // Failures that differ are weaker evidence, so it takes twice as many.
        let dead_ends = sightings.saturating_mul(2);
        [
            (
                GateReason::ToolErrors,
                self.tool_errors.record(step, seen),
                threshold,
            ),
            (
                GateReason::SameFailure,
                self.same_failure.record(step, seen),
                sightings,
            ),
            (
                GateReason::DeadEnds,
                self.dead_ends.record(step, seen),
                dead_ends,
            ),
        ]
        .into_iter()
        .find_map(|(rule, streak, needed)| Some((rule, streak?.at_least(needed)?)))
    }
}

impl StuckDetector {
    /// Takes the next result. Calls with one `step` count as one try. Starts afresh after a report.
    pub fn record(&mut self, step: u64, seen: &Observation, limits: &Limits) -> Option<Stuck> {
        if seen.status == Status::Void {
            return None;
        }
        if self.host_step.replace(step) != Some(step) {
            self.step += 1;
            self.reported = false;
        }
        if self.reported {
            return None;
        }
        if self.recent.len() == KEPT_CALLS {
            self.recent.pop_front();
        }
        self.recent.push_back((self.step, seen.clone()));

        let failing = self.failures.record(self.step, seen, limits);
        let repeating = self.repeats.record(self.step, seen, limits);
        let (rule, streak) = failing.or(repeating)?;
        let stuck = self.report(rule, streak, seen);
        *self = Self {
            host_step: self.host_step,
            reported: true,
            ..Self::default()
        };
        Some(stuck)
    }

    /// After a compaction the model no longer has what it read, so reading it again is news.
    pub fn forget_seen_lines(&mut self) {
        self.repeats = Repeats::default();
    }

    fn report(&self, rule: GateReason, streak: Streak, last: &Observation) -> Stuck {
        let newest_first = self.recent.iter().rev();
        let tried = newest_first
            .take_while(|(step, _)| *step >= streak.first)
            .map(|(_, seen)| seen);
        let (tried, culprits) = match rule {
            GateReason::ToolErrors | GateReason::SameFailure | GateReason::DeadEnds => (
                distinct(
                    tried.filter(|seen| seen.status == Status::Failed || seen.call.acts()),
                    MAX_TRIED,
                ),
                vec![last],
            ),
            GateReason::Undo => (distinct(tried, MAX_TRIED), vec![last]),
            _ => (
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
