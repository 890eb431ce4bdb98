//! What makes one failure the same as another.

use super::complaints::{self, Complaints};
use super::mask::{self, Masked};
use super::measures::{self, Measure};
use super::sites::Sites;
use super::{cause, transient};
use crate::text::one_line;
use crate::tools::digest::{self, Digests};

/// Room for an error with a path in it.
const LINE_CHARS: usize = 160;
/// A report puts its totals within so many lines of its end.
const SUMMARY_LINES: usize = 12;

/// A failure, without what changes from run to run.
#[derive(Clone, Debug, Default)]
pub struct Signature {
    /// The lines that complain.
    complaints: Digests,
    /// The same lines without any number.
    shapes: Digests,
    /// How many lines complain. One error may stand in many places.
    places: usize,
    /// How many tests or checks fail by the output's own count; 0 if it has none.
    pub failing: u64,
    /// How many pass. A runner that stops at the first failure shows progress only here.
    passing: u64,
    /// The line that says why, if it is an error with a message.
    cause: Option<u64>,
    pub sites: Sites,
    pub measures: Vec<Measure>,
    /// The line that says why.
    pub line: String,
    /// It may go away by itself.
    pub transient: bool,
}

impl Signature {
    /// The failure of a command that is known to have failed, unless it printed nothing.
    pub fn of_failed(output: &str) -> Option<Self> {
        let text = complaints::excerpt(output);
        let found = Complaints::find(&text).lines;
        Self::new(&text, &found, found.is_empty())
    }

    /// The failure that a command prints although it exits with 0.
    ///
    /// Behind a pipe the exit code means nothing. Elsewhere the error may be on show on purpose,
    /// so any change in the output makes it another one.
    pub fn of_printed(output: &str, hides_exit: bool) -> Option<Self> {
        let text = complaints::excerpt(output);
        let found = Complaints::find_plain(&text).filter(|_| !complaints::all_pass(&text))?;
        Self::new(&text, &found.lines, !hides_exit)
    }

    /// The failure that `message` states about `subject`.
    pub fn of_message(message: &str, subject: u64) -> Self {
        let key = digest::pair(subject, mask::digest(message).unwrap_or(0));
        Self {
            measures: measures::find(&message.lines().collect::<Vec<_>>(), std::iter::empty()),
            ..Self::keyed(key, message)
        }
    }

    /// A failure that `key` alone tells from others.
    pub fn keyed(key: u64, message: &str) -> Self {
        Self {
            complaints: Digests::from_iter([key]),
            shapes: Digests::from_iter([key]),
            places: 1,
            line: one_line(message, LINE_CHARS),
            transient: transient::is_told_by(message.lines()),
            ..Self::default()
        }
    }

    /// With `whole`, every line of `text` has to agree, and not only those that `complain`.
    fn new(text: &str, complain: &[&str], whole: bool) -> Option<Self> {
        let lines = if whole {
            &text.lines().collect::<Vec<_>>()
        } else {
            complain
        };
        let masked = lines
            .iter()
            .filter_map(|line| Some((Masked::new(line)?, *line)));
        let (masked, lines): (Vec<_>, Vec<_>) = masked.unzip();
        let last = *lines.last()?;
        let telling = if complain.is_empty() {
            &lines[lines.len().saturating_sub(SUMMARY_LINES)..]
        } else {
            complain
        };
        let cause = cause::find(text, complain);
        Some(Self {
            complaints: masked.iter().map(|line| line.digest).collect(),
            shapes: masked.iter().map(|line| line.shape).collect(),
            places: lines.len(),
            failing: complaints::failing(text),
            passing: complaints::passing(text),
            cause: cause
                .as_deref()
                .filter(|line| cause::gives_reason(line) && (complain.is_empty() || !whole))
                .and_then(mask::digest),
            sites: Sites::find(text),
            measures: measures::find(telling, text.lines().rev().take(SUMMARY_LINES)),
            line: one_line(cause.as_deref().unwrap_or(last), LINE_CHARS),
            transient: transient::is_told_by(telling.iter().copied().chain([last])),
        })
    }

    /// The command did not end by itself, so `marker` says why it failed, whatever it printed.
    pub fn stopped_by(&mut self, marker: &str) {
        self.line = one_line(marker, LINE_CHARS);
        self.transient = transient::is_told_by([marker]);
    }

    /// Whether this is `earlier` again: the same complaints, and no fewer of them.
    pub fn repeats(&self, earlier: &Self) -> bool {
        self.complaints == earlier.complaints && self.is_no_smaller_than(earlier)
    }

    /// Whether this is `earlier` with another value in it, as `got 7` is after `got 9`. When the
    /// expected value has changed too, it is another check that fails.
    pub fn varies(&self, earlier: &Self) -> bool {
        let is_other_check = |(now, then): (&Measure, &Measure)| {
            now.against != then.against && now.value != then.value
        };
        self.shapes == earlier.shapes
            && self.complaints != earlier.complaints
            && self.is_no_smaller_than(earlier)
            && !self
                .measures
                .iter()
                .zip(&earlier.measures)
                .any(is_other_check)
    }

    /// Whether this has the cause of `earlier`, whatever another command prints around it.
    pub fn shares_cause(&self, earlier: &Self) -> bool {
        self.cause.is_some() && self.cause == earlier.cause && self.failing >= earlier.failing
    }

    fn is_no_smaller_than(&self, earlier: &Self) -> bool {
        self.places >= earlier.places && self.failing >= earlier.failing
    }

    /// Whether more tests pass than in `earlier`, which only the same command can tell.
    pub fn passes_more_than(&self, earlier: &Self) -> bool {
        self.passing > earlier.passing
    }

    /// Whether this is `earlier` told at more or less length, as other options or filters do.
    pub fn retells(&self, earlier: &Self) -> bool {
        self.complaints.overlaps_fully(&earlier.complaints) && self.failing >= earlier.failing
    }

    /// Equal for two runs that differ in nothing but times, ids and their like.
    pub fn digest(&self) -> u64 {
        let sizes = [self.failing, self.passing, self.places as u64];
        let values = self.measures.iter().map(|measure| {
            digest::pair(
                measure.value.to_bits(),
                measure.against.unwrap_or(0.0).to_bits(),
            )
        });
        let parts = self.complaints.iter().chain(sizes).chain(values);
        parts.fold(0, digest::pair)
    }
}
