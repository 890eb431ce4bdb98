//! The ways in which people and models write a small number.

pub use crate::text::half_width;

/// A pattern for a number below 100 in Chinese.
pub const CHINESE: &str = "(?:[二三四五六七八九]?十[一二三四五六七八九]?|[一二三四五六七八九])";

/// The number in `①`, `⑴` or `⒈`. Unicode has twenty of each, one after the other.
pub fn enclosed(c: char) -> Option<usize> {
    ('①'..='⒛')
        .contains(&c)
        .then(|| (c as usize - '①' as usize) % 20 + 1)
}

/// The value of `12`, `１２`, `十二` or `⑫`.
pub fn value(numeral: &str) -> Option<usize> {
    let chinese = |total: usize, c: char| match c {
        '十' => Some(total.max(1) * 10),
        _ => Some(total + 1 + "一二三四五六七八九".chars().position(|digit| digit == c)?),
    };
    let arabic: String = numeral.chars().map(half_width).collect();
    (arabic.parse().ok())
        .or_else(|| enclosed(numeral.chars().next()?))
        .or_else(|| numeral.chars().try_fold(0, chinese))
}
