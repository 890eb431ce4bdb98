//! Reading a reply's own words, for the filters.

use crate::text::{head, tail};

/// A reply states its outcome at its start or its end. Reading no more keeps a huge one cheap.
const END_CHARS: usize = 6_000;

/// `text` as the patterns spell it.
pub fn folded(text: &str) -> String {
    text.to_ascii_lowercase().replace('’', "'")
}

pub fn sentences(line: &str) -> impl DoubleEndedIterator<Item = &str> {
    let parts = line.split_inclusive(['。', '！']).flat_map(|part| {
        let sentences: Vec<_> = part.split(". ").flat_map(|s| s.split("! ")).collect();
        sentences
    });
    parts.map(str::trim).filter(|sentence| !sentence.is_empty())
}

/// The sentences of a reply, without its code blocks and block quotes.
pub fn own_sentences(reply: &str) -> impl Iterator<Item = &str> {
    let start = head(reply, END_CHARS);
    let end = tail(&reply[start.len()..], END_CHARS);
    let is_whole = start.len() + end.len() == reply.len();
    let pieces = if is_whole { [reply, ""] } else { [start, end] };
    pieces.into_iter().flat_map(|piece| {
        let mut is_fenced = false;
        let lines = piece.lines().map(str::trim).filter(move |line| {
            let is_fence = line.starts_with("```") || line.starts_with("~~~");
            is_fenced ^= is_fence;
            !is_fenced && !is_fence && !line.starts_with('>')
        });
        lines.flat_map(sentences)
    })
}
