//! Changing the text of `settings.json`, with the user's comments and layout left as they are.

use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, Scanner, ScannerOptions};
use serde_json::{Map, Value};

use super::bare::Quoted;
use super::changes::{self, Flat};
use super::issue::Mend;
use super::parsed::VERSION;
use super::{plain, schema};

/// A dotted key with its new value, or with none to take the key out.
pub type Edit = (String, Option<Value>);

/// A new file that holds `overrides`.
pub fn fresh(overrides: &Flat) -> String {
    let mut document = Map::from_iter([("version".into(), VERSION.into())]);
    document.extend(changes::nest(overrides.clone()));
    format!("{:#}\n", Value::from(document))
}

/// `text` after `edits`. Every other key stays, understood or not. `None` if `text` is no JSON object.
pub(super) fn edited(text: &str, edits: &[Edit]) -> Option<String> {
    let document = parse(text)?;
    let root = document.object_value()?;
    if root.get("version").is_none() {
        root.insert(0, "version", input(&VERSION.into()));
    }
    for (key, value) in edits {
        edit(&root, key, value.as_ref());
    }
    Some(document.to_string())
}

/// `text` without what `mend` names, and with the values of `meant` in its place.
pub(super) fn mended(text: &str, mend: &Mend, meant: &Flat) -> Option<String> {
    let document = parse(text)?;
    let mut found = Vec::new();
    find(&document.value()?, "", mend, &mut found);
    // A part of a criterion is no setting of its own, so it is renamed where it stands.
    let part = meant.iter().find(|(key, _)| schema::rule_of(key).is_none());
    for node in found {
        match (node.as_object_prop(), part) {
            (Some(property), Some((key, value))) => {
                property.replace_with(key.rsplit('.').next()?, input(value));
            }
            _ => node.remove(),
        }
    }
    let settings = meant.iter().filter(|_| part.is_none());
    let edits = settings.map(|(key, value)| (key.clone(), Some(value.clone())));
    edited(&document.to_string(), &Vec::from_iter(edits))
}

/// Gathers the properties and items under `node`, which is at `path`, that `mend` names.
fn find(node: &CstNode, path: &str, mend: &Mend, found: &mut Vec<CstNode>) {
    for (index, child) in node
        .children_exclude_trivia_and_tokens()
        .into_iter()
        .enumerate()
    {
        let (name, value) = match child.as_object_prop() {
            Some(property) => (property.decoded_name(), property.value()),
            None => (Some(index.to_string()), Some(child.clone())),
        };
        let Some((name, value)) = name.zip(value) else {
            continue;
        };
        let place = schema::join(path, &name);
        if place == mend.place {
            let is_named = mend.typed.is_none() || mend.typed == value.to_serde_value();
            found.extend(is_named.then_some(child));
        } else if mend.place.starts_with(&format!("{place}.")) {
            find(&value, &place, mend, found);
        }
    }
}

fn parse(text: &str) -> Option<CstRootNode> {
    CstRootNode::parse(&Quoted::new(text).text, &ParseOptions::default()).ok()
}

/// A key may stand several times, in sections or with its dotted name. One of them is left.
fn edit(root: &CstObject, key: &str, value: Option<&Value>) {
    let (section, name) = schema::split(key);
    let headings = if section.is_empty() {
        Vec::new()
    } else {
        named(root, section)
    };
    let sections: Vec<_> = headings
        .iter()
        .map(|heading| spelled_out(section, heading))
        .collect();
    let mut places = named(root, key);
    places.extend(sections.iter().flat_map(|section| named(section, name)));

    if let Some(value) = value.map(input) {
        match (places.pop(), sections.last()) {
            (Some(place), _) => place.set_value(value),
            (None, Some(last)) => drop(last.append(name, value)),
            (None, None) if section.is_empty() => drop(root.append(name, value)),
            (None, None) => drop(root.object_value_or_set(section).append(name, value)),
        }
    }
    places.into_iter().for_each(CstObjectProp::remove);
    for (heading, section) in headings.into_iter().zip(sections) {
        if section.properties().is_empty() && comments(&section.to_string()).is_empty() {
            heading.remove();
        }
    }
}

fn named(object: &CstObject, name: &str) -> Vec<CstObjectProp> {
    let mut properties = object.properties();
    properties.retain(|property| property.decoded_name().as_deref() == Some(name));
    properties
}

/// The section under `heading`, as an object even if it was written as one word.
fn spelled_out(section: &str, heading: &CstObjectProp) -> CstObject {
    let written = heading.value().and_then(|value| value.to_serde_value());
    if let Some(keys) = written.and_then(|word| plain::section(section, &word)) {
        heading.set_value(input(&keys));
    }
    heading.object_value_or_set()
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
pub(super) fn comments(text: &str) -> Vec<&str> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let tokens = std::iter::from_fn(|| scanner.scan().ok().flatten());
    let comments = tokens.filter_map(|token| match token {
        Token::CommentLine(comment) | Token::CommentBlock(comment) => Some(comment),
        _ => None,
    });
    comments.collect()
}
