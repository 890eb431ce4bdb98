//! A small map that keeps only what was put in last.

use std::collections::VecDeque;

use super::streak::Streak;

/// At most `N` values, each under a digest.
#[derive(Debug, Default)]
pub struct Latest<T, const N: usize>(VecDeque<(u64, T)>);

impl<T, const N: usize> Latest<T, N> {
    pub fn take(&mut self, key: u64) -> Option<T> {
        let at = self.0.iter().position(|entry| entry.0 == key)?;
        self.0.remove(at).map(|entry| entry.1)
    }

    /// Adds a value under a key that has none, and forgets the oldest if there is no room.
    pub fn put(&mut self, key: u64, value: T) {
        self.0.truncate(N - 1);
        self.0.push_front((key, value));
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|entry| &mut entry.1)
    }
}

impl<const N: usize> Latest<Streak, N> {
    /// Adds `step` to the steps that had `key`, and returns them.
    pub fn count(&mut self, key: u64, step: u64) -> Streak {
        let mut steps = self.take(key).unwrap_or_default();
        steps.add(step);
        self.put(key, steps);
        steps
    }
}
