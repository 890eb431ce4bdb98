//! What a guard can ask the host to do.

use super::Pending;
use crate::decision::Mark;

/// A message for the agent's model, with the one line that the chat shows for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub mark: Mark,
    pub summary: String,
    pub text: String,
}

/// The code of an error that Backstop puts in place of a model's stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ErrorCode(&'static str);

impl ErrorCode {
    /// By this start, replay knows our errors in a log.
    pub const PREFIX: &str = "BACKSTOP_";
    pub const STUCK: Self = Self("STUCK");
    pub const LOOP: Self = Self("LOOP");
    pub const NO_REPLY: Self = Self("NO_REPLY");
    pub const FALSE_CLAIM: Self = Self("FALSE_CLAIM");
    pub const CAP: Self = Self("CAP");
    pub const LIMIT: Self = Self("LIMIT");

    pub fn spelled(self) -> String {
        [Self::PREFIX, self.0].concat()
    }
}

/// An error finish to put in place of the model's stream.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interruption {
    pub mark: Mark,
    pub code: ErrorCode,
    pub message: String,
    /// The nudge to retry with. Without one the turn fails, showing `message`.
    pub retry: Option<Notice>,
}

/// What dsh is to see in place of the finish of an attempt.
#[derive(Debug, PartialEq, Eq)]
pub enum Rewrite {
    /// A normal stop. One more step follows.
    Stop,
    /// An error, which keeps the attempt out of the history.
    Error(Interruption),
}

/// What one end-of-turn check makes of the last step.
pub enum Check {
    /// It has no objection, so the next check looks.
    Pass,
    /// The turn ends as it is, and no later check looks.
    End,
    /// The model gets one more step, with this message.
    Instruct(Notice),
    /// A model has to say. Unless that leads to an instruction, the next check looks.
    Ask(Box<Pending>),
}
