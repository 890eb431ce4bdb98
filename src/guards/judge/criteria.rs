//! What a reply is judged by: the user's criteria, their file, or the built-in ones.

use super::criteria_file;
use crate::language::Language;
use crate::settings::{Criterion, JudgeSettings};
use crate::text::{head, one_line};

/// A label fits one row of a score table.
const LABEL_CHARS: usize = 40;
/// The most of a criterion's text that a judge repeats before its score.
const NAME_CHARS: usize = 200;

/// An id, then the label and text in English and in Chinese.
const BUILT_IN: [(&str, [&str; 2], [&str; 2]); 5] = [
    (
        "answer-first",
        [
            "Answer first",
            "The core answer or result comes first, before background or process.",
        ],
        ["先给答案", "开头就给出核心答案或结果，背景和过程放在后面。"],
    ),
    (
        "plain-words",
        [
            "Plain words",
            "The words are plain: no filler, invented terms or jargon that this user would not know.",
        ],
        [
            "用词平实",
            "用词平实，没有套话、自造词或这位用户看不懂的术语。",
        ],
    ),
    (
        "nothing-unasked",
        [
            "Nothing unasked",
            "There are no topics, advice or repetition that the user did not ask for.",
        ],
        ["不加没问的", "没有用户没问的话题、建议或重复内容。"],
    ),
    (
        "checkable-sources",
        [
            "Checkable sources",
            "Figures and citations carry a source that the user can check.",
        ],
        ["来源可查", "数据和引用附有用户能核对的来源。"],
    ),
    (
        "in-order",
        [
            "Questions in order",
            "Several questions are each answered, in the order asked.",
        ],
        ["按序作答", "有多个问题时，按提问顺序逐一回答。"],
    ),
];

pub fn built_in(language: Language) -> Vec<Criterion> {
    let criteria = BUILT_IN.map(|(id, en, zh)| {
        let [label, text] = language.pick(en, zh).map(String::from);
        Criterion {
            id: id.into(),
            label,
            enabled: true,
            text,
        }
    });
    criteria.into()
}

/// The exceptions that come with the built-in criteria.
pub fn built_in_exceptions(language: Language) -> Vec<String> {
    let exceptions = language.pick(
        [
            "Detail that the user asked for is exempt.",
            "Figures from the agent's own tool work need no source.",
        ],
        [
            "用户要求的细节不扣分。",
            "助手自己调用工具得到的数据无需注明来源。",
        ],
    );
    exceptions.map(String::from).into()
}

/// The criteria and exceptions in force for one reply.
#[derive(Clone, Debug)]
pub struct Rubric {
    /// Never empty, and each has an id and a label. The judge knows them by position, from 1.
    pub(crate) criteria: Vec<Criterion>,
    /// The file that the criteria came from, as written.
    pub(super) file: Option<String>,
    /// The user's own, which hold for every criterion.
    pub(super) exceptions: Vec<String>,
    /// The numbers of the criteria that the built-in exceptions hold for.
    pub(super) built_in_exceptions_for: Vec<usize>,
}

impl Rubric {
    /// The enabled `criteria`, else those of `file`, else the built-in ones.
    pub fn choose(settings: &JudgeSettings, file: Option<&str>, language: Language) -> Self {
        let written = |text: &str| !text.trim().is_empty();
        let in_force = |c: &&Criterion| c.enabled && (written(&c.text) || written(&c.label));
        let mut criteria: Vec<_> = settings.criteria.iter().filter(in_force).cloned().collect();
        // Text that was copied from a terminal may hold colour codes.
        let file = file.map(console::strip_ansi_codes);
        let file = (file.as_deref())
            .map(|file| file.trim_start_matches('\u{feff}'))
            .filter(|file| criteria.is_empty() && written(file));
        if criteria.is_empty() {
            criteria = file.map_or_else(|| built_in(language), criteria_file::criteria);
        }
        for (number, criterion) in (1_usize..).zip(&mut criteria) {
            criterion.fill_blanks(number);
        }
        let is_excepted = |c: &Criterion| settings.built_in_exceptions && c.built_in().is_some();
        let excepted = (1..).zip(&criteria).filter(|(_, c)| is_excepted(c));
        Self {
            built_in_exceptions_for: excepted.map(|(number, _)| number).collect(),
            criteria,
            file: file.map(String::from),
            exceptions: settings
                .exceptions
                .iter()
                .filter(|text| written(text))
                .cloned()
                .collect(),
        }
    }
}

impl Criterion {
    /// Its labels in both languages, if it is a built-in one. Once reworded it is the user's own, whatever its id.
    fn built_in(&self) -> Option<[&'static str; 2]> {
        let is_same =
            |(_, en, zh): &(_, [&str; 2], [&str; 2])| [en[1], zh[1]].contains(&self.text.trim());
        BUILT_IN
            .into_iter()
            .find(is_same)
            .map(|(_, en, zh)| [en[0], zh[0]])
    }

    /// What the judge may call it.
    pub(super) fn names(&self) -> Vec<&str> {
        let opening = self.text.lines().next().unwrap_or_default();
        let mut names = vec![&*self.id, &self.label, head(opening, NAME_CHARS)];
        names.extend(self.built_in().into_iter().flatten());
        names
    }

    fn fill_blanks(&mut self, number: usize) {
        if self.id.is_empty() {
            self.id = number.to_string();
        }
        if self.text.trim().is_empty() {
            self.text.clone_from(&self.label);
        }
        let unlabelled = self.label.trim().is_empty();
        self.label = one_line(
            if unlabelled { &self.text } else { &self.label },
            LABEL_CHARS,
        );
    }

    /// The criterion in at most `chars` characters, led by its label if that adds anything.
    pub(super) fn wording(&self, chars: usize) -> String {
        let text = one_line(&self.text, chars);
        if text.starts_with(self.label.trim_end_matches('…')) {
            text
        } else {
            format!("{}: {text}", self.label)
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    fn labels(criteria: serde_json::Value, file: Option<&str>) -> Vec<String> {
        let settings = from_value(json!({ "criteria": criteria })).unwrap();
        let rubric = Rubric::choose(&settings, file, Language::En);
        rubric.criteria.into_iter().map(|c| c.label).collect()
    }

    #[test]
    fn enabled_criteria_beat_the_file_and_the_file_beats_the_built_in_ones() {
        let (file, off) = (Some("1. A\n2. B"), json!({"text": "x", "enabled": false}));
        assert_eq!(labels(json!([off, {"text": "Rhyme"}]), file), ["Rhyme"]);
        assert_eq!(labels(json!([off, {"text": " "}]), file), ["A", "B"]);
        assert_eq!(labels(json!([off]), Some("\u{feff} \n")).len(), 5);
    }

    #[test]
    fn colour_codes_are_no_part_of_a_file() {
        let coloured = "\u{1b}[1;32m1. 甲\u{1b}[0m\n\u{1b}[38;5;81m2\u{1b}[m\u{1b}[K. [1m] 乙";
        assert_eq!(labels(json!([]), Some(coloured)), ["甲", "[1m] 乙"]);
        let rubric = Rubric::choose(&Default::default(), Some(coloured), Language::En);
        assert_eq!(rubric.file.unwrap(), "1. 甲\n2. [1m] 乙");
    }
}
