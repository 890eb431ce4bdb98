//! Changing the text of `settings.json`, with the user's comments and layout left as they are.

use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, Scanner, ScannerOptions};
use serde_json::Value;

use super::layers::{self, Overrides, VERSION};

/// A new file that holds `overrides`.
pub fn fresh(overrides: &Overrides) -> String {
    let mut document = Overrides::from_iter([("version".into(), VERSION.into())]);
    document.extend(overrides.clone());
    format!("{:#}\n", Value::from(document))
}

/// `text`, which holds `old`, changed to hold `new`. `None` if editing cannot get it there, as when
/// a key is written twice.
pub fn edited(text: &str, old: &Overrides, new: &Overrides) -> Option<String> {
    let root = CstRootNode::parse(text, &ParseOptions::default()).ok()?;
    let object = root.object_value()?;
    if object.get("version").is_none() {
        object.insert(0, "version", VERSION.into());
    }
    edit(&object, old, new, true);
    let text = root.to_string();
    let read_back = layers::parse_document(&text)
        .and_then(layers::overrides_of)
        .ok()?;
    (read_back == *new).then_some(text)
}

fn edit(object: &CstObject, old: &Overrides, new: &Overrides, has_sections: bool) {
    let none = Overrides::new();
    let added = new.keys().filter(|key| !old.contains_key(*key));
    for key in old
        .keys()
        .chain(added)
        .filter(|key| old.get(*key) != new.get(*key))
    {
        let [before, after] = [old, new].map(|tree| tree.get(key).and_then(Value::as_object));
        if has_sections && before.or(after).is_some() {
            let section = object.object_value_or_set(key);
            edit(
                &section,
                before.unwrap_or(&none),
                after.unwrap_or(&none),
                false,
            );
            if after.is_some() || !comments(&section.to_string()).is_empty() {
                continue;
            }
        }
        match (object.get(key), new.get(key)) {
            (Some(property), Some(value)) => property.set_value(input(value)),
            (None, Some(value)) => drop(object.append(key, input(value))),
            (Some(property), None) => property.remove(),
            (None, None) => {}
        }
    }
}

/// Recurses no deeper than a checked setting goes: a list of criteria.
fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(entries) => CstInputValue::Object(
            entries
                .iter()
                .map(|(key, value)| (key.clone(), input(value)))
                .collect(),
        ),
    }
}

/// The comments in `text`, in order.
pub fn comments(text: &str) -> Vec<&str> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let tokens = std::iter::from_fn(|| scanner.scan().ok().flatten());
    let comments = tokens.filter_map(|token| match token {
        Token::CommentLine(comment) | Token::CommentBlock(comment) => Some(comment),
        _ => None,
    });
    comments.collect()
}
