//! What a look that did not fail has found: some lines, or nothing at all.

use std::sync::Arc;

use crate::tools::call::Call;
use crate::tools::digest;

/// Twice what dsh's read tool shows at once. The rest of a longer result counts as one line.
const MAX_LINES: usize = 4000;

#[derive(Clone, Debug, Default)]
pub enum Findings {
    /// It was not looking for anything, or it failed.
    #[default]
    NotSought,
    /// It is a search that came back empty-handed.
    Nothing,
    /// The digests of the lines that it showed.
    Lines(Arc<[u64]>),
}

impl Findings {
    pub fn new(call: &Call, output: &str) -> Self {
        // As in dsh's `No matches found`, `No files found` and `No results found.`
        let says_nothing = || output.starts_with("No ") && !output.contains('\n');
        if call.acts() || call.waits || call.kind.only_talks() {
            Self::NotSought
        } else if call.command.searches && (output.is_empty() || says_nothing()) {
            Self::Nothing
        } else {
            let lines = lines(output).filter(|line| !is_frame(line));
            Self::Lines(lines.map(numbered).collect())
        }
    }
}

/// As `splitn` gives them, by a vector search.
fn lines(output: &str) -> impl Iterator<Item = &str> {
    let breaks = memchr::memchr_iter(b'\n', output.as_bytes()).take(MAX_LINES - 1);
    let mut start = 0;
    breaks
        .chain([output.len()])
        .map(move |end| &output[std::mem::replace(&mut start, end + 1)..end])
}

/// How dsh frames what it shows. These lines change with the range or the pattern alone.
fn is_frame(line: &str) -> bool {
    line.starts_with("(Showing ") || line.starts_with("(End of file") || line.starts_with("Found ")
}

/// One digest for a line of a file, whether `read`, `grep` or `nl` has put the number before it.
fn numbered(line: &str) -> u64 {
    let line = line.trim();
    let line = line.strip_prefix("Line ").unwrap_or(line);
    let (number, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
    let rest = rest.trim_start_matches([':', '-', '→']).trim_start();
    digest::then_text(digest::text(number), rest)
}
