//! Splitting a command into programs and words. This is no full shell parser.

/// Splits at white space outside quotes.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut quote = None;
    text.split(move |c: char| {
        match quote {
            None if matches!(c, '"' | '\'') => quote = Some(c),
            Some(open) if c == open => quote = None,
            _ => {}
        }
        quote.is_none() && c.is_whitespace()
    })
}

/// One program with its arguments.
pub struct Part<'a> {
    pub text: &'a str,
    /// It filters the output of the part before it.
    pub piped: bool,
    /// It runs only if the part before it failed.
    pub fallback: bool,
}

/// Splits at operators and line ends outside quotes, and skips the bodies of here-documents.
pub fn parts(command: &str) -> Vec<Part<'_>> {
    let bytes = command.as_bytes();
    let mut parts = Vec::new();
    let (mut start, mut at) = (0, 0);
    let (mut quote, mut heredoc) = (None, None);
    let (mut piped, mut fallback) = (false, false);
    let mut has_windows_path = false;
    while at <= bytes.len() {
        let before = at.checked_sub(1).map(|at| bytes[at]);
        match (bytes.get(at).copied(), quote) {
            // Where paths have backslashes, one that ends a path escapes nothing.
            (Some(b'\\'), _) if has_windows_path || opens_windows_path(&bytes[..at]) => {
                has_windows_path = true;
            }
            (Some(b'\\'), None | Some(b'"')) if at + 1 < bytes.len() => at += 1,
            (Some(byte), Some(open)) => quote = Some(open).filter(|_| byte != open),
            (Some(byte @ (b'"' | b'\'')), None) => quote = Some(byte),
            (Some(b'&'), None) if before == Some(b'>') || bytes.get(at + 1) == Some(&b'>') => {}
            (end @ (None | Some(b';' | b'&' | b'|' | b'\n')), _) => {
                let text = &command[start..at];
                heredoc = heredoc.or_else(|| heredoc_end(text));
                parts.push(Part {
                    text,
                    piped,
                    fallback,
                });
                fallback = end == Some(b'|') && before == end;
                piped = end == Some(b'|') && before != end;
                if let Some(word) = heredoc.take_if(|_| end == Some(b'\n')) {
                    let body = command[at + 1..].split_inclusive('\n');
                    let mut closed = false;
                    let body = body
                        .take_while(|line| !std::mem::replace(&mut closed, line.trim() == word));
                    at += body.map(str::len).sum::<usize>();
                }
                (start, has_windows_path) = (at + 1, false);
            }
            _ => {}
        }
        at += 1;
    }
    parts
}

/// Whether a backslash after `before` is the first of `C:\` or `.\`.
fn opens_windows_path(before: &[u8]) -> bool {
    matches!(
        before,
        [.., b' ' | b'"', b'A'..=b'Z', b':'] | [.., b' ', b'.']
    )
}

/// The word that ends the here-document that `part` opens.
fn heredoc_end(part: &str) -> Option<&str> {
    let word = part.split_once("<<")?.1.split_whitespace().next()?;
    Some(word.trim_matches(['-', '\'', '"'])).filter(|word| !word.starts_with('<'))
}
