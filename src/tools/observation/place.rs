//! Where in the source a failure is, so that an error that has moved on is another failure.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::mask;
use crate::pattern::byte_pattern;
use crate::tools::digest::{self, Digests};

/// A small edit pushes an error by up to this many lines.
const PUSHED_LINES: u32 = 3;

/// A line number, with its file if one stands beside it, as compilers and stack traces write it.
static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(
        r#"[\w./\\-]+\.[A-Za-z]\w{0,5}(?::|\(|"?[,:]? (?:on )?line |:line )\d+|(?:\b[Ll]ine|行号|\bposition) ?\d+|第 ?\d+ ?行"#,
    )
});

#[derive(Clone, Debug, Default)]
pub struct ErrorLocation {
    /// The first line number that the output names.
    line: Option<u32>,
    /// The files, and the functions that a stack trace names.
    files: Digests,
    /// The files with their line numbers.
    locations: Digests,
    /// The lines of source that the output quotes as the failing ones.
    sources: Digests,
}

impl ErrorLocation {
    pub fn find(text: &str) -> Self {
        let found = LOCATION.find_iter(text.as_bytes());
        let found: Vec<_> = found.filter_map(|found| text.get(found.range())).collect();
        let trimmed = Vec::from_iter(text.lines().map(str::trim));
        let lines = || trimmed.iter().copied();
        let neighbours = std::iter::once("")
            .chain(lines())
            .zip(lines().skip(1).chain([""]));
        let quoted = lines().zip(neighbours).filter(|(line, (before, after))| {
            // An underline such as `| ^^^ here` points into the line above.
            let is_underlined = after.trim_start_matches(['|', ' ']).starts_with(['^', '~']);
            line.starts_with("> ") || before.starts_with("File \"") || is_underlined
        });
        let frames = lines().filter(|line| line.starts_with("at ") || line.starts_with("File \""));
        let number = |at: &&str| {
            let mut digits = at.rsplit(|c: char| !c.is_ascii_digit());
            digits.find_map(|digits| digits.parse().ok())
        };
        Self {
            line: found.first().and_then(number),
            files: found
                .iter()
                .copied()
                .chain(frames)
                .filter_map(without_number)
                .collect(),
            locations: found.iter().map(|at| digest::text(at)).collect(),
            sources: quoted.map(|(line, _)| without_margin(line)).collect(),
        }
    }

    /// Whether the failure is now in another file or function, or on another line. A new line number
    /// alone may be the old line pushed down, and a new text alone is the old line rewritten.
    pub fn has_moved_from(&self, earlier: &Self) -> bool {
        // Options and filters show more or fewer places, which is no move.
        let differ = |a: &Digests, b: &Digests| !a.overlaps_fully(b);
        differ(&self.files, &earlier.files)
            || differ(&self.sources, &earlier.sources) && self.differs_from(earlier)
    }

    /// Whether it names other line numbers, for whatever reason.
    pub fn differs_from(&self, earlier: &Self) -> bool {
        !self.locations.overlaps_fully(&earlier.locations)
    }

    /// Whether a failure that quotes no source is on so distant a line that it may be the next one.
    pub fn is_far_from(&self, earlier: &Self) -> bool {
        let distance = self
            .line
            .zip(earlier.line)
            .map(|(now, then)| now.abs_diff(then));
        distance > Some(PUSHED_LINES) && self.sources == Digests::default()
    }
}

fn without_number(location: &str) -> Option<u64> {
    mask::digest(location.trim_end_matches(|c: char| c.is_ascii_digit()))
}

/// An error may quote a line of source with `> 12 |` before it.
fn without_margin(line: &str) -> u64 {
    let is_margin = |c: char| c.is_ascii_digit() || matches!(c, '>' | '|' | ' ' | '\t');
    digest::text(line.trim_start_matches(is_margin))
}
