//! How many failing tries the user's request calls for in so many words.
//!
//! It only makes the gate more patient, and only up to a number, so a misreading costs a few steps.

use std::sync::LazyLock;

use regex::Regex;

use super::stuck::Stuck;
use crate::pattern::pattern;
use crate::text::{half_width, head, tail};

/// For a request that names no number. A call that is repeated for ever still ends within 60 steps.
const OPEN_TRIES: u32 = 50;
/// A larger number is one for a script, as in "train for 10000 iterations", and not for the agent's own calls.
const MOST_TRIES: u32 = 200;
/// The user's own words stand before or after whatever was pasted.
const END_CHARS: usize = 2_000;

/// A number of times, or of things to send. The named groups mark one that tells of the past or compares.
/// A size, such as 64×64, matches with no group.
static COUNTED: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"(\b[0-9][0-9,]*|(?:\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]+teen
        |(?:twen|thir|for|fif|six|seven|eigh|nine)ty|dozen|hundred|thousand)\b[\x20-]?)+|[一二两兩三四五六七八九十百千]+)";
    let past = r"(?:[a-z]ed|\bran|\bafter)\x20(?:it\x20|you\x20)?|[了过過第]\x20?";
    let times = r"\x20?(?:(?:more|consecutive|separate)\x20)?(?:(?:times|x|attempts|tries|retries|runs|iterations)\b|[多来]?[次遍回轮輪×])";
    let compares = r"\x20(?:faster|slower|larger|bigger|smaller|less)\b|[之以]?[后後][会會就]";
    let sends = r"(?:\b(?:send|fire|submit)\x20|[发發]送?\x20?)";
    let size = r"\b[0-9]+(?:\x20[x×]\x20|[x×])[0-9]+";
    pattern(&format!(
        r"{size}|(?<past>{past})?{number}{times}(?<compares>{compares})?|{sends}{number}|\x20[x×]\x20?([0-9]+)\b|\b(twice)\b"
    ))
});
/// Trying with no end but success.
static ENDLESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:(?:re-?)?(?:try|run)|repeat|poll|check|ping|curl|call|hit|probe|wait|loop)(?:n?ing)?\b.*\b(?:until|till)\b
        |\bkeep\x20(?:on\x20)?(?:(?:re-?)?(?:try|runn)|poll|check|ping|curl|call|hitt|prob|send)ing\b
        |\b(?:repeatedly|over\x20and\x20over|again\x20and\x20again|in\x20a\x20loop|(?:several|many|multiple|a\x20few)\x20times)\b
        |(?:试|試|跑|运行|運行|执行|執行|重复|重複|轮询|輪詢|请求|請求|检查|檢查|等).*(?:直到|直至|为止|為止)
        |(?:一直|不断|不斷|不停|反复|反覆|持续|持續|循环|重复|重複)地?(?:重?[试試]|尝试|嘗試|跑|运行|運行|执行|執行|轮询|輪詢|请求|請求|调用|检查)
        |(?:试|試|跑|运行|执行)[几幾多][次遍]|多[试試]|(?:stop|quit|give\x20up)\x20(?:re)?trying|\bas\x20(?:long|often|many\x20times)\x20as\b",
    )
});
/// A failure that is to be lived with. The group is a word that turns this into its opposite.
static TOLERATED: LazyLock<Regex> = LazyLock::new(|| {
    let failure = r"(?:fail|broken|\bred\b|error|失败|失敗|报错|報錯|错误|錯誤|坏|壞|挂|不通?过)";
    let ignore = r"(not\x20|n['’]t\x20|never\x20|不要|不能|不许|不可以?|别|別|勿)?
        (?:\b(?:ignore|disregard|never\x20mind)\b|忽略|无视|無視|(?:不用|不必|不要|无需|别|別)(?:管|理))";
    pattern(&format!(
        r"{failure}.*?{ignore}(?:\x20(?:it|that|this|them|those)\b|[它这這那即就,.!。]|$)|{ignore}[^,.;。\n]*{failure}|\bexpected\x20to\x20fail"
    ))
});

/// Whether the request calls for `tries` tries like those of `stuck`.
pub fn covers(request: &str, stuck: &Stuck, tries: u32) -> bool {
    let only_repeats = !stuck.tried.iter().any(|call| call.edits());
    let calls = if only_repeats { stuck.tried.len() } else { 1 };
    let allowed = Allowance::of(request).tries(only_repeats);
    // "Retry three times" makes four tries.
    allowed > 0 && tries <= allowed.saturating_add(1).saturating_mul(calls as u32)
}

#[derive(Debug, PartialEq, Eq)]
enum Allowance {
    None,
    Counted(u32),
    /// "Until it works" asks for repeats. Edits that get nowhere are no part of that.
    Endless,
    Tolerated,
}

impl Allowance {
    fn of(request: &str) -> Self {
        let start = head(request, END_CHARS);
        let ends = [start, "\n", tail(&request[start.len()..], END_CHARS)];
        let text: String = ends.concat().chars().map(half_width).collect();
        let text = text.to_lowercase();
        let counts = COUNTED.captures_iter(&text);
        let counts = counts
            .filter(|found| found.name("past").or(found.name("compares")).is_none())
            .filter_map(|found| found.iter().skip(1).flatten().next());
        let mut tolerated = TOLERATED.captures_iter(&text);
        // "Once more" is no repetition.
        let counts = counts.map(|count| number(count.as_str()));
        match counts.filter(|&count| count > 1).max() {
            count
                if count < Some(OPEN_TRIES)
                    && tolerated.any(|found| found.iter().flatten().count() == 1) =>
            {
                Self::Tolerated
            }
            Some(count) => Self::Counted(count),
            None if ENDLESS.is_match(&text) => Self::Endless,
            None => Self::None,
        }
    }

    fn tries(self, only_repeats: bool) -> u32 {
        match self {
            Self::Counted(count) if count > MOST_TRIES => Self::Endless.tries(only_repeats),
            Self::Counted(count) if only_repeats => count,
            // The edits may be notes of each result, or attempts that get nowhere.
            Self::Counted(count) => count.min(OPEN_TRIES),
            Self::Endless if only_repeats => OPEN_TRIES,
            Self::Tolerated => OPEN_TRIES,
            Self::Endless | Self::None => 0,
        }
    }
}

/// The value of a number in digits, English words or Han numerals.
fn number(text: &str) -> u32 {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return text.replace(',', "").parse().unwrap_or(u32::MAX);
    }
    let parts: Vec<_> = match text.is_ascii() {
        true => text.split([' ', '-']).filter_map(english).collect(),
        false => text.chars().filter_map(han).collect(),
    };
    // A part that is larger than the one before multiplies it: "two hundred", "二十".
    let (sum, last) = parts.into_iter().fold((0_u32, 0_u32), |(sum, last), part| {
        if last > 0 && part > last {
            (sum, last.saturating_mul(part))
        } else {
            (sum.saturating_add(last), part)
        }
    });
    sum.saturating_add(last)
}

fn english(word: &str) -> Option<u32> {
    let stems = ["tw", "th", "fo", "fi", "si", "se", "ei", "ni"];
    let digit = || Some(stems.iter().position(|stem| word.starts_with(stem))? as u32 + 2);
    match word {
        "one" => Some(1),
        "ten" => Some(10),
        "eleven" => Some(11),
        "twelve" | "dozen" => Some(12),
        "hundred" => Some(100),
        "thousand" => Some(1000),
        _ if word.ends_with("teen") => Some(digit()? + 10),
        _ if word.ends_with("ty") => Some(digit()? * 10),
        _ => digit(),
    }
}

fn han(numeral: char) -> Option<u32> {
    let values = [1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 100, 1000];
    let mut known = "一二两兩三四五六七八九十百千".chars().zip(values);
    known.find_map(|(known, value)| (known == numeral).then_some(value))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Allowance::{self, Counted, Endless, Tolerated};

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_request_allows_tries_without_end(
            request in "(([0-9,]{1,14}|[二十百千]{1,9}|(two|ninety|hundred|thousand|eleventeen)[ -]){1,4}( times|次|x)|send |ignore it|fails|\\PC){1,6}",
            only_repeats: bool,
        ) {
            prop_assert!(Allowance::of(&request).tries(only_repeats) <= 200);
        }
    }

    #[test]
    fn a_request_is_read_for_the_tries_that_it_calls_for() {
        let misread: Vec<_> = [
            ("Run ./a.sh 10 times and report.", Counted(10)),
            ("Retry up to twenty-five times", Counted(25)),
            ("Run it twenty-one times", Counted(21)),
            ("hit it 1,000x", Counted(1000)),
            ("Make two hundred attempts", Counted(200)),
            ("Fifteen times in a row, run the suite.", Counted(15)),
            (
                "Run `make` three times, then run it a dozen times",
                Counted(12),
            ),
            ("跑１２遍", Counted(12)),
            ("Send 20 bad logins", Counted(20)),
            ("发 30 个请求看看限流", Counted(30)),
            ("run ./login x20", Counted(20)),
            ("Draw a 64 x 64 icon", Allowance::None),
            ("把图片缩放到 1920×1080", Allowance::None),
            ("Run it twice more", Counted(2)),
            ("Don't stop retrying", Endless),
            ("Make the query 100 times faster", Allowance::None),
            ("接口请求 1000 次之后会崩", Allowance::None),
            ("Fix the error, ignore the warnings.", Allowance::None),
            ("把 a.sh 连续执行一百二十五次", Counted(125)),
            ("重試十五次", Counted(15)),
            ("Poll the health check until it answers", Endless),
            ("Keep retrying, it will come up.", Endless),
            ("不停地请求，服务马上就好", Endless),
            ("重试到成功为止", Endless),
            ("再试一次，不行就一直试", Endless),
            ("One test is broken already: ignore it.", Tolerated),
            ("那个用例本来就失败，不用管", Tolerated),
            ("Do not ignore the failing test.", Allowance::None),
            ("不要忽略报错", Allowance::None),
            ("Add dist to .gitignore and fix the error", Allowance::None),
            ("It crashed 100 times today. Fix it.", Allowance::None),
            ("我试了100次都不行", Allowance::None),
            ("Keep going until the build is green", Allowance::None),
            ("Make the tests pass", Allowance::None),
        ]
        .into_iter()
        .map(|(request, expected)| (request, Allowance::of(request), expected))
        .filter(|(_, read, expected)| read != expected)
        .collect();
        assert_eq!(misread, []);
    }
}
