//! What the agent has already seen.

use std::collections::HashSet;

use crate::tools::digest;
use crate::tools::observation::findings::Findings;
use crate::tools::observation::{Observation, Status};

/// Between this many and twice as many digests are remembered. What is forgotten is news again.
const GENERATION: usize = 7000;

/// A set that forgets its older half when it is full.
#[derive(Debug, Default)]
struct Seen {
    newer: HashSet<u32>,
    older: HashSet<u32>,
}

impl Seen {
    /// Whether `digest` is new.
    fn insert(&mut self, digest: u64) -> bool {
        if self.newer.len() == GENERATION {
            self.older = std::mem::take(&mut self.newer);
        }
        let short = digest as u32;
        self.newer.insert(short) && !self.older.contains(&short)
    }
}

/// It outlasts a report, since the model still knows what it has seen.
#[derive(Debug, Default)]
pub struct News {
    /// The lines and places that were looked at since the last change to a file.
    lines: Seen,
    /// Other calls, each with its result.
    results: Seen,
    /// Stands for the latest news: it stays the same until there is more.
    pub latest: u64,
}

impl News {
    /// Whether `seen` told the agent anything that it did not know.
    pub fn record(&mut self, seen: &Observation) -> bool {
        let call = &seen.call;
        let key = digest::pair(call.errand(), seen.outcome());
        let is_news = match &seen.findings {
            Findings::Nothing => false,
            // That a second file has the same lines as the first is news too.
            Findings::Lines(lines) => {
                let shown = lines.iter().chain([&call.command.place]);
                shown.fold(false, |any, line| self.lines.insert(*line) | any)
            }
            Findings::NotSought => !call.kind.only_talks() && self.results.insert(key),
        };
        if is_news {
            self.latest = digest::pair(self.latest, key);
            if call.edits() && seen.status == Status::Succeeded {
                self.forget_lines();
            }
        }
        is_news
    }

    pub fn forget_lines(&mut self) {
        self.lines = Seen::default();
    }
}
