//! Parsing the text of a `settings.json`, with the comments, trailing commas and bare words that people type.

use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast};
use serde_json::Value;

use super::bare::Quoted;
use super::issue::{Flaw, Slip};
use super::schema::{self, Rule};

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
    let start = error.range().start;
    let rest = quoted.text.get(start..).unwrap_or_default();
    let slip = match error.kind() {
        ParseErrorKind::NestingDepthExceeded => Slip::TooDeep,
        ParseErrorKind::UnterminatedArray
        | ParseErrorKind::UnterminatedCommentBlock
        | ParseErrorKind::UnterminatedObject => Slip::Unclosed,
        ParseErrorKind::String(_) => Slip::BadString,
        _ => match rest.lines().next().filter(|line| !line.trim().is_empty()) {
            Some(line) => Slip::Unexpected(line.into()),
            None => Slip::Unclosed,
        },
    };
    Flaw::Syntax {
        line: error.line_display(),
        column: error
            .column_display()
            .saturating_sub(quoted.added_before(start)),
        slip,
    }
}
