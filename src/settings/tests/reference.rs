//! Keeps the table in `docs/settings.md` equal to the definitions.

use serde_json::Value;

use super::defaults;
use crate::settings::Settings;
use crate::settings::schema::{Field, Rule, join};
use crate::testing::expect_generated;

const HEADER: &str = "| Key | Default (range) | Meaning |\n|---|---|---|\n";

fn rows(fields: &[Field], defaults: &Value, section: &str) -> String {
    let row = |Field { key, rule, meaning }: &Field| {
        let default = match (rule, &defaults[key]) {
            (Rule::Section { fields }, inner) => return rows(fields, inner, key),
            (_, Value::String(text)) => format!("`{text}`"),
            (_, Value::Array(items)) if !items.is_empty() => {
                let names: Vec<_> = items.iter().filter_map(Value::as_str).collect();
                format!("`{}`", names.join(" "))
            }
            (_, other) => format!("`{other}`"),
        };
        let range = match *rule {
            Rule::Whole {
                min,
                max: Some(max),
            } => format!(" ({min}–{max})"),
            Rule::Whole { min, max: None } => format!(" ({min}+)"),
            Rule::Choice { options } => format!(" ({})", options.join(", ")),
            Rule::Route => " (`{provider, model}`)".into(),
            Rule::Criteria => " (`{id, label, enabled, text}` each)".into(),
            _ => String::new(),
        };
        format!(
            "| `{}` | {default}{range} | {} |\n",
            join(section, key),
            meaning.en
        )
    };
    fields.iter().map(row).collect()
}

#[test]
fn the_reference_page_lists_every_setting_as_it_is_defined() {
    let table = rows(Settings::FIELDS, &defaults(), "");
    expect_generated("docs/settings.md", HEADER, &table);
}
