//! What makes one failure the same as another.

use super::complaints::{self, Complaints};
use super::{mask, transient};
use crate::text::one_line;
use crate::tools::digest;

/// Keeps a signature small. The lowest digests stay, which is a fair sample of a longer list.
const MAX_COMPLAINTS: usize = 64;
/// Room for an error with a path in it.
const LINE_CHARS: usize = 160;

/// A failure, without what changes from run to run.
#[derive(Clone, Debug)]
pub struct Signature {
    /// The digests of the lines that complain, sorted, each once.
    complaints: Vec<u64>,
    /// How many lines complain. One error may stand in many places.
    places: usize,
    /// How many tests or checks fail by the output's own count; 0 if it has none.
    failing: u64,
    /// How many pass. A runner that stops at the first failure shows progress only here.
    passing: u64,
    /// The line that says most about it.
    pub line: String,
    /// It may go away by itself.
    pub transient: bool,
}

impl Signature {
    /// The failure of a command that is known to have failed, unless it printed nothing.
    pub fn of_failed(output: &str) -> Option<Self> {
        let text = complaints::excerpt(output);
        let found = Complaints::find(&text);
        if found.lines.is_empty() {
            return Self::new(&text, text.lines(), None);
        }
        Self::new(&text, found.lines, found.headline)
    }

    /// The failure that a command prints although it exits with 0.
    ///
    /// Behind a pipe the exit code means nothing. Elsewhere the error may be on show on purpose,
    /// so any change in the output makes it another one.
    pub fn of_printed(output: &str, piped: bool) -> Option<Self> {
        let text = complaints::excerpt(output);
        let found = Complaints::find_plain(&text).filter(|_| !complaints::all_pass(&text))?;
        if piped {
            Self::new(&text, found.lines, found.headline)
        } else {
            Self::new(&text, text.lines(), found.headline)
        }
    }

    /// The failure that `message` states about `subject`.
    pub fn of_message(message: &str, subject: u64) -> Self {
        Self::keyed(
            digest::pair(subject, mask::digest(message).unwrap_or(0)),
            message,
        )
    }

    /// A failure that `key` alone tells from others.
    pub fn keyed(key: u64, message: &str) -> Self {
        Self {
            complaints: vec![key],
            places: 1,
            failing: 0,
            passing: 0,
            line: one_line(message, LINE_CHARS),
            transient: transient::is_told_by(message.lines()),
        }
    }

    fn new<'a>(
        text: &str,
        lines: impl IntoIterator<Item = &'a str>,
        headline: Option<&str>,
    ) -> Option<Self> {
        let (mut complaints, lines): (Vec<u64>, Vec<&str>) = lines
            .into_iter()
            .filter_map(|line| Some((mask::digest(line)?, line)))
            .unzip();
        complaints.sort_unstable();
        complaints.dedup();
        complaints.truncate(MAX_COMPLAINTS);
        complaints.shrink_to_fit();
        Some(Self {
            line: one_line(headline.or(lines.last().copied())?, LINE_CHARS),
            transient: transient::is_told_by(lines.iter().copied()),
            complaints,
            places: lines.len(),
            failing: complaints::failing(text),
            passing: complaints::passing(text),
        })
    }

    /// The command did not end by itself, so `marker` says why it failed, whatever it printed.
    pub fn stopped_by(&mut self, marker: &str) {
        self.line = one_line(marker, LINE_CHARS);
        self.transient = transient::is_told_by([marker]);
    }

    /// Whether this is `earlier` again: the same complaints, and no fewer of them.
    pub fn repeats(&self, earlier: &Self) -> bool {
        self.complaints == earlier.complaints
            && self.places >= earlier.places
            && self.failing >= earlier.failing
    }

    /// Whether more tests pass than in `earlier`, which only the same command can tell.
    pub fn passes_more_than(&self, earlier: &Self) -> bool {
        self.passing > earlier.passing
    }

    /// Whether this is `earlier` told at more or less length, as other options or filters do.
    pub fn retells(&self, earlier: &Self) -> bool {
        let within = |short: &Self, long: &Self| {
            let has = |complaint| long.complaints.binary_search(complaint).is_ok();
            short.complaints.iter().all(has)
        };
        (within(self, earlier) || within(earlier, self)) && self.failing >= earlier.failing
    }

    pub fn digest(&self) -> u64 {
        let sizes = [self.failing, self.passing, self.places as u64];
        self.complaints
            .iter()
            .copied()
            .chain(sizes)
            .fold(0, digest::pair)
    }
}
