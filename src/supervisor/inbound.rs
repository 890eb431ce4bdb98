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
    /// Another agent. On dsh 0.2 a subagent can get its task this way.
    Agent,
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
            ("agent-message", _) => Self::Agent,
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

/// Ways of saying only that the work is to go on, without spaces.
const GO_ON: &str = "continue goon keepgoing carryon goahead proceed resume 继续 繼續 接着 接著";
/// Words that add nothing to that.
const POLITE: &str =
    "please pls okay ok yes just working thanks 好的 好 嗯 请 請 你 吧 啊 呀 做 干 来 执行 一下";
/// No longer message is only that.
const GO_ON_BYTES: usize = 60;

impl Inbound<'_> {
    /// Whether it is a bare "continue", which is no new problem to work on.
    pub fn only_says_go_on(&self) -> bool {
        if self.sender != Sender::User || self.text.len() > GO_ON_BYTES {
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

#[cfg(test)]
mod tests {
    use super::*;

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
