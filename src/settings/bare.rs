//! Values that were typed without quotes, such as `off` or `zh-CN`, which JSON does not allow.

use std::ops::Range;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

/// These may mean no value, a text or "off", so they stay errors.
const UNCLEAR: [&str; 4] = ["none", "nil", "null", "undefined"];

/// A text with quotes around each value that is one bare word.
pub struct Quoted {
    pub text: String,
    /// Where each of those ends in `text`.
    ends: Vec<usize>,
}

impl Quoted {
    pub fn new(typed: &str) -> Self {
        let (mut text, mut ends, mut copied) = (String::new(), Vec::new(), 0);
        for word in bare_words(typed) {
            text.extend([&typed[copied..word.start], "\"", &typed[word.clone()], "\""]);
            ends.push(text.len());
            copied = word.end;
        }
        text.push_str(&typed[copied..]);
        Self { text, ends }
    }

    /// The quotes that were added before `offset`, on its line.
    pub fn added_before(&self, offset: usize) -> usize {
        let before = self.text.get(..offset).unwrap_or_default();
        let line = before.rfind('\n').map_or(0, |at| at + 1)..=offset;
        2 * self.ends.iter().filter(|end| line.contains(end)).count()
    }
}

fn bare_words(text: &str) -> Vec<Range<usize>> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let scan = || {
        let token = scanner.scan().ok()??;
        Some((token, scanner.token_start()..scanner.token_end()))
    };
    let tokens: Vec<_> = std::iter::from_fn(scan)
        .filter(|(token, _)| !matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)))
        .collect();
    let bare = |three: &[(Token, Range<usize>)]| {
        let [(before, _), (Token::Word(word), place), (after, next)] = three else {
            return None;
        };
        // The parser forgives a missing comma, and would take `[Be brief]` for two items.
        let is_whole = match (before, after) {
            (Token::Colon, _) if text[place.end..next.start].contains('\n') => true,
            (
                Token::Colon | Token::OpenBracket | Token::Comma,
                Token::Comma | Token::CloseBrace | Token::CloseBracket,
            ) => true,
            _ => false,
        };
        let is_clear = !UNCLEAR.contains(&word.to_lowercase().as_str());
        (is_whole && is_clear).then(|| place.clone())
    };
    tokens.windows(3).filter_map(bare).collect()
}
