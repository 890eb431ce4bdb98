//! Who a message to the model comes from, in any version of dsh.

/// The name on our own messages.
pub const PLUGIN: &str = "dsh-backstop";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender {
    /// Typed in dsh or in a chat app, or a late answer to `ask_user_question`.
    User,
    /// The Continue button's empty message.
    Continue,
    /// One more round of work on the user's goal.
    Goal,
    /// A schedule or a webhook: a request that the user set up earlier.
    Schedule,
    Backstop,
    /// Context, reminders, and news of jobs and subagents.
    Other,
}

impl Sender {
    /// Reads a message's `source`. From log version 4 a plugin's name is part of the kind.
    pub fn of(kind: &str, plugin: Option<&str>) -> Self {
        match (kind, plugin.or(kind.strip_prefix("plugin:"))) {
            ("user" | "im" | "user-question-reply", _) => Self::User,
            ("retry", _) => Self::Continue,
            ("goal", _) => Self::Goal,
            ("schedule" | "webhook", _) | (_, Some("schedule")) => Self::Schedule,
            (_, Some(PLUGIN)) => Self::Backstop,
            _ => Self::Other,
        }
    }

    /// Whether its message starts a request, with the work to do as its text.
    pub fn asks(self) -> bool {
        matches!(self, Self::User | Self::Goal | Self::Schedule)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inbound<'a> {
    pub sender: Sender,
    pub text: &'a str,
}
