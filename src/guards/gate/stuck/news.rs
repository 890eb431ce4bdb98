//! What the agent has already seen. This is the gate's one memory of what is new.

use super::memory::Known;
use crate::tools::catalogue::Kind;
use crate::tools::digest;
use crate::tools::observation::{Findings, Observation, Status};

/// Several reads of the most that dsh shows at once.
const KEPT_LINES: usize = 7000;
/// About a call for each step that the default limit allows.
const KEPT_RESULTS: usize = 2000;
/// So many compactions in a row may be followed by nothing but what the agent had seen before them.
const FRUITLESS_COMPACTIONS: u32 = 3;

/// It outlasts a report, since the model still knows what it has seen.
#[derive(Debug, Default)]
pub struct News {
    /// The lines and places that were looked at since the last change to a file.
    lines: Known<KEPT_LINES>,
    /// Calls, each with its result.
    results: Known<KEPT_RESULTS>,
    /// The compactions since the last call or result that had never come before.
    compactions: u32,
    /// Stands for the latest news: it stays the same until there is more.
    pub latest: u64,
}

impl News {
    /// Whether `seen` told the agent anything that it did not know.
    pub fn record(&mut self, seen: &Observation) -> bool {
        let call = &seen.call;
        // Two commits may fail alike, and differ only in the hash that the gist leaves out.
        let commit = if call.command.walks_history {
            seen.result
        } else {
            0
        };
        let key = digest::pair(seen.key(), commit);
        let is_first = call.kind != Kind::Todos && self.results.insert(key);
        if is_first {
            self.compactions = 0;
        }
        let is_news = match &seen.findings {
            Findings::Nothing => false,
            Findings::Lines(_) if call.kind.polls() => is_first,
            // That a second file has the same lines as the first is news too. A clock that moves is none.
            Findings::Lines(lines) => {
                let shown = lines.iter().chain([&call.command.place]);
                shown.fold(false, |any, line| self.lines.insert(*line) | any)
                    & self.lines.insert(key)
            }
            Findings::NotSought => is_first,
        };
        if is_news {
            self.latest = digest::pair(self.latest, key);
            if call.edits() && seen.status == Status::Succeeded {
                self.lines.clear();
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
            self.lines.clear();
        }
        forgets
    }
}
