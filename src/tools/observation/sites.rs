//! Where in the source a failure is, so that an error that has moved on is another failure.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::mask;
use crate::pattern::byte_pattern;
use crate::tools::call::text::Position;
use crate::tools::digest::{self, Digests};

/// A parser says little after its error, apart from a stack trace.
const PARSER_LINES: usize = 30;

/// A file with a line number, as compilers and stack traces write it.
static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(r#"[\w./\\-]+\.[A-Za-z]\w{0,5}(?::|\(|"?[,:]? (?:on )?line |:line )\d+"#)
});

/// A line number, also where no file stands beside it.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(r"\w\.[A-Za-z]\w{0,5}[:(]\d+|\b[Ll]ine \d+|^l\.\d+|行号 ?\d+|第 ?\d+ ?行")
});

/// Where a parser has stopped: a line, a column or offset, or both.
static PARSED: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"(?i)\bline:? (?<l1>\d+),? col(?:umn)?:? (?<c1>\d+)|第 ?(?<l2>\d+) ?行(?:，|,| )*第? ?(?<c2>\d+) ?列",
        r"|\.(?:jsonc?|ya?ml|toml|xml|csv)[:(](?<l3>\d+)(?:[:,](?<c3>\d+))?",
        r"|(?:\b(?:json|yaml|toml|xml|csv)\b|解析).*?(?:(?:\bline |第 ?)(?<l4>\d+)(?:,? col(?:umn)? (?<c4>\d+))?|(?:\bposition|\boffset|位置) ?(?<c5>\d+))",
        r"|(?:\bline |\w:|第 ?)(?<l5>\d+)[^\n]*(?:syntax error|语法|格式)",
    ))
});

/// What the edits before a failure say about its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    /// It is on the line that they have just written, wherever that now stands.
    Rewritten,
    /// It is further on than they can have pushed it.
    Onward,
}

#[derive(Clone, Debug, Default)]
pub struct Sites {
    pub shift: Option<Shift>,
    /// Where a parser has stopped.
    pub parsed: Option<Position>,
    /// The first line number that the output names.
    pub line: Option<u32>,
    /// The files, and the functions that a stack trace names.
    files: Digests,
    /// The files alone, without their folders.
    names: Digests,
    /// The files with their line numbers.
    locations: Digests,
    /// The lines of source that the output quotes as the failing ones.
    pub sources: Digests,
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
        let frames = lines().filter(|line| is_frame(line));
        let line = LINE.find(text.as_bytes()).and_then(|found| {
            let mut digits = text
                .get(found.range())?
                .rsplit(|c: char| !c.is_ascii_digit());
            digits.find(|digits| !digits.is_empty())?.parse().ok()
        });
        Self {
            shift: None,
            parsed: parsed(text),
            line,
            files: found
                .iter()
                .copied()
                .chain(frames)
                .filter_map(mask::digest)
                .collect(),
            names: found.iter().map(|at| digest::file_name(at)).collect(),
            locations: found.iter().map(|at| digest::text(at)).collect(),
            sources: quoted.map(|(line, _)| digest::source_line(line)).collect(),
        }
    }

    pub fn position(&self) -> Option<Position> {
        let line = self.line.map(|line| Position { line, column: 0 });
        self.parsed.or(line)
    }

    pub fn names_file(&self, name: u64) -> bool {
        self.names.iter().any(|known| known == name)
    }

    pub fn files_digest(&self) -> u64 {
        self.files.iter().fold(0, digest::pair)
    }

    /// Whether the failure is now in another file or function, or on another line. A new line number alone may
    /// be the old line pushed down, and a new text alone is the old line rewritten.
    pub fn has_moved_from(&self, earlier: &Self) -> bool {
        // Options and filters show more or fewer sites, which is no move.
        let differ = |a: &Digests, b: &Digests| !a.overlaps_fully(b);
        differ(&self.files, &earlier.files)
            || match self.shift {
                Some(shift) => shift == Shift::Onward,
                None => {
                    differ(&self.sources, &earlier.sources)
                        && differ(&self.locations, &earlier.locations)
                }
            }
    }
}

/// The last such place, since a parser first names what it was in the middle of. A frame of a
/// stack trace is a place in the parser itself.
fn parsed(text: &str) -> Option<Position> {
    let lines = text.lines().rev().take(PARSER_LINES).map(str::trim);
    let mut lines = lines.filter(|line| !is_frame(line));
    let found = lines.find_map(|line| PARSED.captures(line.as_bytes()))?;
    let number = |names: &[&str]| {
        let digits = names.iter().find_map(|name| found.name(name))?;
        str::from_utf8(digits.as_bytes()).ok()?.parse().ok()
    };
    Some(Position {
        line: number(&["l1", "l2", "l3", "l4", "l5"]).unwrap_or(0),
        column: number(&["c1", "c2", "c3", "c4", "c5"]).unwrap_or(0),
    })
}

fn is_frame(line: &str) -> bool {
    line.starts_with("at ") || line.starts_with("File \"")
}

/// A line such as `   | ^^^ here`, which points into the line above.
fn is_underline(line: &str) -> bool {
    line.trim_start_matches(['|', ' ']).starts_with(['^', '~'])
}
