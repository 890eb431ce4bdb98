//! Records as CSV that a spreadsheet opens as it is, and runs nothing from.

use csv::{Terminator, WriterBuilder};
use serde_json::{Value, json};

use crate::audit::history::Row;

/// A column's heading, and where in the audit line its value is.
const COLUMNS: [(&str, &str); 32] = [
    ("time", "/time"),
    ("session", "/session"),
    ("turn", "/turn"),
    ("step", "/step"),
    ("guard", "/guard"),
    ("action", "/action"),
    ("reason", "/reason"),
    ("dryRun", "/dryRun"),
    ("model", "/model"),
    ("tool", "/tool"),
    ("count", "/count"),
    ("channel", "/channel"),
    ("at", "/at"),
    ("length", "/length"),
    ("total", "/total"),
    ("scores", "/scores"),
    ("judgeModel", "/route/model"),
    ("calls", "/calls"),
    ("inputTokens", "/tokens/input"),
    ("outputTokens", "/tokens/output"),
    ("durationMs", "/durationMs"),
    ("error", "/error"),
    ("parent", "/ancestors/0"),
    ("trips", "/trips"),
    ("opinion", "/opinion"),
    ("followed", "/followed"),
    ("tried", "/text/tried"),
    ("failure", "/text/failure"),
    ("fix", "/text/fix"),
    ("opinionReason", "/text/reason"),
    ("noAnswer", "/noAnswer"),
    ("estimated", "/estimated"),
];

/// What starts a formula. Chinese and Japanese spreadsheets take the full-width forms too.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub fn piece(rows: &[Row], is_first: bool) -> String {
    // Without a byte order mark Excel reads the file in the system's legacy encoding.
    let opening = if is_first { "\u{feff}" } else { "" };
    let mut writer = WriterBuilder::new()
        .terminator(Terminator::CRLF)
        .from_writer(Vec::from(opening));
    let headings = is_first.then(|| COLUMNS.map(|(heading, _)| heading.to_owned()));
    let rows = rows.iter().map(|row| {
        let line = json!(row);
        COLUMNS.map(|(_, pointer)| line.pointer(pointer).map(cell).unwrap_or_default())
    });
    for row in headings.into_iter().chain(rows) {
        // Rows of one length into memory: nothing can fail.
        let _ = writer.write_record(row);
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

fn cell(value: &Value) -> String {
    let text = match value {
        Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join("\n"),
        value => words(value),
    };
    // Where the list separator is a semicolon, a spreadsheet starts a new cell after each one too.
    let mut safe = String::new();
    for part in text.split_inclusive([';', '\t', '\n', '\r']) {
        if part
            .trim_start_matches(|c: char| c.is_whitespace() || c == '"')
            .starts_with(FORMULA_STARTS)
        {
            safe.push('\'');
        }
        safe.push_str(part);
    }
    safe
}

fn words(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Object(_) => format!("{}: {}", words(&value["label"]), words(&value["score"])),
        other => other.to_string(),
    }
}
