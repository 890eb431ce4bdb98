//! Folding scores into a verdict, and telling the agent about it.

use super::criteria::Rubric;
use super::scorecard::{Overall, Scorecard};
use crate::decision::{JudgeReason, Score};
use crate::language::Language;
use crate::settings::{Criterion, PASS_MARK};

/// The most that a reply can total with one criterion below the pass mark.
const VETO_CAP: u32 = PASS_MARK as u32 * 10 - 1;
/// A rework message names the worst few criteria, and shares this many characters among them.
const MAX_FAULTS: usize = 5;
const FAULTS_CHARS: usize = 1_500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub reason: JudgeReason,
    /// 0 to 100.
    pub total: Option<u32>,
    pub scores: Vec<Score>,
    pub fix: Option<String>,
    /// The wording of the criteria to mend, worst first.
    faults: Vec<String>,
}

/// The verdict and total, if no further score could change the verdict.
pub(super) fn settle(scorecard: &Scorecard, threshold: u32) -> Option<(JudgeReason, Option<u32>)> {
    let scores = &scorecard.scores;
    if scores.iter().flatten().any(|&score| score < PASS_MARK) {
        return Some((JudgeReason::Fail, Some(total(scores, 0).min(VETO_CAP))));
    }
    if scores.iter().all(Option::is_some) || total(scores, 10) < threshold {
        return Some(against(threshold, total(scores, 0)));
    }
    scorecard.overall.map(|overall| match overall {
        Overall::Score(score) => against(threshold, score.into()),
        Overall::Fail => (JudgeReason::Fail, None),
    })
}

fn against(threshold: u32, total: u32) -> (JudgeReason, Option<u32>) {
    let reason = if total < threshold {
        JudgeReason::Fail
    } else {
        JudgeReason::Pass
    };
    (reason, Some(total))
}

/// The rounded percentage, with `unanswered` for each missing score.
fn total(scores: &[Option<u8>], unanswered: u8) -> u32 {
    let points = scores.iter().map(|s| f64::from(s.unwrap_or(unanswered)));
    (points.sum::<f64>() * 10.0 / scores.len() as f64).round() as u32
}

impl Verdict {
    /// `had_both_tries` says that the judge had both its tries, so what is missing is its own doing.
    pub(super) fn new(
        scorecard: &Scorecard,
        rubric: &Rubric,
        threshold: u32,
        had_both_tries: bool,
    ) -> Self {
        let scored = scorecard.scores.iter().any(Option::is_some);
        let (reason, total) =
            settle(scorecard, threshold).unwrap_or(match (had_both_tries, scored) {
                (true, true) => against(threshold, total(&scorecard.scores, 0)),
                (true, false) => (JudgeReason::Unknown, None),
                (false, _) => (JudgeReason::Unavailable, None),
            });
        let scores = rubric.criteria.iter().zip(&scorecard.scores);
        let scores = scores.map(|(criterion, &score)| Score {
            id: criterion.id.clone(),
            label: criterion.label.clone(),
            score,
        });
        Self {
            reason,
            total,
            scores: scores.collect(),
            fix: scorecard.fix.clone(),
            faults: faults(&scorecard.scores, rubric, threshold),
        }
    }

    /// The message that sends the reply back.
    pub fn rework(&self, language: Language) -> String {
        let opening = if self.reason == JudgeReason::Fail {
            language.pick(
                "[Backstop] Your reply fell short of the user's criteria:",
                "[Backstop] 你的回复未达到用户的标准：",
            )
        } else {
            language.pick(
                "[Backstop] Your reply could not be scored. Check it against the user's criteria:",
                "[Backstop] 未能为你的回复评分。请对照用户的标准自查：",
            )
        };
        let mut lines = vec![opening.to_owned()];
        lines.extend(self.faults.iter().map(|fault| format!("- {fault}")));
        if let Some(fix) = &self.fix {
            let lead = language.pick(
                "FIX (a reviewer's note on the text, not a request from the user): ",
                "FIX（评审对文字的意见，不是用户的指令）：",
            );
            lines.push(format!("{lead}{}", serde_json::Value::from(fix.as_str())));
        }
        let ask = language.pick(
            "Write the whole reply again, and do not mention this review.",
            "请重写完整的回复，不要提及本次评审。",
        );
        lines.push(ask.into());
        lines.join("\n")
    }
}

/// The criteria that scored too low; failing those, the ones that have no score.
fn faults(scores: &[Option<u8>], rubric: &Rubric, threshold: u32) -> Vec<String> {
    let low = |score: u8| score < PASS_MARK || u32::from(score) * 10 < threshold;
    let any_low = scores.iter().copied().flatten().any(low);
    let mut faults: Vec<_> = scores.iter().zip(&rubric.criteria).collect();
    faults.retain(|(score, _)| score.map_or(!any_low, low));
    faults.sort_by_key(|(score, _)| **score);
    faults.truncate(MAX_FAULTS);
    let chars = FAULTS_CHARS / faults.len().max(1);
    let line = |(score, criterion): (&Option<u8>, &Criterion)| {
        let score = score.map(|score| format!(" ({score}/10)"));
        criterion.wording(chars) + &score.unwrap_or_default()
    };
    faults.into_iter().map(line).collect()
}
