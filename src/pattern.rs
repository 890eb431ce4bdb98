//! Compiling the patterns that are written in the source.

use regex::{Regex, bytes};

/// A pattern in which spaces are ignored, and `^` and `$` are the ends of a line.
pub fn pattern(source: &str) -> Regex {
    // ASCII word boundaries keep the automaton small, and fast on Chinese text.
    Regex::new(&format!("(?xm){}", source.replace(r"\b", r"(?-u:\b)"))).expect("valid pattern")
}

/// A pattern for the output of tools, in which spaces count and a line may end in CRLF.
pub fn byte_pattern(source: &str) -> bytes::Regex {
    // ASCII classes keep it quick to build, and on the fast engine for Chinese text too.
    let mut builder = bytes::RegexBuilder::new(source);
    let built = builder.unicode(false).multi_line(true).crlf(true).build();
    built.expect("valid pattern")
}
