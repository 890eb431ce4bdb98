//! Counting steps rather than calls.

/// A count that goes up at most once for each step, however many parallel calls it made.
#[derive(Clone, Copy, Debug, Default)]
pub struct Streak {
    pub count: u32,
    pub first: u64,
    pub last: u64,
}

impl Streak {
    pub fn add(&mut self, step: u64) {
        if self.count == 0 {
            self.first = step;
        } else if self.last == step {
            return;
        }
        self.count = self.count.saturating_add(1);
        self.last = step;
    }

    /// The part of this streak from the last step of its `earlier` self on.
    pub fn since(self, earlier: Self) -> Self {
        Self {
            count: self.count - earlier.count + 1,
            first: earlier.last,
            last: self.last,
        }
    }

    /// The streak, once it is `needed` steps long.
    pub fn at_least(self, needed: u32) -> Option<Self> {
        (self.count >= needed).then_some(self)
    }
}
