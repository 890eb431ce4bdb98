//! Splitting the text of a command into programs and words, in one pass.
//!
//! It reads POSIX shells, PowerShell and cmd alike, and takes any text. Nesting is flattened.

use std::iter::Peekable;
use std::str::Chars;

/// How a part of a command follows the part before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Joint {
    #[default]
    Next,
    /// It filters that part's output.
    Pipe,
    /// It runs only if that part succeeded.
    And,
    /// It runs only if that part failed.
    Fallback,
}

/// One program with its arguments.
#[derive(Debug, Default)]
pub struct Part {
    /// Without their quotes. There is at least one.
    pub words: Vec<String>,
    pub joint: Joint,
    /// The file that its output goes to.
    pub output: Option<String>,
    /// The text of its here-document.
    pub input: String,
}

pub fn split(text: &str) -> Vec<Part> {
    let mut chars = text.chars().peekable();
    let (mut parts, mut part) = (Vec::new(), Part::default());
    // Each here-document that this line opens: its part, and the word that ends it.
    let mut heredocs = Vec::new();
    let mut is_stderr = false;
    while let Some(&next) = chars.peek() {
        match next {
            '#' => while chars.next_if(|&c| c != '\n').is_some() {},
            '<' | '>' => {
                let (sign, operand) = redirection(&mut chars);
                let is_file = !matches!(&*operand, "/dev/null" | "$null" | "nul" | "NUL");
                match &*sign {
                    "<<" | "<<-" => heredocs.push((parts.len(), operand)),
                    ">" | ">>" if is_file && !is_stderr => {
                        part.output = Some(operand);
                    }
                    _ => {}
                }
                is_stderr = false;
            }
            ';' | '&' | '|' | '\n' | '(' | ')' => {
                chars.next();
                if next == '&' && chars.peek() == Some(&'>') {
                    continue;
                }
                if !part.words.is_empty() {
                    parts.push(std::mem::take(&mut part));
                }
                match next {
                    '&' if chars.next_if_eq(&'&').is_some() => part.joint = Joint::And,
                    '|' if chars.next_if_eq(&'|').is_some() => part.joint = Joint::Fallback,
                    '|' => part.joint = Joint::Pipe,
                    '\n' => read_heredocs(&mut chars, &mut heredocs, &mut parts),
                    _ => {}
                }
            }
            _ if next.is_whitespace() => drop(chars.next()),
            _ => {
                let word = word(&mut chars);
                match &*word {
                    "" | "{" | "}" => {}
                    "1" | "2" | "*" if chars.peek() == Some(&'>') => is_stderr = word == "2",
                    _ => part.words.push(word),
                }
            }
        }
    }
    parts.extend((!part.words.is_empty()).then_some(part));
    parts
}

/// A sign such as `>>` or `>&`, and the word after it.
fn redirection(chars: &mut Peekable<Chars>) -> (String, String) {
    let sign = std::iter::from_fn(|| chars.next_if(|c| "<>&-".contains(*c))).collect();
    while chars.next_if_eq(&' ').is_some() {}
    (sign, word(chars))
}

fn read_heredocs(chars: &mut Peekable<Chars>, open: &mut Vec<(usize, String)>, parts: &mut [Part]) {
    for (owner, end) in open.drain(..) {
        while chars.peek().is_some() {
            let line: String = chars.by_ref().take_while(|&c| c != '\n').collect();
            if line.trim() == end {
                break;
            }
            if let Some(part) = parts.get_mut(owner) {
                part.input.extend([&line, "\n"]);
            }
        }
    }
}

/// The next word, without its quotes. A substitution, `$(…)`, stays in it as text.
fn word(chars: &mut Peekable<Chars>) -> String {
    let (mut word, mut quote, mut depth) = (String::new(), None, 0_usize);
    while let Some(&c) = chars.peek() {
        match c {
            _ if quote.is_some() => {}
            '(' if depth > 0 || word.ends_with('$') => depth += 1,
            ')' if depth > 0 => depth -= 1,
            _ if depth == 0 && ends_word(c) => break,
            _ => {}
        }
        chars.next();
        match c {
            '"' | '\'' if quote.is_none_or(|open| open == c) => quote = quote.xor(Some(c)),
            '\\' if quote != Some('\'') && !is_windows_path(&word) => {
                // Before any other character, a backslash is part of a path or a pattern.
                let escaped = chars.next_if(|&c| ends_word(c) || "\"'\\$".contains(c));
                word.extend(escaped.or(Some(c)).filter(|&c| c != '\n'));
            }
            _ => word.push(c),
        }
    }
    word
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || ";&|()<>".contains(c)
}

/// In such a path, as in `"D:\shop\"`, a backslash escapes nothing.
fn is_windows_path(word: &str) -> bool {
    matches!(
        word.as_bytes(),
        [b'A'..=b'Z', b':'] | [b'A'..=b'Z', b':', b'\\', ..] | [b'.', b'\\', ..]
    )
}
