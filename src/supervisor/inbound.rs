//! Who a message to the model comes from, in any version of dsh.

/// The name on our own messages.
pub const PLUGIN: &str = "dsh-backstop";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender {
    User,
    /// A goal round or a schedule: a request that the user set up earlier.
    Standing,
    Backstop,
    /// Context, reminders, and news of jobs and subagents.
    Other,
}

impl Sender {
    /// Reads a message's `source`. From log version 4 a plugin's name is part of the kind.
    pub fn of(kind: &str, plugin: Option<&str>) -> Self {
        match (kind, plugin.or(kind.strip_prefix("plugin:"))) {
            ("user", _) => Self::User,
            ("goal" | "schedule", _) | (_, Some("schedule")) => Self::Standing,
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
