//! Deciding when experiments have stopped converging.

mod dead_ends;
mod empty_handed;
mod latest;
mod news;
mod problem;
mod refusals;
mod repeats;
mod rereads;
mod same_failure;
mod streak;
#[cfg(test)]
mod tests;
mod ticking;
mod tool_errors;
mod trend;
mod undo;

use std::collections::VecDeque;

use self::dead_ends::DeadEnds;
use self::empty_handed::EmptyHanded;
use self::latest::Latest;
use self::news::News;
use self::problem::Problem;
use self::refusals::Refusals;
use self::repeats::Repeats;
use self::rereads::Rereads;
use self::same_failure::SameFailure;
use self::streak::Streak;
use self::tool_errors::ToolErrors;
use self::undo::Undo;
use crate::decision::GateReason;
use crate::settings::GateSettings;
use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::observation::{Failure, Observation, Status};

/// The calls that evidence is drawn from.
const KEPT_CALLS: usize = 24;
/// Evidence has to stay short.
const MAX_TRIED: usize = 5;
/// More commits than a bisect visits.
const KEPT_COMMITS: usize = 32;
/// A call that succeeds may be wanted several times, as `git reset HEAD~1` is.
const SUCCESS_REPEATS: u32 = 2;
/// Looks that differ from each other are weaker evidence than one look that is repeated.
const REWORDED_REPEATS: u32 = 4;

/// The user's settings for when to trip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub failure_threshold: u32,
    pub repeat_threshold: u32,
    pub strict: bool,
}

impl Limits {
    /// A first call is no repeat.
    fn repeats(&self) -> u32 {
        self.repeat_threshold.max(2)
    }

    /// How often `seen` has to come in a row.
    fn repeats_of(&self, seen: &Observation) -> u32 {
        self.repeats().saturating_add(match seen.status {
            _ if self.strict => 0,
            Status::Failed => extra_tries(seen),
            _ => SUCCESS_REPEATS,
        })
    }
}

/// Agents mostly recover by themselves from the errors of a tool that only looks. And a result
/// that only reads like an error may be none.
fn extra_tries(seen: &Observation) -> u32 {
    let is_certain = seen.is_error || matches!(seen.failure, Some(Failure::Exited(_)));
    u32::from(seen.call.kind.is_harmless() || !is_certain && !seen.call.kind.writes())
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
    problem: Problem,
}

impl Stuck {
    /// Whether the agent is stuck on the same thing as in `earlier`.
    pub fn is_same_problem(&self, earlier: &Self) -> bool {
        self.problem.is_same_as(&earlier.problem)
    }

    /// Whether `seen` shows that the problem is gone.
    pub fn is_solved_by(&self, seen: &Observation) -> bool {
        self.problem.is_solved_by(seen)
    }

    /// Whether the agent is only letting time pass, on purpose.
    pub fn is_waiting(&self) -> bool {
        let mut calls = self.culprits.iter().map(|seen| &seen.call);
        self.rule == GateReason::Poll
            && !calls.clone().any(Call::edits)
            && calls.any(|call| call.waits)
    }
}

/// Watches one agent's calls.
#[derive(Debug, Default)]
pub struct StuckDetector {
    host_step: Option<u64>,
    /// Counts the steps that had a call. The host's own numbers may skip or start again.
    step: u64,
    /// The step of the last report. The rest of its calls belong to that report.
    reported: u64,
    news: News,
    /// The commits that a bisect or a rebase has come to.
    commits: Latest<(), KEPT_COMMITS>,
    /// The calls since the last report, each with its step.
    recent: VecDeque<(u64, Observation)>,
    failures: Failures,
    idling: Idling,
}

/// The rules that count failures.
#[derive(Debug, Default)]
struct Failures {
    tool_errors: ToolErrors,
    same_failure: SameFailure,
    refusals: Refusals,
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
        let errors = threshold.saturating_add(extra_tries(seen));
        // The first sighting of a command's failure only shows the problem.
        let sightings = threshold.saturating_add(1);
        // Failures that differ are weaker evidence.
        let (varied, dead_ends) = (threshold.saturating_add(2), sightings.saturating_mul(2));
        let at_least = |streak: Option<Streak>, needed| streak?.at_least(needed);
        first_of([
            (
                GateReason::ToolErrors,
                at_least(self.tool_errors.record(step, seen), errors),
            ),
            (
                GateReason::SameFailure,
                self.same_failure.record(step, seen, sightings),
            ),
            (
                GateReason::Rotation,
                self.same_failure.returns().at_least(varied),
            ),
            (
                GateReason::Refusals,
                at_least(self.refusals.record(step, seen), varied),
            ),
            (
                GateReason::DeadEnds,
                at_least(self.dead_ends.record(step, seen), dead_ends),
            ),
        ])
    }
}

/// The rules for calls that get nowhere, whether they fail or not.
#[derive(Debug, Default)]
struct Idling {
    repeats: Repeats,
    undo: Undo,
    rereads: Rereads,
    empty_handed: EmptyHanded,
}

impl Idling {
    fn record(
        &mut self,
        step: u64,
        seen: &Observation,
        is_news: bool,
        limits: &Limits,
    ) -> Option<(GateReason, Streak)> {
        let repeating = self.repeats.record(step, seen, limits);
        if limits.strict {
            return repeating;
        }
        let returns = limits.repeats().saturating_add(SUCCESS_REPEATS);
        let looks = limits.repeats().saturating_add(REWORDED_REPEATS);
        let rereads = self.rereads.record(step, seen, is_news);
        repeating.or(first_of([
            (
                GateReason::Undo,
                self.undo.record(step, seen, is_news, returns),
            ),
            (
                GateReason::Rereads,
                rereads.and_then(|steps| steps.at_least(looks)),
            ),
            (
                GateReason::EmptyHanded,
                self.empty_handed.record(step, seen, looks),
            ),
        ]))
    }
}

/// The first rule that has tripped.
fn first_of<const N: usize>(
    rules: [(GateReason, Option<Streak>); N],
) -> Option<(GateReason, Streak)> {
    rules
        .into_iter()
        .find_map(|(rule, streak)| Some((rule, streak?)))
}

impl StuckDetector {
    /// Takes the next result. Calls with one `step` count as one try. Counts afresh after a report.
    pub fn record(&mut self, step: u64, seen: &Observation, limits: &Limits) -> Option<Stuck> {
        if seen.status == Status::Void {
            return None;
        }
        if self.host_step.replace(step) != Some(step) {
            self.step += 1;
        }
        let is_news = self.news.record(seen);
        if self.reported == self.step {
            return None;
        }
        if self.has_advanced(seen) && !limits.strict {
            (self.failures, self.idling.repeats) = Default::default();
        }
        if self.recent.len() == KEPT_CALLS {
            self.recent.pop_front();
        }
        self.recent.push_back((self.step, seen.without_lines()));

        let failing = self.failures.record(self.step, seen, limits);
        let idling = self.idling.record(self.step, seen, is_news, limits);
        let (rule, streak) = failing.or(idling)?;
        let stuck = self.report(rule, streak);
        (self.recent, self.failures, self.idling) = Default::default();
        self.reported = self.step;
        Some(stuck)
    }

    /// After a compaction the model no longer has what it read, so reading it again is news.
    pub fn forget_seen_lines(&mut self) {
        self.news.forget_lines();
    }

    /// Whether a bisect or a rebase has come to a new commit, where the same failure is a new result.
    fn has_advanced(&mut self, seen: &Observation) -> bool {
        let Some(commit) = seen.commit else {
            return false;
        };
        let is_new = self.commits.take(commit).is_none();
        self.commits.put(commit, ());
        is_new
    }

    fn report(&self, rule: GateReason, streak: Streak) -> Stuck {
        let newest_first = self.recent.iter().rev();
        let meanwhile = newest_first
            .take_while(|(step, _)| *step >= streak.first)
            .map(|(_, seen)| seen);
        let last = || meanwhile.clone().take(1).collect::<Vec<_>>();
        let all = || distinct(meanwhile.clone(), KEPT_CALLS);
        let failed = || {
            let mut failed: Vec<_> = meanwhile
                .clone()
                .filter(|seen| seen.status == Status::Failed)
                .collect();
            failed.reverse();
            failed
        };
        // What is held, and what shows the problem.
        let (culprits, signs) = match rule {
            GateReason::ToolErrors
            | GateReason::SameFailure
            | GateReason::Refusals
            | GateReason::Undo => (last(), last()),
            GateReason::Rotation | GateReason::DeadEnds => (last(), failed()),
            _ => (all(), all()),
        };
        let is_about_failure = culprits.iter().all(|seen| seen.status == Status::Failed);
        let tried = meanwhile
            .clone()
            .filter(|seen| !is_about_failure || seen.status == Status::Failed || seen.call.acts());
        let failure = culprits.iter().rev().find_map(|seen| seen.failure.as_ref());
        Stuck {
            rule,
            count: streak.count,
            tried: distinct(tried, MAX_TRIED)
                .into_iter()
                .map(|seen| seen.call.clone())
                .collect(),
            failure: failure.map(|failure| failure.signature().line.clone()),
            problem: Problem::new(rule, signs, meanwhile, self.news.latest),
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
