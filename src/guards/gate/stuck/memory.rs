//! What the rules remember, under digests. The oldest is forgotten first, and is then new again.

use std::collections::VecDeque;
use std::num::NonZeroUsize;

use lru::LruCache;
use nohash_hasher::{BuildNoHashHasher, IntMap};

use super::streak::Streak;

/// At most `N` values. It takes no room before it is used.
#[derive(Debug)]
pub struct Memory<T, const N: usize>(pub LruCache<u64, T, BuildNoHashHasher<u64>>);

impl<T, const N: usize> Default for Memory<T, N> {
    fn default() -> Self {
        let mut cache = LruCache::unbounded_with_hasher(Default::default());
        cache.resize(const { NonZeroUsize::new(N).unwrap() });
        Self(cache)
    }
}

/// At most `N` digests. It takes one for each line that is read, so it makes no allocation for each.
#[derive(Debug, Default)]
pub struct Known<const N: usize> {
    /// When each was last inserted.
    latest: IntMap<u64, u64>,
    /// Insertions with their times, oldest first. One that was made again since is stale.
    order: VecDeque<(u64, u64)>,
    now: u64,
}

impl<const N: usize> Known<N> {
    /// Whether `digest` is new.
    pub fn insert(&mut self, digest: u64) -> bool {
        self.now += 1;
        self.order.push_back((digest, self.now));
        let is_new = self.latest.insert(digest, self.now).is_none();
        while self.latest.len() > N
            && let Some((oldest, time)) = self.order.pop_front()
        {
            if self.latest[&oldest] == time {
                self.latest.remove(&oldest);
            }
        }
        if self.order.len() >= 2 * N {
            self.order.retain(|(one, time)| self.latest[one] == *time);
        }
        is_new
    }

    pub fn clear(&mut self) {
        self.latest.clear();
        self.order.clear();
    }
}

impl<const N: usize> Memory<Streak, N> {
    /// The steps that have had `key`.
    pub fn steps(&mut self, key: u64) -> &mut Streak {
        self.0.get_or_insert_mut(key, Streak::default)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn known_digests_are_forgotten_as_memory_forgets(digests in prop::collection::vec(0..7_u64, 0..80)) {
            let (mut known, mut memory) = (Known::<4>::default(), Memory::<(), 4>::default());
            for digest in digests {
                prop_assert_eq!(known.insert(digest), memory.0.put(digest, ()).is_none());
                prop_assert!(known.order.len() < 8);
            }
        }
    }
}
