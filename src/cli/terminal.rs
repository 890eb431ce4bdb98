//! Laying text out on a terminal, and keeping what a log says from driving it.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::language::Language;
use crate::text::one_line;

/// Holds any real id or model name.
const NAME_CHARS: usize = 64;

/// Escape sequences start with a control character; the others reorder or break the line.
fn drives_terminal(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

pub fn inert(text: &str) -> String {
    text.replace(drives_terminal, " ")
}

pub fn lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    lines
        .into_iter()
        .map(|line| inert(line.as_ref()) + "\n")
        .collect()
}

/// The sections that have lines, with a blank one between.
pub fn page(sections: &[Vec<String>]) -> String {
    let filled = sections.iter().filter(|section| !section.is_empty());
    filled.map(lines).collect::<Vec<_>>().join("\n")
}

pub fn titled(title: &str, lines: Vec<String>) -> Vec<String> {
    if lines.is_empty() {
        lines
    } else {
        [vec![title.to_owned()], lines].concat()
    }
}

/// Indented JSON, with an escape for each such character that serde leaves as it is.
pub fn json_document(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).unwrap_or_default() + "\n";
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c != '\n' && drives_terminal(c) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// `1234567` as `1,234,567`.
pub fn number(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// `en` is a noun in the singular, and `zh` has its measure word.
pub fn counted(count: u64, en: &str, zh: &str, language: Language) -> String {
    let (digits, plural) = (number(count), if count == 1 { "" } else { "s" });
    language.pick(format!("{digits} {en}{plural}"), format!("{digits} {zh}"))
}

/// An id or a model's name, from a file.
pub fn name(text: &str) -> String {
    inert(&one_line(text, NAME_CHARS))
}

/// What `--since` adds to a sentence: at the end of an English one, and at the start of a Chinese one.
pub fn since_when(since: Option<Timestamp>, language: Language) -> String {
    let phrase = |time| language.pick(format!(" since {time}"), format!("自 {time} 起，"));
    since.map(local).map(phrase).unwrap_or_default()
}

pub fn local(time: Timestamp) -> String {
    time.to_zoned(TimeZone::system())
        .strftime("%F %R")
        .to_string()
}

/// Indented lines, with the first column to the left and the others to the right.
pub fn table(rows: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| Some(row.get(column)?.width()))
            .max()
    };
    let widths: Vec<_> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .enumerate()
            .map(|(column, (cell, width))| {
                let gap = " ".repeat(width - cell.width());
                if column == 0 {
                    format!("  {cell}{gap}")
                } else {
                    format!("   {gap}{cell}")
                }
            });
        cells.collect()
    };
    rows.iter().map(line).collect()
}
