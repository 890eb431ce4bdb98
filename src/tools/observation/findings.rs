//! What a call that did not fail has found: some lines, or nothing at all.

use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;

use crate::pattern::byte_pattern;
use crate::text::head;
use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::digest;

/// Twice what dsh's read tool shows at once. The rest of a longer result counts as one line.
const MAX_LINES: usize = 4000;
/// A longer answer has something to tell, whatever it opens with.
const EMPTY_BYTES: usize = 1000;
/// An answer that found nothing says so in its first sentence or two.
const OPENING_CHARS: usize = 200;
/// How dsh frames what it shows. These lines change with the range or the pattern alone.
const FRAMES: [&str; 3] = ["(Showing ", "(End of file", "Found "];

static NOTHING: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"(?i)\b(?:no|0) (?:\w+ ){0,2}(?:match\w*|results?|hits|files|items|rows|records|entries|found)\b|\bnot found\b",
        r"|\bnothing\b|(?:could ?n[o']t|can ?not|can't|did ?n[o']t|unable to|not able to) (?:find|locate|determine|identify|complete|reproduce)",
        r#"|^\s*(?:\[\]|\{\}|null)\s*$|"(?:results?|items|hits|matches|data|rows)": ?\[\]"#,
        r"|(?:没有?|沒有?|未|没能|未能|无法|無法)(?:找到|搜到|查到|搜索到|查询到|定位|确定|完成)|找不到|(?:没有|无)(?:相关|匹配|任何)?的?(?:结果|匹配)",
    ))
});
/// A check that finds no fault has done its job, and so has a change that had nothing to change.
static ALL_CLEAR: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"(?i)\b(?:no|0|any) (?:\w+ )?(?:issue|error|problem|bug|vulnerabilit)|nothing (?:wrong|to )|到(?:任何)?(?:问题|错误)",
        r"|\b(?:affected|changed|updated|deleted|modified)\b",
    ))
});

#[derive(Clone, Debug, Default)]
pub enum Findings {
    /// It was not looking for anything, or it failed.
    #[default]
    NotSought,
    /// It came back empty-handed.
    Nothing,
    /// The digests of the lines that it showed.
    Lines(Arc<[u64]>),
}

impl Findings {
    pub fn new(call: &Call, output: &str) -> Self {
        let says_nothing = || {
            // Below its first line, a search quotes what it has found.
            let quotes = output.split_once('\n').filter(|_| call.kind.searches());
            let opening = head(quotes.map_or(output, |(first, _)| first), OPENING_CHARS).as_bytes();
            output.len() <= EMPTY_BYTES && NOTHING.is_match(opening) && !ALL_CLEAR.is_match(opening)
        };
        match call.kind {
            _ if call.waits => Self::NotSought,
            Kind::Shell if call.acts() => Self::NotSought,
            Kind::Shell if output.is_empty() && call.command.searches => Self::Nothing,
            Kind::List | Kind::Search if output.is_empty() => Self::Nothing,
            Kind::List | Kind::Search | Kind::Other if says_nothing() => Self::Nothing,
            Kind::Shell | Kind::Read | Kind::List | Kind::Search => Self::Lines(lines(output)),
            _ => Self::NotSought,
        }
    }
}

fn lines(output: &str) -> Arc<[u64]> {
    let lines = output.splitn(MAX_LINES, '\n');
    let shown = lines.filter(|line| !FRAMES.iter().any(|frame| line.starts_with(frame)));
    shown.map(numbered).collect()
}

/// One digest for a line of a file, whether `read`, `grep` or `nl` has put the number before it.
fn numbered(line: &str) -> u64 {
    let line = line.trim();
    let line = line.strip_prefix("Line ").unwrap_or(line);
    let (number, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
    let rest = rest.trim_start_matches([':', '-', '→']).trim_start();
    digest::pair(digest::text(number), digest::text(rest))
}
