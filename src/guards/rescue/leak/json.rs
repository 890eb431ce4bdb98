//! A tool call that came out as bare JSON.

use serde_json::{Deserializer, Value};

use crate::tools::work::is_tool;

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

/// Where the calls start that `text` ends with. JSON is also a common answer, so only a call of a
/// tool that dsh has counts.
pub fn closing_call(text: &str) -> Option<usize> {
    if !text.ends_with(['}', ']']) {
        return None;
    }
    let opens_clause = |at: &usize| {
        let before = text[..*at].trim_end_matches(' ');
        before.is_empty()
            || text[..*at].ends_with('\n')
            || before.ends_with(['.', ':', '。', '：']) && !before.ends_with("\":")
    };
    let starts = memchr::memchr2_iter(b'{', b'[', text.as_bytes()).filter(opens_clause);
    starts.take(MAX_STARTS).find(|start| {
        let mut values = Deserializer::from_str(&text[*start..]).into_iter();
        values.all(|value| value.is_ok_and(|value| is_call(&value)))
    })
}

/// serde_json bounds the depth of a value, and so of this recursion.
fn is_call(value: &Value) -> bool {
    if let Value::Array(calls) = value {
        return calls.first().is_some_and(is_call);
    }
    let under = |keys: &'static [&str]| keys.iter().filter_map(|key| value.get(key));
    let is_known = |name: &str| is_tool(name.trim_start_matches("functions."));
    // A tool's definition has the same keys, and a description.
    let calls = under(&NAME_KEYS).filter_map(Value::as_str).any(is_known)
        && under(&ARGUMENT_KEYS).next().is_some()
        && value.get("description").is_none();
    calls || under(&WRAPPING_KEYS).any(is_call)
}
