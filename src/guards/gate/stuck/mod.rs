//! Deciding when experiments have stopped converging.

mod dead_ends;
mod empty_handed;
mod latest;
mod limits;
mod news;
mod refusals;
mod repeats;
mod report;
mod rereads;
mod rules;
mod same_failure;
mod streak;
mod symptoms;
#[cfg(test)]
mod tests;
mod ticking;
mod tool_errors;
mod trend;
mod undo;

use std::collections::VecDeque;
use std::sync::Arc;

use self::latest::Latest;
pub use self::limits::Limits;
use self::news::News;
pub use self::report::Stuck;
use self::rules::Rules;
use crate::tools::observation::{Observation, Status};

/// The calls that evidence is drawn from.
const KEPT_CALLS: usize = 24;
/// More commits than a bisect visits.
const KEPT_COMMITS: usize = 32;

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
    /// Nothing until the first call after a report, so that an idle agent costs little.
    counts: Option<Box<Counts>>,
}

/// What has been counted since the last report.
#[derive(Debug, Default)]
struct Counts {
    rules: Rules,
    /// The latest calls, each with its step.
    recent: VecDeque<(u64, Arc<Observation>)>,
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
            self.counts = None;
        }
        let Counts { rules, recent } = &mut **self.counts.get_or_insert_default();
        let seen = Arc::new(seen.without_lines());
        let trip = rules.record(self.step, &seen, is_news, limits);
        if recent.len() == KEPT_CALLS {
            recent.pop_front();
        }
        recent.push_back((self.step, seen));

        let (rule, steps) = trip?;
        let calls = recent.iter().filter(|(step, _)| *step >= steps.first);
        let calls: Vec<_> = calls.map(|(_, seen)| seen).collect();
        let stuck = Stuck::new(rule, steps.count, &calls, self.news.latest);
        (self.reported, self.counts) = (self.step, None);
        Some(stuck)
    }

    /// After a compaction the model no longer has what it read, so reading it again is news.
    pub fn forget_seen_lines(&mut self) {
        self.news.forget_lines();
        if let Some(counts) = &mut self.counts {
            counts.rules.forget_results();
        }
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
}
