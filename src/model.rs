//! The vocabulary of a model call, shared by the agent's steps and our own side calls.

use serde::{Deserialize, Serialize};

use crate::think_tags::tagged_reasoning;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Route {
    pub provider: String,
    pub model: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    Reasoning,
    Text,
    /// Those of tool calls.
    Arguments,
}

/// Why a stream ended, in dsh's words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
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

/// All that the model sent in one attempt.
#[derive(Clone, Debug, Default)]
pub struct ModelOutput {
    pub text: String,
    pub reasoning: String,
    /// Whether a tool call began. At the output cap dsh drops it unrun.
    pub began_tool_call: bool,
    pub finish: Finish,
}

impl ModelOutput {
    pub fn is_capped(&self) -> bool {
        self.finish == Finish::MaxTokens
    }

    pub fn runs_tools(&self) -> bool {
        self.began_tool_call && !self.is_capped()
    }

    /// The text that is addressed to the user.
    pub fn said(&self) -> &str {
        tagged_reasoning(&self.text)
            .map_or(&*self.text, |(_, said)| said)
            .trim()
    }

    /// What it said or, if nothing, what it reasoned.
    pub fn last_words(&self) -> &str {
        Some(self.said())
            .filter(|said| !said.is_empty())
            .unwrap_or(self.reasoning())
    }

    /// The reasoning, wherever it came.
    pub fn reasoning(&self) -> &str {
        tagged_reasoning(&self.text)
            .map_or(&*self.reasoning, |(reasoning, _)| reasoning)
            .trim()
    }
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
    /// How long the provider asks a client to wait.
    pub retry_after_ms: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Tokens {
    /// Cached input included.
    pub input: u32,
    /// Of the input. Only the limits need it.
    #[serde(skip)]
    pub cached: u32,
    /// Reasoning included.
    pub output: u32,
}
