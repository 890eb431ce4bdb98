//! What an edit's arguments tell about the lines of its file.

use super::Arg;
use crate::tools::digest;

/// A longer text is not taken apart, so that a large call stays cheap.
const COUNTED_BYTES: usize = 16 << 10;

/// A place in a file, or the distance between two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Position {
    pub fn plus(self, more: Self) -> Self {
        Self {
            line: self.line.saturating_add(more.line),
            column: self.column.saturating_add(more.column),
        }
    }

    pub fn minus(self, less: Self) -> Self {
        Self {
            line: self.line.saturating_sub(less.line),
            column: self.column.saturating_sub(less.column),
        }
    }

    /// Whether this is further on than `growth` can have pushed `earlier`.
    pub fn is_beyond(self, earlier: Self, growth: Self) -> bool {
        let reach = earlier.plus(growth);
        self.line > reach.line || self.line == earlier.line && self.column > reach.column
    }
}

#[derive(Clone, Debug, Default)]
pub struct EditText {
    /// The digests of the lines that it takes out, and of those that it puts in.
    pub removed: Box<[u64]>,
    pub added: Box<[u64]>,
    /// How many lines a replacement has.
    pub new_lines: Option<u32>,
    /// The lines and bytes by which a replacement is longer than what it replaces.
    pub growth: Option<Position>,
    /// The lines and bytes of a file that is written whole.
    pub size: Option<Position>,
}

impl EditText {
    /// From the text that is replaced, its replacement, and the text of a whole file.
    pub(super) fn new(texts: [Option<Arg>; 3]) -> Self {
        let is_short = |(Arg::Text(raw) | Arg::Json(raw)): &Arg| raw.len() <= COUNTED_BYTES;
        let texts = texts.map(|text| text.filter(is_short)?.text());
        let [old, new, content] = texts.each_ref().map(Option::as_deref);
        let digests = |text: Option<&str>| {
            let lines = text.unwrap_or("").lines();
            lines.map(digest::source_line).collect()
        };
        let size = |text: &str| Position {
            line: text.split('\n').count() as u32,
            column: text.len() as u32,
        };
        Self {
            removed: digests(old),
            added: digests(new.or(content)),
            new_lines: new.map(|new| size(new).line),
            growth: old.zip(new).map(|(old, new)| size(new).minus(size(old))),
            size: content.map(size),
        }
    }
}
