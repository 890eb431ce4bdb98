//! One line of the audit file.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::decision::Decision;
use crate::language::Language;

/// The format of an audit line.
pub const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Record {
    pub version: u32,
    #[cfg_attr(test, ts(type = "string"))]
    pub time: Timestamp,
    pub session: String,
    /// For a subagent, the conversations above it, nearest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ancestors: Vec<String>,
    #[serde(flatten)]
    pub decision: Decision,
}

/// What other plugins get as `backstop/decision`: a record that never has conversation text.
#[derive(Serialize)]
pub struct Announcement {
    #[serde(flatten)]
    pub record: Record,
    summary: String,
}

impl Announcement {
    pub fn of(record: &Record, language: Language) -> Self {
        let mut record = record.clone();
        record.decision.details.text = None;
        record.decision.details.ends_turn = record.decision.ends_turn();
        Self {
            summary: record.decision.summary(language),
            record,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::decision::{
        Action, BreakerReason, Followed, GateReason, JudgeReason, NoAnswer, RescueReason, word,
    };

    #[test]
    fn the_manual_names_every_word_that_a_line_can_hold() {
        fn words(all: &[impl serde::Serialize]) -> Vec<String> {
            all.iter().map(word).collect()
        }
        let all = [
            words(Action::ALL),
            words(GateReason::ALL),
            words(BreakerReason::ALL),
            words(RescueReason::ALL),
            words(JudgeReason::ALL),
            words(NoAnswer::ALL),
            words(Followed::ALL),
        ];
        let never_recorded = [
            word(BreakerReason::CutLive),
            word(GateReason::SubagentHalted),
        ];
        let manual = include_str!("../../docs/audit.md");
        for word in all
            .concat()
            .iter()
            .filter(|word| !never_recorded.contains(word))
        {
            assert!(manual.contains(&format!("`{word}`")), "{word}");
        }
    }
}
