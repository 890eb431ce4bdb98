//! Reading the judge's answer: which part of it speaks, and which scores in that part are its own.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::scores::{Mark, Pair, Place, Plain};
use crate::model::{Answer, Finish};
use crate::text::one_line;
use crate::think_tags::split_reasoning;

/// A FIX quotes a sentence and gives a line or two of advice.
const FIX_CHARS: usize = 600;

static FIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?x) "(?i-u:fix)" \ *:\ * " (?<json>(?:[^"\\]|\\.)*)
         | (?: (?-u:\b|_)(?i-u:fix) | ＦＩＸ | 修改建议 | 修改意见 ) [*_`\ ]* [:：] (?:\*\*|__)?"#,
    )
    .expect("valid pattern")
});

/// A verdict on the reply as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overall {
    Score(u8),
    Fail,
}

/// What the judge has said so far.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    /// One for each criterion.
    pub scores: Vec<Option<u8>>,
    /// Only from an answer that scored no criterion.
    pub overall: Option<Overall>,
    pub fix: Option<String>,
}

impl Reading {
    pub fn blank(criteria: usize) -> Self {
        Self {
            scores: vec![None; criteria],
            overall: None,
            fix: None,
        }
    }

    /// Reads `answer`. `data` is the conversation text that the judge saw, and may be quoting.
    pub fn of(answer: &Answer, criteria: usize, data: &str) -> Self {
        let (reasoning, said) = if Plain::new(&answer.text, false).opens_with_verdict() {
            ("", answer.text.as_str())
        } else {
            split_reasoning(&answer.text)
        };
        let thinking = said.trim().is_empty();
        let source = match (thinking, reasoning.trim().is_empty()) {
            (false, _) => said,
            (true, false) => reasoning,
            (true, true) => &answer.reasoning,
        };
        let (body, fix) = split_fix(source, thinking);
        let body = Plain::new(&body, answer.finish != Finish::Stop);
        let manner = match (thinking, body.opens_with_verdict(), reasoning.is_empty()) {
            (true, ..) => Manner::Reasoning,
            (false, false, _) => Manner::Aloud,
            (false, true, false) => Manner::AfterReasoning,
            (false, true, true) => Manner::AsTold,
        };
        let data = Plain::new(data, false);
        let scores = own_scores(&body, &data, criteria, manner);
        let overall = own_overall(&body, &data, manner);
        Self {
            overall: overall.filter(|_| scores.iter().all(Option::is_none)),
            scores,
            fix,
        }
    }

    /// Adds a later answer, which wins wherever it speaks.
    pub fn update(&mut self, later: Self) {
        for (score, later) in self.scores.iter_mut().zip(later.scores) {
            *score = later.or(*score);
        }
        self.overall = later.overall.or(self.overall);
        self.fix = later.fix.or(self.fix.take());
    }
}

/// How the verdict was given. Only one that opens the answer cannot be a quotation.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    /// It opens the answer.
    AsTold,
    /// It opens what follows the think tags.
    AfterReasoning,
    /// It stands somewhere in the answer.
    Aloud,
    /// There is no answer, only reasoning.
    Reasoning,
}

impl Manner {
    /// Remarks follow a verdict that comes first; drafts precede one that does not.
    fn first_word_counts(self) -> bool {
        matches!(self, Self::AsTold | Self::AfterReasoning)
    }
}

fn own_scores(body: &Plain, data: &Plain, criteria: usize, manner: Manner) -> Vec<Option<u8>> {
    let least = match manner {
        Manner::Reasoning => Place::Apart,
        _ => Place::Leading,
    };
    let mut pairs = body.pairs();
    pairs.retain(|pair| pair.place >= least && (1..=criteria).contains(&pair.number));
    let quotable: HashSet<_> = data.pairs().iter().map(|p| (p.number, p.score)).collect();
    let is_new = |p: &Pair| p.score.is_some() && !quotable.contains(&(p.number, p.score));
    // A list of scores ends where the numbering stops rising.
    let mut lists = pairs.chunk_by(|a, b| a.number < b.number);
    let opens = manner == Manner::AsTold && body.opens_with_scores();
    let opening = opens.then(|| lists.next()).flatten();
    let mut own = Vec::from_iter(opening);
    own.extend(lists.filter(|list| list.iter().any(is_new)));
    if manner.first_word_counts() {
        own.reverse();
    }
    let mut scores = vec![None; criteria];
    for pair in own.concat() {
        scores[pair.number - 1] = pair.score;
    }
    scores
}

fn own_overall(body: &Plain, data: &Plain, manner: Manner) -> Option<Overall> {
    let as_told = manner == Manner::AsTold;
    let quotable = data.overall();
    let opens = as_told && body.opens_with_overall();
    let mut marks = body.overall();
    // "Score: 9/10" among others, or in reasoning that may have more to come, is one criterion's.
    let alone = marks.len() == 1 && manner != Manner::Reasoning;
    let quoted = |mark: &Mark| !opens && mark.score.is_some() && quotable.contains(mark);
    marks.retain(|mark| !quoted(mark) && (alone || !mark.small));
    let mark = if manner.first_word_counts() {
        marks.first()
    } else {
        marks.last()
    };
    let fails = || body.says_fail() && (as_told || !data.says_fail());
    let score = mark.and_then(|mark| mark.score).map(Overall::Score);
    score.or_else(|| fails().then_some(Overall::Fail))
}

/// Takes the FIX out, since it quotes the reply. In an answer it runs to the end; in reasoning,
/// where it may be drafted several times, to the end of its line.
fn split_fix(mut source: &str, thinking: bool) -> (String, Option<String>) {
    let (mut body, mut fix) = (String::new(), String::new());
    while let Some(found) = FIX.captures(source) {
        body.push_str(&source[..found.get_match().start()]);
        body.push('\n');
        source = &source[found.get_match().end()..];
        if let Some(json) = found.name("json").map(|json| json.as_str()) {
            fix = serde_json::from_str(&format!("\"{json}\"")).unwrap_or_else(|_| json.into());
        } else {
            let end = source.find('\n').filter(|_| thinking);
            let (advice, rest) = source.split_at(end.unwrap_or(source.len()));
            (fix, source) = (advice.into(), rest);
        }
    }
    body.push_str(source);
    let fix = fix.trim().trim_end_matches("\n```");
    let word = fix.trim_matches(|c: char| !c.is_alphanumeric());
    let empty = ["", "none", "n/a", "无", "無"].contains(&word.to_lowercase().as_str());
    (body, (!empty).then(|| one_line(fix, FIX_CHARS)))
}

#[cfg(test)]
mod tests;
