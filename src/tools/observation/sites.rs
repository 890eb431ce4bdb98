//! Where in the source a failure is, so that an error that has moved on is another failure.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::complaints::pattern;
use super::mask;
use crate::tools::digest::{self, Digests};

/// A file with a line number, as compilers and stack traces write it.
static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"[\w./\\-]+\.[A-Za-z]\w{0,5}(?::|\(|"?[,:]? (?:on )?line |:line )\d+"#)
});

/// A line number, also where no file stands beside it.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\w\.[A-Za-z]\w{0,5}[:(]\d+|\b[Ll]ine \d+|^l\.\d+|行号 ?\d+|第 ?\d+ ?行")
});

#[derive(Clone, Debug, Default)]
pub struct Sites {
    /// The first line number that the output names.
    pub line: Option<u32>,
    /// The files, and the functions that a stack trace names.
    files: Digests,
    /// The files with their line numbers.
    locations: Digests,
    /// The lines of source that the output quotes as the failing ones.
    sources: Digests,
}

impl Sites {
    pub fn find(text: &str) -> Self {
        let found = LOCATION.find_iter(text.as_bytes());
        let found: Vec<_> = found.filter_map(|found| text.get(found.range())).collect();
        let lines = || text.lines().map(str::trim);
        let before = std::iter::once("").chain(lines());
        let after = lines().skip(1).chain([""]);
        let quoted = lines()
            .zip(before.zip(after))
            .filter(|(line, (before, after))| {
                line.starts_with("> ") || before.starts_with("File \"") || is_underline(after)
            });
        let frames = lines().filter(|line| line.starts_with("at ") || line.starts_with("File \""));
        let line = LINE.find(text.as_bytes()).and_then(|found| {
            let mut digits = text
                .get(found.range())?
                .rsplit(|c: char| !c.is_ascii_digit());
            digits.find(|digits| !digits.is_empty())?.parse().ok()
        });
        Self {
            line,
            files: found
                .iter()
                .copied()
                .chain(frames)
                .filter_map(mask::digest)
                .collect(),
            locations: found.iter().map(|at| digest::text(at)).collect(),
            sources: quoted
                .map(|(line, _)| digest::text(without_margin(line)))
                .collect(),
        }
    }

    /// Whether the failure is now in another file or function, or on another line. A new line number alone may
    /// be the old line pushed down, and a new text alone is the old line rewritten.
    pub fn has_moved_from(&self, earlier: &Self) -> bool {
        // Options and filters show more or fewer sites, which is no move.
        let differ = |a: &Digests, b: &Digests| !a.overlaps_fully(b);
        differ(&self.files, &earlier.files)
            || differ(&self.sources, &earlier.sources)
                && differ(&self.locations, &earlier.locations)
    }
}

/// A line such as `   | ^^^ here`, which points into the line above.
fn is_underline(line: &str) -> bool {
    line.trim_start_matches(['|', ' ']).starts_with(['^', '~'])
}

/// A quoted line without the `> 12 |` before it.
fn without_margin(line: &str) -> &str {
    line.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '>' | '|' | ' ' | '\t'))
}
