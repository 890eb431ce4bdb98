//! Laying text out on a terminal, and keeping what a log says from driving it.

use unicode_width::UnicodeWidthStr;

/// Escape sequences start with a control character; the others reorder or break the line.
fn drives_terminal(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

pub fn inert(text: &str) -> String {
    text.replace(drives_terminal, " ")
}

/// The same JSON, with an escape for each such character that serde leaves as it is.
pub fn inert_json(json: &str) -> String {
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
