//! What followed the interventions and what side calls cost, for the overview and `dsh-backstop stats`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use serde::Serialize;

use super::history::History;
use super::index::Entry;
use crate::decision::{Action, Followed, Guard, Reason};
use crate::language::Language;

/// A rule is often overruled from this many times on, if that is also this share of what is known.
/// Fewer may be chance, and a guard that suspects eagerly is meant to hear some noes.
const OFTEN_TIMES: u32 = 3;
const OFTEN_SHARE: f64 = 1.0 / 3.0;

/// How often each thing followed.
#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Counts(
    #[cfg_attr(test, ts(type = "Record<Followed, number>"))] pub BTreeMap<Followed, u32>,
);

impl Default for Counts {
    fn default() -> Self {
        Self(
            Followed::ALL
                .iter()
                .map(|&followed| (followed, 0))
                .collect(),
        )
    }
}

impl Counts {
    fn add(&mut self, followed: Followed) {
        *self.0.entry(followed).or_default() += 1;
    }

    pub fn total(&self) -> u32 {
        self.0.values().sum()
    }
}

#[derive(Clone, Copy, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Spent {
    /// Retries included.
    pub calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Some of those tokens are estimated.
    pub estimated: bool,
    pub duration_ms: u64,
}

impl Spent {
    fn add(&mut self, entry: &Entry) {
        self.calls += u64::from(entry.calls);
        self.input_tokens += u64::from(entry.tokens.input);
        self.output_tokens += u64::from(entry.tokens.output);
        self.estimated |= entry.estimated;
        self.duration_ms += u64::from(entry.duration_ms);
    }
}

/// The gate's regular reviews.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Reviews {
    pub moving: u32,
    pub stuck: u32,
    pub unanswered: u32,
    /// A part of the gate's side calls.
    pub spent: Spent,
}

impl Reviews {
    fn add(&mut self, entry: &Entry) {
        *match entry.opinion {
            Some(false) => &mut self.moving,
            Some(true) => &mut self.stuck,
            None => &mut self.unanswered,
        } += 1;
        self.spent.add(entry);
    }
}

/// One figure in all, and by guard and by the agent's model.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Breakdown<T> {
    pub total: T,
    pub guards: BTreeMap<Guard, T>,
    pub models: BTreeMap<String, T>,
}

impl<T: Default> Breakdown<T> {
    fn add(&mut self, entry: &Entry, add: impl Fn(&mut T)) {
        add(&mut self.total);
        add(self.guards.entry(entry.guard()).or_default());
        let model = entry.model.as_deref().unwrap_or("unknown");
        match self.models.get_mut(model) {
            Some(figure) => add(figure),
            None => add(self.models.entry(model.to_owned()).or_default()),
        }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct OverruledRule {
    #[serde(flatten)]
    pub reason: Reason,
    pub why: String,
    pub overruled: u32,
    /// The times that it is known what followed.
    pub known: u32,
    /// The key of the setting that tunes it, or else of its guard's section.
    pub setting: String,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    pub followed: Breakdown<Counts>,
    /// The most overruled first.
    pub often_overruled: Vec<OverruledRule>,
    /// Dry runs included, since their calls are made too.
    pub side_calls: Breakdown<Spent>,
    pub reviews: Reviews,
}

impl Stats {
    /// Of the records within `period`, in milliseconds.
    pub fn of(history: &History, period: Range<i64>, language: Language) -> Self {
        let mut stats = Self::default();
        let mut rules = HashMap::<&Reason, Counts>::new();
        for entry in history
            .entries()
            .filter(|entry| period.contains(&entry.time.as_millisecond()))
        {
            if entry.calls > 0 {
                stats.side_calls.add(entry, |spent| spent.add(entry));
            }
            if entry.action == Action::Review {
                stats.reviews.add(entry);
            }
            if let Some(followed) = history.followed(entry) {
                stats.followed.add(entry, |counts| counts.add(followed));
                rules.entry(&entry.reason).or_default().add(followed);
            }
        }
        stats.often_overruled = rules
            .into_iter()
            .filter_map(|(reason, counts)| if_often_overruled(reason, &counts, language))
            .collect();
        stats
            .often_overruled
            .sort_by_cached_key(|rule| (Reverse(rule.overruled), rule.why.clone()));
        stats
    }
}

fn if_often_overruled(
    reason: &Reason,
    counts: &Counts,
    language: Language,
) -> Option<OverruledRule> {
    let overruled = counts.0[&Followed::Overruled];
    let known = counts.total() - counts.0[&Followed::NotKnown];
    let is_often =
        overruled >= OFTEN_TIMES && f64::from(overruled) >= OFTEN_SHARE * f64::from(known);
    is_often.then(|| OverruledRule {
        reason: reason.clone(),
        why: reason.describe(language).into(),
        overruled,
        known,
        setting: reason.setting(),
    })
}
