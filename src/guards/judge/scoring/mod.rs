//! The calls that judge one reply: which to make next, and when to stop.

use std::cell::OnceCell;

use super::criteria::Rubric;
use super::prompt::{self, Case};
use super::scorecard::Scorecard;
use super::verdict::{Verdict, settle};
use crate::language::Language;
use crate::model::{Answer, Finish};
use crate::side_call::effort::Need;
use crate::side_call::{Prompt, Task};

/// Reasoning takes most of the output, and is known to overrun 4,000 tokens.
const FIRST_TOKENS: u32 = 8_000;
/// The usual reason for a second try is that reasoning used up the first.
const SECOND_TOKENS: u32 = 24_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    FirstTry,
    SecondTry,
    Finished,
    /// An error, a timeout or a cancel ended it.
    BrokenOff,
}

#[derive(Debug)]
pub struct Scoring {
    case: Case,
    rubric: Rubric,
    threshold: u32,
    language: Language,
    phase: Phase,
    data: OnceCell<String>,
    scorecard: Scorecard,
}

impl Scoring {
    pub fn new(case: Case, rubric: Rubric, threshold: u32, language: Language) -> Self {
        Self {
            scorecard: Scorecard::blank(rubric.criteria.len()),
            case,
            rubric,
            threshold,
            language,
            phase: Phase::FirstTry,
            data: OnceCell::new(),
        }
    }

    /// Built at the first prompt, which a dry run asks for only once the turn is over.
    fn data(&self) -> &str {
        self.data.get_or_init(|| self.case.data())
    }

    /// The verdict if nothing more arrives.
    pub fn verdict(&self) -> Verdict {
        let had_both_tries = self.phase == Phase::Finished;
        Verdict::new(
            &self.scorecard,
            &self.rubric,
            self.threshold,
            had_both_tries,
        )
    }
}

impl Task for Scoring {
    fn prompt(&self) -> Option<Prompt> {
        let (again, max_tokens) = match self.phase {
            Phase::FirstTry => (false, FIRST_TOKENS),
            Phase::SecondTry => (true, SECOND_TOKENS),
            Phase::Finished | Phase::BrokenOff => return None,
        };
        Some(Prompt {
            system: prompt::system(&self.rubric, self.language),
            message: prompt::message(self.data(), &self.rubric, again, self.language),
            need: Need::Reasoning,
            max_tokens,
        })
    }

    fn read(&mut self, answer: &Answer) {
        let scorecard = Scorecard::read(answer, &self.rubric, self.data());
        self.scorecard.update(scorecard);
        let settled = settle(&self.scorecard, self.threshold).is_some();
        self.phase = match (answer.finish, self.phase) {
            (Finish::Error | Finish::Aborted, _) => Phase::BrokenOff,
            (_, Phase::FirstTry) if !settled => Phase::SecondTry,
            _ => Phase::Finished,
        };
    }
}

#[cfg(test)]
mod tests;
