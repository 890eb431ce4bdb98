//! The figures behind the overview.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::history::History;
use super::index::Entry;
use super::stats::Stats;
use crate::decision::{Action, Guard};
use crate::language::Language;

/// As many as a drop-down list can usefully hold.
const MAX_SESSIONS: usize = 200;
/// 0 to 9, 10 to 19, and so on; the last takes 100 too.
const SCORE_BINS: usize = 10;

/// Interventions, and those that a dry run only recorded.
#[derive(Clone, Copy, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub enforced: u32,
    pub dry_run: u32,
}

impl Tally {
    pub fn add(&mut self, entry: &Entry) {
        let count = if entry.dry_run {
            &mut self.dry_run
        } else {
            &mut self.enforced
        };
        *count += u32::from(entry.steps_in);
    }
}

#[derive(Clone, Copy, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ScoreBin {
    passed: u32,
    failed: u32,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Summary {
    /// One for each span between two edges.
    buckets: Vec<BTreeMap<Guard, Tally>>,
    scores: [ScoreBin; SCORE_BINS],
    #[serde(flatten)]
    stats: Stats,
    /// Of all time, the latest first. A subagent counts for the conversation at the top.
    sessions: Vec<String>,
    /// Files whose records are missing, each with the cause.
    unreadable: Vec<String>,
}

impl Summary {
    /// `edges` are rising times in milliseconds. The browser picks them, as it knows the user's days.
    pub fn of(history: &History, edges: &[i64], language: Language) -> Self {
        let buckets = vec![BTreeMap::new(); edges.len().saturating_sub(1)];
        let edge = |edge: Option<&i64>| edge.copied().unwrap_or_default();
        let mut summary = Self {
            buckets,
            stats: Stats::of(history, edge(edges.first())..edge(edges.last()), language),
            unreadable: (history.unreadable.iter())
                .map(|(path, cause)| format!("{}: {}", path.display(), cause.describe(language)))
                .collect(),
            ..Self::default()
        };
        let mut latest = HashMap::new();
        for entry in history.entries() {
            let time = entry.time.as_millisecond();
            let root = entry
                .ancestors
                .last()
                .map_or(&*entry.session, String::as_str);
            let seen = latest.entry(root).or_insert(time);
            *seen = time.max(*seen);
            let span = edges.partition_point(|&edge| edge <= time).checked_sub(1);
            if let Some(bucket) = span.and_then(|span| summary.buckets.get_mut(span)) {
                bucket.entry(entry.guard()).or_default().add(entry);
                if entry.guard() == Guard::Judge {
                    summary.add_verdict(entry);
                }
            }
        }
        let mut latest: Vec<_> = latest.into_iter().collect();
        latest.sort_unstable_by_key(|&(session, time)| (Reverse(time), session));
        summary.sessions = latest
            .iter()
            .take(MAX_SESSIONS)
            .map(|&(session, _)| session.into())
            .collect();
        summary
    }

    fn add_verdict(&mut self, entry: &Entry) {
        if let Some(total) = entry.total {
            let bin = &mut self.scores[(total as usize / 10).min(SCORE_BINS - 1)];
            *if entry.action == Action::Pass {
                &mut bin.passed
            } else {
                &mut bin.failed
            } += 1;
        }
    }
}
