//! What the audit file does not hold: conversation text, and records that could not be written.

use std::collections::VecDeque;
use std::sync::Arc;

use super::index::line_id;
use super::record::Record;
use super::sequel::{Key, Sequel, Sequels};
use crate::decision::{Excerpts, Followed};

/// Weeks of ordinary use. The guards cut each excerpt short, so this is a few megabytes at most.
pub const MAX_KEPT: usize = 2_000;

pub struct Kept {
    /// That of its audit line.
    pub id: u64,
    pub record: Record,
    pub is_on_file: bool,
}

#[derive(Clone, Default)]
pub struct Recent {
    kept: VecDeque<Arc<Kept>>,
    sequels: VecDeque<(Key, Followed)>,
}

impl Recent {
    /// Keeps `record`, which is `line` in the audit file, if that lacks its text or all of it.
    pub fn keep(
        &mut self,
        mut record: Record,
        withheld: Option<Excerpts>,
        line: &str,
        is_on_file: bool,
    ) {
        if withheld.is_some() {
            record.decision.details.text = withheld;
        } else if is_on_file {
            return;
        }
        if self.kept.len() == MAX_KEPT {
            self.kept.pop_front();
        }
        let id = line_id(line.as_bytes());
        self.kept.push_back(Arc::new(Kept {
            id,
            record,
            is_on_file,
        }));
    }

    pub fn keep_sequel(&mut self, sequel: &Sequel) {
        if self.sequels.len() == MAX_KEPT {
            self.sequels.pop_front();
        }
        self.sequels
            .push_back((Key::new(&sequel.session, sequel.time), sequel.followed));
    }

    pub(super) fn sequels(&self) -> Sequels {
        let mut sequels = Sequels::default();
        self.sequels
            .iter()
            .for_each(|&(key, followed)| sequels.add(key, followed));
        sequels
    }

    /// Changes whenever something is kept.
    pub(super) fn stamp(&self) -> impl std::hash::Hash {
        (self.kept.back().map(|kept| kept.id), self.sequels.back())
    }

    /// Oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Kept> {
        self.kept.iter().map(Arc::as_ref)
    }
}
