//! A side call: a question that Backstop puts to a model, outside the conversation.
//!
//! It is a state machine. The host asks it for the next prompt, makes that model call, and gives it
//! the answer, until there is no next prompt.

pub mod data;
pub mod effort;
pub mod opinion;
mod verdict;

use crate::decision::Cost;
use crate::model::{Answer, Finish, Route};
use effort::{Effort, ModelInfo, Need, RefusedEfforts};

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
}

pub struct SideCall<T> {
    pub task: T,
    /// For all of its model calls together.
    pub timeout_ms: u32,
    /// Holds the route, and the effort to send with the latest prompt.
    pub cost: Cost,
    effort: Effort,
}

impl<T: Task> SideCall<T> {
    /// With no route it asks nothing.
    pub fn new(task: T, route: Option<Route>, timeout_ms: u32) -> Self {
        Self {
            task,
            timeout_ms,
            cost: Cost {
                route,
                ..Cost::default()
            },
            effort: Effort::default(),
        }
    }

    pub fn next_prompt(&mut self, info: &ModelInfo, refused: &RefusedEfforts) -> Option<Prompt> {
        let route = self.cost.route.as_ref()?;
        let mut prompt = self.task.prompt()?;
        prompt.max_tokens = info.room(prompt.max_tokens);
        self.cost.effort = self.effort.choose(prompt.need, route, info, refused);
        self.cost.calls += 1;
        Some(prompt)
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
        let Some(route) = &cost.route else { return };
        cost.finish = answer.finish;
        cost.error = answer.failure.as_ref().map(|failure| failure.code.clone());
        cost.tokens.input = cost.tokens.input.saturating_add(answer.tokens.input);
        cost.tokens.output = cost.tokens.output.saturating_add(answer.tokens.output);
        if !self.effort.was_refused(answer, route, refused) {
            self.task.read(answer);
        }
    }
}
