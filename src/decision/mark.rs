//! How a session log tells which decision one of our messages or errors carried out, however it was worded.
//!
//! dsh allows no key of ours in a message's source or in an error, and no event of our own. So a mark
//! opens the id of a message, and is the `requestId` of an error. Logs are kept, so the format is fixed.

use std::fmt;

use serde_json::json;

use super::{Action, Decision, Reason, word};

const PREFIX: &str = "backstop.";
/// The last line of a denial. Before dsh 0.2, a log keeps nothing of a denial but its text.
pub const DENIAL_MARK: &str = "[BACKSTOP_DENIED]";

/// Written as `backstop.GUARD.ACTION.REASON.TURN.STEP`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    pub reason: Reason,
    pub action: Action,
    pub turn: u32,
    pub step: u32,
}

impl Decision {
    pub fn mark(&self) -> Mark {
        Mark {
            reason: self.reason.clone(),
            action: self.action,
            turn: self.turn,
            step: self.step,
        }
    }
}

impl Mark {
    /// The mark that opens `id`, if one does.
    pub fn parse(id: &str) -> Option<Self> {
        let mut parts = id.strip_prefix(PREFIX)?.split('.');
        let (guard, action, reason) = (parts.next()?, parts.next()?, parts.next()?);
        Some(Self {
            reason: Reason::named(serde_json::from_value(json!(guard)).ok()?, reason),
            action: serde_json::from_value(json!(action)).ok()?,
            turn: parts.next()?.parse().ok()?,
            step: parts.next()?.parse().ok()?,
        })
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { turn, step, .. } = self;
        let (guard, action) = (word(self.reason.guard()), word(self.action));
        let reason = self.reason.word();
        write!(out, "{PREFIX}{guard}.{action}.{reason}.{turn}.{step}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decision::GateReason;

    #[test]
    fn a_mark_is_read_back_from_the_start_of_an_id() {
        let mark = Mark {
            reason: GateReason::SameFailure.into(),
            action: Action::Trip,
            turn: 3,
            step: 12,
        };
        assert_eq!(mark.to_string(), "backstop.gate.trip.same-failure.3.12");
        assert_eq!(Mark::parse(&format!("{mark}.4f0c-9a")), Some(mark));
    }

    #[test]
    fn a_reason_of_a_later_release_is_kept() {
        let id = "backstop.rescue.give-up.from-the-future.1.2";
        assert_eq!(Mark::parse(id).unwrap().to_string(), id);
    }

    #[test]
    fn any_other_id_is_no_mark() {
        for id in ["", "4f0c-9a", "backstop.gate.trip", "backstop.a.b.c.1.2"] {
            assert_eq!(Mark::parse(id), None, "{id}");
        }
    }
}
