//! Finds repetition in a stream of text, in linear time and fixed memory.
//!
//! Three `rules` look each line up in the recent text: verbatim, by its wording with the numbers
//! blanked, and as short sentences. What was seen often adds to a rule's evidence, and new text
//! takes evidence away. `LoopDetector` reports what they are sure of. `SuspectFinder` reports much
//! more, for a caller who can ask a model. `docs/maintainers/loops.md` explains both.

mod class;
mod evidence;
mod line;
mod order;
mod period;
mod phrase;
mod pool;
mod rules;
mod shape;
mod sightings;
mod spelling;
mod suspects;
#[cfg(test)]
mod tests;
mod weight;

pub use weight::has_letters;

use serde::{Deserialize, Serialize};

use self::evidence::ALARM;
pub use self::period::Copies;
use self::rules::Rules;
pub use self::suspects::{Suspect, SuspectFinder};
use crate::model::Channel;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LoopKind {
    /// The same text, over and over.
    Cycle,
    /// The same wording with other numbers or a few other words.
    Drift,
    /// A few short sentences in varying order.
    Pool,
    /// A table, list or code that keeps its shape. Only `SuspectFinder` reports it.
    Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Loop {
    pub kind: LoopKind,
    /// Code points seen at the alarm.
    pub at: u64,
    /// Roughly how many code points the repetition ran.
    pub length: u64,
}

#[derive(Debug)]
pub struct LoopDetector {
    /// Gone once a loop has been reported.
    rules: Option<Rules>,
}

impl LoopDetector {
    /// A short phrase is never a loop with fewer than `min_repeats` copies.
    pub fn new(channel: Channel, min_repeats: u32) -> Self {
        let rules = Some(Rules::new(channel, min_repeats));
        Self { rules }
    }

    /// Takes the next UTF-16 units, cut anywhere, and reports a loop once.
    pub fn push(&mut self, mut delta: &[u16]) -> Option<Loop> {
        let rules = self.rules.as_mut()?;
        while rules.advance(&mut delta, |_| {}) {
            if let Some(mut found) = rules.repetition(ALARM) {
                if rules.ends_in_copies() {
                    found.kind = LoopKind::Cycle;
                }
                self.rules = None;
                return Some(found);
            }
        }
        None
    }
}
