//! Turns the JSON fragments of a tool call into the text that they stand for.
//!
//! Escapes are decoded, so that a file's lines are lines again, and a line feed takes the place of
//! the quote that opens a value, so that its first line is one too. Keys and brackets stay: a model
//! can loop in those as well.

use std::sync::LazyLock;

use regex::Regex;

/// A key of the call, and the line feed that stands for the quote after it.
static VALUE_START: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"([{,] ?"[0-9A-Za-z_]+": ?)\n"#).expect("valid pattern"));

const BACKSLASH: u16 = b'\\' as u16;
const QUOTE: u16 = b'"' as u16;

/// Decoded text for a reader, to whom a value without its opening quote looks like broken output.
pub fn with_quotes(decoded: &str) -> String {
    VALUE_START.replace_all(decoded, "$1\"").into()
}

/// Where the last fragment ended.
#[derive(Clone, Copy, Debug, Default)]
pub enum Decoder {
    #[default]
    Outside,
    AfterColon,
    InString,
    AfterBackslash,
    /// Inside `\uXXXX`.
    Hex {
        digits: u8,
        unit: u16,
    },
}

impl Decoder {
    /// A bad escape is kept as well as it can be, since the JSON of a runaway need not be valid.
    pub fn decode(&mut self, mut fragment: &[u16]) -> Vec<u16> {
        let mut text = Vec::with_capacity(fragment.len());
        loop {
            if let Self::InString = self {
                let (plain, rest) = fragment.split_at(plain_length(fragment));
                text.extend_from_slice(plain);
                fragment = rest;
            }
            let Some((&unit, rest)) = fragment.split_first() else {
                return text;
            };
            text.extend(self.step(unit));
            fragment = rest;
        }
    }

    fn step(&mut self, next: u16) -> Option<u16> {
        let ascii = u8::try_from(next).unwrap_or_default();
        let (state, decoded) = match (*self, char::from(ascii).to_digit(16)) {
            (Self::Outside | Self::AfterColon, _) => match (*self, ascii) {
                (Self::AfterColon, b'"') => (Self::InString, Some(0x0A)),
                (_, b'"') => (Self::InString, Some(next)),
                (_, b':') | (Self::AfterColon, b' ') => (Self::AfterColon, Some(next)),
                _ => (Self::Outside, Some(next)),
            },
            (Self::AfterBackslash, _) => match ascii {
                b'u' => (Self::Hex { digits: 0, unit: 0 }, None),
                b'n' => (Self::InString, Some(0x0A)),
                b'r' => (Self::InString, Some(0x0D)),
                b't' => (Self::InString, Some(0x09)),
                b'b' => (Self::InString, Some(0x08)),
                b'f' => (Self::InString, Some(0x0C)),
                _ => (Self::InString, Some(next)),
            },
            (Self::Hex { digits, unit }, Some(digit)) => {
                let (digits, unit) = (digits + 1, unit << 4 | digit as u16);
                match digits {
                    4 => (Self::InString, Some(unit)),
                    _ => (Self::Hex { digits, unit }, None),
                }
            }
            _ if next == QUOTE => (Self::Outside, Some(next)),
            _ if next == BACKSLASH => (Self::AfterBackslash, None),
            _ => (Self::InString, Some(next)),
        };
        *self = state;
        decoded
    }
}

/// How many units come before the first backslash or quote.
fn plain_length(units: &[u16]) -> usize {
    const BLOCK: usize = 8;
    let is_plain = |&unit: &u16| (unit != BACKSLASH) & (unit != QUOTE);
    // A whole block is compared at once, with no branch.
    let is_all_plain = |block: &&[u16; BLOCK]| block.iter().fold(true, |all, u| all & is_plain(u));
    let skipped = BLOCK * units.as_chunks().0.iter().take_while(is_all_plain).count();
    skipped + units[skipped..].iter().take_while(|u| is_plain(u)).count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn decoded(json: &str, size: usize) -> String {
        let (units, mut decoder) = (Vec::from_iter(json.encode_utf16()), Decoder::default());
        let text = units.chunks(size).flat_map(|part| decoder.decode(part));
        String::from_utf16_lossy(&text.collect::<Vec<_>>())
    }

    #[test]
    fn escaped_chinese_and_emoji_are_decoded_and_bad_escapes_lose_no_later_text() {
        for size in 1..9 {
            assert_eq!(decoded(r#""\u4f60\u597D\ud83d\ude00\/"#, size), "\"你好😀/");
            assert_eq!(decoded(r#""C:\users \q \u12\n."#, size), "\"C:sers q \n.");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_string_comes_back_wherever_its_json_is_cut(text in "(?s)(.|[\\\\\"\\x00-\\x1f]){0,40}", size in 1..9_usize) {
            let json = format!(r#"{{"a:": {}}}"#, crate::text::quoted(&text));
            prop_assert_eq!(decoded(&json, size), format!("{{\"a:\": \n{text}\"}}"));
        }
    }
}
