//! Holding a failure's place against the edits before it: has it moved on, or did they only move it?

use super::latest::Latest;
use super::seen::Seen;
use crate::tools::call::text::Position;
use crate::tools::digest;
use crate::tools::observation::signature::Signature;
use crate::tools::observation::sites::Shift;
use crate::tools::observation::{Observation, Status};

/// So often one error may move in one file where the edits do not show that it has got further.
const UNPROVEN_MOVES: u32 = 40;

/// The files whose size is remembered.
const MEMORY: usize = 8;

/// It outlasts a report, since the files do.
#[derive(Debug, Default)]
pub struct Edits {
    /// Every line that an edit has put into a file, or taken out of one.
    known: Seen,
    /// The files that were last written whole.
    sizes: Latest<Position, MEMORY>,
    /// The changes since a command last failed, if there were any.
    pending: Option<Changes>,
    last: Option<Error>,
}

#[derive(Debug, Default)]
struct Changes {
    /// The lines that they were the first to write.
    fresh: Seen,
    /// How far they are known to have made files grow.
    growth: Position,
    /// One of them was no replacement, so files may have grown by more.
    is_vague: bool,
    /// The name of the last file that they changed, and the lines that this added to it.
    last: Option<(u64, u32)>,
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
            let file = seen.call.target.as_deref().map(digest::file_name);
            let rewritten = file.zip(text.size).and_then(|(file, size)| {
                let before = self.sizes.take(file);
                self.sizes.put(file, size);
                Some(size.minus(before?))
            });
            let growth = text.growth.or(rewritten).unwrap_or_default();
            let changes = self.pending.get_or_insert_default();
            changes.growth = changes.growth.plus(growth);
            changes.is_vague |= text.growth.is_none();
            changes.last = file.map(|file| (file, growth.line));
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
        if sites
            .sources
            .iter()
            .any(|line| changes.fresh.contains(line))
        {
            return Some(Shift::Rewritten);
        }
        let (now, before) = now.zip(before)?;
        let is_pushed = |(file, lines): (u64, u32)| {
            lines > 0 && before.line.saturating_add(lines) == now.line && sites.names_file(file)
        };
        if changes.last.is_some_and(is_pushed) {
            return Some(Shift::Rewritten);
        }
        let is_further = now.is_beyond(before, changes.growth);
        if !is_further || changes.is_vague {
            error.unproven_moves = error.unproven_moves.saturating_add(1);
            if error.unproven_moves > UNPROVEN_MOVES {
                return Some(Shift::Rewritten);
            }
        }
        // A parser stops at the first error, so an error that comes later is the next one.
        (sites.parsed.is_some() && is_further).then_some(Shift::Onward)
    }
}
