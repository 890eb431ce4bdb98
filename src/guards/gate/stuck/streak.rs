//! Counting steps rather than calls.

/// A count that goes up at most once for each step, however many parallel calls it made.
#[derive(Clone, Copy, Debug, Default)]
pub struct Streak {
    pub count: u32,
    pub first: u64,
    pub last: u64,
}

impl Streak {
    pub fn add(&mut self, step: u64) -> Self {
        if self.count == 0 {
            self.first = step;
        }
        self.count = self.count.saturating_add((self.last != step).into());
        self.last = step;
        *self
    }

    /// The streak, once it is `needed` steps long.
    pub fn at_least(self, needed: u32) -> Option<Self> {
        (self.count >= needed).then_some(self)
    }
}
