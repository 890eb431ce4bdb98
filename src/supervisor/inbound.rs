//! Who a message to the model comes from, in any version of dsh.

use std::borrow::Cow;
use std::collections::VecDeque;

use crate::guards::Role;
use crate::text::digest_of_words;

/// The name on our own messages.
pub const PLUGIN: &str = "dsh-backstop";
/// Kinds of dsh's own that carry news, whether or not they name a form.
#[rustfmt::skip]
const NEWS: &[&str] = &[
    "plugin", "tool-jobs", "subagent-settled", "subagent-report", "time-context", "runtime-context",
    "cordis-host-runner",
];
/// More prompts than a plugin that sends the agent on by itself goes round.
const REMEMBERED_PROMPTS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender {
    /// Typed in dsh or in a chat app, or a late answer to `ask_user_question`.
    User,
    /// The Continue button's empty message.
    Continue,
    /// One more round of work on the user's goal.
    Goal,
    /// A plugin that sends the agent on by itself, with words that it has sent before.
    Repeater,
    /// A schedule or a webhook: a request that the user set up earlier.
    Schedule,
    /// Another agent. A subagent can get its task this way.
    Agent,
    Backstop,
    /// A plugin with a kind of its own, which does not say what the message is. It may be a chat bridge.
    Unknown,
    /// Instructions, a catalogue or a snapshot. These go along with a step, and start none.
    Context,
    /// Reminders, and news of jobs and subagents.
    Other,
}

impl Sender {
    /// Reads a message's `source`. From log version 4 a plugin's name is part of the kind.
    /// The `form` says what sort of context the message is.
    pub fn of(kind: &str, plugin: Option<&str>, form: Option<&str>) -> Self {
        let named = match (kind, plugin.or(kind.strip_prefix("plugin:"))) {
            ("user" | "im" | "user-question-reply", _) => Self::User,
            ("retry", _) => Self::Continue,
            ("agent-message" | "coordinator", _) => Self::Agent,
            ("goal", _) => Self::Goal,
            ("schedule" | "webhook", _) | (_, Some("schedule")) => Self::Schedule,
            (_, Some(PLUGIN)) => Self::Backstop,
            (_, None) if !NEWS.contains(&kind) => Self::Unknown,
            _ => Self::Other,
        };
        match (named, form.unwrap_or_default()) {
            (Self::Unknown | Self::Other, "instructions" | "catalog" | "snapshot" | "recall") => {
                Self::Context
            }
            (Self::Unknown, "notice" | "relay") => Self::Other,
            _ => named,
        }
    }

    /// A message from any agent but the parent is only news. `from` is the source's `senderSessionId`.
    pub fn sent_by(self, from: Option<&str>, parent: Option<&str>) -> Self {
        match (self, from.zip(parent)) {
            (Self::Agent, Some((from, parent))) if from != parent => Self::Other,
            _ => self,
        }
    }

    /// A subagent's user is the agent above it.
    pub fn as_seen_by(self, role: Role) -> Self {
        match (self, role) {
            (Self::Agent, Role::Subagent) => Self::User,
            _ => self,
        }
    }

    /// Whether its message starts a request, with the work to do as its text.
    pub fn asks(self) -> bool {
        matches!(
            self,
            Self::User | Self::Goal | Self::Repeater | Self::Schedule
        )
    }

    /// Whether a person is behind its message, or has set its time.
    pub fn is_person(self) -> bool {
        matches!(self, Self::User | Self::Continue | Self::Schedule)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inbound<'a> {
    pub sender: Sender,
    pub text: &'a str,
}

/// Ways of saying only that the work is to go on, without spaces.
const GO_ON: &str = "continue goon keepgoing carryon goahead proceed resume 继续 繼續 接着 接著";
/// Words that add nothing to that.
const POLITE: &str =
    "please pls okay ok yes just working thanks 好的 好 嗯 请 請 你 吧 啊 呀 做 干 来 执行 一下";
/// No longer message is only that.
const GO_ON_BYTES: usize = 60;

impl Inbound<'_> {
    /// What it asks for. Of a goal's round that is the objective, without dsh's instructions around it.
    pub fn request(&self) -> Cow<'_, str> {
        let objective = || {
            let mut lines = self.text.lines();
            let quoted = lines.find_map(|line| line.strip_prefix("Objective: "))?;
            serde_json::from_str::<String>(quoted).ok()
        };
        let objective = (self.sender == Sender::Goal).then(objective).flatten();
        objective.map_or(self.text.into(), Cow::from)
    }

    /// Whether it is a bare "continue", which is no new problem to work on.
    pub fn only_says_go_on(&self) -> bool {
        if !matches!(self.sender, Sender::User | Sender::Repeater) || self.text.len() > GO_ON_BYTES
        {
            return self.sender == Sender::Continue;
        }
        let letters = self
            .text
            .to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "");
        let without = |text: String, words: &str| {
            words
                .split(' ')
                .fold(text, |text, word| text.replace(word, ""))
        };
        let rest = without(letters.clone(), GO_ON);
        rest != letters && without(rest, POLITE).is_empty()
    }
}

/// Tells a person behind an unknown sender from a plugin that sends the agent on by itself: the plugin repeats its words.
#[derive(Default)]
pub struct UnknownPrompts(VecDeque<u64>);

impl UnknownPrompts {
    /// If an unknown sender opened the turn that starts with `inbound`, puts the likely sender in its place.
    pub fn identify(&mut self, inbound: &mut [Inbound], is_halted: bool) {
        if inbound.iter().any(|message| message.sender.asks()) {
            return;
        }
        // dsh puts the message that woke the agent after those that were waiting.
        let opener = inbound
            .iter_mut()
            .rfind(|message| message.sender != Sender::Context);
        let Some(opener) = opener.filter(|opener| opener.sender == Sender::Unknown) else {
            return;
        };
        let prompt = digest_of_words(opener.text);
        // "Continue" is what such plugins say. It is also what a halt tells a person to say, so it works once.
        opener.sender = Sender::Repeater;
        if !self.0.contains(&prompt) && (is_halted || !opener.only_says_go_on()) {
            opener.sender = Sender::User;
            self.0.truncate(REMEMBERED_PROMPTS - 1);
            self.0.push_front(prompt);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_sender_is_the_user_only_if_it_opened_the_turn_with_new_words() {
        use Sender::*;
        let mut prompts = UnknownPrompts::default();
        let mut identify = |senders: &[Sender], text| {
            let mut inbound =
                Vec::from_iter(senders.iter().map(|&sender| Inbound { sender, text }));
            prompts.identify(&mut inbound, false);
            Vec::from_iter(inbound.iter().map(|message| message.sender))
        };
        assert_eq!(identify(&[User, Unknown], "Build it"), [User, Unknown]);
        assert_eq!(identify(&[Unknown, Other], "Build it"), [Unknown, Other]);
        assert_eq!(identify(&[Unknown], "继续"), [Repeater]);
        assert_eq!(
            identify(&[Other, Unknown, Context], "Build it, try 1"),
            [Other, User, Context]
        );
        assert_eq!(identify(&[Unknown], "换个端口"), [User]);
        assert_eq!(identify(&[Unknown], "Build it, try 2"), [Repeater]);
    }

    #[test]
    fn only_a_bare_continue_is_no_new_problem() {
        let is_bare = |text| {
            Inbound {
                sender: Sender::User,
                text,
            }
            .only_says_go_on()
        };
        for text in [
            "continue",
            " Continue. ",
            "ok, please go on",
            "继续",
            "好的，继续吧！",
            "請繼續",
        ] {
            assert!(is_bare(text), "{text}");
        }
        for text in [
            "",
            "ok",
            "continue with port 4000",
            "继续，但换个端口",
            "don't continue",
        ] {
            assert!(!is_bare(text), "{text}");
        }
    }
}
