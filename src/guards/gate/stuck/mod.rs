//! Deciding when experiments have stopped converging.

mod dead_ends;
mod edits;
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
mod seen;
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

use self::edits::Edits;
use self::latest::Latest;
pub use self::limits::Limits;
use self::news::News;
pub use self::report::Stuck;
use self::rules::Rules;
pub(super) use self::seen::Seen;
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
    was_news: bool,
    /// The step after which the last compaction came.
    compacted: Option<u64>,
    edits: Edits,
    /// The last step in which a bisect or a rebase advanced.
    advanced: u64,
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
        self.was_news = false;
        if seen.status == Status::Void {
            return None;
        }
        if self.host_step.replace(step) != Some(step) {
            self.step += 1;
        }
        let is_news = self.news.record(seen);
        self.was_news = is_news;
        let shift = self.edits.record(seen);
        if self.reported == self.step {
            return None;
        }
        if self.has_advanced(seen) && !limits.strict {
            (self.advanced, self.counts) = (self.step, None);
        }
        let Counts { rules, recent } = &mut **self.counts.get_or_insert_default();
        let seen = Arc::new(seen.without_lines().shifted(shift));
        let trip = rules.record(self.step, &seen, is_news, limits);
        if recent.len() == KEPT_CALLS {
            recent.pop_front();
        }
        recent.push_back((self.step, seen));

        let (rule, steps) = trip?;
        let calls = recent.iter().filter(|(step, _)| *step >= steps.first);
        let calls: Vec<_> = calls.map(|(_, seen)| seen).collect();
        let stuck = Stuck::new(rule, steps, &calls, self.news.latest);
        self.count_afresh();
        Some(stuck)
    }

    /// Whether the call that was recorded last, or its result, was new to the agent.
    pub fn was_news(&self) -> bool {
        self.was_news
    }

    /// Whether `digest`, which stands for something other than a call, comes for the first time.
    pub fn is_new(&mut self, digest: u64) -> bool {
        self.news.is_first(digest)
    }

    /// The present step belongs to a report.
    pub(super) fn count_afresh(&mut self) {
        (self.reported, self.counts) = (self.step, None);
    }

    /// The call that was just recorded, as the rules saw it, unless its step belongs to a report.
    pub(super) fn latest(&self) -> Option<&Observation> {
        Some(&self.counts.as_ref()?.recent.back()?.1)
    }

    /// Whether the present step has shown a failure getting further, or a new commit.
    pub(super) fn saw_progress(&self) -> bool {
        let has_moved = |counts: &Counts| counts.rules.saw_progress(self.step);
        self.advanced == self.step || self.counts.as_deref().is_some_and(has_moved)
    }

    /// After a compaction the model no longer has what it read, so reading it again is news.
    pub fn forget_seen_lines(&mut self) {
        // dsh may tell of one compaction several times, as it does for each result that it prunes.
        if self.compacted.replace(self.step) != Some(self.step)
            && self.news.note_compaction()
            && let Some(counts) = &mut self.counts
        {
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
