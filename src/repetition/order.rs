//! Tells lines that go round in a circle from lines that only recur.
//!
//! The moves of a puzzle and the answers to a quiz use a few lines again and again, but their
//! order keeps changing. In a loop the order repeats too.

/// The longest circle, in lines. Two rounds of it fit in the ring.
const LONGEST: u8 = 128;
/// A shorter circle must have gone on for this many lines, since a few agree by chance.
const FEWEST: u8 = 6;

#[derive(Debug)]
pub struct Order {
    /// A ring of the latest lines' digests.
    lines: [u16; 256],
    last: u8,
    /// How many lines in a row were seen before. No circle is longer.
    familiar: u8,
}

impl Default for Order {
    fn default() -> Self {
        Self {
            lines: [0; 256],
            last: 0,
            familiar: 0,
        }
    }
}

impl Order {
    pub fn note(&mut self, digest: u16, is_familiar: bool) {
        self.last = self.last.wrapping_add(1);
        self.lines[usize::from(self.last)] = digest;
        self.familiar = u8::from(is_familiar) * (self.familiar + 1).min(LONGEST);
    }

    /// Whether the latest lines repeat the ones just before them, in the same order.
    pub fn is_circular(&self) -> bool {
        let line = |back: u8| self.lines[usize::from(self.last.wrapping_sub(back))];
        (1..=self.familiar).any(|period| {
            let span = period.max(FEWEST.saturating_sub(period));
            (0..span).all(|back| line(back) == line(back + period))
        })
    }
}
