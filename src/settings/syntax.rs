//! Parsing the text of a `settings.json`, with the comments, trailing commas and bare words that people type.

use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast};
use serde_json::Value;

use super::bare::Quoted;
use super::brackets;
use super::issue::{Flaw, Slip};
use super::schema::{self, Rule};

/// What a Chinese keyboard or a word processor puts in place of JSON's own marks.
const FULL_WIDTH_MARKS: [char; 10] = ['，', '：', '“', '”', '‘', '’', '｛', '｝', '【', '】'];

/// Keys and their values in the order written. Unlike in a map, a key can stand twice.
pub type Entries = Vec<(String, Value)>;

/// The top-level entries. Those of a section follow one by one, under dotted keys.
pub fn parse(text: &str) -> Result<Entries, Flaw> {
    let quoted = Quoted::new(text);
    let parsed = parse_to_ast(
        &quoted.text,
        &CollectOptions::default(),
        &ParseOptions::default(),
    );
    let root = match parsed.map_err(|error| syntax_error(&error, &quoted))?.value {
        Some(ast::Value::Object(root)) => root,
        Some(_) => return Err(Flaw::NotAnObject),
        // An editor empties a file before it writes it, and that must not flash the defaults.
        None => return Err(Flaw::Empty),
    };
    let mut entries = Entries::new();
    for outer in root.properties {
        let key = outer.name.into_string();
        match (schema::rule_of(&key), outer.value) {
            (Some(Rule::Section { .. }), ast::Value::Object(section)) => {
                for inner in section.properties {
                    entries.push((schema::join(&key, inner.name.as_str()), inner.value.into()));
                }
            }
            (_, value) => entries.push((key, value.into())),
        }
    }
    Ok(entries)
}

fn syntax_error(error: &ParseError, quoted: &Quoted) -> Flaw {
    let text = quoted.text.as_str();
    let start = error.range().start;
    let rest = text.get(start..).unwrap_or_default();
    let (offset, slip) = match error.kind() {
        ParseErrorKind::NestingDepthExceeded => (start, Slip::TooDeep),
        ParseErrorKind::UnterminatedCommentBlock => (start, Slip::Unclosed("/*")),
        ParseErrorKind::String(_) => (start, Slip::BadString),
        _ if rest.starts_with(FULL_WIDTH_MARKS) => (start, Slip::FullWidth),
        _ => match brackets::unclosed(text) {
            Some(opened) => (opened.offset, Slip::Unclosed(opened.mark)),
            None => (
                start,
                Slip::Unexpected(rest.lines().next().unwrap_or_default().into()),
            ),
        },
    };
    let before = text.get(..offset).unwrap_or_default();
    let in_line = before
        .rsplit('\n')
        .next()
        .unwrap_or_default()
        .chars()
        .count();
    Flaw::Syntax {
        line: before.matches('\n').count() + 1,
        column: (in_line + 1).saturating_sub(quoted.added_before(offset)),
        slip,
    }
}
