//! Some relays leave a model's reasoning in its text, in think tags, of which either may be missing.

use std::sync::LazyLock;

use regex::Regex;

static THINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?is)\A\s*<think(?:ing)?>(.*?)(?:</think(?:ing)?>|\z)|\A(.*?)</think(?:ing)?>")
        .expect("valid pattern")
});

/// The reasoning that `text` starts with, if any, and what is said after it.
pub fn split_thought(text: &str) -> (&str, &str) {
    THINK.captures(text).map_or(("", text), |found| {
        let (whole, [thought]) = found.extract();
        (thought, &text[whole.len()..])
    })
}
