//! The numbers in a failure that may show how far the work has come.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::mask;
use crate::pattern::byte_pattern;
use crate::tools::digest;

/// Keeps a signature small.
const MAX_MEASURES: usize = 16;
/// A larger number is a timestamp or an id.
const MAX_VALUE: f64 = 1e9;

/// A line that holds a number against a limit or an expected value.
static COMPARES: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"(?i)\b(?:than|exceed\w*|below|above|over|under|limit|threshold|budget|tolerance|target|max\w*|min(?:imum)?",
        r"|at (?:least|most)|expected|want\w*|need\w*|required?)\b| (?:[<>]=?|[=!]==?) |\d(?:/| of )\d",
        r"|低于|低於|高于|高於|小于|大于|超过|超過|超出|阈值|上限|目标|要求|期望|预期",
    ))
});
/// A line that names a measure.
static NAMES: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"(?i)\b(?:coverage|distance|score|loss|accuracy|residual|diff\w*|delta|mismatch\w*|count|size|remain\w*|left|off by)\b",
        r"|\d ?%|覆盖率|覆蓋率|距离|误差|得分|准确率|剩余|还有|差异",
    ))
});
/// A line that counts something.
static COUNTS: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(r"\b\d+ (?:[a-z]+ )?[a-z]{2,}s\b|\d ?(?:个|個|处|處|条|條|项|項|行)")
});
/// A number with its unit, or else something with digits in it that measures nothing: a place, an
/// id, a count of tries, a clock, a date or a name.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"(?i)\b(?:line|col(?:umn)?|char|pos(?:ition)?|offset|p?id|process|worker|thread|port|seed|request|job|run|build",
        r"|attempt|retry(?:ing)?|try|in|after|for|elapsed|uptime)[ :=#]+\d[\d./]*(?: of \d+)?",
        r"|(?:第|进程|端口|重试|耗时) ?[\d./]+|[\d.]+ ?(?:attempts|retries|tries|times|次|秒后)",
        r"|\d+(?:[-:/.]\d+){2,}[\w:.+]*|\d+:\d+|\(\d+,\d+\)|\[\d+\]|#\d+|[a-z_][\w.-]*(?::\d+)*|0x\w+",
        r"|-?\d+(?:,\d{3})*(?:\.\d+)?(?:e-?\d+)?(?: ?(?:m?s|sec\w*|min(?:ute)?s?)\b| ?(?:毫?秒)|[a-z]+\d\w*)?",
    ))
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measure {
    /// Equal for the same number of the same line in another run.
    pub name: u64,
    pub value: f64,
    /// What the line compares it with. Either of the two may be the limit.
    pub against: Option<f64>,
}

/// The measures in the lines that `complain`, and those that the `last` lines of the output name.
pub fn find<'a>(complain: &[&'a str], last: impl Iterator<Item = &'a str>) -> Vec<Measure> {
    let is = |kind: &Regex, line: &str| kind.is_match(line.as_bytes());
    let complain = complain.iter().copied();
    let complain =
        complain.filter(|line| is(&COMPARES, line) || is(&NAMES, line) || is(&COUNTS, line));
    let mut measures: Vec<Measure> = Vec::new();
    for measure in complain
        .chain(last.filter(|line| is(&NAMES, line)))
        .flat_map(in_line)
    {
        if measures.len() == MAX_MEASURES {
            break;
        }
        if measures.iter().all(|known| known.name != measure.name) {
            measures.push(measure);
        }
    }
    measures
}

fn in_line(line: &str) -> Vec<Measure> {
    let found = NUMBER.find_iter(line.as_bytes());
    let numbers = found.filter_map(|found| number(line.get(found.range())?));
    let numbers: Vec<_> = numbers.take(MAX_MEASURES).collect();
    let shape = mask::Masked::new(line).map_or(0, |masked| masked.shape);
    let measure = |at, value, against| Measure {
        name: digest::pair(shape, at),
        value,
        against,
    };
    match numbers[..] {
        [(a, _), (b, _)] if COMPARES.is_match(line.as_bytes()) => vec![measure(0, a, Some(b))],
        // A duration with no limit beside it is a clock.
        _ => (0..)
            .zip(numbers.iter().filter(|(_, is_duration)| !is_duration))
            .map(|(at, &(value, _))| measure(at, value, None))
            .collect(),
    }
}

/// The value of a number, and whether it is a duration.
fn number(text: &str) -> Option<(f64, bool)> {
    let digits = text.trim_end_matches(|c: char| !c.is_ascii_digit());
    let unit = text[digits.len()..].trim_start();
    let is_duration = unit.starts_with(['m', 's', '毫']) || unit == "秒";
    let value: f64 = digits.replace(',', "").parse().ok()?;
    ((unit.is_empty() || is_duration) && value.abs() < MAX_VALUE).then_some((value, is_duration))
}
