//! What a log of any version says happened.

use super::act::Act;
use super::output::Output;
use crate::model::{Finish, Route};
use crate::replay::report::TurnResult;
use crate::supervisor::inbound::Sender;
use crate::tools::call::Call;

pub enum Event {
    /// dsh loaded the conversation anew. If `inherited`, all that came before belongs to another.
    Restart {
        inherited: bool,
        time: i64,
    },
    Title(String),
    Route(Route),
    TurnStart {
        turn: u32,
        seq: u64,
        time: i64,
    },
    TurnEnd(TurnResult, Option<Act>),
    StepStart {
        turn: u32,
        step: u32,
        time: i64,
    },
    StepEnd,
    /// The time of what follows, within a step.
    Time(i64),
    /// The user has answered a request for approval, at this time.
    Approval(i64),
    /// dsh begins to replace older history with a summary.
    Compaction,
    Inbound(Message),
    /// Stream records, one a line and not yet parsed.
    Chunks(Vec<u8>),
    Finish(Finished),
    /// The attempt is over, with the message that it left, if any.
    Settle(Option<Stored>),
    Call(Box<LoggedCall>),
    Result(LoggedResult),
}

pub struct Message {
    pub sender: Sender,
    /// The conversation of the agent that sent it.
    pub from: Option<String>,
    pub text: String,
    /// What Backstop did by sending it.
    pub act: Option<Act>,
}

#[derive(Clone, Copy)]
pub struct Finished {
    pub finish: Finish,
    /// The breaker failed the attempt.
    pub was_cut: bool,
}

pub struct Stored {
    pub output: Output,
    pub route: Option<Route>,
    pub interrupted: bool,
    pub tokens: u32,
}

pub struct LoggedCall {
    pub id: String,
    /// For a call that `run_code` makes.
    pub parent: Option<String>,
    pub call: Call,
}

pub struct LoggedResult {
    pub id: String,
    pub output: String,
    pub is_error: bool,
    pub code: Option<String>,
}
