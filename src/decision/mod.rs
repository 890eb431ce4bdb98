//! What a guard decided and why, as the chat, the audit file, the panel and replay all show it.

#[macro_use]
mod worded;
mod details;
mod followed;
mod mark;
mod no_answer;
mod reason;

use serde::{Deserialize, Serialize};

use crate::language::Language;
use crate::model::Channel;
pub use details::{Cost, Details, Excerpts, Score};
pub use followed::Followed;
pub use mark::{DENIAL_MARK, Mark};
pub use no_answer::NoAnswer;
pub use reason::{BreakerReason, GateReason, JudgeReason, Reason, RescueReason};

worded! {
    pub enum Guard {
        Gate = ("gate", "闸门"),
        Breaker = ("breaker", "熔断"),
        Rescue = ("rescue", "补救"),
        Judge = ("judge", "评审"),
    }
}

worded! {
    pub enum Mode {
        Off = ("off", "关闭"),
        /// Decides and records, and changes nothing.
        DryRun = ("dry run", "试运行"),
        On = ("on", "开启"),
    }
}

worded! {
    /// What a guard did or, in a dry run, would have done.
    pub enum Action {
        Trip = ("asked the three questions", "要求回答三问"),
        Deny = ("denied a call", "拦截调用"),
        /// The gate got its answers, or the user lifted it.
        Unlock = ("lifted the gate", "解除闸门"),
        Cut = ("cut the output and retried", "切断输出并重试"),
        Steer = ("sent one more step", "让模型再走一步"),
        Rework = ("sent the reply back", "退回重写"),
        /// The turn was ended with an error.
        Halt = ("ended the turn", "结束回合"),
        /// The fault stands, but the guard's budget is spent.
        GiveUp = ("stood down", "不再干预"),
        /// A side call found nothing to act on.
        Pass = ("let it pass", "放行"),
        /// The regular review of a long run. What follows from it is a decision of its own.
        Review = ("reviewed the work", "复查进展"),
    }
}

impl Action {
    /// Whether this starts an intervention. A denial is part of the trip before it.
    pub fn steps_in(self) -> bool {
        matches!(
            self,
            Self::Trip | Self::Cut | Self::Steer | Self::Rework | Self::Halt
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Decision {
    pub turn: u32,
    pub step: u32,
    #[serde(flatten)]
    pub reason: Reason,
    pub action: Action,
    pub dry_run: bool,
    /// The agent's model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(flatten)]
    pub details: Details,
}

impl AsRef<Self> for Decision {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Decision {
    pub fn guard(&self) -> Guard {
        self.reason.guard()
    }

    /// Whether Backstop ended the turn with an error.
    pub fn ends_turn(&self) -> bool {
        !self.dry_run && (self.action == Action::Halt || self.details.ends_turn)
    }

    /// What the guard did, or what it would have done.
    pub fn what(&self, language: Language) -> String {
        let lead = language.pick("would have ", "本会");
        let lead = (self.dry_run && self.action.steps_in()).then_some(lead);
        let action = if self.ends_turn() {
            Action::Halt
        } else {
            self.action
        };
        [lead.unwrap_or_default(), action.describe(language)].concat()
    }

    pub fn why(&self, language: Language) -> String {
        why(&self.reason, Some(self.action), &self.details, language)
    }

    /// The one line that the chat shows, which dsh puts behind the plugin's name.
    pub fn summary(&self, language: Language) -> String {
        let (what, why) = (self.what(language), self.why(language));
        let total = self.details.total.map(|total| {
            language.pick(
                format!(" (it scored {total})"),
                format!("（得 {total} 分）"),
            )
        });
        let (colon, total) = (language.pick(": ", "："), total.unwrap_or_default());
        let mut line = format!("{what}{colon}{why}{total}");
        if let Some(initial) = line.get_mut(..1) {
            initial.make_ascii_uppercase();
        }
        line
    }
}

/// The reason as a whole clause. A candidate of replay has no `action`.
pub fn why(
    reason: &Reason,
    action: Option<Action>,
    details: &Details,
    language: Language,
) -> String {
    let words = reason.describe(language);
    let subject = match details.channel {
        None => "",
        Some(Channel::Text) => language.pick("the reply ", "回复"),
        Some(Channel::Reasoning) => language.pick("the reasoning ", "思考"),
        Some(Channel::Arguments) => language.pick("a tool call ", "工具调用"),
    };
    if action == Some(Action::Review) {
        let found = match details.opinion {
            Some(true) => language.pick("it seemed stuck", "看起来卡住了"),
            Some(false) => language.pick("it was moving", "仍在推进"),
            None => language.pick("no answer came", "没有得到回答"),
        };
        return found.into();
    }
    if action == Some(Action::Pass) && reason.guard() != Guard::Judge {
        return language.pick(
            format!("it looked as if {subject}{words}, but that was not confirmed"),
            format!("疑似{subject}{words}，但未得到确认"),
        );
    }
    format!("{subject}{words}")
}

/// The word that serde gives a unit variant, so that it is spelled in one place.
pub fn word(variant: impl Serialize) -> String {
    match serde_json::to_value(variant) {
        Ok(serde_json::Value::String(word)) => word,
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn line(guard: &str, action: &str, reason: &str) -> Value {
        json!({"turn": 1, "step": 2, "guard": guard, "action": action, "reason": reason, "dryRun": false})
    }

    fn read(line: Value) -> Decision {
        from_value(line).unwrap()
    }

    #[test]
    fn one_word_is_read_as_the_reason_of_its_own_guard() {
        let reason = |guard| read(line(guard, "halt", "cycle")).reason;
        assert_eq!(reason("gate"), GateReason::Cycle.into());
        assert_eq!(reason("breaker"), BreakerReason::Cycle.into());
    }

    #[test]
    fn a_reason_that_this_release_lacks_is_kept_and_stands_for_itself() {
        let stored = line("gate", "trip", "from-the-future");
        let decision = read(stored.clone());
        assert_eq!(decision.guard(), Guard::Gate);
        assert_eq!(decision.why(Language::Zh), "from-the-future");
        assert_eq!(json!(decision), stored);
    }

    #[test]
    fn a_reason_of_the_breaker_makes_a_sentence_with_its_channel() {
        let mut decision = read(line("breaker", "cut", "cut-live"));
        (decision.details.channel, decision.dry_run) = (Some(Channel::Text), true);
        assert_eq!(
            decision.why(Language::En),
            "the reply was cut by Backstop at the time"
        );
        assert_eq!(decision.what(Language::Zh), "本会切断输出并重试");
    }
}
