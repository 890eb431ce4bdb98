//! Keeps `Config` in `index.d.ts` equal to the definitions.

use serde_json::Value;

use super::defaults;
use crate::language::Language;
use crate::settings::Settings;
use crate::settings::issue::allowed;
use crate::settings::schema::{Field, Rule};
use crate::testing::expect_generated;

const MARK: &str = "`UPDATE_DOCS=1 cargo test`.\n";

fn interface_name(section: &str) -> String {
    let (first, rest) = section.split_at(1);
    format!("{}{rest}Config", first.to_uppercase())
}

fn type_of(Field { key, rule, .. }: &Field) -> String {
    match rule {
        Rule::Switch => "boolean".into(),
        Rule::Whole { .. } | Rule::Limit { .. } => "number".into(),
        Rule::Choice { options } => format!("'{}'", options.join("' | '")),
        Rule::Path { nullable: false } => "string".into(),
        Rule::Text | Rule::Path { nullable: true } => "string | null".into(),
        Rule::Texts | Rule::Names => "readonly string[]".into(),
        Rule::Route => "{ provider: string; model: string } | null".into(),
        Rule::Criteria => "readonly Criterion[]".into(),
        Rule::Section { .. } => format!("{} | boolean", interface_name(key)),
    }
}

/// The interface of `fields`, then those of its sections.
fn interfaces(name: &str, meaning: &str, fields: &[Field], defaults: &Value) -> String {
    let (mut members, mut sections) = (String::new(), String::new());
    for field in fields {
        let (meaning, default) = (field.meaning.en, &defaults[field.key]);
        let notes = match field.rule {
            Rule::Section { fields } => {
                sections += &interfaces(&interface_name(field.key), meaning, fields, default);
                "`false` turns it off.".into()
            }
            rule @ (Rule::Whole { .. } | Rule::Limit { .. }) => {
                let range = allowed(rule, Language::En);
                format!("Must be {range}.\n   * @default {default}")
            }
            _ => format!("@default {default}"),
        };
        let (key, kind) = (field.key, type_of(field));
        members += &format!("  /**\n   * {meaning}\n   * {notes}\n   */\n  {key}?: {kind}\n");
    }
    format!("\n/** {meaning} */\nexport interface {name} {{\n{members}}}\n{sections}")
}

#[test]
fn the_declarations_type_every_setting_as_it_is_defined() {
    let meaning = "The plugin's static config. `settings.json` has the same shape.";
    let config = interfaces("Config", meaning, Settings::FIELDS, &defaults());
    expect_generated("index.d.ts", MARK, &config);
}
