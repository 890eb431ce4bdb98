//! What the rules remember, under digests. The oldest is forgotten first, and is then new again.

use std::num::NonZeroUsize;

use lru::LruCache;
use nohash_hasher::BuildNoHashHasher;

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

impl<const N: usize> Memory<(), N> {
    /// Whether `digest` is new.
    pub fn insert(&mut self, digest: u64) -> bool {
        self.0.put(digest, ()).is_none()
    }
}

impl<const N: usize> Memory<Streak, N> {
    /// The steps that have had `key`.
    pub fn steps(&mut self, key: u64) -> &mut Streak {
        self.0.get_or_insert_mut(key, Streak::default)
    }
}
