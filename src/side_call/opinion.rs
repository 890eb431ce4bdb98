//! The second opinion: one small yes/no call, which any guard can make. Yes always means "step in".

use super::data::{Section, tagged};
use super::effort::Need;
use super::{Prompt, Task};
use crate::model::{Answer, Finish};
use crate::text::head;
use crate::think_tags::split_reasoning;

/// Somebody may be waiting for this one word.
pub const TIMEOUT_MS: u32 = 10_000;
/// One word, with room for a model that cannot be kept from thinking.
const TOKENS: u32 = 2_000;
/// A model that talks for longer than this before its word is not answering the question.
const ANSWER_CHARS: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Asking,
    Over(Option<bool>),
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

    /// Yes or no. An error, a timeout, or a reply that is neither is no answer.
    pub fn answer(&self) -> Option<bool> {
        match self.phase {
            Phase::Asking => None,
            Phase::Over(answer) => answer,
        }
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
        let is_whole = answer.finish == Finish::Stop;
        let said = split_reasoning(&answer.text).1;
        self.phase = Phase::Over(yes_or_no(said).filter(|_| is_whole));
    }
}

/// Only a word that stands by itself is an answer: "no progress" and "是否" are none. Both words,
/// as in an echo of the question, are no answer either.
fn yes_or_no(text: &str) -> Option<bool> {
    let text = head(text, ANSWER_CHARS).to_lowercase();
    let clauses = text.split(|c: char| !c.is_alphanumeric() && c != ' ' && c != '\'');
    let mut answers = clauses.filter_map(|clause| match clause.trim_matches([' ', '\'']) {
        "yes" | "是" | "是的" | "the answer is yes" => Some(true),
        "no" | "否" | "不是" | "不" | "the answer is no" => Some(false),
        _ => None,
    });
    let first = answers.next()?;
    answers.all(|later| later == first).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{answered, failed, play_side_call};

    /// What `answers` come to, and the efforts that were asked for.
    fn play(answers: &[Answer]) -> (Option<bool>, Vec<String>) {
        let text = "Now I'll patch it:".repeat(9_000);
        let opinion = Opinion::new("Is it?", &[Section::new("reply", &text, 1_800)]);
        let (opinion, calls) = play_side_call(opinion, answers);
        assert!(calls.iter().all(|(prompt, _)| prompt.message.len() < 2_000));
        let efforts = calls.into_iter().filter_map(|(_, effort)| effort);
        (opinion.answer(), efforts.collect())
    }

    #[test]
    fn only_a_clear_yes_or_no_is_an_answer() {
        for (text, expected) in [
            ("yes", Some(true)),
            ("**Yes.** It stops at a colon.", Some(true)),
            ("Yes, there is no progress.", Some(true)),
            ("Answer: yes", Some(true)),
            ("是。", Some(true)),
            ("<think>no?</think>YES", Some(true)),
            ("No", Some(false)),
            ("否，这是用户要求的。", Some(false)),
            ("No progress was made.", None),
            ("yes or no?", None),
            ("yes/no", None),
            ("Yesterday", None),
            ("是否完成不清楚", None),
            ("<think>yes", None),
            ("1:10 2:10", None),
            ("", None),
        ] {
            assert_eq!(play(&[answered(text, Finish::Stop)]).0, expected, "{text}");
        }
    }

    #[test]
    fn a_call_that_fails_is_no_answer_and_is_not_repeated() {
        for finish in [Finish::Error, Finish::Aborted, Finish::MaxTokens] {
            assert_eq!(play(&[answered("yes", finish)]), (None, vec!["off".into()]));
        }
    }

    #[test]
    fn a_refused_effort_gives_way_to_the_next_cheapest() {
        let refusal = failed("UNSUPPORTED_REASONING_EFFORT", None, "");
        let (answer, efforts) = play(&[refusal, answered("yes", Finish::Stop)]);
        assert_eq!(answer, Some(true));
        assert_eq!(efforts, ["off", "low"]);
    }
}
