//! The rules: the common ways of being stuck, found from calls and results alone.
//!
//! What they miss is left to the review, so a rule has to earn its place on real runs.

mod dead_ends;
mod looks;
mod memory;
mod news;
mod repeats;
mod report;
mod rules;
mod same_failure;
mod streak;
#[cfg(test)]
mod tests;
mod thresholds;
mod tool_errors;
mod undo;

use std::collections::VecDeque;
use std::sync::Arc;

use self::news::News;
pub use self::report::Stuck;
use self::rules::Rules;
use self::streak::Streak;
pub use self::thresholds::Thresholds;
use crate::decision::GateReason;
use crate::tools::observation::{Observation, Status};

/// The calls that evidence is drawn from.
const KEPT_CALLS: usize = 24;

/// The rule that has tripped, and the steps that it has counted.
type Trip = (GateReason, Streak);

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
    pub fn record(
        &mut self,
        step: u64,
        seen: &Observation,
        thresholds: &Thresholds,
    ) -> Option<Stuck> {
        self.was_news = false;
        if seen.status == Status::Void {
            return None;
        }
        if self.host_step.replace(step) != Some(step) {
            self.step += 1;
        }
        self.was_news = self.news.record(seen);
        if self.reported == self.step {
            return None;
        }
        // A bisect or a rebase has come to a new commit, where the same failure is a new result.
        if seen.call.command.walks_history && self.was_news && !thresholds.strict {
            self.counts = None;
        }
        let Counts { rules, recent } = &mut **self.counts.get_or_insert_default();
        let seen = Arc::new(seen.without_lines());
        let trip = rules.record(self.step, &seen, self.was_news, thresholds);
        if recent.len() == KEPT_CALLS {
            recent.pop_front();
        }
        recent.push_back((self.step, seen));

        let (rule, steps) = trip?;
        self.reported = self.step;
        let recent = self.counts.take()?.recent.into_iter();
        let calls = recent.filter_map(|(step, seen)| (step >= steps.first).then_some(seen));
        Some(Stuck::new(
            rule,
            steps.count,
            calls.collect(),
            self.news.latest,
        ))
    }

    /// Whether the call that was recorded last, or its result, was new to the agent.
    pub fn was_news(&self) -> bool {
        self.was_news
    }

    /// Whether `digest`, which stands for something other than a call, comes for the first time.
    pub fn is_new(&mut self, digest: u64) -> bool {
        self.news.is_first(digest)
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
}
