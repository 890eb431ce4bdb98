//! Choosing the one line of a failure that says why, for the model and the user to read.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::complaints;
use crate::pattern::byte_pattern;

/// An error with its message, as opposed to a heading, a test's name or a count.
static REASONED: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"(?:Error|Exception)(?: ?\[\w+\])?:|\berror(?:\[\w+\]| [A-Z]+\d+)?:|\b(?:fatal|panic):|panicked at|^E +[^+ ]",
        r"|(?:错误|錯誤|异常)(?::|：)|No such file|not found|denied|refused",
    ))
});
/// A line that only names what failed, or counts it.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"^\s*(?:--- FAIL|●)|^\W*(?:not ok |FAIL(?:ED|URES)?\b(?:\s|$)|test result:|Test\w*(?: \w+)?:|#|failureType:|failures:|failing tests)",
        r"|^\W*\d+ (?:failed|failing)|\.\.\. FAILED$|^npm \S+ code |^error: test failed|^\s*(?:throw|raise) ",
    ))
});

/// Whether `line` is an error with its message.
pub fn gives_reason(line: &str) -> bool {
    REASONED.is_match(line.as_bytes()) && !HEADING.is_match(line.as_bytes())
}

/// The best of the lines that `complain` in `text`. One that only opens a message gets the message.
pub fn find(text: &str, complain: &[&str]) -> Option<String> {
    let rank = |line: &&&str| {
        let is = |kind: &Regex| kind.is_match(line.as_bytes());
        (!is(&HEADING), is(&REASONED), complaints::has_error(line))
    };
    // Python ends with the error. Elsewhere the first error is the cause of the others.
    let best = if text.contains("Traceback (most") {
        complain.iter().max_by_key(rank)
    } else {
        complain.iter().rev().max_by_key(rank)
    }?;
    let rest = text.split_once(best).map_or("", |(_, rest)| rest);
    let mut message = rest.lines().map(str::trim).filter(|line| !line.is_empty());
    let Some(opening) = complaints::opening(best) else {
        // What was received instead stands on the next line.
        let is_half = best.trim_start().to_lowercase().starts_with("expected:");
        let rest = message.next().filter(|_| is_half);
        return Some(format!("{best} {}", rest.unwrap_or("")));
    };
    // The message may open another, as in `Expected values to be equal:`.
    let mut line = opening.to_owned();
    for more in message.take(2) {
        line = format!("{line} {more}");
        if complaints::opening(more).is_none() {
            break;
        }
    }
    Some(line)
}
