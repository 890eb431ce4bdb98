//! Who a message to the model comes from, in any version of dsh.

/// The name on our own messages.
pub const PLUGIN: &str = "dsh-backstop";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender {
    /// Typed in dsh or in a chat app, or a late answer to `ask_user_question`.
    User,
    /// A goal round, a schedule or a webhook: a request that the user set up earlier.
    Standing,
    Backstop,
    /// Context, reminders, news of jobs and subagents, and the Continue button's empty message.
    Other,
}

impl Sender {
    /// Reads a message's `source`. From log version 4 a plugin's name is part of the kind.
    pub fn of(kind: &str, plugin: Option<&str>) -> Self {
        match (kind, plugin.or(kind.strip_prefix("plugin:"))) {
            ("user" | "im" | "user-question-reply", _) => Self::User,
            ("goal" | "schedule" | "webhook", _) | (_, Some("schedule")) => Self::Standing,
            (_, Some(PLUGIN)) => Self::Backstop,
            _ => Self::Other,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inbound<'a> {
    pub sender: Sender,
    pub text: &'a str,
}
