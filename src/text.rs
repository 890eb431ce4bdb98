//! Shortening, quoting and comparing text.

use xxhash_rust::xxh3::Xxh3;

/// The first `chars` characters.
pub fn head(text: &str, chars: usize) -> &str {
    text.char_indices()
        .nth(chars)
        .map_or(text, |(end, _)| &text[..end])
}

/// The last `chars` characters.
pub fn tail(text: &str, chars: usize) -> &str {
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
    let mut hash = Xxh3::new();
    for piece in head(text, CHARS).split_inclusive(|c| !is_in_id(c)) {
        let is_numbered = piece.contains(|c: char| c.is_ascii_digit());
        let kept = |c: &char| c.is_alphabetic() && !(is_numbered && c.is_ascii());
        for letter in piece.chars().filter(kept) {
            hash.update(&u32::from(letter.to_ascii_lowercase()).to_le_bytes());
        }
    }
    hash.digest()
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
