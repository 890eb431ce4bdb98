//! The table that describes settings, and finding a dotted key in it.

use serde::Serialize;
use serde_json::Value;

use super::Settings;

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
    /// A number from 0 up, where 0 is off.
    Limit {
        whole: bool,
    },
    Choice {
        options: &'static [&'static str],
    },
    /// A string that is not blank, or null.
    Text,
    /// A list of strings.
    Texts,
    /// A list of tool names, in which commas and spaces also separate.
    Names,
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

/// Every setting's dotted key and rule. Sections do not nest.
pub fn keys() -> impl Iterator<Item = (String, Rule)> {
    Settings::FIELDS.iter().flat_map(|outer| match outer.rule {
        Rule::Section { fields } => fields
            .iter()
            .map(|field| (join(outer.key, field.key), field.rule))
            .collect(),
        rule => vec![(outer.key.to_owned(), rule)],
    })
}

/// Of a setting or a section.
pub fn rule_of(key: &str) -> Option<Rule> {
    let (section, name) = split(key);
    let field = fields_of(section)?.iter().find(|field| field.key == name)?;
    (join(section, name) == key).then_some(field.rule)
}

pub fn is_path(key: &str) -> bool {
    matches!(rule_of(key), Some(Rule::Path { .. }))
}

/// Whether `value` for `key` switches something off.
pub(super) fn means_off(key: &str, value: &Value) -> bool {
    match rule_of(key) {
        Some(Rule::Switch) => *value == (split(key).1 == "dryRun"),
        Some(Rule::Limit { .. }) => value.as_f64() == Some(0.0),
        Some(Rule::Path { .. }) => *value == "",
        _ => false,
    }
}

/// The names that are allowed where `key` stands.
pub(super) fn neighbours(key: &str) -> Vec<&'static str> {
    let fields = fields_of(split(key).0).unwrap_or(Settings::FIELDS);
    fields.iter().map(|field| field.key).collect()
}

pub(super) fn fields_of(section: &str) -> Option<&'static [Field]> {
    if section.is_empty() {
        return Some(Settings::FIELDS);
    }
    Settings::FIELDS.iter().find_map(|field| match field.rule {
        Rule::Section { fields } if field.key == section => Some(fields),
        _ => None,
    })
}

/// The section, which is empty at the top level, and the name.
pub(super) fn split(key: &str) -> (&str, &str) {
    key.split_once('.').unwrap_or(("", key))
}

pub(super) fn join(section: &str, name: &str) -> String {
    if section.is_empty() {
        name.to_owned()
    } else {
        format!("{section}.{name}")
    }
}
