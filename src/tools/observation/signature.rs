//! What makes one failure the same as another.

use super::place::ErrorLocation;
use super::{cause, mask, tally};
use crate::tools::digest::{self, Digests};

/// A failure, without what changes from run to run.
#[derive(Clone, Debug, Default)]
pub struct Signature {
    /// The lines that complain.
    complaints: Digests,
    /// How many lines complain. One error may stand in many places.
    lines: usize,
    /// How many tests or checks fail by the output's own count; 0 if it has none.
    failing: u64,
    /// How many pass. A runner that stops at the first failure shows progress only here.
    passing: u64,
    /// The line that says why, if it is an error with a message.
    cause: Option<u64>,
    pub place: ErrorLocation,
}

/// How alike two calls are that have failed.
#[derive(Clone, Copy)]
pub enum Rerun {
    Identical,
    /// The same command with other options or filters, which may tell more or less.
    Reworded,
    OtherCommand,
}

impl Signature {
    /// A failure that `key` alone tells from others.
    pub fn keyed(key: u64) -> Self {
        Self {
            complaints: Digests::from_iter([key]),
            ..Self::default()
        }
    }

    /// The failure in `text`, of which these lines `complain`, and `cause` says why.
    ///
    /// With `whole`, or where no line complains, every line has to agree.
    pub fn new(text: &str, complain: &[&str], cause: Option<&str>, whole: bool) -> Self {
        let whole = whole || complain.is_empty();
        let masked: Vec<_> = match whole {
            true => text.lines().filter_map(mask::digest).collect(),
            false => complain.iter().copied().filter_map(mask::digest).collect(),
        };
        let cause = cause.filter(|line| !whole && cause::gives_reason(line));
        Self {
            lines: masked.len(),
            complaints: masked.into_iter().collect(),
            failing: tally::failing(text),
            passing: tally::passing(text),
            cause: cause.and_then(mask::digest),
            place: ErrorLocation::find(text),
        }
    }

    /// Whether this is `earlier` again, with no sign of progress.
    pub fn repeats(&self, earlier: &Self, rerun: Rerun) -> bool {
        let is_equal = self.complaints == earlier.complaints && self.lines >= earlier.lines;
        let stays = || !self.place.has_moved_from(&earlier.place);
        self.failing >= earlier.failing
            && match rerun {
                Rerun::Identical => {
                    let is_further = self.place.is_far_from(&earlier.place);
                    is_equal && self.passing <= earlier.passing && stays() && !is_further
                }
                Rerun::Reworded => self.complaints.overlaps_fully(&earlier.complaints) && stays(),
                Rerun::OtherCommand => {
                    is_equal || self.cause.is_some() && self.cause == earlier.cause
                }
            }
    }

    /// Equal for two runs that differ in nothing but times, ids and their like.
    pub fn digest(&self) -> u64 {
        let sizes = [self.failing, self.passing, self.lines as u64];
        self.complaints.iter().chain(sizes).fold(0, digest::pair)
    }
}
