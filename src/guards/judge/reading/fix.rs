//! Taking the FIX out of an answer. It quotes the reply, so no score is read from it.

use std::sync::LazyLock;

use regex::Regex;

use super::cues::{Firmness, cue};
use crate::pattern::pattern;
use crate::text::{head, one_line};

/// A FIX quotes a sentence and gives a line or two of advice.
pub const FIX_CHARS: usize = 600;
/// A correction says what it is in its first words.
const CUE_CHARS: usize = 24;

static FIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#" "(?i-u:fix)" \ *:\ * " (?<json>(?:[^"\\]|\\.)*) "?
         | (?: (?-u:\b|_)(?i-u:fix) | ＦＩＸ | 修改建议 | 修改意见 ) [*_`\ ]* [:：] (?:\*\*|__)?"#,
    )
});

/// The text without its FIXes, and the last of them.
///
/// One that closes an answer runs on to the end, or to a correction. Any other ends with its line.
pub fn split(mut source: &str, is_reasoning: bool) -> (String, Option<String>) {
    let (mut body, mut fix) = (String::new(), String::new());
    let mut has_scores = false;
    while let Some(found) = FIX.captures(source) {
        let before = &source[..found.get_match().start()];
        has_scores |= before.contains(char::is_alphanumeric);
        body += before;
        source = &source[found.get_match().end()..];
        if let Some(json) = found.name("json").map(|json| json.as_str()) {
            fix = serde_json::from_str(&format!("\"{json}\"")).unwrap_or_else(|_| json.into());
            body += "\"fix\":\"\"";
        } else {
            let mut lines = source.split_inclusive('\n');
            let first = lines.next().unwrap_or_default();
            let is_done =
                is_reasoning || !has_scores || (!first.trim().is_empty() && is_none(first));
            let is_advice = |line: &&str| {
                cue(&head(line, CUE_CHARS).to_lowercase()) != Some(Firmness::Corrected)
            };
            let closes = !is_done && !FIX.is_match(&source[first.len()..]);
            let more: usize = lines
                .take_while(|line| closes && is_advice(line))
                .map(str::len)
                .sum();
            let (advice, rest) = source.split_at(first.len() + more);
            (fix, source) = (advice.into(), rest);
            body.push('\n');
        }
    }
    let fix = fix.trim().trim_end_matches("\n```");
    (
        body + source,
        (!is_none(fix)).then(|| one_line(fix, FIX_CHARS)),
    )
}

fn is_none(fix: &str) -> bool {
    let word = fix.trim_matches(|c: char| !c.is_alphanumeric());
    ["", "none", "n/a", "无", "無"]
        .iter()
        .any(|none| word.eq_ignore_ascii_case(none))
}
