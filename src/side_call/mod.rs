//! A side call: a question that Backstop puts to a model, outside the conversation.
//!
//! It is a state machine. The host asks it for the next prompt, makes that model call, and gives it
//! the answer, until there is no next prompt.

pub mod data;
pub mod effort;
pub mod opinion;
pub mod tokens;
mod verdict;

use crate::decision::{Cost, NoAnswer};
use crate::model::{Answer, Finish, Route};
use crate::safe_text::shown;
use effort::{Effort, ModelInfo, Need, RefusedEfforts};

/// Enough for a provider's message and its request id. More is an HTML page.
const ERROR_CHARS: usize = 300;

/// One model call for the host to make.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prompt {
    pub system: String,
    pub message: String,
    pub need: Need,
    pub max_tokens: u32,
}

/// What a side call is to find out.
pub trait Task {
    /// What to ask next, or `None` once the matter is settled.
    fn prompt(&self) -> Option<Prompt>;

    /// Takes whatever arrived for the last prompt.
    fn read(&mut self, answer: &Answer);

    /// How long to wait before the next prompt is sent.
    fn pause_ms(&self) -> u32 {
        0
    }
}

pub struct SideCall<T> {
    pub task: T,
    /// For all of its model calls together.
    pub timeout_ms: u32,
    /// The longest wait for more output.
    pub silence_ms: u32,
    /// Holds the route, and the effort to send with the latest prompt.
    pub cost: Cost,
    effort: Effort,
    /// An estimate for the latest prompt.
    prompt_tokens: u32,
    /// Why the latest model call gave no answer, if it gave none. A cancel has no cause.
    pub no_answer: Option<NoAnswer>,
}

impl<T: Task> SideCall<T> {
    /// With no route it asks nothing.
    pub fn new(task: T, route: Option<Route>, timeout_ms: u32) -> Self {
        Self {
            task,
            timeout_ms,
            silence_ms: timeout_ms,
            cost: Cost {
                route,
                ..Cost::default()
            },
            effort: Effort::default(),
            prompt_tokens: 0,
            no_answer: None,
        }
    }

    pub fn next_prompt(&mut self, info: &ModelInfo, refused: &RefusedEfforts) -> Option<Prompt> {
        let route = self.cost.route.as_ref()?;
        let mut prompt = self.task.prompt()?;
        prompt.max_tokens = info.room(prompt.max_tokens);
        self.cost.effort = self.effort.choose(prompt.need, route, info, refused);
        self.cost.calls += 1;
        self.prompt_tokens = tokens::estimate(&prompt.system) + tokens::estimate(&prompt.message);
        Some(prompt)
    }

    /// The host has stopped waiting, at one of the two limits.
    pub fn time_out(&mut self) {
        self.no_answer = Some(NoAnswer::Timeout);
    }

    /// Nobody waits for it any more. If it was still under way, its cost says so.
    pub fn abandon(&mut self) {
        if self.task.prompt().is_some() {
            self.cost.finish = Finish::Aborted;
        }
    }

    /// A refused effort is no answer to the task, so the same prompt is then given again.
    pub fn read(&mut self, answer: &Answer, refused: &mut RefusedEfforts) {
        let cost = &mut self.cost;
        let Some(route) = cost.route.clone() else {
            return;
        };
        cost.finish = answer.finish;
        let failure = answer.failure.as_ref();
        cost.error = failure.map(|failure| failure.code.clone());
        cost.error_words = failure.map(|failure| shown(&failure.message, ERROR_CHARS));
        tokens::count(cost, answer, self.prompt_tokens);
        self.no_answer = match answer.finish {
            Finish::Stop | Finish::ToolCalls => Some(NoAnswer::Unreadable),
            Finish::MaxTokens => Some(NoAnswer::Cap),
            Finish::Error => Some(failure.map_or(NoAnswer::Failed, NoAnswer::of)),
            Finish::Aborted => None,
        };
        if !self.effort.was_refused(answer, &route, refused) {
            self.task.read(answer);
        }
    }
}
