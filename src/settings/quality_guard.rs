//! The settings file of dsh-quality-guard, as settings of the judge.

use serde_json::{Map, Value};

use super::issue::{Flaw, Issue};
use super::parsed::ParsedSettings;
use super::plain::{is_blank, list_items};
use super::schema;
use super::syntax::Entries;

/// Its keys, and ours.
const KEYS: [(&str, &str); 10] = [
    ("enabled", "judge.enabled"),
    ("dryRun", "judge.dryRun"),
    ("triggers.minReplyChars", "judge.minReplyChars"),
    ("triggers.maxReworks", "judge.maxReworks"),
    ("triggers.scoreThreshold", "judge.scoreThreshold"),
    ("judge.timeoutMs", "judge.timeoutMs"),
    ("judge.model", "judge.model"),
    ("onUnknown", "judge.onUnknown"),
    ("criteria", "judge.criteria"),
    ("exceptions", "judge.exceptions"),
];

fn our_key(theirs: &str) -> Option<&'static str> {
    KEYS.iter()
        .find(|(key, _)| *key == theirs)
        .map(|(_, ours)| *ours)
}

/// Whether more of the keys speak for its file than for ours. A `dryRun` is easily misplaced in
/// ours, and any file may have a `version`, so those count half.
pub fn wrote(entries: &Entries) -> bool {
    let weight = |(key, _): &(String, Value)| match key.as_str() {
        "dryRun" => 1,
        "version" => -1,
        "triggers" | "criteria" | "exceptions" | "onUnknown" => 2,
        key if our_key(key).is_some() || schema::is_path(key) => 0,
        key if schema::rule_of(key).is_some() => -2,
        _ => 0,
    };
    entries.iter().map(weight).sum::<i32>() > 0
}

/// Its issues name all that does not carry over.
pub fn read(entries: Entries) -> ParsedSettings {
    let (mut ours, mut left_out) = (Map::new(), Vec::new());
    for (key, value) in entries.into_iter().flat_map(with_triggers_dotted) {
        let converted = match (key.as_str(), value) {
            ("version", _) => continue,
            ("exceptions" | "criteria", Value::Null) => continue,
            ("exceptions", Value::Array(items)) if items.iter().all(Value::is_string) => items
                .iter()
                .filter_map(Value::as_str)
                .flat_map(list_items)
                .collect(),
            ("criteria", Value::Array(items)) => {
                let convert =
                    |(index, item)| criterion(&format!("{key}.{index}"), item, &mut left_out);
                items.into_iter().enumerate().filter_map(convert).collect()
            }
            ("judge.model", Value::Object(route)) if route.get("model").is_none_or(is_blank) => {
                Value::Null
            }
            ("judge.model", Value::Object(route)) => {
                only(&["provider", "model"], &key, route, &mut left_out)
            }
            (_, value) => value,
        };
        match our_key(&key) {
            Some(key) => drop(ours.insert(key.into(), converted)),
            None => left_out.push(key),
        }
    }
    let mut parsed = ParsedSettings::of_map(&ours);
    parsed.issues.extend(
        left_out
            .iter()
            .map(|key| Issue::new(key, Flaw::NoCounterpart)),
    );
    parsed
}

fn with_triggers_dotted((key, value): (String, Value)) -> Entries {
    match value {
        Value::Object(inner) if key == "triggers" => {
            let dotted = |(name, value): (String, Value)| (schema::join(&key, &name), value);
            inner.into_iter().map(dotted).collect()
        }
        value => vec![(key, value)],
    }
}

/// Its editor lets a criterion be only a label, or nothing at all.
fn criterion(key: &str, item: Value, left_out: &mut Vec<String>) -> Option<Value> {
    let Value::Object(parts) = item else {
        return Some(item);
    };
    let mut item = only(&["id", "label", "enabled", "text"], key, parts, left_out);
    if is_blank(&item["text"]) {
        item["text"] = item["label"].clone();
    }
    Some(item).filter(|item| !is_blank(&item["text"]))
}

fn only(
    names: &[&str],
    key: &str,
    mut parts: Map<String, Value>,
    left_out: &mut Vec<String>,
) -> Value {
    parts.retain(|name, value| {
        let is_known = names.contains(&name.as_str());
        left_out.extend((!is_known).then(|| schema::join(key, name)));
        is_known && !value.is_null()
    });
    parts.into()
}
