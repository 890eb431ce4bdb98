//! Reading a value that has one plain meaning, however it is spelled: `"false"`, `off`, `"3"`, `zh-CN`.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::schema::{self, Rule};
use crate::numerals::CHINESE;
use crate::pattern::pattern;
use crate::text::half_width;

const YES: [&str; 13] = [
    "true", "yes", "y", "on", "1", "enable", "enabled", "是", "开", "开启", "打开", "启用", "真",
];
const NO: [&str; 13] = [
    "false", "no", "n", "off", "0", "disable", "disabled", "否", "关", "关闭", "停用", "禁用", "假",
];
const DRY_RUN: [&str; 2] = ["dryrun", "试运行"];
/// Other names for the options of a choice.
const OPTIONS: [(&str, &[&str]); 5] = [
    ("auto", &["自动"]),
    ("zh", &["chinese", "cn", "中文", "简体中文"]),
    ("en", &["english", "英文", "英语"]),
    ("pass", &["放行"]),
    ("rework", &["退回重写"]),
];
/// No tool has one of these, or a space, in its name.
const BETWEEN_NAMES: [char; 5] = [',', '，', '、', ';', '；'];

/// Some marks need a space or a Chinese word after them, since `-5 degrees` and `1.5 seconds` are not items of a list.
static BULLET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^(?: [•·] | [①-⒛] [.、]? | [(（]? (?:[0-9]+ | {CHINESE}) [)）、]
             | (?:[-*+] | [0-9]+\.) (?:\  | (?<word>[^\x00-\x7f])) )"
    ))
});

/// `value` as the settings store it, or `None` if `rule` does not allow what it means.
pub fn read(rule: Rule, value: &Value) -> Option<Value> {
    match rule {
        Rule::Switch => switch(value).map(Value::from),
        Rule::Whole { min, max } => {
            let range = f64::from(min)..=f64::from(max.unwrap_or(u32::MAX));
            let whole = number(value).filter(|n| n.fract() == 0.0 && range.contains(n))?;
            Some((whole as u32).into())
        }
        Rule::Limit { whole } => {
            let is_off = value.is_null() || switch(value) == Some(false);
            let limit = if is_off { 0.0 } else { number(value)? };
            if whole {
                return read(Rule::Whole { min: 0, max: None }, &limit.into());
            }
            (limit.is_finite() && limit >= 0.0).then(|| limit.into())
        }
        Rule::Choice { options } => choice(options, &word(value)?).map(Value::from),
        Rule::Text | Rule::Route if is_blank(value) => Some(Value::Null),
        Rule::Text => value.is_string().then(|| value.clone()),
        Rule::Texts => match value.as_str() {
            Some(text) => Some(list_items(text).collect()),
            None => strings(value).map(Value::from),
        },
        Rule::Names => {
            let is_between = |c: char| c.is_whitespace() || BETWEEN_NAMES.contains(&c);
            let names = strings(value)?
                .into_iter()
                .flat_map(|text| text.split(is_between));
            Some(names.filter(|name| !name.is_empty()).collect())
        }
        Rule::Path { nullable } => {
            (value.is_string() || (nullable && value.is_null())).then(|| value.clone())
        }
        Rule::Route => {
            let part = |name| Some(value[name].as_str()?.trim()).filter(|part| !part.is_empty());
            let route = json!({ "provider": part("provider")?, "model": part("model")? });
            (value.as_object()?.len() == 2).then_some(route)
        }
        Rule::Criteria | Rule::Section { .. } => None,
    }
}

/// The keys that one word in place of the section `key` stands for, as in `judge: false`.
pub fn section(key: &str, value: &Value) -> Option<Value> {
    if schema::rule_of(&schema::join(key, "enabled")).is_none() {
        // The limits have no switch, and each is off at 0.
        let off = schema::fields_of(key)?.iter().map(|field| (field.key, 0));
        return Some(if switch(value)? {
            json!({})
        } else {
            off.collect()
        });
    }
    if DRY_RUN.contains(&word(value)?.replace(['-', '_', ' '], "").as_str()) {
        return Some(json!({ "enabled": true, "dryRun": true }));
    }
    Some(json!({ "enabled": switch(value)? }))
}

/// The lines of `text` that say something, each without its bullet or number.
pub fn list_items(text: &str) -> impl Iterator<Item = &str> {
    let items = text.lines().map(str::trim).map(|line| {
        let bullet = BULLET.captures(line).map_or(0, |found| {
            let word = found.name("word");
            word.map_or(found.get_match().end(), |word| word.start())
        });
        line[bullet..].trim_start()
    });
    items.filter(|item| !item.is_empty())
}

pub fn is_blank(value: &Value) -> bool {
    value
        .as_str()
        .map_or(value.is_null(), |text| text.trim().is_empty())
}

fn switch(value: &Value) -> Option<bool> {
    let word = word(value)?;
    let is_yes = YES.contains(&word.as_str());
    (is_yes || NO.contains(&word.as_str())).then_some(is_yes)
}

/// A separator counts only before three digits, since `1,5` may be one and a half.
fn number(value: &Value) -> Option<f64> {
    let word = word(value)?;
    let groups: Vec<_> = word.split([',', '_', ' ']).collect();
    let is_grouped = groups[1..].iter().all(|group| group.len() == 3);
    is_grouped.then(|| groups.concat().parse().ok())?
}

/// A language tag counts by its first part.
fn choice(options: &[&'static str], word: &str) -> Option<&'static str> {
    let is_meant = |option: &&str| {
        let is_tag =
            matches!(*option, "zh" | "en") && word.split(['-', '_']).next() == Some(option);
        let is_other_name = |(of, names): &(&str, &[&str])| of == option && names.contains(&word);
        *option == word || is_tag || OPTIONS.iter().any(is_other_name)
    };
    options.iter().copied().find(is_meant)
}

/// YAML reads a list with no items as null.
fn strings(value: &Value) -> Option<Vec<&str>> {
    match value {
        Value::Null => Some(Vec::new()),
        Value::Array(items) => items.iter().map(Value::as_str).collect(),
        single => Some(vec![single.as_str()?]),
    }
}

/// A single value as trimmed, half-width, lower-case text.
fn word(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(
            text.trim()
                .chars()
                .map(half_width)
                .collect::<String>()
                .to_lowercase(),
        ),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        _ => None,
    }
}
