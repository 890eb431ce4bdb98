//! The second opinion: one small call for a verdict and its reason, which any guard can make.

use super::data::{Section, tagged};
use super::effort::Need;
pub use super::verdict::{Verdict, Verdicts};
use super::{Prompt, Task};
use crate::decision::NoAnswer;
use crate::language::Language;
use crate::model::{Answer, Failure, Finish};

/// Two lines, with room for a model that cannot be kept from thinking.
const TOKENS: u32 = 8_000;
/// After thinking has used up the first try.
const TOKENS_AFTER_CAP: u32 = 16_000;
/// After a 429 that does not say how long to wait.
const RATE_LIMIT_PAUSE_MS: u32 = 1_000;
/// A provider that asks for more is not tried again, since a step may be waiting.
const MAX_PAUSE_MS: u32 = 10_000;
/// Time for a server to read the prompt, or for a model to think where it cannot be seen.
const MIN_SILENCE_MS: u32 = 30_000;

/// How long a call may send nothing before it is given up. It grows with the limit of the whole call.
pub fn silence_ms(timeout_ms: u32) -> u32 {
    MIN_SILENCE_MS.max(timeout_ms / 2)
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Phase {
    FirstTry,
    SecondTry { pause_ms: u32, max_tokens: u32 },
    Over(Option<Verdict>),
}

impl Phase {
    /// The second try, if `answer` ended in a way that it can mend: the cap, a 429 or a 5xx.
    fn second_try(answer: &Answer) -> Option<Self> {
        let (pause_ms, max_tokens) = match answer.finish {
            Finish::MaxTokens => (0, TOKENS_AFTER_CAP),
            _ => (pause_after(answer.failure.as_ref()?)?, TOKENS),
        };
        (pause_ms <= MAX_PAUSE_MS).then_some(Self::SecondTry {
            pause_ms,
            max_tokens,
        })
    }
}

/// `None` for a failure that would only come again.
fn pause_after(failure: &Failure) -> Option<u32> {
    let usual = match (NoAnswer::of(failure), failure.status) {
        (NoAnswer::RateLimit, _) | (NoAnswer::Failed, Some(429)) => RATE_LIMIT_PAUSE_MS,
        // The next request seldom meets the same machine.
        (NoAnswer::Failed, Some(500..)) => 0,
        (NoAnswer::Failed, None) if failure.code == "SERVER" => 0,
        _ => return None,
    };
    Some(failure.retry_after_ms.unwrap_or(usual))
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
            phase: Phase::FirstTry,
        }
    }

    /// `None` after an error, a timeout, or a reply without a verdict.
    pub fn verdict(&self) -> Option<&Verdict> {
        match &self.phase {
            Phase::Over(verdict) => verdict.as_ref(),
            _ => None,
        }
    }

    /// True means "step in".
    pub fn answer(&self) -> Option<bool> {
        self.verdict().map(|verdict| verdict.steps_in)
    }
}

impl Task for Opinion {
    fn prompt(&self) -> Option<Prompt> {
        let max_tokens = match self.phase {
            Phase::FirstTry => TOKENS,
            Phase::SecondTry { max_tokens, .. } => max_tokens,
            Phase::Over(_) => return None,
        };
        Some(Prompt {
            system: self.question.into(),
            message: self.message.clone(),
            need: Need::Cheapest,
            max_tokens,
        })
    }

    fn read(&mut self, answer: &Answer) {
        let again = Phase::second_try(answer).filter(|_| self.phase == Phase::FirstTry);
        // The last verdict counts, and a reply that was cut short may not have reached it.
        let is_whole = answer.finish == Finish::Stop;
        let verdict = self.verdicts.read(&answer.text).filter(|_| is_whole);
        self.phase = again.unwrap_or(Phase::Over(verdict));
    }

    fn pause_ms(&self) -> u32 {
        match self.phase {
            Phase::SecondTry { pause_ms, .. } => pause_ms,
            _ => 0,
        }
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
    fn a_429_a_5xx_or_the_cap_gets_one_more_try() {
        for first in [
            failed("RATE_LIMIT", Some(429), ""),
            failed("HTTP_529", Some(529), ""),
            failed("SERVER", None, ""),
            answered("verdict=moving", Finish::MaxTokens),
        ] {
            let stuck = answered("verdict=stuck", Finish::Stop);
            assert_eq!(play(&[first.clone(), stuck]).0, Some(true));
            assert_eq!(play(&[first.clone(), first]).0, None);
        }
    }

    #[test]
    fn any_other_end_is_no_answer_and_is_not_tried_again() {
        for only in [
            failed("AUTH", Some(401), ""),
            failed("QUOTA", Some(429), ""),
            failed("SERVER", Some(503), "余额不足"),
            answered("verdict=stuck", Finish::Error),
            answered("verdict=stuck", Finish::Aborted),
            answered("Yes.", Finish::Stop),
        ] {
            assert_eq!(play(&[only]).0, None);
        }
    }

    #[test]
    fn the_second_try_waits_as_long_as_the_provider_asks_unless_that_is_long() {
        for (asked, expected) in [
            (None, Some(1_000)),
            (Some(4_000), Some(4_000)),
            (Some(60_000), None),
        ] {
            let mut answer = failed("RATE_LIMIT", Some(429), "");
            answer.failure.as_mut().unwrap().retry_after_ms = asked;
            let mut opinion = Opinion::new(Verdicts::Run, "Is it?", &[], Language::En);
            opinion.read(&answer);
            assert_eq!(opinion.prompt().map(|_| opinion.pause_ms()), expected);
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
