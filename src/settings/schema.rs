//! The table that describes settings, and the check of a user's value against it.

use serde::Serialize;
use serde_json::{Map, Value};

use super::issue::{Issue, Problem};

/// Declares a settings struct, its defaults and its `FIELDS` table from one list.
macro_rules! section {
    ($name:ident { $($field:ident $key:literal: $type:ty = $default:expr, $rule:expr, $meaning:expr;)* }) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct $name {
            $(#[serde(rename = $key)] pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $name {
            pub const FIELDS: &[schema::Field] = &[$(schema::Field {
                key: $key,
                rule: $rule,
                meaning: schema::Meaning { en: $meaning.0, zh: $meaning.1 },
            },)*];
        }
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Field {
    pub key: &'static str,
    #[serde(flatten)]
    pub rule: Rule,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Meaning {
    pub en: &'static str,
    pub zh: &'static str,
}

/// The values that a key takes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Rule {
    Switch,
    Whole {
        min: u32,
        max: Option<u32>,
    },
    Choice {
        options: &'static [&'static str],
    },
    /// A string that is not blank, or null.
    Text,
    /// A list of strings.
    Texts,
    /// Only the static config may set one.
    Path {
        nullable: bool,
    },
    Route,
    Criteria,
    Section {
        fields: &'static [Field],
    },
}

/// Checks a tree of settings, and returns it without empty sections and with `2.0` as `2`.
pub fn check(fields: &'static [Field], given: &Value) -> Result<Map<String, Value>, Vec<Issue>> {
    let mut issues = Vec::new();
    let clean = check_section(fields, given, "", &mut issues);
    if issues.is_empty() {
        Ok(clean)
    } else {
        Err(issues)
    }
}

/// Recurses as deep as the table, however deep the input.
fn check_section(
    fields: &'static [Field],
    given: &Value,
    section: &str,
    issues: &mut Vec<Issue>,
) -> Map<String, Value> {
    let mut clean = Map::new();
    // YAML reads a heading with nothing under it as null.
    if !given.is_object() && !given.is_null() {
        issues.push(Issue::invalid(section, Rule::Section { fields }, given));
    }
    for (name, value) in given.as_object().into_iter().flatten() {
        let key = join(section, name);
        match fields
            .iter()
            .find(|field| field.key == name)
            .map(|field| field.rule)
        {
            None => {
                let allowed = fields.iter().map(|field| field.key).collect();
                issues.push(Issue {
                    key,
                    problem: Problem::Unknown { allowed },
                });
            }
            Some(Rule::Section { fields }) => {
                let inner = check_section(fields, value, &key, issues);
                if !inner.is_empty() {
                    clean.insert(name.clone(), inner.into());
                }
            }
            Some(Rule::Criteria) if value.is_array() => {
                for (index, item) in value.as_array().into_iter().flatten().enumerate() {
                    check_criterion(item, &format!("{key}.{index}"), issues);
                }
                clean.insert(name.clone(), value.clone());
            }
            Some(rule) => match accept(rule, value) {
                Some(value) => drop(clean.insert(name.clone(), value)),
                None => issues.push(Issue::invalid(&key, rule, value)),
            },
        }
    }
    clean
}

fn check_criterion(item: &Value, key: &str, issues: &mut Vec<Issue>) {
    let Some(entries) = item.as_object() else {
        return issues.push(Issue::invalid(key, Rule::Criteria, item));
    };
    for (name, value) in entries {
        let problem = match name.as_str() {
            "id" | "label" if !value.is_string() => Problem::NotText,
            "enabled" if !value.is_boolean() => Problem::invalid(Rule::Switch, value),
            "id" | "label" | "enabled" | "text" => continue,
            _ => Problem::Unknown {
                allowed: vec!["id", "label", "enabled", "text"],
            },
        };
        issues.push(Issue {
            key: join(key, name),
            problem,
        });
    }
    if !has_words(&item["text"]) {
        issues.push(Issue {
            key: join(key, "text"),
            problem: Problem::NotText,
        });
    }
}

fn accept(rule: Rule, value: &Value) -> Option<Value> {
    let fits = match rule {
        Rule::Whole { min, max } => {
            let range = f64::from(min)..=f64::from(max.unwrap_or(u32::MAX));
            let number = value
                .as_f64()
                .filter(|n| n.fract() == 0.0 && range.contains(n))?;
            return Some((number as u32).into());
        }
        Rule::Switch => value.is_boolean(),
        Rule::Choice { options } => value.as_str().is_some_and(|text| options.contains(&text)),
        Rule::Text => value.is_null() || has_words(value),
        Rule::Texts => value
            .as_array()
            .is_some_and(|items| items.iter().all(Value::is_string)),
        Rule::Path { nullable } => value.is_string() || (nullable && value.is_null()),
        Rule::Route => {
            let pair = value.as_object().is_some_and(|entries| entries.len() == 2);
            value.is_null() || (pair && has_words(&value["provider"]) && has_words(&value["model"]))
        }
        Rule::Criteria | Rule::Section { .. } => false,
    };
    fits.then(|| value.clone())
}

fn has_words(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.trim().is_empty())
}

pub(super) fn join(section: &str, name: &str) -> String {
    if section.is_empty() {
        name.to_owned()
    } else {
        format!("{section}.{name}")
    }
}
