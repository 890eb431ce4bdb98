//! A decision, as the audit file, the panel and replay all see it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::judge::verdict::Score;
use crate::model::{Channel, Finish, Route, Tokens};

/// The format of an audit line.
pub const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Guard {
    Gate,
    Breaker,
    Rescue,
    Judge,
}

/// What a guard did or, in a dry run, would have done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    /// The gate asked its questions.
    Trip,
    /// The gate denied a call.
    Deny,
    /// The gate got its answers, or the user lifted it.
    Unlock,
    /// The breaker cut a stream and retried.
    Cut,
    /// The rescue sent one more step.
    Steer,
    /// The judge sent a reply back.
    Rework,
    /// The turn was ended with an error.
    Halt,
    /// The fault stands, but the guard's budget is spent.
    GiveUp,
    /// A side call found nothing to act on.
    Pass,
}

impl Action {
    /// Whether this starts an intervention. A denial is part of the trip before it.
    pub fn steps_in(self) -> bool {
        matches!(
            self,
            Self::Trip | Self::Cut | Self::Steer | Self::Rework | Self::Halt
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    pub time: Timestamp,
    pub session: String,
    #[serde(flatten)]
    pub decision: Decision,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Decision {
    pub turn: u32,
    pub step: u32,
    pub guard: Guard,
    pub action: Action,
    /// A fixed word such as `same-failure`, never conversation text.
    pub reason: String,
    pub dry_run: bool,
    /// The agent's model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(flatten)]
    pub details: Details,
}

/// The facts behind a decision. Each guard fills in its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Details {
    /// Gate: the tool, and how many attempts were counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u32>,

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
    pub scores: Vec<Score>,

    #[serde(flatten)]
    pub cost: Option<Cost>,

    /// Reaches the audit file only with `auditText`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Excerpts>,
}

/// The side calls behind a decision. Effort and finish are those of the last one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    pub route: Option<Route>,
    pub effort: Option<String>,
    pub finish: Finish,
    /// The host's code for a call that failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub calls: u32,
    pub tokens: Tokens,
    pub duration_ms: u32,
}

/// Everything in a decision that comes from the conversation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Excerpts {
    /// Gate: the calls that were tried, and what kept failing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tried: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// Judge: what it would have changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

/// The word that serde gives a unit variant, so that it is spelled in one place.
pub fn word(variant: impl Serialize) -> String {
    match serde_json::to_value(variant) {
        Ok(serde_json::Value::String(word)) => word,
        _ => String::new(),
    }
}
