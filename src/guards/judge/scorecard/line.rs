//! What one line of the judge's answer says. A line is read from its start, and what is left is its remark.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::Regex;

use super::Overall;
use crate::guards::judge::criteria::Rubric;
use crate::numerals::{self, CHINESE};
use crate::pattern::pattern;
use crate::text::half_width;

pub const SCORE_WORDS: &str = "scores|score|rating|得分|评分|分数";
const FAIL_WORDS: &str = "(?:fail(?:ed)?|[不未]通过|不合格)";
/// After a number, these words do not make it a count of something.
const NOT_COUNTED: [&str; 10] = [
    "and", "as", "because", "but", "instead", "not", "out", "point", "points", "since",
];

/// A criterion's number: `2:`, `2.`, `criterion 2 (plain words):` or `第二条`.
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"\A (?:criterion|标准|第|\()?\ ? ([0-9]{{1,3}}|{CHINESE})
          (?: [条项] | \ ?(?:\([^()]*\))?\ ?[:=)、] | \.(?-u:\B) )"
    ))
});
/// A score out of 10. A criterion that cannot apply gets full marks, also where the judge says so in words.
static SCORE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\A (?:[\ :=(→–—] | -\ )*
          (?: (?<whole>[0-9]+)(?<fraction>\.[0-9]+)? (?:\ ?(?:/|out\ of)\ ?10\b)? (?:\ ?分|\ points)? | n/a | 不[适適]用 )",
    )
});
/// What stands before a score that follows a remark.
static SCORE_LABEL: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?:{SCORE_WORDS})\ ?:")));
/// A sum or a mean, which adds nothing to the scores and has no known scale without them.
static TOTAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\A(?:total|overall|average|总分|合计|平均分?)(?:\ ?score)?\ ?[:=]"));
/// A verdict on the whole, also as a member of JSON that was cut off. 1 to 10 may be out of either scale.
/// A word of failure before a colon may be a label, as in `Failed: none`.
static OVERALL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?:\A|,\ ?) (?:{SCORE_WORDS})\ ?[:=]\ * (?<score>100|[2-9][0-9]|1[1-9]|0) (?:/100|分)? \ *(?:\z|[,;。]|\.\z)
        | (?:\A|,\ ?) (?:verdict|result|结论|判定|结果)\ ?[:=]\ * {FAIL_WORDS} \ *(?:\z|[-.。!:,;—(])
        | \A {FAIL_WORDS} \ *(?:\z|[-.。!,;—(])
        | \Apass(?:ed)?:\ ?false"
    ))
});

#[derive(Default)]
pub struct Line {
    /// Each criterion's number, from 1, with its score.
    pub scores: Vec<(usize, u8)>,
    pub overall: Option<Overall>,
    /// The words that gave the scores or the overall verdict.
    pub verdict_text: String,
    pub remark: String,
}

impl Line {
    pub fn has_verdict(&self) -> bool {
        !self.scores.is_empty() || self.overall.is_some()
    }
}

pub struct LineReader {
    criteria: usize,
    /// What the criteria may be called, longest first, each with its number.
    names: Vec<(String, usize)>,
}

impl LineReader {
    pub fn new(rubric: &Rubric) -> Self {
        let mut names = Vec::new();
        for (number, criterion) in (1..).zip(&rubric.criteria) {
            for name in criterion.names().into_iter().map(plain) {
                let name = name.trim_matches(|c: char| !c.is_alphanumeric());
                names.extend([name.into(), name.replace('-', " ")].map(|name| (name, number)));
            }
        }
        // One letter, or a name that two criteria share, says nothing.
        let all: Vec<(String, usize)> = names.clone();
        names.retain(|(name, number)| {
            name.matches(char::is_alphabetic).count() > 1
                && all.iter().all(|(other, of)| other != name || of == number)
        });
        names.sort_by_key(|(name, _)| Reverse(name.len()));
        let criteria = rubric.criteria.len();
        Self { criteria, names }
    }

    /// The lines of `text` that say anything.
    pub fn read(&self, text: &str) -> Vec<Line> {
        let text = plain(text);
        let lines = text.lines().map(|line| skip_gap(line).trim_end());
        let lines = lines.filter(|line| line.contains(char::is_alphanumeric) && *line != "json");
        let lines = lines
            .enumerate()
            .map(|(index, line)| self.line(line, index == 0));
        lines.collect()
    }

    fn line(&self, text: &str, is_first: bool) -> Line {
        let list = self.list(text);
        if list.has_verdict() {
            return list;
        }
        let (label, labelled) = text.split_once(':').unwrap_or_default();
        // Anywhere else, bare numbers may as well be weights or counts.
        let row = match SCORE_WORDS.split('|').any(|word| label == word) {
            true => self.row(labelled),
            false => self.row(text).filter(|_| is_first),
        };
        let is_whole =
            |list: &Line| list.scores.len() == self.criteria && !label.contains(char::is_numeric);
        row.or_else(|| Some(self.list(labelled)).filter(is_whole))
            .or_else(|| overall(text))
            .unwrap_or(list)
    }

    /// Criteria with their scores, as in `1:8 (late), 2:10`.
    fn list(&self, text: &str) -> Line {
        let (mut line, mut rest) = (Line::default(), skip_gap(text));
        while let Some((criterion, said)) = self.criterion(rest) {
            let labelled = || score(&said[SCORE_LABEL.find(said)?.end()..]);
            let is_score = |(_, after): &(u8, &str)| {
                !is_count(after) || self.criterion(skip_gap(after)).is_some()
            };
            let Some((score, after)) = score(said).filter(is_score).or_else(labelled) else {
                line.remark += said;
                return line;
            };
            line.scores.push((criterion, score));
            line.verdict_text = text[..text.len() - after.len()].trim().into();
            rest = skip_gap(after);
            if let Some((note, after)) = rest.strip_prefix('(').and_then(|n| n.split_once(')')) {
                line.remark.extend([note, "\n"]);
                rest = skip_gap(after);
            }
        }
        if !TOTAL.is_match(rest) {
            line.remark += rest;
        }
        line
    }

    /// One bare score for each criterion. `1 2 3` is the heading of such a row.
    fn row(&self, text: &str) -> Option<Line> {
        let cells = text.split([' ', ',', ';', '、']);
        let cells = cells.filter(|cell| !cell.is_empty()).map(|cell| {
            let (score, after) = score(cell)?;
            after.is_empty().then_some(score)
        });
        let scores: Vec<_> = (1..).zip(cells.collect::<Option<Vec<_>>>()?).collect();
        let is_heading = scores.iter().all(|&(at, score)| at == usize::from(score));
        (scores.len() == self.criteria && !is_heading).then(|| Line {
            scores,
            verdict_text: text.trim().into(),
            ..Line::default()
        })
    }

    /// The criterion that `text` opens with, and the rest. A name outranks the number before it.
    fn criterion<'a>(&self, text: &'a str) -> Option<(usize, &'a str)> {
        let named = |text: &'a str| {
            let mut names = self.names.iter();
            names.find_map(|(name, number)| Some((*number, text.strip_prefix(name)?)))
        };
        named(text).or_else(|| {
            let found = NUMBERED.captures(text)?;
            let rest = &text[found.get_match().end()..];
            named(rest.trim_start()).or(Some((numerals::value(&found[1])?, rest)))
        })
    }
}

/// The score that `text` opens with, rounded down, and the rest.
fn score(text: &str) -> Option<(u8, &str)> {
    let found = SCORE.captures(text)?;
    let score = (found.name("whole")).map_or(Some(10), |whole| whole.as_str().parse().ok())?;
    // 0.9 is a score out of 1 at least as often as it is a tiny one.
    let least = if found.name("fraction").is_some() {
        2
    } else {
        0
    };
    let rest = &text[found.get_match().end()..];
    ((least..=10).contains(&score) && !rest.starts_with([':', '%', '/', '-']))
        .then_some((score, rest))
}

fn overall(line: &str) -> Option<Line> {
    let found = OVERALL.captures(line)?;
    let score = found.name("score").and_then(|s| s.as_str().parse().ok());
    Some(Line {
        overall: Some(score.map_or(Overall::Fail, Overall::Score)),
        verdict_text: found[0].into(),
        ..Line::default()
    })
}

/// Whether a remark has a number that counts nothing and labels nothing, or a pair such as `1:9`.
pub fn may_hold_score(remark: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    remark.match_indices(is_digit).any(|(at, _)| {
        let (before, after) = (&remark[..at], remark[at..].trim_start_matches(is_digit));
        let is_paired = before
            .strip_suffix(':')
            .is_some_and(|b| b.ends_with(is_digit));
        // English has more than one of a thing only in the plural.
        let mut words = after
            .split([' ', ',', '.', ';'])
            .filter(|word| !word.is_empty())
            .take(2);
        let has_noun = remark[at..].starts_with("1 ")
            || words.any(|word| word.ends_with('s') || !word.is_ascii());
        let is_free = !(is_count(after) && has_noun || after.starts_with(':'));
        !before.ends_with(is_digit) && (is_free || is_paired && after.starts_with(' '))
    })
}

/// Whether the number before `after` counts something, as in "2 figures" and "2处".
fn is_count(after: &str) -> bool {
    let mut words = after.trim_start().split(|c: char| !c.is_alphabetic());
    let word = words.next().unwrap_or_default();
    !word.is_empty() && !NOT_COUNTED.contains(&word) && !word.starts_with('分')
}

fn skip_gap(text: &str) -> &str {
    text.trim_start_matches([' ', ',', ';', '、', '。', '.', '|', '/', '-', '•', '>', ')'])
}

/// `text` without case, width, quotes or the marks of Markdown and JSON.
pub fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.chars().map(half_width) {
        match (c, numerals::enclosed(c)) {
            (_, Some(number)) => plain += &format!("{number})"),
            ('*' | '`' | '#' | '"' | '\'' | '[' | ']' | '{' | '}' | '【' | '】', _) => {}
            ('\r' | '\n', _) => plain.push('\n'),
            _ if c.is_whitespace() || c == '_' => plain.push(' '),
            _ => plain.push(c.to_ascii_lowercase()),
        }
    }
    plain
}
