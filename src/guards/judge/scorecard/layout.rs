//! Rewriting JSON and tables as lines of `criterion: score`.

use serde_json::{Deserializer, Value};

use super::line::{SCORE_WORDS, plain};
use crate::markdown::{self, Table};

/// Brackets at which JSON is tried. It bounds the time that unclosed ones can take.
const JSON_STARTS: usize = 20;
/// The members that may say which criterion an object is about.
const CRITERION_KEYS: [&str; 5] = ["criterion", "id", "name", "标准", "序号"];

pub fn as_lines(text: &str) -> String {
    let mut text = text.to_owned();
    for table in markdown::tables(&text.clone()).iter().rev() {
        text.replace_range(table.range.clone(), &table_lines(table));
    }
    let json = text.match_indices(['{', '[']).take(JSON_STARTS);
    let json = json.into_iter().find_map(|(start, _)| {
        let mut values = Deserializer::from_str(&text[start..]).into_iter::<Value>();
        // "[1]" numbers a line, and "1: [9]" is a score in brackets.
        let is_data = |value: &Value| !value[0].is_number() || value.get(1).is_some();
        let value = values.next()?.ok().filter(is_data)?;
        Some((start..start + values.byte_offset(), value))
    });
    if let Some((range, value)) = json {
        text.replace_range(range, &json_lines("", &value));
    }
    text
}

fn is_score_label(label: &str) -> bool {
    let label = plain(label);
    SCORE_WORDS.split('|').any(|word| label.starts_with(word))
}

/// The criteria are the rows if a column is called a score, and else the columns.
fn table_lines(table: &Table) -> String {
    let (heading, rows) = (&table.rows[0], &table.rows[1..]);
    let column = heading.iter().position(|label| is_score_label(label));
    let lines = rows.iter().map(|row| {
        let mut filled = row.iter().filter(|cell| !cell.is_empty());
        let first = filled.next().unwrap_or(&"");
        match column.and_then(|column| row.get(column)) {
            // A line of text right under a table is one of its rows.
            _ if filled.next().is_none() => format!("{first}\n"),
            Some(score) => format!("{first}: {score}\n"),
            None => (heading.iter().zip(row))
                .map(|(label, cell)| format!("{label}: {cell}\n"))
                .collect(),
        }
    });
    lines.collect()
}

/// Recurses no deeper than the parser's own limit.
fn json_lines(key: &str, value: &Value) -> String {
    match value {
        Value::Object(members) => {
            let score = members.iter().find(|(key, _)| is_score_label(key));
            let name = CRITERION_KEYS.iter().find_map(|key| members.get(*key));
            let name = name.map_or(key.into(), |name| name.to_string());
            match score {
                // The other members explain the score.
                Some((_, score)) if !name.is_empty() => json_lines(&name, score),
                _ => (members.iter())
                    .map(|(key, value)| json_lines(key, value))
                    .collect(),
            }
        }
        Value::Array(items) if items.iter().any(Value::is_object) => (1_usize..)
            .zip(items)
            .map(|(place, item)| json_lines(&place.to_string(), item))
            .collect(),
        _ if key.is_empty() => format!("\n{value}\n"),
        _ => format!("\n{key}: {value}\n"),
    }
}
