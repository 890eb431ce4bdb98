//! Keeps the table in `docs/settings.md` equal to the definitions.
//! After changing a setting, run `UPDATE_DOCS=1 cargo test reference`.

use std::{env, fs};

use serde_json::Value;

use crate::language::Language;
use crate::settings::Settings;
use crate::settings::issue::allowed;
use crate::settings::schema::{Field, Rule, join};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/settings.md");
const HEADER: &str = "| Key | Default | Allowed | Meaning |\n|---|---|---|---|\n";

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
        let (key, allowed) = (join(section, key), allowed(*rule, Language::En));
        format!("| `{key}` | {default} | {allowed} | {} |\n", meaning.en)
    };
    fields.iter().map(row).collect()
}

#[test]
fn the_reference_page_lists_every_setting_as_it_is_defined() {
    let page = fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    let (prose, listed) = page.split_once(HEADER).unwrap();
    let defined = rows(
        Settings::FIELDS,
        &serde_json::to_value(Settings::default()).unwrap(),
        "",
    );
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, [prose, HEADER, &defined].concat()).unwrap();
    } else {
        assert_eq!(listed, defined);
    }
}
