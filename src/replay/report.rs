//! What a replay found, in the shape that `--json` prints and the panel shows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

use super::log::fault::Fault;
use crate::decision::{Action, Details, Guard, Reason};
use crate::language::Language;

/// So that the worst cases of all guards fit on one screen.
const WORST_OF_EACH_GUARD: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The logs that were read, and how many of them fall into the time that was asked for.
    pub logs: u64,
    pub sessions: u64,
    /// Sessions in which Backstop itself stepped in.
    pub guarded_sessions: u64,
    pub turns: u64,
    pub endings: BTreeMap<TurnResult, u64>,
    pub models: BTreeMap<String, Tally>,
    /// Characters of reasoning, text and tool arguments, and how many of them came after a cut of the breaker.
    pub output_chars: u64,
    pub chars_after_cuts: u64,
    /// And how many came after an alarm that needed a second opinion.
    pub chars_after_candidates: u64,
    pub worst: Vec<Finding>,
    pub findings: Vec<Finding>,
    /// Live, a second opinion would have confirmed or dismissed each.
    pub candidates: Vec<Finding>,
    /// Turns that hit the output cap with no guard stepping in, the longest first.
    pub capped_turns: Vec<CappedTurn>,
    pub skipped: Vec<Remark>,
    /// Logs that count as far as they could be read.
    pub damaged: Vec<Remark>,
}

worded! {
    /// How a turn ended.
    pub enum TurnResult {
        Completed = ("completed", "正常完成"),
        MaxTokens = ("at the output cap", "达到输出上限"),
        Aborted = ("cancelled", "被取消"),
        Error = ("with an error", "出错"),
        /// Backstop ended it.
        Halted = ("ended by Backstop", "被 Backstop 结束"),
        Blocked = ("blocked by a hook", "被钩子阻止"),
        /// dsh crashed or was killed.
        Interrupted = ("dsh stopped midway", "dsh 中途退出"),
        /// The log stops in the middle of it.
        Open = ("not ended yet", "尚未结束"),
        Other = ("otherwise", "其他"),
    }
}

impl TurnResult {
    pub fn of(kind: &str) -> Self {
        match kind {
            "completed" => Self::Completed,
            "max-tokens" => Self::MaxTokens,
            "aborted" => Self::Aborted,
            "error" => Self::Error,
            "blocked" => Self::Blocked,
            "interrupted" => Self::Interrupted,
            _ => Self::Other,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ModelTally"))]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub turns: u64,
    pub trips: u64,
    pub loops: u64,
    pub empty_endings: u64,
}

impl Tally {
    pub fn merge(&mut self, other: &Self) {
        self.turns += other.turns;
        self.trips += other.trips;
        self.loops += other.loops;
        self.empty_endings += other.empty_endings;
    }
}

/// One time that a guard would have stepped in.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    #[serde(flatten)]
    pub reason: Reason,
    pub session: String,
    pub turn: u32,
    pub step: u32,
    /// A candidate has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub action: Option<Action>,
    pub model: Option<String>,
    /// When the turn began.
    #[cfg_attr(test, ts(type = "string | null"))]
    pub time: Option<Timestamp>,
    pub file: String,
    #[serde(flatten)]
    pub details: Details,
    /// Breaker: the characters that the attempt went on for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chars_after: Option<u64>,
    /// Gate: the tool calls that the turn went on for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calls_after: Option<u64>,
    /// Conversation text, if that was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct CappedTurn {
    pub session: String,
    pub turn: u32,
    pub model: Option<String>,
    #[cfg_attr(test, ts(type = "string | null"))]
    pub time: Option<Timestamp>,
    pub file: String,
    pub output_chars: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Remark {
    pub file: String,
    pub reason: &'static str,
    pub message: String,
}

impl Remark {
    pub fn new(path: &Path, fault: &Fault, language: Language) -> Self {
        Self {
            file: path.display().to_string(),
            reason: fault.word(),
            message: fault.describe(language),
        }
    }
}

impl Report {
    /// How many of the paths that were named do not exist.
    pub fn missing_paths(&self) -> usize {
        self.skipped
            .iter()
            .filter(|remark| remark.reason == Fault::NotFound.word())
            .count()
    }

    /// There was no log at all, not even a bad one.
    pub fn found_nothing(&self) -> bool {
        self.logs == 0 && self.missing_paths() == self.skipped.len()
    }

    pub(super) fn model(&mut self, name: Option<&str>) -> &mut Tally {
        self.models
            .entry(name.unwrap_or("unknown").to_owned())
            .or_default()
    }

    pub(super) fn add(&mut self, finding: Finding) {
        let tally = self.model(finding.model.as_deref());
        match finding.reason.guard() {
            Guard::Gate => tally.trips += 1,
            Guard::Breaker => tally.loops += 1,
            Guard::Rescue => tally.empty_endings += 1,
            Guard::Judge => {}
        }
        self.chars_after_cuts += finding.chars_after.unwrap_or(0);
        self.findings.push(finding);
    }

    pub(super) fn merge(mut self, other: Self) -> Self {
        self.logs += other.logs;
        self.sessions += other.sessions;
        self.guarded_sessions += other.guarded_sessions;
        self.turns += other.turns;
        for (ending, count) in other.endings {
            *self.endings.entry(ending).or_default() += count;
        }
        for (model, tally) in other.models {
            self.models.entry(model).or_default().merge(&tally);
        }
        self.output_chars += other.output_chars;
        self.chars_after_cuts += other.chars_after_cuts;
        self.chars_after_candidates += other.chars_after_candidates;
        self.capped_turns.extend(other.capped_turns);
        self.findings.extend(other.findings);
        self.candidates.extend(other.candidates);
        self.skipped.extend(other.skipped);
        self.damaged.extend(other.damaged);
        self
    }

    /// Puts everything in an order that does not depend on which core was quicker, and picks the worst.
    pub(super) fn ranked(mut self) -> Self {
        for findings in [&mut self.findings, &mut self.candidates] {
            findings.sort_by(|a, b| a.file.cmp(&b.file));
        }
        self.capped_turns
            .sort_by_cached_key(|turn| (Reverse(turn.output_chars), turn.file.clone(), turn.turn));
        self.skipped.sort();
        self.damaged.sort();
        for guard in [Guard::Breaker, Guard::Gate, Guard::Rescue] {
            let mut cases: Vec<_> = self
                .findings
                .iter()
                .filter(|finding| finding.reason.guard() == guard)
                .collect();
            cases.sort_by_key(|finding| {
                Reverse((finding.chars_after, finding.calls_after, finding.time))
            });
            let mut turns = HashSet::new();
            let distinct = cases
                .into_iter()
                .filter(|finding| turns.insert((&finding.file, finding.turn)));
            self.worst
                .extend(distinct.take(WORST_OF_EACH_GUARD).cloned());
        }
        self
    }
}
