//! The facts behind a decision.

use serde::{Deserialize, Serialize};

use super::NoAnswer;
use crate::language::Language;
use crate::model::{Channel, Finish, Route, Tokens};
use crate::safe_text::{masked, quotation};

/// Each guard fills in its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(default, rename_all = "camelCase")]
pub struct Details {
    /// Gate: the tool, and how many tries were counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u32>,
    /// Gate: how often it has tripped on this problem, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trips: Option<u32>,

    /// Rescue: giving up failed the turn.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(test, ts(as = "Option<_>"))]
    pub ends_turn: bool,

    /// Breaker: the channel, the characters it held at the alarm, and how many of them repeated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channel: Option<Channel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<u64>,

    /// Judge: the reply that was judged, and its scores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<_>"))]
    pub scores: Vec<Score>,

    /// What the second opinion said, if it was asked and answered. True means "step in".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opinion: Option<bool>,
    /// Why a side call gave no answer, unless it was cancelled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_answer: Option<NoAnswer>,
    /// It overruled a suspicion that an earlier decision already counts as overruled.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(test, ts(as = "Option<_>"))]
    pub same_suspicion: bool,
    // ts-rs cannot flatten an option, so the panel reads it as `Partial<Cost>`.
    #[serde(flatten)]
    #[cfg_attr(test, ts(skip))]
    pub cost: Option<Cost>,

    /// Reaches the audit file only with `auditText`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Excerpts>,
}

impl Details {
    /// Hides the secrets in all that a tool or a model wrote.
    pub fn mask(&mut self) {
        let excerpts = self.text.iter_mut().flat_map(|excerpts| {
            let Excerpts {
                tried,
                failure,
                fix,
                reason,
            } = excerpts;
            tried.iter_mut().chain(failure).chain(fix).chain(reason)
        });
        excerpts.for_each(|text| *text = masked(text));
    }

    /// `message`, for the agent or the user, and after it the second opinion's reason as quoted text, or
    /// why no opinion came. An opinion that saw no fault is no reason for stepping in, and is left out.
    pub fn with_reason(&self, message: &str, language: Language) -> String {
        let reason = self.text.as_ref().and_then(|text| text.reason.as_deref());
        let cause = self.no_answer.map(|cause| cause.describe(language));
        match (self.opinion, reason.map(quotation), cause) {
            (Some(true), Some(reason), _) => language.pick(
                format!("{message} A second opinion says: {reason}"),
                format!("{message}第二意见认为：{reason}"),
            ),
            (None, _, Some(cause)) => language.pick(
                format!("{message} This was decided without a second opinion, because {cause}."),
                format!("{message}此决定未经第二意见确认，原因：{cause}。"),
            ),
            _ => message.to_owned(),
        }
    }
}

/// The side calls behind a decision. Effort and finish are those of the last one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    pub route: Option<Route>,
    pub effort: Option<String>,
    pub finish: Finish,
    /// The host's code for a call that failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// What the provider said then, masked.
    #[serde(skip)]
    pub error_words: Option<String>,
    pub calls: u32,
    pub tokens: Tokens,
    /// A call was cut short, or its provider gave no count, so `tokens` is partly an estimate.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub estimated: bool,
    pub duration_ms: u32,
}

/// Everything in a decision that comes from the conversation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(default)]
pub struct Excerpts {
    /// Gate: the calls that were tried, and what kept failing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<_>"))]
    pub tried: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// Judge: what it would have changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// The sentence that the second opinion gave for its verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// What the judge gave one criterion, 0 to 10.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Score {
    pub id: String,
    pub label: String,
    pub score: Option<u8>,
}
