//! Taking the FIX out of an answer. It quotes the reply, so no score is read from it.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::pattern::pattern;
use crate::text::one_line;

/// A FIX quotes a sentence and gives a line or two of advice.
pub const FIX_CHARS: usize = 600;

/// A member of JSON, or a label with the rest of its line.
static FIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#" "(?i-u:fix)" \ *:\ * " (?<json>(?:[^"\\]|\\.)*) "?
         | (?: (?-u:\b|_)(?i-u:fix) | ＦＩＸ | 修改建议 | 修改意见 ) [*_`\ ]* [:：] (?:\*\*|__)? (?<line>.*)"#,
    )
});

/// The text without its FIX, and the FIX. Its later lines stay in the text too, since they may take a score back.
pub fn split(text: &str) -> (String, Option<String>) {
    let mut fix = String::new();
    let body = FIX.replace_all(text, |found: &Captures| {
        if let Some(json) = found.name("json").map(|json| json.as_str()) {
            fix = serde_json::from_str(&format!("\"{json}\"")).unwrap_or_else(|_| json.into());
            return r#""fix":"""#;
        }
        let (before, after) = (found.get_match().start(), found.get_match().end());
        fix = found["line"].into();
        let follows_scores = text[..before].contains(char::is_alphanumeric);
        if follows_scores && (fix.trim().is_empty() || !is_none(&fix)) {
            fix += text[after..].trim_end().trim_end_matches("\n```");
        }
        ""
    });
    let fix = (!is_none(&fix)).then(|| one_line(&fix, FIX_CHARS));
    (body.into(), fix)
}

fn is_none(fix: &str) -> bool {
    let word = fix.trim_matches(|c: char| !c.is_alphanumeric());
    ["", "none", "n/a", "无", "無"]
        .iter()
        .any(|none| word.eq_ignore_ascii_case(none))
}
