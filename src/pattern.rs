//! Compiling the patterns that are written in the source.

use regex::Regex;

/// A pattern in which spaces are ignored, and `^` and `$` are the ends of a line.
pub fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?xm){source}")).expect("valid pattern")
}
