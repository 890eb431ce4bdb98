//! A set of digests that never grows past a fixed size.

use std::collections::HashSet;

/// Between this many and twice as many digests are remembered. What is forgotten is new again.
const GENERATION: usize = 7000;

/// It forgets its older half when it is full.
#[derive(Debug, Default)]
pub struct Seen {
    newer: HashSet<u32>,
    older: HashSet<u32>,
}

impl Seen {
    /// Whether `digest` is new.
    pub fn insert(&mut self, digest: u64) -> bool {
        if self.newer.len() == GENERATION {
            self.older = std::mem::take(&mut self.newer);
        }
        let short = digest as u32;
        self.newer.insert(short) && !self.older.contains(&short)
    }

    pub fn contains(&self, digest: u64) -> bool {
        self.newer.contains(&(digest as u32)) || self.older.contains(&(digest as u32))
    }
}
