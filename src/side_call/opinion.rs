//! The second opinion: one small call for a verdict and its reason, which any guard can make.

use super::data::{Section, tagged};
use super::effort::Need;
pub use super::verdict::{Verdict, Verdicts};
use super::{Prompt, Task};
use crate::language::Language;
use crate::model::{Answer, Finish};

/// Somebody may be waiting for these two lines.
pub const TIMEOUT_MS: u32 = 10_000;
/// Two lines, with room for a model that cannot be kept from thinking.
const TOKENS: u32 = 2_000;

#[derive(Clone, Debug, PartialEq, Eq)]
enum Phase {
    Asking,
    Over(Option<Verdict>),
}

#[derive(Debug)]
pub struct Opinion {
    verdicts: Verdicts,
    question: &'static str,
    message: String,
    phase: Phase,
}

impl Opinion {
    /// `question` is the system text, which says what the two verdicts mean, and `sections` are what
    /// it is about. How to answer is added after them, in `language`.
    pub fn new(
        verdicts: Verdicts,
        question: &'static str,
        sections: &[Section],
        language: Language,
    ) -> Self {
        Self {
            verdicts,
            question,
            message: format!("{}\n{}", tagged(sections), verdicts.format(language)),
            phase: Phase::Asking,
        }
    }

    /// `None` after an error, a timeout, or a reply without a verdict.
    pub fn verdict(&self) -> Option<&Verdict> {
        match &self.phase {
            Phase::Asking => None,
            Phase::Over(verdict) => verdict.as_ref(),
        }
    }

    /// True means "step in".
    pub fn answer(&self) -> Option<bool> {
        self.verdict().map(|verdict| verdict.steps_in)
    }
}

impl Task for Opinion {
    fn prompt(&self) -> Option<Prompt> {
        (self.phase == Phase::Asking).then(|| Prompt {
            system: self.question.into(),
            message: self.message.clone(),
            need: Need::Cheapest,
            max_tokens: TOKENS,
        })
    }

    fn read(&mut self, answer: &Answer) {
        let is_whole = answer.finish == Finish::Stop;
        self.phase = Phase::Over(self.verdicts.read(&answer.text).filter(|_| is_whole));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{answered, failed, play_side_call};

    /// What `answers` come to, and the efforts that were asked for.
    fn play(answers: &[Answer]) -> (Option<bool>, Vec<String>) {
        let text = "Now I'll patch it:".repeat(9_000);
        let opinion = Opinion::new(
            Verdicts::Run,
            "Is it?",
            &[Section::new("reply", &text, 1_800)],
            Language::En,
        );
        let (opinion, calls) = play_side_call(opinion, answers);
        assert!(calls.iter().all(|(prompt, _)| prompt.message.len() < 2_000));
        let efforts = calls.into_iter().filter_map(|(_, effort)| effort);
        (opinion.answer(), efforts.collect())
    }

    #[test]
    fn a_call_that_fails_is_no_answer_and_is_not_repeated() {
        for finish in [Finish::Error, Finish::Aborted, Finish::MaxTokens] {
            assert_eq!(
                play(&[answered("verdict=stuck", finish)]),
                (None, vec!["off".into()])
            );
        }
    }

    #[test]
    fn a_refused_effort_gives_way_to_the_next_cheapest() {
        let refusal = failed("UNSUPPORTED_REASONING_EFFORT", None, "");
        let (answer, efforts) = play(&[refusal, answered("verdict=stuck", Finish::Stop)]);
        assert_eq!(answer, Some(true));
        assert_eq!(efforts, ["off", "low"]);
    }
}
