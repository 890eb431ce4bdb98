//! Compiling the patterns that are written in the source.

use regex::Regex;

/// A pattern in which spaces are ignored, and `^` and `$` are the ends of a line.
pub fn pattern(source: &str) -> Regex {
    // ASCII word boundaries keep the automaton small, and fast on Chinese text.
    Regex::new(&format!("(?xm){}", source.replace(r"\b", r"(?-u:\b)"))).expect("valid pattern")
}
