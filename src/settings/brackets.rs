//! Finding the bracket that a user forgot to close.
//!
//! A parser gives each later `}` to the wrong `{`, and so blames the outermost one. The layout
//! tells better: no bracket is closed further left than the line that opened it.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

#[derive(Clone, Copy)]
pub struct Opened {
    pub mark: &'static str,
    pub offset: usize,
    /// That of its line.
    indent: usize,
}

/// `None` if the brackets match, or if `text` has another fault that hides them.
pub fn unclosed(text: &str) -> Option<Opened> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let (mut open, mut suspect) = (Vec::new(), None);
    let (mut indent, mut last_end) = (0, 0);
    while let Some(token) = scanner.scan().ok()? {
        let offset = scanner.token_start();
        if let Some((_, margin)) = text.get(last_end..offset)?.rsplit_once('\n') {
            indent = margin.len();
        }
        last_end = scanner.token_end();
        let mark = match token {
            Token::OpenBrace | Token::CloseBrace => "{",
            Token::OpenBracket | Token::CloseBracket => "[",
            _ => continue,
        };
        if matches!(token, Token::OpenBrace | Token::OpenBracket) {
            open.push(Opened {
                mark,
                offset,
                indent,
            });
            continue;
        }
        let opened = open.pop()?;
        if opened.mark != mark {
            return suspect.or(Some(opened));
        }
        suspect = suspect.or(Some(opened).filter(|opened| indent < opened.indent));
    }
    open.pop().map(|innermost| suspect.unwrap_or(innermost))
}
