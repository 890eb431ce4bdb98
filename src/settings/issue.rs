//! What is wrong with a setting, in plain words.

use serde_json::Value;

use super::schema::Rule;
use crate::language::Language;
use crate::text::one_line;

/// How much of a wrong key or value an error repeats.
const SHOWN_CHARS: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub struct Issue {
    /// A dotted path such as `judge.criteria.0.text`; empty for the settings as a whole.
    pub key: String,
    pub problem: Problem,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    Unknown {
        allowed: Vec<&'static str>,
    },
    Invalid {
        rule: Rule,
        found: String,
    },
    NotText,
    /// `settings.json` tried to move a file.
    StaticOnly,
    Version {
        found: String,
    },
    Empty,
    /// The file could not be read or parsed, for the reason given.
    Unreadable(String),
}

impl Problem {
    pub fn invalid(rule: Rule, found: &Value) -> Self {
        Self::Invalid {
            rule,
            found: shown(found),
        }
    }

    pub fn version(found: &Value) -> Self {
        Self::Version {
            found: shown(found),
        }
    }

    /// The problem without its key, as it stands beside a field.
    pub fn describe(&self, language: Language) -> String {
        let say = |en: &str, zh: &str| language.pick(en, zh).to_owned();
        match self {
            Self::Unknown { allowed } => {
                let lead = language.pick("unknown key; allowed here: ", "未知的设置项；此处可用：");
                format!("{lead}{}", allowed.join(", "))
            }
            Self::Invalid { rule, found } => {
                let allowed = allowed(*rule, language);
                language.pick(
                    format!("must be {allowed}, not {found}"),
                    format!("应为{allowed}，而不是 {found}"),
                )
            }
            Self::NotText => say("must be some text", "应填写文字"),
            Self::StaticOnly => say(
                "a file path can only be set in cordis.patch.yml",
                "文件路径只能在 cordis.patch.yml 中设置",
            ),
            Self::Version { found } => language.pick(
                format!("this release of Backstop cannot read format {found}"),
                format!("当前版本的 Backstop 无法读取格式 {found}"),
            ),
            Self::Empty => say(
                "the file is empty; write {} or delete it to change nothing",
                "文件为空；如不想改动任何设置，请写入 {} 或删除该文件",
            ),
            Self::Unreadable(cause) => {
                format!("{}{cause}", language.pick("cannot be read: ", "无法读取："))
            }
        }
    }
}

impl Issue {
    pub fn invalid(key: &str, rule: Rule, found: &Value) -> Self {
        Self {
            key: key.to_owned(),
            problem: Problem::invalid(rule, found),
        }
    }

    pub fn of_file(problem: Problem) -> Self {
        Self {
            key: String::new(),
            problem,
        }
    }

    pub fn describe(&self, language: Language) -> String {
        let problem = self.problem.describe(language);
        match self.key.as_str() {
            "" => problem,
            key => format!("{}: {problem}", one_line(key, SHOWN_CHARS)),
        }
    }
}

fn shown(value: &Value) -> String {
    one_line(&value.to_string(), SHOWN_CHARS)
}

/// The values that `rule` takes, as a phrase.
pub fn allowed(rule: Rule, language: Language) -> String {
    let say = |en: &str, zh: &str| language.pick(en, zh).to_owned();
    match rule {
        Rule::Switch => say("true or false", " true 或 false"),
        Rule::Whole {
            min,
            max: Some(max),
        } => language.pick(
            format!("a whole number from {min} to {max}"),
            format!(" {min} 到 {max} 之间的整数"),
        ),
        Rule::Whole { min, max: None } => language.pick(
            format!("a whole number, {min} or more"),
            format!("不小于 {min} 的整数"),
        ),
        Rule::Choice { options } => language.pick(
            format!("one of {}", options.join(", ")),
            format!(" {} 之一", options.join("、")),
        ),
        Rule::Text => say("some text or null", "一段文字或 null"),
        Rule::Texts => say("a list of strings", "字符串列表"),
        Rule::Path { nullable: false } => say("a file path", "文件路径"),
        Rule::Path { nullable: true } => say("a file path or null", "文件路径或 null"),
        Rule::Route => say(
            "{ provider, model } or null",
            " { provider, model } 或 null",
        ),
        Rule::Criteria => say(
            "a list of { id, label, enabled, text }",
            "由 { id, label, enabled, text } 组成的列表",
        ),
        Rule::Section { fields } => {
            let keys = fields
                .iter()
                .map(|field| field.key)
                .collect::<Vec<_>>()
                .join(", ");
            language.pick(
                format!("an object with any of {keys}"),
                format!("对象，可含 {keys}"),
            )
        }
    }
}
