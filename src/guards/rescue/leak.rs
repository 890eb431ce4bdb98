//! Telling a tool call that was written as text from text that quotes one.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::markdown::{self, Part};
use crate::pattern::pattern;
use crate::text::tail;
use crate::tools::catalogue::is_tool;

/// A tag of a call in any dialect, with `body` where a call goes on after it and a mention would not.
/// A provider may swallow the start of a call, so some are closing tags, or strip its special tokens,
/// which leaves it `bare`. With no markup at all, what is left is a tool's name in `json`, or `named` before it.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"<(?: /? \ ?[|｜‖]{1,2} \ ?DSML (?:\ ?[|｜‖]{1,2} [^<>\n]{0,120})?
              | [|｜] tool[▁_] (?: calls? (?:_section|_argument)? (?:[▁_]begin)? | sep ) [|｜]?
              | (?:[a-z]{1,12}:)? (?: tool_calls? | tool_use | function_calls? | invoke\ name="[^<>\n]* )
              | start_function_call | arg_key | function=[A-Za-z0-9_.:-]+
              | \|(?:start|channel)\|> [a-z]+ \ to=[A-Za-z0-9_.-]+ [a-z\ ]{0,12} <\|[a-z]+\| )
           (?: \z | > (?-u:\s)* (?: \z
             | (?<body> < | \[?\{(?-u:\s)*(?:["']|\z) | [A-Za-z0-9_.:-]+ (?:\n?<[a/|｜]|\n?\{|\(|\n```json) | [a-z]+\ json< ) ) )
        | (?<bare> </parameter>(?-u:\s)*</invoke> | functions\.[A-Za-z0-9_.-]+:[0-9]+ (?-u:\s)* \{ (?-u:\s)* (?:["}]|\z)
           | (?: \[TOOL_CALLS\] | commentary\ to=functions\. | <\|python_tag\|> ) [A-Za-z0-9_.-]* (?:\[ARGS\]|\ ?json)? \ ?\[?\{ )
        | \{(?-u:\s)* "(?:name|tool|tool_name|function)":\ ?"(?:functions\.)?(?<json>[a-z_]+)", (?-u:\s)* "(?:arg[a-z]*|param[a-z]*|[a-z_]*input)":
        | \b(?<named>[a-z_]+)\{""#,
    )
});

/// The words or tags that introduce a sample, with any other tags that open before the call.
static SAMPLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?: (?i-u: example | e\.g\. | sample | such\ as | looks?\ like | like\ (?:this|so) | emits | (?:format|syntax)\ is )
             | 例如 | 示例 | 比如 | 例子 | 形如 | [这這][样樣]的? | (?:格式|[语語]法|示例)(?:如下|是) | <(?:code|pre|example|sample|blockquote|!--)>? )
           [:：,，]? (?:(?-u:\s)|\[|<[^/<>\n][^<>\n]*>)* \z
         | ["'“‘「(（]\z"#,
    )
});

/// The words that introduce a sample fit in this.
const LEAD_CHARS: usize = 160;
/// A text that mentions this many tags is about the markup, and reading on would be slow.
const MAX_MENTIONS: usize = 500;

/// Whether `text` holds a tool call that the provider failed to take as one.
pub fn leaked_call(text: &str) -> bool {
    // Every dialect has one of these, and most replies have neither.
    if memchr::memchr2(b'<', b'{', text.as_bytes()).is_none() {
        return false;
    }
    let mut markup = MARKUP.captures_iter(text).take(MAX_MENTIONS).peekable();
    if markup.peek().is_none() {
        return false;
    }
    let quoting = [
        Part::Fence,
        Part::IndentedCode,
        Part::InlineCode,
        Part::Quote,
    ];
    let quoted = markdown::ranges(text, &quoting);
    let is_quoted = |at: usize| quoted.iter().any(|range| range.contains(&at));
    // The later tags of a call share the fate of its first.
    let first = markup.find(|found| is_call(text, found) && !is_quoted(found.get_match().start()));
    first.is_some_and(|found| {
        let (before, call) = text.split_at(found.get_match().start());
        !SAMPLE.is_match(tail(before, LEAD_CHARS)) && !sentence_goes_on(call)
    })
}

fn is_call(text: &str, found: &Captures) -> bool {
    let (before, call) = text.split_at(found.get_match().start());
    match found.name("json").or(found.name("named")) {
        // JSON is also a common answer, so it has to name one of dsh's tools and end the text.
        Some(tool) => {
            let is_cut_off = || call.matches('{').count() > call.matches('}').count();
            is_tool(tool.as_str()) && (call.trim_end().ends_with(['}', ']', '>']) || is_cut_off())
        }
        None if found.name("body").or(found.name("bare")).is_some() => true,
        // A lone tag at the very end, unless a sentence leads up to it.
        None => before.is_empty() || before.trim_end_matches(' ').ends_with(['\n', '.', '。']),
    }
}

/// Whether words follow a whole call on its own line.
fn sentence_goes_on(call: &str) -> bool {
    let line = call.lines().next().unwrap_or_default();
    line.rsplit_once(['>', '}']).is_some_and(|(markup, rest)| {
        let is_whole = markup.contains("</") || line[markup.len()..].starts_with('}');
        is_whole && rest.contains(char::is_alphabetic) && !rest.contains(['<', '{', '"'])
    })
}

#[cfg(test)]
mod tests;
