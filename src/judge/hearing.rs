//! The calls that judge one reply: which to make next, and when to stop.

use super::criteria::Rubric;
use super::prompt::{self, Case};
use super::reading::Reading;
use super::verdict::{Verdict, settle};
use crate::effort::{Effort, ModelInfo, Need, RefusedEfforts};
use crate::language::Language;
use crate::model::{Answer, Finish, Request, Route};

/// Reasoning takes most of the output, and is known to overrun 4,000 tokens.
const FIRST_TOKENS: u32 = 8_000;
/// The usual reason for a second try is that reasoning used up the first.
const SECOND_TOKENS: u32 = 24_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    FirstTry,
    SecondTry,
    HeardOut,
    /// An error, a timeout or a cancel ended it.
    BrokenOff,
}

#[derive(Debug)]
pub struct Hearing {
    case: Case,
    rubric: Rubric,
    threshold: u32,
    language: Language,
    phase: Phase,
    effort: Effort,
    reading: Reading,
}

impl Hearing {
    pub fn new(case: Case, rubric: Rubric, threshold: u32, language: Language) -> Self {
        Self {
            reading: Reading::blank(rubric.criteria.len()),
            case,
            rubric,
            threshold,
            language,
            phase: Phase::FirstTry,
            effort: Effort::default(),
        }
    }

    /// The next call to make, or `None` once the verdict stands.
    pub fn request(
        &mut self,
        route: &Route,
        info: &ModelInfo,
        refused: &RefusedEfforts,
    ) -> Option<Request> {
        let (again, tokens) = match self.phase {
            Phase::FirstTry => (false, FIRST_TOKENS),
            Phase::SecondTry => (true, SECOND_TOKENS),
            Phase::HeardOut | Phase::BrokenOff => return None,
        };
        Some(Request {
            system: prompt::system(&self.rubric, self.language),
            prompt: prompt::message(&self.case.data(), &self.rubric, again, self.language),
            effort: self.effort.choose(Need::Thought, route, info, refused),
            max_tokens: info.room(tokens),
        })
    }

    /// Takes whatever arrived for the last request.
    pub fn hear(&mut self, answer: &Answer, route: &Route, refused: &mut RefusedEfforts) {
        let over = matches!(self.phase, Phase::HeardOut | Phase::BrokenOff);
        if over || self.effort.was_refused(answer, route, refused) {
            return;
        }
        let criteria = self.rubric.criteria.len();
        self.reading
            .update(Reading::of(answer, criteria, &self.case.data()));
        let settled = settle(&self.reading, self.threshold).is_some();
        self.phase = match (answer.finish, self.phase) {
            (Finish::Error | Finish::Aborted, _) => Phase::BrokenOff,
            (_, Phase::FirstTry) if !settled => Phase::SecondTry,
            _ => Phase::HeardOut,
        };
    }

    /// The verdict if nothing more is heard.
    pub fn verdict(&self) -> Verdict {
        let heard_out = self.phase == Phase::HeardOut;
        Verdict::new(&self.reading, &self.rubric, self.threshold, heard_out)
    }
}

#[cfg(test)]
#[path = "hearing_tests.rs"]
mod tests;
