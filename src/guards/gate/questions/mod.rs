//! The three questions, and which of them the model has answered.

mod labels;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use regex::Regex;

use crate::language::{Language, is_han};
use crate::pattern::pattern;
use crate::text::{half_width, head, one_line};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Blocker,
    RuledOut,
    /// Stands in for `RuledOut`.
    Hypothesis,
    BestPath,
}

use Question::{BestPath, Blocker, Hypothesis, RuledOut};

pub(super) const REQUIRED: [Question; 3] = [Blocker, RuledOut, BestPath];
/// Answers come before a tool call, so a reply that holds them is short. Reading no further bounds the time.
const REPLY_CHARS: usize = 20_000;
/// An answer shows within this many characters that it is one, and a plan is quoted at this length.
const ANSWER_CHARS: usize = 200;
/// Ways of saying nothing, as `bare` leaves them.
const NOTHING: &str = "none no nothing nothingyet noneyet nothingsofar nothingwasruledout na nil null \
    tbd todo unknown unsure notsure noidea idk idontknow xxx answer youranswer sameasabove seeabove \
    无 無 没 沒 没有 沒有 暂无 暫無 还没有 還沒有 什么都没有 没有排除 什么都没排除 不知道 不清楚 \
    不确定 不確定 未知 略 待定 同上 空 你的回答";
/// So few letters may be in any text by chance, so they are no copy of one.
const CHANCE_CHARS: usize = 3;

/// A full stop inside a name such as `app.js` ends nothing.
static CLAUSE_END: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[。！？；，;,।؟،|\t] | [.!?](?:\ |(?-u:\B))"));

impl Question {
    pub(super) fn label(self, language: Language) -> &'static str {
        match self {
            Blocker => language.pick("blocker", "卡点"),
            RuledOut => language.pick("ruled_out", "排除"),
            Hypothesis => language.pick("hypothesis", "假设"),
            BestPath => language.pick("best_path", "性价比"),
        }
    }

    fn prompt(self, language: Language) -> &'static str {
        match self {
            Blocker => language.pick(
                "is this blocker still the most important problem, and why?",
                "这个卡点还是当前最重要的问题吗？为什么？",
            ),
            RuledOut => language.pick(
                "what did the last result actually rule out?",
                "上一次的结果究竟排除了什么？",
            ),
            Hypothesis => language.pick(
                "a guess that one test could prove wrong",
                "一个做一次实验就能证伪的猜想",
            ),
            BestPath => language.pick(
                "which path is the best value now, not necessarily the cheapest?",
                "现在走哪条路性价比最高？不一定是最省事的那条",
            ),
        }
    }

    /// Its place among the required three.
    fn slot(self) -> usize {
        match self {
            Blocker => 0,
            RuledOut | Hypothesis => 1,
            BestPath => 2,
        }
    }
}

/// The lines to fill in.
pub(super) fn template(questions: &[Question], language: Language) -> String {
    let line = |question: Question| {
        format!(
            "{}=<{}>",
            question.label(language),
            question.prompt(language)
        )
    };
    let mut lines: Vec<_> = questions.iter().copied().map(line).collect();
    if questions.contains(&RuledOut) {
        let in_its_place = language.pick(
            "If you cannot name anything that it ruled out, write in its place ",
            "如果说不出排除了什么，就把那一项换成 ",
        );
        lines.push(format!("{in_its_place}{}", line(Hypothesis)));
    }
    lines.join("\n")
}

/// How far the questions have been answered.
#[derive(Debug, PartialEq, Eq)]
pub enum Answered {
    NotYet,
    /// Complete, but all of it was said at an earlier trip.
    AsBefore,
    /// The answers, with the plan last.
    Fully(Vec<String>),
}

/// The answers to one trip, which may come over several messages.
#[derive(Debug, Default)]
pub struct Answers {
    labelled: [Option<String>; REQUIRED.len()],
    /// The answers to earlier trips on this problem.
    earlier: Vec<String>,
    /// What the gate has said since the trip, as `bare` leaves it. A copy of that is no answer.
    sent: String,
    was_denied: bool,
}

impl Answers {
    /// `questions` is the message that asked them.
    pub(super) fn new(questions: &str, earlier: &[String]) -> Self {
        Self {
            earlier: earlier.iter().map(|answer| bare(answer)).collect(),
            sent: bare(questions),
            ..Self::default()
        }
    }

    /// From now on the labels are not needed, since the model may be unable to write them.
    pub(super) fn note_denial(&mut self, denial: &str) {
        let denial = bare(denial);
        if !self.sent.contains(&denial) {
            self.sent += &denial;
        }
        self.was_denied = true;
    }

    pub fn read(&mut self, reply: &str) -> Answered {
        // Full-width punctuation stays, since it ends a clause with no space after it.
        let plain = |c: char| match c.is_alphanumeric() || c == '＿' {
            true => half_width(c),
            false => c,
        };
        let reply = &String::from_iter(head(reply, REPLY_CHARS).chars().map(plain));
        let (labelled, rest) = labels::split(reply);
        for (question, text) in &labelled {
            if let Some(answer) = answer_in(*question, text) {
                self.labelled[question.slot()] = Some(answer);
            }
        }
        let mut answers = self.labelled_and(std::iter::empty());
        if answers.len() < REQUIRED.len() && self.was_denied {
            let texts = std::iter::once(&rest).chain(labelled.iter().map(|(_, text)| text));
            answers = self.labelled_and(texts.flat_map(|text| statements(text, 2)));
        }
        if answers.len() < REQUIRED.len() && self.was_denied && labels::has_several_words(reply) {
            // Beside the questions' own words, in whatever format, one word is an answer.
            let own = reply.lines().filter(|line| !self.is_copy(line));
            let texts = own.flat_map(labels::between_words);
            answers = self.labelled_and(texts.flat_map(|text| statements(text, 1)));
        }
        if answers.len() < REQUIRED.len() {
            return Answered::NotYet;
        }
        if answers
            .iter()
            .all(|answer| self.earlier.contains(&bare(answer)))
        {
            self.labelled = Default::default();
            return Answered::AsBefore;
        }
        Answered::Fully(answers)
    }

    /// The labelled answers, and as many new statements as are still needed.
    fn labelled_and<'a>(&self, statements: impl Iterator<Item = &'a str>) -> Vec<String> {
        let mut answers: Vec<_> = self.labelled.iter().flatten().cloned().collect();
        for statement in statements {
            let is_known = |answer: &String| bare(answer).contains(&bare(statement));
            if answers.len() < REQUIRED.len()
                && !self.is_copy(statement)
                && !answers.iter().any(is_known)
            {
                answers.push(one_line(statement, ANSWER_CHARS));
            }
        }
        answers
    }

    fn is_copy(&self, text: &str) -> bool {
        let words = bare(text);
        words.chars().count() > CHANCE_CHARS && self.sent.contains(&words)
    }

    pub fn missing(&self) -> Vec<Question> {
        let is_missing = |question: &Question| self.labelled[question.slot()].is_none();
        REQUIRED.into_iter().filter(is_missing).collect()
    }
}

/// The first line under a label, unless it says nothing.
fn answer_in(question: Question, text: &str) -> Option<String> {
    // The answer may start on a later line, but an ellipsis on this one is the answer.
    let start = text
        .trim_start_matches(|c: char| c.is_whitespace() || "*_`\"':：=|<>]】)）-—+".contains(c));
    let line = head(start, ANSWER_CHARS).lines().next()?;
    let words = bare(line);
    // What trails an answer on its line may only lead to the next one.
    let own = words.trim_end_matches(|c: char| c.is_numeric() || "二三".contains(c));
    let own = own.strip_suffix("and").unwrap_or(own);
    let is_prompt = |words| {
        [Language::En, Language::Zh]
            .iter()
            .any(|&language| bare(question.prompt(language)) == words)
    };
    let says_something = match own {
        "" => words.chars().count() > 2,
        // It does answer whether the blocker is still the most important problem.
        "no" => question == Blocker,
        _ => !is_nothing(own) && !is_prompt(own),
    };
    let line = line.trim_end_matches(|c: char| c.is_whitespace() || "*`\",;，；|<>/-".contains(c));
    says_something.then(|| one_line(line, ANSWER_CHARS))
}

/// Clauses of at least `fewest_words`, and items of a list.
fn statements(text: &str, fewest_words: usize) -> impl Iterator<Item = &str> {
    text.lines().flat_map(move |line| {
        let is_item = line.starts_with(|c: char| c.is_numeric() || "-*•(（".contains(c));
        CLAUSE_END.split(line).map(str::trim).filter(move |clause| {
            let words = clause
                .split_whitespace()
                .filter(|word| word.contains(char::is_alphabetic))
                .count();
            // Chinese, Japanese and Thai put no spaces between words.
            let is_unspaced = |&c: &char| {
                is_han(c) || matches!(c, '\u{0E00}'..='\u{0E7F}' | '\u{3040}'..='\u{30FF}')
            };
            (words >= if is_item { 1 } else { fewest_words }
                || clause.chars().filter(is_unspaced).count() > 3)
                && !is_nothing(bare(clause).trim_start_matches(char::is_numeric))
        })
    })
}

fn is_nothing(words: &str) -> bool {
    NOTHING.split(' ').any(|nothing| nothing == words)
}

/// Letters and digits only, in lower case.
fn bare(text: &str) -> String {
    let letters = text.chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}
