//! Spots a few short sentences that come back in any order: "OK. Go. Now. Go. OK."
//!
//! Their neighbours keep changing, so stretches of text stay new long after every sentence is old.

use super::class::Class;
use super::line::{Line, Opening};

/// How many of the latest sentences are remembered.
const MEMORY: usize = 64;
/// Sentences that average more visible units than this are left to the other rules.
const SHORT: usize = 32;
/// Letters of evidence for a sentence that was said twice lately. Some seventy raise the alarm.
const AGAIN: f32 = 7.0;
/// Letters of evidence that a new short sentence takes away...
const NEW: f32 = 14.0;
/// ...and that any other line does.
const OTHER_LINE: f32 = 30.0;

#[derive(Debug)]
pub struct Pool {
    sentences: [u32; MEMORY],
    next: usize,
    /// The hash of the letters of the unfinished sentence, or 0 if it has none.
    hash: u32,
}

impl Pool {
    pub fn new() -> Self {
        Self {
            sentences: [0; MEMORY],
            next: 0,
            hash: 0,
        }
    }

    /// The evidence that a line adds or takes away.
    pub fn note(&mut self, line: &Line) -> f32 {
        if line.verbatim.is_empty() {
            return 0.0;
        }
        let is_talk = line.opening == Opening::Prose && !line.has_digits;
        if !is_talk || line.verbatim.len() > SHORT * usize::from(line.stops) {
            self.hash = 0;
            return -OTHER_LINE;
        }
        let mut change = 0.0;
        for &unit in line.units {
            match Class::of(unit) {
                Class::Letter | Class::Capital | Class::Ideograph | Class::Digit => {
                    self.hash = self
                        .hash
                        .wrapping_mul(0x0100_0193)
                        .wrapping_add(unit.into());
                }
                Class::Stop | Class::LineFeed if self.hash != 0 => change += self.end_sentence(),
                Class::Code => return -OTHER_LINE,
                _ => {}
            }
        }
        change
    }

    fn end_sentence(&mut self) -> f32 {
        let hash = std::mem::take(&mut self.hash);
        let earlier = self.sentences.iter().filter(|&&said| said == hash).count();
        self.sentences[self.next] = hash;
        self.next = (self.next + 1) % MEMORY;
        match earlier {
            0 => -NEW,
            1 => 0.0,
            _ => AGAIN,
        }
    }
}
