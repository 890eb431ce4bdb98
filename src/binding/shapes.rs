//! The plain data that crosses the boundary.

use napi::bindgen_prelude::Utf16String;
use napi_derive::napi;
use serde::de::{Deserialize, IntoDeserializer, value};
use serde_json::value::RawValue;

use crate::safe_text::{disarmed, masked};
use crate::tools::call::{Arg, Call};
use crate::tools::observation;
use crate::{guards, model};

#[napi(object)]
pub struct Notice {
    pub mark: String,
    pub summary: String,
    pub text: String,
}

/// Every message for a model leaves here, and may quote the output of a tool.
impl From<guards::Notice> for Notice {
    fn from(
        guards::Notice {
            mark,
            summary,
            text,
        }: guards::Notice,
    ) -> Self {
        Self {
            mark: mark.to_string(),
            summary,
            text: disarmed(&text).into_owned(),
        }
    }
}

#[napi(object)]
pub struct Interruption {
    pub mark: String,
    pub code: String,
    pub message: String,
    pub retry: Option<Notice>,
}

/// Every error leaves here, for stderr and so for the logs of a CI.
impl From<guards::Interruption> for Interruption {
    fn from(
        guards::Interruption {
            mark,
            code,
            message,
            retry,
        }: guards::Interruption,
    ) -> Self {
        Self {
            mark: mark.to_string(),
            code: code.spelled(),
            message: masked(&message),
            retry: retry.map(Notice::from),
        }
    }
}

#[napi(object)]
pub struct Route {
    pub provider: String,
    pub model: String,
}

/// A message that opens a step: its source's kind, its text, and the source's plugin, form and sender.
#[napi]
pub type Inbound = (
    String,
    String,
    Option<String>,
    Option<String>,
    Option<String>,
);

/// A tool call's top-level arguments. The first few each have a key, a value, and whether that is a
/// string's own text and not JSON. Of the rest come the keys, joined by NUL, and a JSON array.
#[napi]
pub type Arguments = (Vec<(String, Utf16String, bool)>, String, String);

pub fn call(tool: &str, (first, keys, values): &Arguments) -> Call {
    let texts: Vec<String> = first.iter().map(|entry| utf8(&entry.1)).collect();
    let first = first.iter().zip(&texts).map(|((key, _, is_text), text)| {
        let arg = if *is_text { Arg::Text } else { Arg::Json };
        (key.as_str(), arg(text))
    });
    let values: Vec<&RawValue> = serde_json::from_str(values).unwrap_or_default();
    let values = values.into_iter().map(|value| Arg::Json(value.get()));
    Call::new(tool, first.chain(keys.split('\0').zip(values)))
}

/// Quicker than asking V8, which walks Chinese text once to measure it and once to convert it.
fn utf8(units: &[u16]) -> String {
    let mut text = "\0".repeat(3 * units.len());
    let length = encoding_rs::mem::convert_utf16_to_str(units, &mut text);
    text.truncate(length);
    text
}

#[napi(object)]
pub struct ToolResult {
    pub output: String,
    pub is_error: bool,
    pub exit_code: Option<i32>,
    pub code: Option<String>,
}

impl ToolResult {
    pub fn borrowed(&self) -> observation::ToolResult<'_> {
        observation::ToolResult {
            output: &self.output,
            is_error: self.is_error,
            exit_code: self.exit_code,
            code: self.code.as_deref(),
        }
    }
}

pub fn finish(kind: &str) -> model::Finish {
    variant(kind).unwrap_or(model::Finish::Error)
}

/// The unit variant that serde spells as `word`.
pub fn variant<'a, T: Deserialize<'a>>(word: &'a str) -> Result<T, value::Error> {
    T::deserialize(word.into_deserializer())
}
