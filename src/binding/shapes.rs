//! The plain data that crosses the boundary.

use napi_derive::napi;
use serde::de::{Deserialize, IntoDeserializer, value};

use crate::gate::call::{Arg, Call};
use crate::gate::observation::Outcome;
use crate::{guard, model};

#[napi(object)]
pub struct Notice {
    pub summary: String,
    pub text: String,
}

impl From<guard::Notice> for Notice {
    fn from(guard::Notice { summary, text }: guard::Notice) -> Self {
        Self { summary, text }
    }
}

#[napi(object)]
pub struct Interruption {
    pub code: String,
    pub message: String,
    pub retry: Option<Notice>,
}

impl From<guard::Interruption> for Interruption {
    fn from(
        guard::Interruption {
            code,
            message,
            retry,
        }: guard::Interruption,
    ) -> Self {
        Self {
            code: code.into(),
            message,
            retry: retry.map(Notice::from),
        }
    }
}

#[napi(object)]
pub struct Route {
    pub provider: String,
    pub model: String,
}

/// A message that opens a step: its `source`, and its text.
#[napi(object)]
pub struct Inbound {
    pub kind: String,
    pub plugin: Option<String>,
    pub text: String,
}

/// A top-level argument of a tool call: its key, its value, and whether that is a string's own
/// text and not JSON.
#[napi]
pub type Argument = (String, String, bool);

pub fn call(tool: &str, args: &[Argument]) -> Call {
    let entries = args.iter().map(|(key, value, is_text)| {
        (
            key.as_str(),
            if *is_text {
                Arg::Text(value)
            } else {
                Arg::Json(value)
            },
        )
    });
    Call::new(tool, entries)
}

#[napi(object)]
pub struct ToolResult {
    pub output: String,
    pub is_error: bool,
    pub exit_code: Option<i32>,
    pub code: Option<String>,
}

impl ToolResult {
    pub fn outcome(&self) -> Outcome<'_> {
        Outcome {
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
