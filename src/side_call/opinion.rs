//! The second opinion: one small yes/no call, which any guard can make. Yes always means "step in".

use super::data::{Section, tagged};
use super::effort::Need;
use super::{Prompt, Task};
use crate::model::{Answer, Finish};
use crate::think_tags::split_reasoning;

/// Somebody may be waiting for this one word.
pub const TIMEOUT_MS: u32 = 10_000;
/// One word, with room for a model that cannot be kept from thinking.
const TOKENS: u32 = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Asking,
    Yes,
    NotYes,
}

#[derive(Debug)]
pub struct Opinion {
    question: &'static str,
    data: String,
    phase: Phase,
}

impl Opinion {
    /// `question` is the system text, and `sections` are what it is about.
    pub fn new(question: &'static str, sections: &[Section]) -> Self {
        Self {
            question,
            data: tagged(sections),
            phase: Phase::Asking,
        }
    }

    /// Only a clear yes, from a call that ended well.
    pub fn is_yes(&self) -> bool {
        self.phase == Phase::Yes
    }
}

impl Task for Opinion {
    fn prompt(&self) -> Option<Prompt> {
        (self.phase == Phase::Asking).then(|| Prompt {
            system: self.question.into(),
            message: format!("{}\nyes or no?", self.data),
            need: Need::Cheapest,
            max_tokens: TOKENS,
        })
    }

    fn read(&mut self, answer: &Answer) {
        self.phase = if answer.finish == Finish::Stop && is_yes(split_reasoning(&answer.text).1) {
            Phase::Yes
        } else {
            Phase::NotYes
        };
    }
}

fn is_yes(text: &str) -> bool {
    let text = text.to_lowercase();
    let mut words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|w| !w.is_empty());
    matches!(words.next(), Some("yes" | "是" | "是的")) && !words.any(|w| matches!(w, "no" | "否"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{answered, failed, play_side_call};

    /// Whether `answers` make a yes, and the efforts that were asked for.
    fn play(answers: &[Answer]) -> (bool, Vec<String>) {
        let text = "Now I'll patch it:".repeat(9_000);
        let opinion = Opinion::new("Is it?", &[Section::new("reply", &text, 1_800)]);
        let (opinion, calls) = play_side_call(opinion, answers);
        assert!(calls.iter().all(|(prompt, _)| prompt.message.len() < 2_000));
        let efforts = calls.into_iter().filter_map(|(_, effort)| effort);
        (opinion.is_yes(), efforts.collect())
    }

    #[test]
    fn only_a_clear_yes_confirms() {
        for (text, expected) in [
            ("yes", true),
            ("**Yes.** It stops at a colon.", true),
            ("是。", true),
            ("<think>no?</think>YES", true),
            ("No", false),
            ("yes or no", false),
            ("Yesterday", false),
            ("是否完成不清楚", false),
            ("<think>yes", false),
            ("", false),
        ] {
            assert_eq!(play(&[answered(text, Finish::Stop)]).0, expected, "{text}");
        }
    }

    #[test]
    fn a_call_that_fails_confirms_nothing_and_is_not_repeated() {
        for finish in [Finish::Error, Finish::Aborted, Finish::MaxTokens] {
            assert_eq!(
                play(&[answered("yes", finish)]),
                (false, vec!["off".into()])
            );
        }
    }

    #[test]
    fn a_refused_effort_gives_way_to_the_next_cheapest() {
        let refusal = failed("UNSUPPORTED_REASONING_EFFORT", None, "");
        let (confirmed, efforts) = play(&[refusal, answered("yes", Finish::Stop)]);
        assert!(confirmed);
        assert_eq!(efforts, ["off", "low"]);
    }
}
