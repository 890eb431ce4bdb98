//! Telling a tool call that was written as text from text that quotes one.

mod json;

use std::sync::LazyLock;

use regex::Regex;

use super::unfinished::announces_action;
use crate::pattern::pattern;
use crate::text::{head, tail};

/// A tag of a call in any dialect, with `body` where a call goes on after it and a mention would not.
/// A provider may swallow the start of a call, so some are `closing` tags. It may also have
/// `stripped` the special tokens, which leaves only the call's id and arguments.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"<(?: \ ?[|｜‖]{1,2} \ ?DSML (?:\ ?[|｜‖]{1,2} [^<>\n]{0,120})?
                   | [|｜] tool[▁_]calls? (?:_section)? (?:[▁_]begin)? [|｜]?
                   | (?:[a-z]{1,12}:)? (?: tool_calls? | tool_use | function_calls? | invoke\ name="[^<>\n]* )
                   | start_function_call | arg_key | function=[A-Za-z0-9_.:-]+
                   | \|(?:start|channel)\|> [a-z]+ \ to=[A-Za-z0-9_.-]+ [a-z\ ]{0,12} <\|[a-z]+\|
                   | (?<closing> / (?: \ ?[|｜‖]{1,2} \ ?DSML [^<>\n]{0,40} | (?<pair> parameter>(?-u:\s)*</ ) invoke )
                              | [|｜] tool (?:▁sep|_call_argument_begin) [|｜] ) )
           (?: \z | > (?-u:\s)* (?: \z
             | (?<body> < | \[?\{(?-u:\s)*(?:["']|\z) | [A-Za-z0-9_.:-]+ (?:\n?<[a/|｜]|\n?\{|\(|\n```json) | [a-z]+\ json< ) ) )
           | (?: \[TOOL_CALLS\] | (?:assistant)?commentary\ to=functions\. | <\|python_tag\|> ) (?<bare> \ ?\[?\{ | [A-Za-z0-9_.-]+ (?:\[ARGS\]|\ ?json)? \ ?\{ )
           | (?<stripped> functions\.[A-Za-z0-9_.-]+:[0-9]+ (?-u:\s)* \{ (?-u:\s)* (?:["}]|\z) )"#,
    )
});

/// Tags that mark their content as a quotation.
const QUOTING_TAGS: [&str; 6] = [
    "<code",
    "<pre",
    "<example",
    "<sample",
    "<blockquote",
    "<!--",
];
/// A call stands in no more wrappers than this.
const MAX_WRAPPERS: usize = 4;
/// A text that quotes this many tags is about the markup, and reading on would be slow.
const MAX_TAGS: usize = 500;

/// Words that introduce a sample.
static SAMPLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u: example | e\.g\. | sample | such\ as | looks?\ like | like\ (?:this|so)
                    | format | syntax | markup | template | emit | \btags?\b | dsml )
             | 例如 | 示例 | 比如 | 例子 | 形如 | 这样 | 格式 | 语法 | 标签 | 标记 | 模板",
    )
});

/// The sentence that introduces a sample fits in this.
const LEAD_CHARS: usize = 160;

/// Whether `text` holds a tool call that the provider failed to take as one.
pub fn leaked_call(text: &str) -> bool {
    // Every dialect has one of these.
    if memchr::memchr2(b'<', b'{', text.as_bytes()).is_none() {
        return false;
    }
    let new_markdown = || Markdown {
        last_backtick: text.rfind('`'),
        ..Markdown::default()
    };
    let mut markdown = new_markdown();
    let mut earlier = None;
    let is_tagged = TAG.captures_iter(text).take(MAX_TAGS).any(|tag| {
        let start = tag.get_match().start();
        let earlier = earlier.replace(start);
        if tag.name("closing").is_some() && earlier.is_some() {
            return false;
        }
        let has_body = ["body", "bare", "pair", "stripped"]
            .iter()
            .any(|group| tag.name(group).is_some());
        wrapped_start(text, start, earlier).is_some_and(|start| {
            // A tag within a call shares the fate of the call's first tag.
            let before = text[..start].trim_end();
            let is_inner =
                earlier.is_some() && before.ends_with(['>', '}']) && !before.ends_with("think>");
            !markdown.quotes(text, start) && !is_inner && is_call(text, start, has_body)
        })
    });
    is_tagged
        || json::closing_call(text)
            .or_else(|| json::closing_named_call(text))
            .and_then(|start| wrapped_start(text, start, earlier))
            .is_some_and(|start| !new_markdown().quotes(text, start) && is_call(text, start, true))
}

/// Where the unknown tags start that open just before `start`. Nothing if one of them quotes, or is
/// the known tag at `earlier`, whose fate this one shares.
fn wrapped_start(text: &str, mut start: usize, earlier: Option<usize>) -> Option<usize> {
    for _ in 0..MAX_WRAPPERS {
        let before = text[..start].trim_end();
        let near = tail(before, LEAD_CHARS);
        let Some(at) = near.rfind('<').filter(|_| near.ends_with('>')) else {
            break;
        };
        let tag = &near[at..];
        if tag.starts_with("</") || tag.contains(['\n', '|', '｜']) {
            break;
        }
        start = before.len() - tag.len();
        if earlier >= Some(start) || QUOTING_TAGS.iter().any(|quoting| tag.starts_with(quoting)) {
            return None;
        }
    }
    Some(start)
}

fn is_call(text: &str, start: usize, has_body: bool) -> bool {
    let (before, from) = text.split_at(start);
    let lead = tail(before.trim_end(), LEAD_CHARS);
    let lead = lead.lines().next_back().unwrap_or_default();
    let starts_line = lead.is_empty() || before.trim_end_matches(' ').ends_with('\n');
    let in_quotes = !starts_line && lead.ends_with(['"', '\'', '“', '‘', '「', '(', '（']);
    if in_quotes || !(has_body || starts_line || lead.ends_with(['.', '。'])) {
        return false;
    }
    let introduced = !lead.ends_with(['.', '。']) && SAMPLE.is_match(lead);
    let is_sample = introduced && !announces_action(lead.trim_end_matches([':', '：']));
    !is_sample && !sentence_goes_on(from)
}

/// Whether words follow the markup on its own line.
fn sentence_goes_on(from: &str) -> bool {
    // Looking no further keeps the scan linear; a mention is short.
    let near = head(from, 2 * LEAD_CHARS);
    let line = near.lines().next().unwrap_or_default();
    let whole = line.len() < near.len() || near.len() == from.len();
    let rest = if line.starts_with('<') {
        let last_tag = line.rsplit_once("</");
        last_tag.and_then(|(_, tag)| Some(tag.split_once('>')?.1))
    } else {
        json::after_object(line)
            .filter(|rest| rest.contains(char::is_alphabetic) && !rest.contains('{'))
    };
    whole && rest.is_some_and(|rest| !rest.trim().is_empty() && !rest.contains('<'))
}

/// How far a text has been read, and what markdown is open there.
#[derive(Default)]
struct Markdown {
    read: usize,
    /// The character and length of an open fence.
    fence: Option<(char, usize)>,
    /// The line is a block quote, a table row or indented code.
    set_off: bool,
    in_span: bool,
    /// A backtick that nothing closes opens no span.
    last_backtick: Option<usize>,
}

impl Markdown {
    /// Whether the markdown quotes what stands at `at`, which must not move backwards.
    fn quotes(&mut self, text: &str, at: usize) -> bool {
        for (index, line) in text[self.read..at].split('\n').enumerate() {
            if index > 0 || self.read == 0 {
                self.start_line(line);
            }
            let runs = line.split(|c| c != '`').filter(|run| !run.is_empty());
            self.in_span ^= runs.count() % 2 == 1;
        }
        self.read = at;
        self.fence.is_some() || self.set_off || self.in_span && self.last_backtick > Some(at)
    }

    fn start_line(&mut self, line: &str) {
        let body = line.trim_start();
        self.in_span = false;
        self.set_off = body.starts_with(['>', '|']) || line.starts_with("    ");
        let Some(mark) = body.chars().next().filter(|c| matches!(c, '`' | '~')) else {
            return;
        };
        let info = body.trim_start_matches(mark);
        let length = body.len() - info.len();
        self.fence = match self.fence {
            None if length >= 3 && !info.contains('`') => Some((mark, length)),
            Some((open, least)) if open == mark && length >= least && info.trim().is_empty() => {
                None
            }
            unchanged => unchanged,
        };
    }
}

#[cfg(test)]
mod tests;
