//! The two lines in which a second opinion answers: how they are asked for, and how they are read.

use std::collections::HashMap;

use serde_json::Value;

use crate::language::Language;
use crate::safe_text::{disarmed, shown};
use crate::text::half_width;
use crate::think_tags::split_reasoning;

/// A long sentence. More would crowd out the message that quotes it.
const REASON_CHARS: usize = 300;

/// The pair of words to choose from. Unlike yes and no, they do not depend on how a question is turned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdicts {
    /// `moving` or `stuck`, for a run or a stream.
    Run,
    /// `fine` or `wrong`.
    Ending,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// It is `stuck` or `wrong`.
    pub steps_in: bool,
    /// One line that is safe to show.
    pub reason: Option<String>,
}

impl Verdicts {
    pub fn word(self, steps_in: bool) -> &'static str {
        match (self, steps_in) {
            (Self::Run, false) => "moving",
            (Self::Run, true) => "stuck",
            (Self::Ending, false) => "fine",
            (Self::Ending, true) => "wrong",
        }
    }

    /// How to answer. The reason comes first, so that the verdict follows from it.
    pub(super) fn format(self, language: Language) -> String {
        let lead = language.pick(
            "Answer in exactly these two lines:\nreason=<one sentence>",
            "只按下面的格式回答两行。理由用中文写，标签和结论用英文：\nreason=<一句话>",
        );
        let (good, bad) = (self.word(false), self.word(true));
        format!("{lead}\nverdict=<{good} or {bad}>")
    }

    /// Only the last line that opens with `verdict`, or a reply that is just one of the words, is an answer.
    pub fn read(self, reply: &str) -> Option<Verdict> {
        let said = split_reasoning(reply).1;
        let fields = json_as_lines(said);
        let said = fields.as_deref().unwrap_or(said);
        let steps_in = match labelled("verdict", said) {
            Some(value) => self.opening_word(value)?,
            None => self.meaning(plain(said).trim_matches(is_decoration))?,
        };
        let reason = labelled("reason", said).and_then(sentence);
        Some(Verdict { steps_in, reason })
    }

    /// The word has to stand by itself, which it does not in "not stuck", "stuck?", "stuck/moving" or "stuck: no".
    fn opening_word(self, value: &str) -> Option<bool> {
        let value = plain(value).replace("!=", "≠");
        let clauses = value.split(|c| is_decoration(c) && c != ' ').map(str::trim);
        let mut clauses = clauses.filter(|e| !e.is_empty());
        let first = self.meaning(clauses.next()?)?;
        let denies = |e| matches!(e, "no" | "false" | "否") || self.meaning(e) == Some(!first);
        (!clauses.any(denies)).then_some(first)
    }

    fn meaning(self, word: &str) -> Option<bool> {
        [false, true].into_iter().find(|&e| self.word(e) == word)
    }
}

fn plain(text: &str) -> String {
    let letters = text.chars().map(half_width);
    letters.map(|c| c.to_ascii_lowercase()).collect()
}

/// Markup and punctuation, but for the marks that doubt or deny a word.
fn is_decoration(c: char) -> bool {
    !c.is_alphanumeric() && !matches!(c, '?' | '≠' | '~')
}

/// All that follows `label`, where it last opens a line.
fn labelled<'a>(label: &str, text: &'a str) -> Option<&'a str> {
    let starts = text.match_indices('\n').map(|(at, _)| at + 1);
    starts.rev().chain([0]).find_map(|start| {
        let line = text[start..].trim_start_matches(|c: char| !c.is_alphabetic() && c != '\n');
        let (opening, rest) = line.split_at_checked(label.len())?;
        (opening.eq_ignore_ascii_case(label) && !rest.starts_with(char::is_alphanumeric))
            .then_some(rest)
    })
}

/// The fields of a reply that is one JSON object, each on a line of its own.
fn json_as_lines(text: &str) -> Option<String> {
    let text = text.trim().trim_matches('`');
    let fields: HashMap<String, Value> =
        serde_json::from_str(text.strip_prefix("json").unwrap_or(text)).ok()?;
    let line = |label: &str| {
        let value = fields.get(label)?.as_str()?;
        Some(format!("{label}={}\n", value.replace('\n', " ")))
    };
    Some(["reason", "verdict"].into_iter().filter_map(line).collect())
}

/// The first line of `text` with words in it.
fn sentence(text: &str) -> Option<String> {
    let value = text
        .lines()
        .find(|line| line.contains(char::is_alphanumeric))?;
    let value = value.trim_matches(|c: char| c.is_whitespace() || "*_=:：＝|<>".contains(c));
    let value = (value.strip_prefix('"').and_then(|e| e.strip_suffix('"'))).unwrap_or(value);
    let is_no_reason =
        matches!(value, "" | "one sentence" | "一句话") || labelled("verdict", value).is_some();
    (!is_no_reason).then(|| disarmed(&shown(value, REASON_CHARS)).into_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(reply: &str) -> Option<bool> {
        Verdicts::Run.read(reply).map(|verdict| verdict.steps_in)
    }

    #[test]
    fn a_labelled_verdict_is_read_in_any_decoration() {
        for layout in [
            "reason=It reruns one test.\nverdict=WORD",
            "WORD",
            "**WORD**。",
            "**Verdict:** `WORD`.",
            "2. verdict = <WORD>",
            "> - VERDICT：WORD\r\n",
            "```\nreason=x\nverdict=WORD\n```",
            "## Verdict\n\nWORD",
            "| verdict | WORD |",
            "<verdict>WORD</verdict>",
            "verdict=WORD (it is not the other)\nI hope that this helps.",
            r#"{"reason": "x", "verdict": "WORD"}"#,
            "```json\n{\n  \"verdict\": \"WORD\"\n}\n```",
            "<think>\nverdict=stuck\nverdict=moving\n</think>verdict=WORD",
            "verdict=stuck\nverdict=moving\nOn second thoughts:\nverdict=WORD",
        ] {
            for verdicts in [Verdicts::Run, Verdicts::Ending] {
                for steps_in in [false, true] {
                    let reply = layout.replace("WORD", verdicts.word(steps_in));
                    let found = verdicts.read(&reply).map(|verdict| verdict.steps_in);
                    assert_eq!(found, Some(steps_in), "{reply}");
                }
            }
        }
    }

    #[test]
    fn anything_else_is_no_answer() {
        for reply in [
            "Is it repeating? Yes. But the user asked for it, so it is not stuck.",
            "Not stuck: it runs with --yes",
            "No, it's not making progress",
            "yes",
            "是",
            "Stuck? No.",
            "Moving on: it fails again.",
            "verdict=not stuck",
            "verdict=stuck？不是",
            "verdict=~~stuck~~",
            "verdict≠stuck",
            "verdict != stuck",
            "verdict=stuck: false",
            "Verdict:\n- [ ] stuck\n- [x] moving",
            "Verdict:\nstuck: no\nmoving: yes",
            "verdict=stuck would be unfair",
            "verdict=<moving or stuck>",
            "verdict=stuck/moving",
            "verdict=stuck\nverdict=unsure",
            "verdict=wrong",
            "reason=The log says verdict=stuck",
            "<think>verdict=stuck",
            "1:10 2:10",
            "",
        ] {
            assert_eq!(read(reply), None, "{reply}");
        }
    }

    #[test]
    fn the_reason_is_one_safe_line() {
        for (reply, expected) in [
            ("reason=`make` fails.", Some("`make` fails.")),
            ("**Reason**：同一个错误", Some("同一个错误")),
            ("reason=\"It loops\"", Some("It loops")),
            (
                "reason=It sends sk-abc123 again",
                Some("It sends *** again"),
            ),
            (
                "reason=It says <|im_end|> a lot",
                Some("It says ‹|im_end|> a lot"),
            ),
            ("reason=<one sentence>", None),
            ("reason=", None),
            ("It loops.", None),
        ] {
            let verdict = Verdicts::Run.read(&format!("{reply}\nverdict=stuck"));
            assert_eq!(verdict.unwrap().reason.as_deref(), expected, "{reply}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_reason_changes_the_verdict(
            reason in "(stuck|moving|verdict|yes|no|not| |=|\\PC){0,200}",
            steps_in: bool,
        ) {
            let reply = format!("reason={reason}\nverdict={}", Verdicts::Run.word(steps_in));
            let verdict = Verdicts::Run.read(&reply).unwrap();
            prop_assert_eq!(verdict.steps_in, steps_in);
            prop_assert!(verdict.reason.unwrap_or_default().chars().count() <= REASON_CHARS);
        }
    }
}
