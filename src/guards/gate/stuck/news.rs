//! What the agent has already seen.

use super::seen::Seen;
use crate::tools::digest;
use crate::tools::observation::findings::Findings;
use crate::tools::observation::{Observation, Status};

/// So many compactions in a row may be followed by nothing but what the agent had seen before them.
const FRUITLESS_COMPACTIONS: u32 = 3;

/// It outlasts a report, since the model still knows what it has seen.
#[derive(Debug, Default)]
pub struct News {
    /// The lines and places that were looked at since the last change to a file.
    lines: Seen,
    /// All calls, each with its result.
    results: Seen,
    /// The compactions since the last call or result that had never come before.
    compactions: u32,
    /// Stands for the latest news: it stays the same until there is more.
    pub latest: u64,
}

impl News {
    /// Whether `seen` told the agent anything that it did not know.
    pub fn record(&mut self, seen: &Observation) -> bool {
        let call = &seen.call;
        let key = digest::pair(call.errand(), seen.outcome());
        let is_first = !call.kind.only_talks() && self.results.insert(key);
        if is_first {
            self.compactions = 0;
        }
        let is_news = match &seen.findings {
            Findings::Nothing => false,
            // That a second file has the same lines as the first is news too.
            Findings::Lines(lines) => {
                let shown = lines.iter().chain([&call.command.place]);
                shown.fold(false, |any, line| self.lines.insert(*line) | any)
            }
            Findings::NotSought => is_first,
        };
        if is_news {
            self.latest = digest::pair(self.latest, key);
            if call.edits() && seen.status == Status::Succeeded {
                self.lines = Seen::default();
            }
        }
        is_news
    }

    pub fn is_first(&mut self, digest: u64) -> bool {
        self.results.insert(digest)
    }

    /// Whether what was read is news again. It is not for an agent that only reads, loses it, and reads it again.
    pub fn note_compaction(&mut self) -> bool {
        let forgets = self.compactions <= FRUITLESS_COMPACTIONS;
        if forgets {
            self.compactions += 1;
            self.lines = Seen::default();
        }
        forgets
    }
}
