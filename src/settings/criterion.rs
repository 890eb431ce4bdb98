//! The user's criteria for the judge: how one is read, and how many there may be.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::issue::{Flaw, Issue};
use super::schema::{self, Rule};
use super::{plain, typo};

/// Each criterion is scored for every reply, and named in its audit line.
pub const MAX_CRITERIA: usize = 100;
/// The judge is sent all of them with every reply. The exceptions may have as many again.
pub const MAX_CHARS: usize = 50_000;

const PARTS: [&str; 4] = ["id", "label", "enabled", "text"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Criterion {
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    pub label: String,
    #[serde(default = "enabled")]
    pub enabled: bool,
    pub text: String,
}

fn enabled() -> bool {
    true
}

/// Why so many criteria, or so long a text of them, is refused.
pub fn excess(criteria: usize, chars: usize) -> Option<Flaw> {
    if chars > MAX_CHARS {
        return Some(Flaw::TooLong { chars });
    }
    (criteria > MAX_CRITERIA).then_some(Flaw::TooMany { criteria })
}

/// The criterion at `key`, as it is stored. It needs a text, and may be nothing but that.
pub(super) fn read(key: &str, item: &Value) -> Result<Value, Vec<Issue>> {
    let lacks_text = || Issue::new(&schema::join(key, "text"), Flaw::NotText).at(key, item);
    let parts = match item {
        Value::Object(parts) => parts,
        Value::String(_) if plain::is_blank(item) => return Err(vec![lacks_text()]),
        Value::String(text) => return Ok(json!({ "text": text })),
        _ => return Err(vec![Issue::invalid(key, Rule::Criteria, item)]),
    };
    let (mut valid, mut issues, mut has_text) = (Map::new(), Vec::new(), false);
    for (name, typed) in parts {
        let place = schema::join(key, name);
        let meant = typo::nearest(name, PARTS.map(String::from))
            .filter(|meant| meant == name || !parts.contains_key(meant));
        let value = meant.as_ref().and_then(|meant| part(meant, typed));
        has_text |= meant.as_deref() == Some("text") && value.is_some();
        match (name.as_str(), value) {
            ("id" | "label" | "enabled" | "text", Some(value)) => {
                valid.insert(name.clone(), value);
            }
            ("text", None) => {}
            ("id" | "label", None) if typed.is_null() => {}
            ("id" | "label", None) => {
                issues.push(Issue::new(&place, Flaw::NotText).at(&place, typed))
            }
            ("enabled", None) => issues.push(Issue::invalid(&place, Rule::Switch, typed)),
            (_, value) => {
                let meant = meant.map(|meant| schema::join(key, &meant));
                let issue = Issue::unknown(&place, typed, PARTS.into(), meant.clone());
                issues.push(issue.meaning(meant.zip(value).into_iter().collect()));
            }
        }
    }
    issues.extend((!has_text).then(lacks_text));
    if issues.is_empty() {
        Ok(valid.into())
    } else {
        Err(issues)
    }
}

fn part(name: &str, typed: &Value) -> Option<Value> {
    match (name, typed) {
        ("enabled", _) => plain::read(Rule::Switch, typed),
        ("text", _) if plain::is_blank(typed) => None,
        (_, Value::String(_)) => Some(typed.clone()),
        ("id" | "label", Value::Number(number)) => Some(number.to_string().into()),
        _ => None,
    }
}
