//! Three layers: `settings.json` wins over the static config, and that wins over the defaults.

use jsonc_parser::{ParseOptions, parse_to_serde_value};
use serde_json::{Map, Value};

use super::Settings;
use super::issue::{Issue, Problem};
use super::schema::{self, Field, Rule};

/// The format of `settings.json`.
pub const VERSION: u64 = 1;

/// What the user changed: a checked tree with the shape of the settings.
pub type Overrides = Map<String, Value>;

impl Settings {
    /// The defaults under the plugin's row in `cordis.patch.yml`.
    pub fn from_config(config: &Value) -> Result<Self, Vec<Issue>> {
        typed(schema::check(Self::FIELDS, config)?.into())
    }

    /// These settings under `overrides`, which win key by key and cannot move a file.
    pub fn overridden(&self, overrides: &Overrides) -> Result<Self, Vec<Issue>> {
        let mut merged = serde_json::to_value(self).unwrap_or_default();
        let mut issues = Vec::new();
        overlay(Self::FIELDS, &mut merged, overrides, "", &mut issues);
        if issues.is_empty() {
            typed(merged)
        } else {
            Err(issues)
        }
    }
}

/// Reads the text of a `settings.json`, with the comments and trailing commas that people type.
pub fn parse_document(text: &str) -> Result<Value, Vec<Issue>> {
    match parse_to_serde_value(text, &ParseOptions::default()) {
        Ok(Some(document)) => Ok(document),
        // An editor empties a file before it writes it, and that must not flash the defaults.
        Ok(None) => Err(vec![Issue::of_file(Problem::Empty)]),
        Err(error) => Err(unreadable(error)),
    }
}

/// Checks a `settings.json` document: its format version, then every key.
pub fn overrides_of(mut document: Value) -> Result<Overrides, Vec<Issue>> {
    let version = document
        .as_object_mut()
        .and_then(|keys| keys.shift_remove("version"));
    match version {
        Some(found) if found.as_f64() != Some(VERSION as f64) => Err(vec![Issue {
            key: "version".into(),
            problem: Problem::version(&found),
        }]),
        _ => schema::check(Settings::FIELDS, &document),
    }
}

pub fn unreadable(cause: impl ToString) -> Vec<Issue> {
    vec![Issue::of_file(Problem::Unreadable(cause.to_string()))]
}

fn typed(checked: Value) -> Result<Settings, Vec<Issue>> {
    serde_json::from_value(checked).map_err(unreadable)
}

fn overlay(
    fields: &[Field],
    base: &mut Value,
    over: &Overrides,
    section: &str,
    issues: &mut Vec<Issue>,
) {
    for Field { key, rule, .. } in fields {
        match (rule, over.get(*key)) {
            (_, None) => {}
            (Rule::Section { fields }, Some(Value::Object(inner))) => {
                overlay(fields, &mut base[key], inner, key, issues);
            }
            (Rule::Path { .. }, Some(path)) if *path != base[key] => {
                issues.push(Issue {
                    key: schema::join(section, key),
                    problem: Problem::StaticOnly,
                });
            }
            (_, Some(value)) => base[key] = value.clone(),
        }
    }
}
