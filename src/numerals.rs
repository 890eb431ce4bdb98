//! The ways in which people and models write a number.

use crate::text::half_width;

/// A pattern for a number below 10,000 in Chinese.
pub const CHINESE: &str = "[零一二两兩三四五六七八九十百千]+";

/// The value of `12`, `１２`, `十二` or `⑫`.
pub fn value(numeral: &str) -> Option<usize> {
    let arabic: String = numeral.chars().map(half_width).collect();
    (arabic.parse().ok())
        .or_else(|| enclosed(numeral.parse().ok()?))
        .or_else(|| chinese(numeral))
}

/// The number in `①`, `⑴` or `⒈`. Unicode has twenty of each, one after the other.
pub fn enclosed(c: char) -> Option<usize> {
    ('①'..='⒛')
        .contains(&c)
        .then(|| (c as usize - '①' as usize) % 20 + 1)
}

/// Of two digits in a row, as in 两三 ("two or three"), the second counts.
fn chinese(numeral: &str) -> Option<usize> {
    let (mut sum, mut digit) = (0, 0);
    for c in numeral.chars() {
        let unit = match c {
            '十' => 10,
            '百' => 100,
            '千' => 1000,
            '两' | '兩' => {
                digit = 2;
                continue;
            }
            _ => {
                digit = "零一二三四五六七八九".chars().position(|d| d == c)?;
                continue;
            }
        };
        sum += std::mem::take(&mut digit).max(1) * unit;
    }
    (!numeral.is_empty()).then_some(sum + digit)
}

#[cfg(test)]
mod tests {
    use super::value;

    #[test]
    fn a_number_is_read_in_each_script() {
        for (numeral, number) in [
            ("12", 12),
            ("１２", 12),
            ("⑫", 12),
            ("⑵", 2),
            ("十", 10),
            ("十二", 12),
            ("四十", 40),
            ("两三", 3),
            ("两百", 200),
            ("一百零五", 105),
            ("一千二百三十四", 1234),
        ] {
            assert_eq!(value(numeral), Some(number), "{numeral}");
        }
        assert_eq!(["", "十分", "①②"].map(value), [None; 3]);
    }
}
