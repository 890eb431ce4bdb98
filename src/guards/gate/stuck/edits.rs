//! Holding a failure's place against the edits before it: has it moved on, or did they only move it?

use super::seen::Seen;
use crate::tools::call::text::Position;
use crate::tools::digest;
use crate::tools::observation::signature::Signature;
use crate::tools::observation::sites::Shift;
use crate::tools::observation::{Observation, Status};

/// So often one error may move in one file where the edits do not show that it has got further.
const UNPROVEN_MOVES: u32 = 40;

/// It outlasts a report, since the files do.
#[derive(Debug, Default)]
pub struct Edits {
    /// Every line that an edit has put into a file, or taken out of one.
    known: Seen,
    /// The changes since a command last failed, if there were any.
    pending: Option<Changes>,
    last: Option<Error>,
}

#[derive(Debug)]
struct Changes {
    /// The lines that they were the first to write.
    fresh: Seen,
    /// How far they can have pushed an error, if their arguments tell.
    growth: Option<Position>,
}

/// The error that a command last failed with.
#[derive(Debug)]
struct Error {
    /// Equal for the same words about the same files.
    key: u64,
    /// The furthest that it has been.
    furthest: Option<Position>,
    unproven_moves: u32,
}

impl Edits {
    /// Takes note of an edit. For a failed command, gives what the edits say about its place.
    pub fn record(&mut self, seen: &Observation) -> Option<Shift> {
        if let Some(failure) = seen.command_failure() {
            return self.judge(failure);
        }
        if seen.call.edits() && seen.status == Status::Succeeded {
            let text = &seen.call.text;
            let changes = self.pending.get_or_insert_with(|| Changes {
                fresh: Seen::default(),
                growth: Some(Position::default()),
            });
            changes.growth = changes.growth.zip(text.growth).map(|(a, b)| a.plus(b));
            for &line in &text.removed {
                self.known.insert(line);
            }
            for &line in text.added.iter().filter(|&&line| self.known.insert(line)) {
                changes.fresh.insert(line);
            }
        }
        None
    }

    fn judge(&mut self, failure: &Signature) -> Option<Shift> {
        let sites = &failure.sites;
        let key = digest::pair(failure.digest(), sites.files_digest());
        let last = self.last.take().filter(|last| last.key == key);
        let error = self.last.insert(last.unwrap_or(Error {
            key,
            furthest: None,
            unproven_moves: 0,
        }));
        let (now, before) = (sites.position(), error.furthest);
        error.furthest = before.max(now);
        let changes = self.pending.take()?;
        // A parser stops at the first error, so an error that comes later is the next one.
        let is_parsed = sites.parsed.is_some();
        if !is_parsed
            && sites
                .sources
                .iter()
                .any(|line| changes.fresh.contains(line))
        {
            return Some(Shift::Rewritten);
        }
        let (now, before) = now.zip(before)?;
        let is_further = now.is_beyond(before, changes.growth.unwrap_or_default());
        if !is_further || changes.growth.is_none() {
            error.unproven_moves = error.unproven_moves.saturating_add(1);
            if error.unproven_moves > UNPROVEN_MOVES {
                return Some(Shift::Rewritten);
            }
        }
        (is_parsed && is_further).then_some(Shift::Onward)
    }
}
