//! Reading the judge's answer into a scorecard.
//!
//! The `fix` is taken out, JSON and tables become lines (`layout`), and each `line` gives scores, a
//! verdict on the whole, or a remark. No remark is interpreted: where one may change a score, the
//! answer counts as none, and the judge is asked again.

mod fix;
mod layout;
mod line;

use self::line::{Line, LineReader, may_hold_score, plain};
use super::criteria::Rubric;
use crate::model::{Answer, Finish};
use crate::text::{half_width, head, tail};
use crate::think_tags::split_reasoning;

/// A verdict is short, and ends a long text. This bounds the time that reading takes.
const READ_CHARS: usize = 24_000;
/// Enough to tell whether an answer opens with its verdict.
const OPENING_CHARS: usize = 200;

/// A verdict on the reply as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overall {
    Score(u8),
    Fail,
}

/// What the judge has said so far.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scorecard {
    /// One for each criterion.
    pub scores: Vec<Option<u8>>,
    /// Only from an answer that scored no criterion.
    pub overall: Option<Overall>,
    pub fix: Option<String>,
}

impl Scorecard {
    pub fn blank(criteria: usize) -> Self {
        Self {
            scores: vec![None; criteria],
            overall: None,
            fix: None,
        }
    }

    /// `data` is the conversation text that the judge saw, and may be quoting.
    pub fn read(answer: &Answer, rubric: &Rubric, data: &str) -> Self {
        let reader = LineReader::new(rubric);
        let opens_with_verdict = |lines: &[Line]| lines.first().is_some_and(Line::has_verdict);
        let (tagged, said) =
            match opens_with_verdict(&reader.read(head(&answer.text, OPENING_CHARS))) {
                // No reasoning stands before it, whatever tag its FIX quotes.
                true => ("", &*answer.text),
                false => split_reasoning(&answer.text),
            };
        let voices = [said, tagged, &answer.reasoning];
        let text = voices.into_iter().find(|text| !text.trim().is_empty());
        let text = tail(text.unwrap_or_default(), READ_CHARS);
        let text = match answer.finish {
            Finish::Stop => text,
            _ => without_cut_number(text),
        };
        let (body, fix) = fix::split(text);
        let lines = reader.read(&layout::as_lines(&body));

        // A verdict that opens the answer is the judge's own, whatever the conversation holds.
        let has_preface = !tagged.is_empty() || said.trim().is_empty();
        let is_own = !has_preface && opens_with_verdict(&lines);
        let blank = Self::blank(rubric.criteria.len());
        let card = (is_own || !is_quotation(&lines, data)).then(|| blank.clone().filled(&lines));
        Self {
            fix,
            ..card.flatten().unwrap_or(blank)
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

    /// `None` if the lines contradict each other, or their remarks may.
    fn filled(mut self, lines: &[Line]) -> Option<Self> {
        for &(criterion, score) in lines.iter().flat_map(|line| &line.scores) {
            // A judge that counts from 0 means another criterion by each number.
            if let Some(given) = self.scores.get_mut(criterion.checked_sub(1)?)
                && given.replace(score).is_some_and(|earlier| earlier != score)
            {
                return None;
            }
        }
        let any_may_score = |lines: &[Line]| lines.iter().any(|line| may_hold_score(&line.remark));
        let is_clear = match lines.iter().position(|line| !line.scores.is_empty()) {
            // The scores may be the ones that a reply gave itself.
            Some(first) if overall(&lines[..first]) == Some(Overall::Fail) => false,
            // A judge may think aloud before it gives every score.
            Some(first) if !self.scores.contains(&None) => !any_may_score(&lines[first..]),
            // The missing scores may be in words that could not be read.
            Some(_) => {
                let has_words = |line: &Line| line.remark.contains(char::is_alphabetic);
                !any_may_score(lines) && !lines.iter().any(has_words)
            }
            None => {
                self.overall = overall(lines);
                self.overall == Some(Overall::Fail) || !any_may_score(lines)
            }
        };
        is_clear.then_some(self)
    }
}

/// The first verdict on the whole, unless two overall scores differ.
fn overall(lines: &[Line]) -> Option<Overall> {
    let mut given = lines.iter().filter_map(|line| line.overall);
    let first = given.next()?;
    let agrees = |other| first == Overall::Fail || other == Overall::Fail || other == first;
    given.all(agrees).then_some(first)
}

/// Whether every verdict in `lines` also stands in `data`.
fn is_quotation(lines: &[Line], data: &str) -> bool {
    let data = plain(data);
    let mut verdicts = lines.iter().filter(|line| line.has_verdict());
    verdicts.all(|line| data.contains(&line.verdict_text))
}

/// For a stream that broke off: `5:1` may have been `5:10`, but the top of a scale is whole.
fn without_cut_number(text: &str) -> &str {
    let before = text.trim_end_matches(|c| matches!(half_width(c), '0'..='9' | '.' | '/'));
    let is_whole =
        matches!(&text[before.len()..], "10" | "100") && before.trim_end().ends_with([':', '：']);
    if is_whole { text } else { before }
}

#[cfg(test)]
mod tests;
