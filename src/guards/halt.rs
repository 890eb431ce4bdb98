//! How any guard ends a turn, and how that holds until a person speaks.

use super::{Context, ErrorCode, Interruption};
use crate::decision::Decision;
use crate::language::Language;

#[derive(Debug, Default)]
pub enum Halt {
    #[default]
    None,
    /// The present step is the model's last: every call is denied, and then the turn fails.
    LastWord(Interruption),
    /// The next attempt fails unsent.
    Due(Interruption),
    /// The turn has failed. Whatever else wakes the agent is kept in its history, and fails unsent too.
    Holding(Interruption),
}

impl Halt {
    pub fn is_active(&self) -> bool {
        !matches!(self, Self::None)
    }

    pub fn is_last_word(&self) -> bool {
        matches!(self, Self::LastWord(_))
    }

    pub fn is_holding(&self) -> bool {
        matches!(self, Self::Holding(_))
    }

    /// The last word gets one step, also if it calls tools.
    pub fn begin_step(&mut self) {
        if let Self::LastWord(error) = self {
            *self = Self::Due(error.clone());
        }
    }

    /// The error to fail the turn with now, if it is being ended.
    pub fn fail(&mut self, language: Language) -> Option<Interruption> {
        match self {
            Self::None => None,
            Self::LastWord(error) | Self::Due(error) => {
                let error = error.clone();
                *self = Self::Holding(error.clone());
                Some(error)
            }
            Self::Holding(error) => {
                let lead = language.pick(
                    "Still stopped, so this message waits for you. ",
                    "仍处于停止状态，这条消息会留到你回来再处理。",
                );
                let message = format!("{lead}{}", error.message);
                Some(Interruption {
                    message,
                    ..error.clone()
                })
            }
        }
    }
}

/// Whether the model gets one more step before its turn fails.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    AfterLastWord,
    AtOnce,
}

impl Context<'_> {
    /// Records `halt`, and ends the turn unless that is a dry run. `words` says what happened, in a given language.
    pub fn end_turn(
        &mut self,
        halt: Decision,
        code: ErrorCode,
        ending: Ending,
        words: impl Fn(Language) -> String,
    ) {
        let error = Interruption {
            mark: halt.mark(),
            code,
            message: words(self.user_language()),
            retry: None,
        };
        if ending == Ending::AtOnce {
            if self.record(halt) {
                self.state.halt = Halt::Due(error);
            }
            return;
        }
        let language = self.language();
        let ask = language.pick(
            "This is your last reply, and every tool call will be denied. Tell the user what you did and tried, what is in the way or left to do, and what you need from them.",
            "这是你的最后一条回复，所有工具调用都会被拦截。请告诉用户：你做了什么、试过什么，卡在哪里或还剩什么，需要用户提供什么。",
        );
        if let Some(notice) = self.instruct(halt, format!("[Backstop] {}\n{ask}", words(language)))
        {
            self.state.notices.push(notice);
            self.state.halt = Halt::LastWord(error);
        }
    }
}
