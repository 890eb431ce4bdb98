//! Text without case, width or markdown, in which each criterion's name is one character.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::guards::judge::criteria::Rubric;
use crate::numerals::{self, CHINESE};
use crate::pattern::pattern;
use crate::text::tail;

/// A name becomes a character for private use, so that no digit or word in it is misread.
pub const NAME: &str = r"[\u{f0001}-\u{ffffd}]";
const NAME_ZERO: usize = 0xF0000;

/// The number of the criterion that `c` names.
pub fn named(c: char) -> Option<usize> {
    (c as usize).checked_sub(NAME_ZERO)
}

static STRUCK_OUT: LazyLock<Regex> = LazyLock::new(|| pattern("~~[^~\\n]*~~"));
static QUOTATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:"[^"\n]*"|“[^”\n]*”)\ *[:：]?"#));
static ORDINAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"第\ ?({CHINESE}|[0-9]+)\ ?[条项点] | 标准({CHINESE}) | ^({CHINESE})、"
    ))
});
/// A criterion that cannot apply gets full marks, also where the judge says so in words.
static INAPPLICABLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"([:=|]\ *) (?:n/?a|not\ applicable|不[适適]用) (\ *(?:$|[|,;。]|[0-9]+:) | \ *[-—(.][^0-9\n]*$)",
    )
});
/// The slash of `1:8 / 2:10` parts two scores; it does not mean 8 out of 2.
static SLASH: LazyLock<Regex> = LazyLock::new(|| pattern(r"/(\ *[0-9]+:)"));
static LAST_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[0-9][0-9.]*(?:\ */\ *[0-9]*)?\z"));

/// What the criteria may be called, longest first, each with its number.
pub struct Names(Vec<(String, usize)>);

impl Names {
    pub fn of(rubric: &Rubric) -> Self {
        let mut names = Vec::new();
        for (number, criterion) in (1..).zip(&rubric.criteria) {
            for name in criterion.names().into_iter().map(simplified) {
                let title = name.split([':', '(', ',']).next().unwrap_or_default();
                for name in [&name, title] {
                    let name = name.trim_matches(|c: char| !c.is_alphanumeric());
                    let spellings = [" ", "-", ""].map(|gap| name.replace([' ', '-'], gap));
                    names.extend(spellings.map(|spelling| (spelling, number)));
                    names.push((name.into(), number));
                }
            }
        }
        names.retain(|(name, _)| name.chars().filter(|c| c.is_alphabetic()).count() > 1);
        names.sort_by_cached_key(|(name, number)| (Reverse(name.len()), name.clone(), *number));
        names.dedup();
        // A name that two criteria share says nothing.
        let own = names
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|same| same.len() == 1);
        Self(own.flatten().cloned().collect())
    }

    pub fn plain(&self, text: &str) -> String {
        // A sentence that the judge quotes holds no score. Before a colon it is a key.
        let unquoted = QUOTATION.replace_all(text, |found: &Captures| {
            let is_sentence = found[0].chars().filter(|c| c.is_alphabetic()).count() > 2;
            let is_dropped = is_sentence
                && found[0].contains(char::is_numeric)
                && !found[0].ends_with([':', '：']);
            if is_dropped {
                String::new()
            } else {
                found[0].to_owned()
            }
        });
        let mut text = simplified(&unquoted);
        for (name, number) in &self.0 {
            let sign = char::from_u32((NAME_ZERO + number) as u32).unwrap_or_default();
            text = replace_words(&text, name, &sign.to_string());
        }
        // A match takes the start of the next score with it, so neighbours need a second pass.
        for _ in 0..2 {
            text = INAPPLICABLE.replace_all(&text, "${1}10$2").into_owned();
        }
        SLASH.replace_all(&text, ";$1").into_owned()
    }
}

/// For a stream that broke off: `5:1` may have been `5:10`, but the top of a scale is whole.
pub fn without_cut_number(text: &str) -> &str {
    let narrow: String = text.chars().map(crate::text::half_width).collect();
    let cut = LAST_NUMBER.find(&narrow).map_or("", |found| found.as_str());
    let opens_line = narrow[..narrow.len() - cut.len()].ends_with('\n');
    if matches!(cut, "10" | "100") && !opens_line {
        return text;
    }
    let lost = tail(text, cut.len());
    &text[..text.len() - lost.len()]
}

fn simplified(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in STRUCK_OUT.replace_all(text, "").chars() {
        match (crate::text::half_width(c), numerals::enclosed(c)) {
            (_, Some(number)) => plain += &format!("{number})"),
            ('*' | '`' | '_' | '"' | '\'' | '“' | '”' | '\u{fe0f}' | '\u{feff}', _) => {}
            (c, _) if named(c).is_some() => {}
            ('\u{20e3}', _) => plain.push(')'),
            ('\r' | '\n', _) => plain.push('\n'),
            (c, _) if c.is_whitespace() => plain.push(' '),
            (c, _) => plain.push(c.to_ascii_lowercase()),
        }
    }
    let numbered = |found: &Captures| {
        let numeral = found.iter().flatten().last().map_or("", |n| n.as_str());
        format!("标准{} ", numerals::value(numeral).unwrap_or_default())
    };
    ORDINAL.replace_all(&plain, numbered).into_owned()
}

/// Replaces `name` wherever it is not part of a longer English word.
fn replace_words(text: &str, name: &str, with: &str) -> String {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let (mut replaced, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(name) {
        let end = start + name.len();
        let is_part = (name.starts_with(is_letter) && text[..start].ends_with(is_letter))
            || (name.ends_with(is_letter) && text[end..].starts_with(is_letter));
        if !is_part {
            replaced.extend([&text[done..start], with]);
            done = end;
        }
    }
    replaced + &text[done..]
}
