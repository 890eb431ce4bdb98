//! The vocabulary of a model call, shared by the agent's steps and our own side calls.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Route {
    pub provider: String,
    pub model: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    Reasoning,
    Text,
}

/// Why a stream ended, in dsh's words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finish {
    #[default]
    Stop,
    ToolCalls,
    MaxTokens,
    /// A cancel or a timeout.
    Aborted,
    /// A provider error, a broken stream, or a kind that a later dsh adds.
    #[serde(other)]
    Error,
}

/// A side call for the shim to make through dsh's `llm` service.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub system: String,
    pub prompt: String,
    pub effort: Option<String>,
    pub max_tokens: u32,
}

/// Whatever arrived of a side call, however it ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    pub text: String,
    pub reasoning: String,
    pub finish: Finish,
    pub failure: Option<Failure>,
    pub tokens: Tokens,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Failure {
    pub code: String,
    pub message: String,
    pub status: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// Cached input included.
    pub input: u32,
    /// Reasoning included.
    pub output: u32,
}
