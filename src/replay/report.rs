//! What a replay found, in the shape that `--json` prints and the panel shows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

use super::log::fault::Fault;
use crate::decision::{Action, Details, GateReason, Guard, Reason, RescueReason};
use crate::language::Language;

/// So that the worst cases of all guards fit on one screen.
const WORST_OF_EACH_GUARD: usize = 3;
const LONGEST_TURNS: usize = 5;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The logs that were read, and how many of them have a turn in the time that was asked for.
    pub logs: u64,
    pub sessions: u64,
    /// Sessions in which Backstop itself stepped in, and how many of the findings that was.
    pub guarded_sessions: u64,
    pub live_findings: u64,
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
    /// Where the gate would have made its regular review.
    pub reviews: Vec<Finding>,
    /// Turns that hit the output cap with no guard stepping in, the longest first.
    pub capped_turns: Vec<Turn>,
    /// Those with the most steps.
    pub longest_turns: Vec<Turn>,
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

worded! {
    /// What a finding is about, as the table of models counts it.
    pub enum Trouble {
        Trips = ("gate trips", "闸门触发"),
        Limits = ("limits reached", "达到上限"),
        Loops = ("loops", "输出循环"),
        #[serde(rename = "emptyEndings")]
        EmptyEndings = ("empty endings", "空结尾"),
        #[serde(rename = "falseClaims")]
        FalseClaims = ("false claims", "不实声称"),
        Unfinished = ("stopped early", "中途停下"),
        #[serde(rename = "openTodos")]
        OpenTodos = ("open todos", "待办未完"),
        Reworks = ("reworks", "退回重写"),
    }
}

impl Trouble {
    fn of(reason: &Reason) -> Self {
        use GateReason::{StepLimit, TimeLimit, TokenLimit};
        match (reason, reason.guard()) {
            (Reason::Gate(StepLimit | TokenLimit | TimeLimit), _) => Self::Limits,
            (Reason::Rescue(RescueReason::FalseClaim | RescueReason::NoCall), _) => {
                Self::FalseClaims
            }
            (Reason::Rescue(RescueReason::Unfinished), _) => Self::Unfinished,
            (Reason::Rescue(RescueReason::OpenTodos), _) => Self::OpenTodos,
            (_, Guard::Gate) => Self::Trips,
            (_, Guard::Breaker) => Self::Loops,
            (_, Guard::Rescue) => Self::EmptyEndings,
            (_, Guard::Judge) => Self::Reworks,
        }
    }
}

/// The turns of one model, and its findings.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ModelTally"))]
pub struct Tally {
    pub turns: u64,
    #[serde(flatten)]
    pub troubles: BTreeMap<Trouble, u64>,
}

impl Default for Tally {
    fn default() -> Self {
        let troubles = Trouble::ALL.iter().map(|&trouble| (trouble, 0)).collect();
        Self { turns: 0, troubles }
    }
}

/// One time that a guard stepped in, or would have.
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
    /// Backstop was running, and did this.
    pub live: bool,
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
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ReplayedTurn"))]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    pub session: String,
    pub turn: u32,
    pub model: Option<String>,
    #[cfg_attr(test, ts(type = "string | null"))]
    pub time: Option<Timestamp>,
    pub file: String,
    pub steps: u32,
    pub reviews: u32,
    pub output_chars: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Remark {
    pub file: String,
    pub reason: &'static str,
    pub message: String,
    #[serde(skip)]
    fault: Fault,
}

impl Remark {
    pub fn new(path: &Path, fault: &Fault, language: Language) -> Self {
        Self {
            file: path.display().to_string(),
            reason: fault.word(),
            message: fault.describe(language),
            fault: fault.clone(),
        }
    }

    pub fn reword(&mut self, language: Language) {
        self.message = self.fault.describe(language);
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

    fn model(&mut self, name: Option<&str>) -> &mut Tally {
        self.models
            .entry(name.unwrap_or("unknown").to_owned())
            .or_default()
    }

    pub(super) fn add_turn(&mut self, turn: Turn, ending: TurnResult) {
        self.turns += 1;
        *self.endings.entry(ending).or_default() += 1;
        self.model(turn.model.as_deref()).turns += 1;
        self.output_chars += turn.output_chars;
        if ending == TurnResult::MaxTokens {
            self.capped_turns.push(turn.clone());
        }
        self.add_long_turns([turn]);
    }

    fn add_long_turns(&mut self, turns: impl IntoIterator<Item = Turn>) {
        self.longest_turns.extend(turns);
        self.longest_turns
            .sort_by(|a, b| (b.steps, &a.file, a.turn).cmp(&(a.steps, &b.file, b.turn)));
        self.longest_turns.truncate(LONGEST_TURNS);
    }

    /// A finding or a candidate of this report's one log, once its turns are in.
    pub(super) fn add_case(&mut self, case: Finding) {
        let chars_after = case.chars_after.unwrap_or(0);
        if case.action.is_none() {
            self.chars_after_candidates += chars_after;
            return self.candidates.push(case);
        }
        let troubles = &mut self.model(case.model.as_deref()).troubles;
        *troubles.entry(Trouble::of(&case.reason)).or_default() += 1;
        self.live_findings += u64::from(case.live);
        self.chars_after_cuts += chars_after;
        self.capped_turns.retain(|capped| capped.turn != case.turn);
        self.findings.push(case);
    }

    pub(super) fn merge(mut self, other: Self) -> Self {
        self.logs += other.logs;
        self.sessions += other.sessions;
        self.guarded_sessions += other.guarded_sessions;
        self.live_findings += other.live_findings;
        self.turns += other.turns;
        add_counts(&mut self.endings, other.endings);
        for (model, tally) in other.models {
            let total = self.models.entry(model).or_default();
            total.turns += tally.turns;
            add_counts(&mut total.troubles, tally.troubles);
        }
        self.output_chars += other.output_chars;
        self.chars_after_cuts += other.chars_after_cuts;
        self.chars_after_candidates += other.chars_after_candidates;
        self.capped_turns.extend(other.capped_turns);
        self.add_long_turns(other.longest_turns);
        self.findings.extend(other.findings);
        self.candidates.extend(other.candidates);
        self.reviews.extend(other.reviews);
        self.skipped.extend(other.skipped);
        self.damaged.extend(other.damaged);
        self
    }

    /// Puts everything in an order that does not depend on which core was quicker, and picks the worst.
    pub(super) fn ranked(mut self) -> Self {
        for findings in [&mut self.findings, &mut self.candidates, &mut self.reviews] {
            findings.sort_by(|a, b| (&a.file, a.turn, a.step).cmp(&(&b.file, b.turn, b.step)));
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

fn add_counts<K: Ord>(total: &mut BTreeMap<K, u64>, more: BTreeMap<K, u64>) {
    for (key, count) in more {
        *total.entry(key).or_default() += count;
    }
}
