//! Reading a settings file of ours, or of dsh-quality-guard, into the page's form. Nothing is saved.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Answer, Call, Refusal};
use crate::runtime::engine::Engine;
use crate::runtime::files;
use crate::settings::changes::{self, Flat};
use crate::settings::issue::Issue;
use crate::settings::layers;

/// Where dsh-quality-guard keeps each of the judge's settings.
const QUALITY_GUARD: [(&str, &str); 10] = [
    ("judge.enabled", "/enabled"),
    ("judge.dryRun", "/dryRun"),
    ("judge.minReplyChars", "/triggers/minReplyChars"),
    ("judge.maxReworks", "/triggers/maxReworks"),
    ("judge.scoreThreshold", "/triggers/scoreThreshold"),
    ("judge.timeoutMs", "/judge/timeoutMs"),
    ("judge.model", "/judge/model"),
    ("judge.onUnknown", "/onUnknown"),
    ("judge.criteria", "/criteria"),
    ("judge.exceptions", "/exceptions"),
];
/// Top-level keys that only its files have.
const QUALITY_GUARD_MARKS: [&str; 5] =
    ["triggers", "criteria", "exceptions", "onUnknown", "dryRun"];

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct ImportRequest {
    /// Undecoded, so that a file reads the same here as on disk.
    bytes: Vec<u8>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    #[cfg_attr(test, ts(type = "Values"))]
    values: Flat,
    /// Keys that do not carry over.
    skipped: Vec<String>,
    from_quality_guard: bool,
}

pub fn import(call: Call, ImportRequest { bytes }: ImportRequest) -> Answer<Imported> {
    read(call.engine, &bytes).map_err(|issues| Refusal::invalid(&issues, call.language))
}

fn read(engine: &Engine, bytes: &[u8]) -> Result<Imported, Vec<Issue>> {
    let base = engine.store.base();
    let document = layers::parse_document(&files::decode(bytes).map_err(layers::unreadable)?)?;
    let is_quality_guard = QUALITY_GUARD_MARKS
        .iter()
        .any(|key| document.get(key).is_some());
    let mut values = if is_quality_guard {
        from_quality_guard(&document)
    } else {
        // Our own file says everything: what it leaves out is at its default.
        let mut values = base.values();
        values.extend(changes::flatten(&layers::overrides_of(document)?));
        values
    };
    // A model's name alone does not say which provider serves it.
    let is_left_out = |key: &str, value: &Value| {
        changes::is_path(key) || (key == "judge.model" && value.is_string())
    };
    let skipped: Vec<_> = values
        .iter()
        .filter(|(key, value)| is_left_out(key, value))
        .map(|(key, _)| key.clone())
        .collect();
    values.retain(|key, _| !skipped.contains(key));

    let mut clean = base
        .overridden(&base.changed(&Flat::new(), &values)?)?
        .values();
    clean.retain(|key, _| values.contains_key(key));
    Ok(Imported {
        values: clean,
        skipped,
        from_quality_guard: is_quality_guard,
    })
}

fn from_quality_guard(document: &Value) -> Flat {
    let is_blank = |value: &Value| {
        value
            .as_str()
            .map_or(value.is_null(), |text| text.trim().is_empty())
    };
    let only = |value: &Value, keys: &[&str]| -> Value {
        keys.iter()
            .filter_map(|&key| {
                Some((
                    key,
                    value.get(key).filter(|value| !value.is_null())?.clone(),
                ))
            })
            .collect()
    };
    let criterion = |item: &Value| {
        let mut item = only(item, &["id", "label", "enabled", "text"]);
        if item["id"].is_number() {
            item["id"] = item["id"].to_string().into();
        }
        if is_blank(&item["text"]) {
            item["text"] = item["label"].clone();
        }
        Some(item).filter(|item| !is_blank(&item["text"]))
    };
    let convert = |key: &str, value: &Value| match (key, value) {
        ("judge.exceptions", Value::String(lines)) => lines
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect(),
        ("judge.criteria", Value::Array(items)) => items.iter().filter_map(criterion).collect(),
        ("judge.model", Value::Object(_)) if !is_blank(&value["model"]) => {
            if is_blank(&value["provider"]) {
                value["model"].clone()
            } else {
                only(value, &["provider", "model"])
            }
        }
        ("judge.model", _) if value.is_object() || is_blank(value) => Value::Null,
        _ => value.clone(),
    };
    let found = QUALITY_GUARD
        .iter()
        .filter_map(|&(key, pointer)| Some((key, document.pointer(pointer)?)));
    found
        .map(|(key, value)| (key.to_owned(), convert(key, value)))
        .collect()
}
