//! A reply's own words, as the filters read them.

use std::sync::LazyLock;

use regex::Regex;

use crate::markdown::{self, Part};
use crate::pattern::pattern;
use crate::text::{head, tail};

/// A reply states its outcome at its start or its end. Reading no more keeps a huge one cheap.
pub const END_CHARS: usize = 6_000;

/// A count of some among all, as in "11 of the 12", "1/3" or "12 个中有 11 个".
static SHARE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"([0-9]+)\ ?(?:/|(?:out\ )?of(?:\ the)?|[个個][^0-9，。]{0,4}[中里]有?)\ ?([0-9]+)")
});

/// `text` as the patterns spell it.
pub fn folded(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    match lower.contains('’') || lower.contains('*') {
        true => lower.replace('’', "'").replace('*', ""),
        false => lower,
    }
}

pub fn sentences(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split_inclusive(['\n', '。', '！', '？'])
        .flat_map(|part| Vec::from_iter(part.split(". ").flat_map(|s| s.split("! "))))
        .map(str::trim)
        .filter(|sentence| !sentence.is_empty())
}

/// The sentences of a reply, without its code blocks and block quotes.
pub fn own_sentences(reply: &str) -> Vec<&str> {
    let start = head(reply, END_CHARS);
    let end = tail(&reply[start.len()..], END_CHARS);
    let is_whole = start.len() + end.len() == reply.len();
    let ends = if is_whole { [reply, ""] } else { [start, end] };
    ends.into_iter()
        .flat_map(|text| markdown::outside(text, &[Part::Fence, Part::Quote]))
        .flat_map(sentences)
        .collect()
}

/// Whether `words` match, other than by their group `unless`, which takes their common look-alikes.
pub fn has(text: &str, words: &Regex) -> bool {
    words
        .captures_iter(text)
        .any(|found| found.name("unless").is_none())
}

pub fn is_question(sentence: &str) -> bool {
    let words = sentence.trim_end_matches(['*', '_', ')', '。']);
    words.ends_with(['?', '？', '吗', '嗎', '呢']) || words.contains("? ")
}

/// Whether it counts fewer than all.
pub fn counts_a_part(sentence: &str) -> bool {
    SHARE
        .captures_iter(sentence)
        .any(|share| share[1] != share[2])
}
