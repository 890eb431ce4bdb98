//! The line that says what followed an intervention.
//!
//! These lines have a file of their own beside the audit file, in which every line is a decision.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::file::AuditFile;
use crate::decision::Followed;

/// `time` and `session` are those of the intervention's own line.
#[derive(Serialize, Deserialize)]
pub struct Sequel {
    pub version: u32,
    pub time: Timestamp,
    pub session: String,
    pub followed: Followed,
}

/// `audit.followed.jsonl` for `audit.jsonl`.
pub fn file_beside(audit: &AuditFile) -> AuditFile {
    AuditFile::new(audit.path().with_extension("followed.jsonl"))
}

/// Joins a sequel to its intervention.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key(u64);

impl Key {
    pub fn new(session: &str, time: Timestamp) -> Self {
        Self(xxh3_64_with_seed(
            session.as_bytes(),
            time.as_nanosecond() as u64,
        ))
    }
}

/// The last word on each intervention, in whatever order its lines are read.
#[derive(Default)]
pub(super) struct Sequels(HashMap<Key, Followed>);

impl Sequels {
    pub fn add(&mut self, key: Key, followed: Followed) {
        let known = self.0.entry(key).or_insert(followed);
        *known = later(*known, followed);
    }

    /// The last word that any of `all` has.
    pub fn find<'a>(all: impl Iterator<Item = &'a Self>, key: Key) -> Option<Followed> {
        all.filter_map(|sequels| sequels.0.get(&key).copied())
            .reduce(later)
    }
}

/// Only "the work went on" is ever revised.
fn later(one: Followed, other: Followed) -> Followed {
    if one == Followed::WentOn { other } else { one }
}
