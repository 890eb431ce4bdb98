//! Rewriting JSON, tables and rows of bare numbers as lines of `criterion: score`.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Deserializer, Value};

use super::cues::{counts_things, cue, speaks_of_scores};
use super::plain::{NAME, named};
use crate::pattern::pattern;

/// More than any answer holds. It bounds the time that unclosed brackets can take.
const MAX_JSON_STARTS: usize = 50;

static SCORE_KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u:score|rating|points|mark|grade) | 得分|分数|评分|打分|分值"));
static LIMIT_KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u:max|total|overall)|满分|总"));
static NAME_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\A(?i-u:criteri|id$|name|label|title|n$|no$|num|index|item) | 标准|名称|编号|序号|项")
});
static VERDICT_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:verdict|results?|answer|assessment|evaluation|criteri[a-z]+|结果|评[价估审]|标准)[\ :]*\z",
    )
});
/// A criterion's number, alone in a cell.
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\A(?:criterion|标准|[c\#])?\ ?([0-9]+)[.)]?\z"));
static VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]+(?:\.[0-9]+)?(?:/10\b)?"));
/// A line of numbers and punctuation, perhaps after a label.
static ROW: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"\A(?<label>[^0-9{NAME}]*(?:\([^()]*\))?(?::|\ are|为|是))? (?<numbers>[-\ ,;、。.|/()\[\]分]*[0-9](?:[-0-9\ ,;、。.|/()\[\]分]|and)*) (?:(?:=|(?:with\ )?total|sum|总分|合计)[\ :=]*[0-9/.。()分\ ]+)?\z"
    ))
});

fn is_score_key(key: &str) -> bool {
    SCORE_KEY.is_match(key) && !LIMIT_KEY.is_match(key)
}

/// The line for a value that its key or column calls a score.
fn scored(name: &str, value: &str) -> String {
    let unit = if value.parse::<f64>().is_ok() {
        " points"
    } else {
        ""
    };
    format!("{name}: {value}{unit}\n")
}

/// `text` with each whole JSON value as lines, and without the remarks in it.
pub fn without_json(mut text: &str) -> String {
    let mut lines = String::new();
    for _ in 0..MAX_JSON_STARTS {
        let Some(start) = text.find(['{', '[']) else {
            break;
        };
        let mut values = Deserializer::from_str(&text[start..]).into_iter::<Value>();
        // "[1]" numbers a line, and "1: [9]" is a score in brackets.
        let is_data = |value: &Value| !value[0].is_number() || value.get(1).is_some();
        if let Some(value) = values.next().and_then(Result::ok).filter(is_data) {
            lines += &text[..start];
            write_json("", &value, &mut lines);
            text = &text[start + values.byte_offset()..];
        } else {
            lines += &text[..=start];
            text = &text[start + 1..];
        }
    }
    lines + text
}

/// Recurses no deeper than the parser's own limit.
fn write_json(key: &str, value: &Value, lines: &mut String) {
    let scalar = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), String::from)
    };
    let is_scalar = |value: &Value| !value.is_object() && !value.is_array();
    let holds_scores =
        |value: &Value| value.is_object() || value[0].is_object() || value[0].is_number();
    match value {
        Value::Object(fields) => {
            let scalars = || fields.iter().filter(|(_, value)| is_scalar(value));
            let score = scalars().rfind(|(key, _)| is_score_key(key));
            let names = scalars().filter(|(key, _)| NAME_KEY.is_match(key));
            let name = names
                .map(|(_, name)| scalar(name))
                .collect::<Vec<_>>()
                .join(". ");
            let name = if name.is_empty() { key } else { &name };
            match score {
                Some((_, score)) if !name.is_empty() && !fields.values().any(holds_scores) => {
                    lines.extend(["\n", &scored(name, &scalar(score))]);
                }
                _ => fields
                    .iter()
                    .for_each(|(key, value)| write_json(key, value, lines)),
            }
        }
        Value::Array(items) if items.iter().all(Value::is_number) => {
            *lines += &format!("\n{key}: {value}\n");
        }
        Value::Array(items) => items.iter().for_each(|item| write_json("", item, lines)),
        // A remark.
        Value::String(words)
            if words
                .split_whitespace()
                .nth(1)
                .is_some_and(|word| word.starts_with(char::is_alphabetic) && word != "out") => {}
        _ => *lines += &format!("\n{key}: {}\n", scalar(value)),
    }
}

/// Takes plain text.
pub fn without_tables(text: &str, criteria: usize) -> String {
    let is_row = |line: &&str| {
        line.contains('|') && (line.trim_start().starts_with('|') || !line.contains(':'))
    };
    let lines: Vec<_> = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let block = |block: &[&str]| {
        if block.iter().all(is_row) {
            table(block, criteria)
        } else {
            block.join("\n")
        }
    };
    let blocks = lines.chunk_by(|a, b| is_row(a) == is_row(b)).map(block);
    blocks.collect::<Vec<_>>().join("\n")
}

fn table(lines: &[&str], criteria: usize) -> String {
    let rows: Vec<Vec<&str>> = (lines.iter())
        .filter(|line| line.contains(char::is_alphanumeric))
        .map(|line| {
            line.trim()
                .trim_matches('|')
                .split('|')
                .map(str::trim)
                .collect()
        })
        .collect();
    let Some((header, body)) = rows.split_first() else {
        return String::new();
    };
    let is_value =
        |cell: &str| VALUE.replace(cell, "").trim_end_matches('分').is_empty() && !cell.is_empty();
    let name_in = |cell: &str| cell.chars().find_map(named);
    let reference =
        |cell: &&str| name_in(cell).or_else(|| REFERENCE.captures(cell)?[1].parse().ok());
    let mut columns: Vec<usize> = header.iter().filter_map(reference).collect();
    // Bare numbers in another order are a row of scores.
    if header.iter().any(|cell| name_in(cell).is_some()) {
        columns.sort_unstable();
    }
    if criteria > 1 && columns.into_iter().eq(1..=criteria) {
        let cells = body.iter().flat_map(|row| header.iter().zip(row));
        let scores = cells.filter(|(_, cell)| is_value(cell));
        return scores
            .map(|(name, cell)| format!("{name}: {cell}\n"))
            .collect();
    }
    let is_header = !header.iter().any(|cell| is_value(cell));
    // Labels of the judge's own over one row of numbers.
    if let [row] = body
        && is_header
        && row.len() >= criteria.max(2)
        && row.iter().all(|cell| is_value(cell))
        && !header.iter().any(|cell| is_score_key(cell))
    {
        return header
            .iter()
            .zip(row)
            .map(|(label, cell)| format!("{label}: {cell}\n"))
            .collect();
    }
    let is_count =
        |at: usize| is_header && header.get(at).is_some_and(|label| counts_things(label));
    let column = header
        .iter()
        .rposition(|cell| is_header && is_score_key(cell));
    let line = |row: &Vec<&str>| {
        let first = row.iter().find(|cell| !cell.is_empty()).unwrap_or(&"");
        let name = row
            .iter()
            .take(2)
            .find(|cell| name_in(cell).is_some())
            .unwrap_or(first);
        let (counts, values): (Vec<_>, Vec<_>) = (1..row.len())
            .filter(|&at| is_value(row[at]))
            .partition(|&at| is_count(at));
        match (column.filter(|&at| at > 0 && at < row.len()), &values[..]) {
            (Some(at), _) => scored(name, row[at]),
            (None, &[at]) => format!("{name}: {}\n", row[at]),
            (None, []) if !counts.is_empty() => String::new(),
            _ => row.join(" | ") + "\n",
        }
    };
    rows.iter().map(line).collect()
}

/// Numbers the scores of each row of bare numbers that has one for every criterion.
///
/// Where the stream was `cut`, the last row may be the start of a longer one.
pub fn with_numbered_rows(text: &str, criteria: usize, cut: bool) -> String {
    let lines: Vec<_> = text
        .lines()
        .map(|line| (line, ROW.captures(line)))
        .collect();
    let is_bare =
        |row: &Option<regex::Captures>| row.as_ref().is_some_and(|row| row.name("label").is_none());
    let mut blocks: Vec<_> = lines
        .chunk_by(|a, b| is_bare(&a.1) && is_bare(&b.1))
        .collect();
    let last = blocks.pop_if(|_| cut).unwrap_or_default();
    let mut rewritten = String::new();
    for block in blocks {
        let rows = block
            .iter()
            .filter_map(|(_, row)| Some(&row.as_ref()?["numbers"]));
        let whole = numbered(&rows.collect::<Vec<_>>().join(" "), criteria);
        match whole.filter(|_| block.len() > 1) {
            Some(scores) => rewritten.extend([&scores, "\n"]),
            None => {
                for (line, row) in block {
                    let scores = row.as_ref().and_then(|row| {
                        let label = row.name("label").map_or("", |label| label.as_str());
                        if label.is_empty() && criteria > 1 && is_sum(line, criteria) {
                            return Some(format!("total: {line}"));
                        }
                        let scores =
                            numbered(&row["numbers"], criteria).filter(|_| labels_scores(label))?;
                        Some(format!("{}: {scores}", label.trim_end_matches(':')))
                    });
                    rewritten.extend([scores.as_deref().unwrap_or(line), "\n"]);
                }
            }
        }
    }
    rewritten.extend(last.iter().flat_map(|(line, _)| [*line, "\n"]));
    rewritten
}

/// Whether `line` is only a number out of the most that all criteria can give.
fn is_sum(line: &str, criteria: usize) -> bool {
    let fraction = line.trim().split_once('/');
    fraction
        .is_some_and(|(sum, most)| sum.parse::<f64>().is_ok() && most.parse() == Ok(10 * criteria))
}

/// Under any other label, a row may hold weights, deductions or counts.
fn labels_scores(label: &str) -> bool {
    !label.contains(char::is_alphabetic)
        || VERDICT_KEY.is_match(label)
        || !counts_things(label) && (speaks_of_scores(label) || cue(label).is_some())
}

fn numbered(row: &str, criteria: usize) -> Option<String> {
    // In "9/10/9" the slashes part the scores.
    let parted = row.replace('/', " ");
    let all = |row| {
        VALUE
            .find_iter(row)
            .map(|found| found.as_str())
            .collect::<Vec<_>>()
    };
    let is_chain = row.split(' ').any(|word| word.matches('/').count() > 1);
    let numbers = all(if is_chain { &parted } else { row });
    let counts = |numbers: &[&str]| {
        numbers
            .iter()
            .map(|n| n.parse().ok())
            .eq((1..=criteria).map(Some))
    };
    let sum = |numbers: &[&str]| {
        numbers
            .iter()
            .map(|n| n.parse::<f64>().ok())
            .sum::<Option<f64>>()
    };
    let alternate: (Vec<_>, Vec<_>) = numbers
        .chunks_exact(2)
        .map(|pair| (pair[0], pair[1]))
        .unzip();
    let dotted: (Vec<_>, Vec<_>) = numbers.iter().filter_map(|n| n.split_once('.')).unzip();
    let (first, rest) = numbers.split_at_checked(criteria)?;
    let scores: &[&str] = match rest.len() {
        // One number alone is read where it stands.
        _ if criteria == 1 => return None,
        // The head of a table.
        0 if counts(first) => &[],
        0 if counts(&dotted.0) => &dotted.1,
        0 => first,
        1 if sum(first).is_some() && sum(first) == sum(rest) => first,
        more if more == criteria && counts(&alternate.0) => &alternate.1,
        more if more == criteria && counts(first) => rest,
        _ => return None,
    };
    // A date, or scores on another scale.
    if scores
        .iter()
        .any(|score| score.parse().is_ok_and(|score: u32| score > 10))
    {
        return None;
    }
    let pairs = (1..)
        .zip(scores)
        .map(|(number, score): (usize, _)| format!("{number}:{score} "));
    Some(pairs.collect())
}
