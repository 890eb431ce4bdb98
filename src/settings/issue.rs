//! What is wrong with a setting, in plain words.

use serde_json::Value;

use super::changes::Flat;
use super::criterion::{MAX_CHARS, MAX_CRITERIA};
use super::schema::Rule;
use crate::files::Cause;
use crate::language::Language;
use crate::text::one_line;

/// How much of a wrong key or value an error repeats.
const SHOWN_CHARS: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub struct Issue {
    /// A dotted path such as `judge.criteria.0.text`; empty for the settings as a whole.
    pub key: String,
    pub flaw: Flaw,
    pub mend: Option<Box<Mend>>,
}

/// What to take out of the file to be rid of one issue, and what could stand in its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Mend {
    /// A dotted path, as for an issue.
    pub place: String,
    /// The value there, since a place can stand twice. `None` for any.
    pub typed: Option<Value>,
    /// Valid values that were probably meant, if any.
    pub meant: Flat,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Flaw {
    Unknown {
        allowed: Vec<&'static str>,
        meant: Option<String>,
    },
    Invalid {
        rule: Rule,
        found: String,
    },
    /// The key is written twice, with different values.
    Conflict {
        earlier: String,
        later: String,
    },
    NotText,
    TooMany {
        criteria: usize,
    },
    TooLong {
        chars: usize,
    },
    /// Another plugin's key.
    NoCounterpart,
    /// `settings.json` tried to move a file.
    StaticOnly,
    /// In `cordis.patch.yml`, the key is level with `config`.
    OutsideConfig,
    Version {
        found: String,
    },
    Empty,
    NotAnObject,
    Syntax {
        line: usize,
        column: usize,
        slip: Slip,
    },
    Unreadable(Cause),
}

/// What keeps a text from being JSON.
#[derive(Clone, Debug, PartialEq)]
pub enum Slip {
    /// With the rest of its line.
    Unexpected(String),
    FullWidth,
    /// With what opens there: a bracket, or a comment.
    Unclosed(&'static str),
    BadString,
    TooDeep,
}

impl Slip {
    fn describe(&self, language: Language) -> String {
        let (en, zh) = match self {
            Self::FullWidth => (
                "JSON needs half-width punctuation and straight quotes",
                "JSON 中的标点和引号必须是半角的",
            ),
            Self::Unexpected(rest) => {
                let rest = one_line(rest, SHOWN_CHARS);
                return language.pick(
                    format!("did not expect {rest}"),
                    format!("此处不应出现 {rest}"),
                );
            }
            Self::Unclosed(mark) => {
                return language.pick(
                    format!("the {mark} that opens there is not closed"),
                    format!("从此处开始的 {mark} 没有闭合"),
                );
            }
            Self::BadString => (
                r"a string is not closed on its line, or holds a \ that should be \\",
                r"字符串没有在本行闭合，或其中的 \ 应写成 \\",
            ),
            Self::TooDeep => ("the nesting depth is too great", "嵌套层数过多"),
        };
        language.pick(en, zh).into()
    }
}

impl Flaw {
    pub fn conflict(earlier: &Value, later: &Value) -> Self {
        Self::Conflict {
            earlier: shown(earlier),
            later: shown(later),
        }
    }

    pub fn version(found: &Value) -> Self {
        Self::Version {
            found: shown(found),
        }
    }

    /// The flaw without its key, as it stands beside a field.
    pub fn describe(&self, language: Language) -> String {
        let say = |en: &str, zh: &str| language.pick(en, zh).to_owned();
        match self {
            Self::Unknown { allowed, meant } => {
                let lead = language.pick("unknown key; allowed here: ", "未知的设置项；此处可用：");
                let guess = meant.as_ref().map(|meant| {
                    language.pick(
                        format!(" (did you mean {meant}?)"),
                        format!("（是否想写 {meant}？）"),
                    )
                });
                format!("{lead}{}{}", allowed.join(", "), guess.unwrap_or_default())
            }
            Self::Conflict { earlier, later } => language.pick(
                format!("written twice, as {earlier} and as {later}; the later one counts"),
                format!("写了两次，分别为 {earlier} 和 {later}；以后一个为准"),
            ),
            Self::Invalid { rule, found } => {
                let allowed = allowed(*rule, language);
                language.pick(
                    format!("must be {allowed}, not {found}"),
                    format!("应为{allowed}，而不是 {found}"),
                )
            }
            Self::NotText => say("must be some text", "应填写文字"),
            Self::TooMany { criteria } => language.pick(
                format!("it has {criteria} criteria, and the limit is {MAX_CRITERIA}"),
                format!("共有 {criteria} 项标准，上限为 {MAX_CRITERIA} 项"),
            ),
            Self::TooLong { chars } => language.pick(
                format!("it has {chars} characters, and the limit is {MAX_CHARS}"),
                format!("共有 {chars} 个字符，上限为 {MAX_CHARS} 个"),
            ),
            Self::NoCounterpart => say("Backstop has no such setting", "Backstop 没有对应的设置"),
            Self::StaticOnly => say(
                "a file path can only be set in cordis.patch.yml",
                "文件路径只能在 cordis.patch.yml 中设置",
            ),
            Self::OutsideConfig => say("must be indented under config:", "应缩进写在 config: 之下"),
            Self::Version { found } => language.pick(
                format!("this release of Backstop cannot read format {found}"),
                format!("当前版本的 Backstop 无法读取格式 {found}"),
            ),
            Self::Empty => say(
                "the file is empty; write {} or delete it to change nothing",
                "文件为空；如不想改动任何设置，请写入 {} 或删除该文件",
            ),
            Self::NotAnObject => say("must be an object, in { }", "应为写在 { } 中的对象"),
            Self::Syntax { line, column, slip } => {
                let slip = slip.describe(language);
                language.pick(
                    format!("cannot be read at line {line}, column {column}: {slip}"),
                    format!("第 {line} 行第 {column} 列无法读取：{slip}"),
                )
            }
            Self::Unreadable(cause) => {
                format!(
                    "{}{}",
                    language.pick("cannot be read: ", "无法读取："),
                    cause.describe(language)
                )
            }
        }
    }
}

impl Issue {
    pub fn new(key: &str, flaw: Flaw) -> Self {
        Self {
            key: key.to_owned(),
            flaw,
            mend: None,
        }
    }

    pub fn invalid(key: &str, rule: Rule, found: &Value) -> Self {
        let flaw = Flaw::Invalid {
            rule,
            found: shown(found),
        };
        Self::new(key, flaw).at(key, found)
    }

    pub fn unknown(
        key: &str,
        typed: &Value,
        allowed: Vec<&'static str>,
        meant: Option<String>,
    ) -> Self {
        Self::new(key, Flaw::Unknown { allowed, meant }).at(key, typed)
    }

    /// It goes if `typed` is taken out at `place`.
    pub fn at(self, place: &str, typed: &Value) -> Self {
        self.mended_at(place, Some(typed.clone()))
    }

    /// It goes if every value at `place` is taken out.
    pub fn at_any(self, place: &str) -> Self {
        self.mended_at(place, None)
    }

    fn mended_at(mut self, place: &str, typed: Option<Value>) -> Self {
        self.mend = Some(Box::new(Mend {
            place: place.into(),
            typed,
            meant: Flat::new(),
        }));
        self
    }

    pub fn meaning(mut self, meant: Flat) -> Self {
        if let Some(mend) = &mut self.mend {
            mend.meant = meant;
        }
        self
    }

    pub fn of_file(flaw: Flaw) -> Self {
        Self::new("", flaw)
    }

    pub fn unreadable(cause: impl Into<Cause>) -> Self {
        Self::of_file(Flaw::Unreadable(cause.into()))
    }

    pub fn describe(&self, language: Language) -> String {
        let flaw = self.flaw.describe(language);
        match self.key.as_str() {
            "" => flaw,
            key => format!("{}: {flaw}", one_line(key, SHOWN_CHARS)),
        }
    }
}

pub fn shown(value: &Value) -> String {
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
        Rule::Limit { whole: true } => allowed(Rule::Whole { min: 0, max: None }, language),
        Rule::Limit { whole: false } => say("a number, 0 or more", "不小于 0 的数"),
        Rule::Choice { options } => language.pick(
            format!("one of {}", options.join(", ")),
            format!(" {} 之一", options.join("、")),
        ),
        Rule::Text => say("some text or null", "一段文字或 null"),
        Rule::Texts => say("a list of strings", "字符串列表"),
        Rule::Names => say("a list of tool names", "工具名称的列表"),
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
                format!("an object with any of {keys}, or true or false"),
                format!("对象（可含 {keys}）或 true、false"),
            )
        }
    }
}
