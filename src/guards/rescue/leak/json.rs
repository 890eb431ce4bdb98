//! A tool call that came out as bare JSON.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use crate::pattern::pattern;
use crate::tools::catalogue::is_tool;

const NAME_KEYS: [&str; 4] = ["name", "tool", "tool_name", "function"];
const ARGUMENT_KEYS: [&str; 6] = [
    "arguments",
    "args",
    "parameters",
    "params",
    "input",
    "tool_input",
];
/// Keys under which a provider's own format keeps the call.
const WRAPPING_KEYS: [&str; 4] = ["tool_calls", "tool_call", "function_call", "function"];
/// Each place that is tried may read the rest of the text, so few are.
const MAX_STARTS: usize = 8;

/// How a call opens, up to its arguments.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    let (names, arguments) = (NAME_KEYS.join("|"), ARGUMENT_KEYS.join("|"));
    pattern(&format!(
        r#"\A[\[\ \n]*\{{[\ \n]* "(?:{names})":\ ?"([A-Za-z0-9_.-]+)",[\ \n]* "(?:{arguments})":"#
    ))
});

/// Where the calls start that `text` ends with. JSON is also a common answer, so only a call of a
/// tool that dsh has counts.
pub fn closing_call(text: &str) -> Option<usize> {
    let wrapped = text
        .rsplit_once("</")
        .filter(|(_, tag)| tag.ends_with('>') && !tag.contains([' ', '"']));
    let text = wrapped.map_or(text, |(inside, _)| inside.trim_end());
    let starts =
        memchr::memchr2_iter(b'{', b'[', text.as_bytes()).filter(|&at| opens_clause(text, at));
    starts.take(MAX_STARTS).find(|start| {
        let mut values = Deserializer::from_str(&text[*start..]).into_iter();
        text.ends_with(['}', ']']) && values.all(|value| value.is_ok_and(|value| is_call(&value)))
            || is_cut_call(&text[*start..])
    })
}

/// Where the call starts that `text` ends with, if only a known tool's name and its arguments are
/// left of it, as in `bash{"command": "ls"}`.
pub fn closing_named_call(text: &str) -> Option<usize> {
    if !text.trim_end().ends_with('}') {
        return None;
    }
    let name_start = |brace: usize| {
        let before = text[..brace].trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '_');
        let is_named = is_known(&text[before.len()..brace]);
        is_named.then(|| before.strip_suffix("functions.").unwrap_or(before).len())
    };
    let starts = memchr::memchr_iter(b'{', text.as_bytes())
        .take(MAX_STARTS)
        .filter_map(name_start);
    starts
        .filter(|&start| opens_clause(text, start))
        .find(|&start| after_object(&text[start..]).is_some_and(|rest| rest.trim().is_empty()))
}

fn opens_clause(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches(' ');
    before.is_empty()
        || text[..at].ends_with('\n')
        || before.ends_with(['.', ':', '。', '：', '>']) && !before.ends_with("\":")
}

/// What follows the first JSON object in `text`, if that is whole.
pub fn after_object(text: &str) -> Option<&str> {
    let json = &text[text.find('{')?..];
    let mut values = Deserializer::from_str(json).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    json.get(values.byte_offset()..)
}

fn is_cut_call(json: &str) -> bool {
    OPENING
        .captures(json)
        .is_some_and(|call| is_known(&call[1]))
        && serde_json::from_str::<IgnoredAny>(json).is_err_and(|error| error.is_eof())
}

fn is_known(name: &str) -> bool {
    is_tool(name.trim_start_matches("functions."))
}

/// serde_json bounds the depth of a value, and so of this recursion.
fn is_call(value: &Value) -> bool {
    if let Value::Array(calls) = value {
        return calls.first().is_some_and(is_call);
    }
    let under = |keys: &'static [&str]| keys.iter().filter_map(|key| value.get(key));
    // A tool's definition has the same keys, and a description.
    let calls = under(&NAME_KEYS).filter_map(Value::as_str).any(is_known)
        && under(&ARGUMENT_KEYS).next().is_some()
        && value.get("description").is_none();
    calls || under(&WRAPPING_KEYS).any(is_call)
}
