//! The setting to look at when a rule steps in too often.

use super::{BreakerReason, GateReason, JudgeReason, Reason, RescueReason};
use crate::decision::word;

impl Reason {
    /// Its dotted key. A rule that no one setting tunes gives its guard's section.
    pub fn setting(&self) -> String {
        use GateReason::{Cycle, DeadEnds, Repeat, SameFailure, ToolErrors};
        let key = match self {
            Self::Gate(ToolErrors | SameFailure | DeadEnds) => "failureThreshold",
            Self::Gate(Repeat | Cycle) => "repeatThreshold",
            Self::Breaker(BreakerReason::Cycle) => "repetitionMinRepeats",
            Self::Rescue(RescueReason::Silence) => "minReasoningChars",
            Self::Rescue(RescueReason::Unfinished) => "unfinished",
            Self::Rescue(RescueReason::FalseClaim | RescueReason::NoCall) => "claims",
            Self::Rescue(RescueReason::OpenTodos) => "todos",
            Self::Judge(JudgeReason::Fail) => "scoreThreshold",
            Self::Judge(JudgeReason::Unknown) => "onUnknown",
            _ => return word(self.guard()),
        };
        format!("{}.{key}", word(self.guard()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Settings;

    #[test]
    fn every_reason_names_a_setting_or_section_that_exists() {
        fn all<T: Copy + Into<Reason>>(reasons: &[T]) -> Vec<Reason> {
            reasons.iter().map(|&reason| reason.into()).collect()
        }
        let settings = serde_json::json!(Settings::default());
        let reasons = [
            all(GateReason::ALL),
            all(BreakerReason::ALL),
            all(RescueReason::ALL),
            all(JudgeReason::ALL),
        ];
        for key in reasons.concat().iter().map(Reason::setting) {
            assert!(
                settings
                    .pointer(&format!("/{}", key.replace('.', "/")))
                    .is_some(),
                "{key}"
            );
        }
    }
}
