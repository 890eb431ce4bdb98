//! Shortening, quoting and comparing text.

use xxhash_rust::xxh3::xxh3_64;

/// The first `chars` characters.
pub fn head(text: &str, chars: usize) -> &str {
    // `Chars` skips many characters at a time, and `CharIndices` does not.
    let mut rest = text.chars();
    let next = rest.nth(chars).map_or(0, char::len_utf8);
    &text[..text.len() - rest.as_str().len() - next]
}

/// The last `chars` characters.
pub fn tail(text: &str, chars: usize) -> &str {
    if text.len() <= chars {
        return text;
    }
    let start = text.char_indices().rev().take(chars).last();
    start.map_or("", |(start, _)| &text[start..])
}

/// `text` as one line of at most `chars` characters, with no control characters.
pub fn one_line(text: &str, chars: usize) -> String {
    let mut words = text
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .flat_map(|word| std::iter::once(' ').chain(word.chars()))
        .skip(1);
    let mut line: String = words.by_ref().take(chars).collect();
    if words.next().is_some() && line.pop().is_some() {
        line.push('…');
    }
    line
}

/// `c` as it is typed without a Chinese input method.
pub fn half_width(c: char) -> char {
    match c {
        '！'..='～' => char::from_u32(c as u32 - 0xFEE0).unwrap_or(c),
        _ => c,
    }
}

/// `text` in double quotes that nothing in it can close.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Equal for texts that differ only in counters, times, ids, punctuation and case.
pub fn digest_of_words(text: &str) -> u64 {
    /// Enough of a text to tell it from another.
    const CHARS: usize = 10_000;
    let is_in_id = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    // Unicode's table is slow, and most letters beyond ASCII are Han.
    let is_letter = |c: char| matches!(c, '一'..='龥') || c.is_alphabetic();
    let mut letters = String::new();
    for piece in head(text, CHARS).split_inclusive(|c| !is_in_id(c)) {
        let is_numbered = piece.contains(|c: char| c.is_ascii_digit());
        let kept = |c: &char| is_letter(*c) && !(is_numbered && c.is_ascii());
        letters.extend(piece.chars().filter(kept));
    }
    letters.make_ascii_lowercase();
    xxh3_64(letters.as_bytes())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_long_text_becomes_one_marked_line() {
        assert_eq!(one_line("  a\n\tb\u{1b}c ", 10), "a b c");
        assert_eq!(one_line("一二三四五", 4), "一二三…");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn head_and_tail_make_up_the_whole(text: String, cut in 0..40_usize) {
            let rest = text.chars().count().saturating_sub(cut);
            prop_assert_eq!([head(&text, cut), tail(&text, rest)].concat(), text.clone());
            prop_assert!(one_line(&text, cut).chars().count() <= cut);
        }
    }
}
