//! Counts the copies of a short phrase exactly, for the promise of `min_repeats`.

/// The longest phrase that is short, in visible units.
pub const SHORT: usize = 160;
/// A shorter run is an ellipsis or a doubled word, and says nothing about the text around it.
const SHORTEST_RUN: usize = 48;
/// Enough history to tell the whole phrase from a repetition inside it.
const HISTORY: usize = 3 * SHORT;

#[derive(Debug, Default)]
pub struct Phrase {
    recent: Vec<u16>,
    position: u64,
    /// The period and start of the last run found, which may reach back beyond `recent`.
    run: (usize, u64),
    checked_at: u64,
}

impl Phrase {
    pub fn extend(&mut self, units: &[u16]) {
        if self.recent.len() > 4 * HISTORY {
            self.recent.drain(..self.recent.len() - HISTORY);
        }
        if self.recent.is_empty() {
            self.recent.reserve(5 * HISTORY);
        }
        self.recent.extend_from_slice(units);
        self.position += units.len() as u64;
    }

    /// How many copies of one short phrase end the text, if it ends in several.
    pub fn copies(&mut self) -> Option<u64> {
        let recent = &self.recent[self.recent.len().saturating_sub(HISTORY)..];
        let (mut period, mut length) = (0, SHORTEST_RUN);
        for candidate in 1..=SHORT.min(recent.len() / 2) {
            let pairs = recent.iter().rev().zip(recent.iter().rev().skip(candidate));
            let run = candidate + pairs.take_while(|(late, early)| late == early).count();
            if run > length && run >= 2 * candidate {
                (period, length) = (candidate, run);
            }
            if length == recent.len() {
                break;
            }
        }
        let start = self.position.saturating_sub(length as u64);
        if period != self.run.0 || start + period as u64 > self.checked_at {
            self.run = (period, start);
        }
        self.checked_at = self.position;
        (self.position - self.run.1).checked_div(period as u64)
    }
}
