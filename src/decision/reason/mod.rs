//! Why a guard decided as it did. Each guard's reasons stand in one file, with their wording.

mod breaker;
mod gate;
mod judge;
mod rescue;
mod setting;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Guard;
use crate::language::Language;
pub use breaker::BreakerReason;
pub use gate::GateReason;
pub use judge::JudgeReason;
pub use rescue::RescueReason;

/// Stored as two fixed words, `guard` and `reason`. It never holds conversation text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "guard", content = "reason", rename_all = "lowercase")]
pub enum Reason {
    Gate(GateReason),
    Breaker(BreakerReason),
    Rescue(RescueReason),
    Judge(JudgeReason),
    /// From an audit file that a later release also writes to.
    #[serde(untagged)]
    Unknown {
        guard: Guard,
        reason: String,
    },
}

impl Reason {
    /// The reason of `guard` that is stored as `word`.
    pub fn named(guard: Guard, word: &str) -> Self {
        let known = serde_json::from_value(json!({ "guard": guard, "reason": word }));
        known.unwrap_or_else(|_| Self::Unknown {
            guard,
            reason: word.into(),
        })
    }

    pub fn word(&self) -> String {
        json!(self)["reason"].as_str().unwrap_or_default().into()
    }

    pub fn guard(&self) -> Guard {
        match self {
            Self::Gate(_) => Guard::Gate,
            Self::Breaker(_) => Guard::Breaker,
            Self::Rescue(_) => Guard::Rescue,
            Self::Judge(_) => Guard::Judge,
            Self::Unknown { guard, .. } => *guard,
        }
    }

    pub fn describe(&self, language: Language) -> &str {
        match self {
            Self::Gate(reason) => reason.describe(language),
            Self::Breaker(reason) => reason.describe(language),
            Self::Rescue(reason) => reason.describe(language),
            Self::Judge(reason) => reason.describe(language),
            Self::Unknown { reason, .. } => reason,
        }
    }
}
