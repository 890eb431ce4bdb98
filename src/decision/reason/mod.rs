//! Why a guard decided as it did. Each guard's reasons stand in one file, with their wording.

mod breaker;
mod gate;
mod judge;
mod rescue;
mod setting;

use serde::{Deserialize, Serialize};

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
