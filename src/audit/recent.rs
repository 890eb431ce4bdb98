//! What the audit file does not hold: conversation text, and records that could not be written.

use std::collections::VecDeque;
use std::sync::Arc;

use super::index::line_id;
use super::record::Record;
use crate::decision::Excerpts;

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

    /// Oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Kept> {
        self.kept.iter().map(Arc::as_ref)
    }
}
