//! A side call's state machine: the shim asks it for prompts and tells it the answers.

use napi_derive::napi;

use super::plugin::Shared;
use super::shapes::{self, Route};
use crate::guards::Pending;
use crate::model::{self, Tokens};
use crate::side_call::Task;
use crate::side_call::effort::ModelInfo;

#[napi(object)]
pub struct Prompt {
    pub system: String,
    pub message: String,
    pub effort: Option<String>,
    pub max_tokens: u32,
}

#[napi(object)]
pub struct Failure {
    pub code: String,
    pub message: String,
    pub status: Option<u32>,
    pub provider_retry_after_ms: Option<u32>,
}

#[napi(object)]
pub struct Answer {
    pub text: String,
    pub reasoning: String,
    pub finish: String,
    pub failure: Option<Failure>,
    pub input_tokens: u32,
    pub cached_tokens: Option<u32>,
    pub output_tokens: u32,
}

#[napi]
pub struct SideCall {
    shared: Shared,
    /// Gone once concluded, so that its text is freed without waiting for the collector.
    open: Option<Pending>,
}

impl SideCall {
    pub(super) fn new(shared: Shared, open: Pending) -> Self {
        Self {
            shared,
            open: Some(open),
        }
    }

    pub(super) fn take(&mut self) -> Option<Pending> {
        self.open.take()
    }
}

#[napi]
impl SideCall {
    /// Whether the turn waits for it.
    #[napi(getter, catch_unwind)]
    pub fn blocks(&self) -> bool {
        self.open.as_ref().is_some_and(|open| open.blocks)
    }

    #[napi(getter, catch_unwind)]
    pub fn timeout_ms(&self) -> u32 {
        self.open.as_ref().map_or(0, |open| open.call.timeout_ms)
    }

    /// The longest wait for more output.
    #[napi(getter, catch_unwind)]
    pub fn silence_ms(&self) -> u32 {
        self.open.as_ref().map_or(0, |open| open.call.silence_ms)
    }

    /// How long to wait before asking for the next prompt.
    #[napi(getter, catch_unwind)]
    pub fn pause_ms(&self) -> u32 {
        self.open
            .as_ref()
            .map_or(0, |open| open.call.task.pause_ms())
    }

    #[napi(catch_unwind)]
    pub fn time_out(&mut self) {
        if let Some(open) = &mut self.open {
            open.call.time_out();
        }
    }

    #[napi(getter, catch_unwind)]
    pub fn route(&self) -> Option<Route> {
        let model::Route { provider, model } = self.open.as_ref()?.call.cost.route.clone()?;
        Some(Route { provider, model })
    }

    /// The next call to make, given the route's listed efforts and output limit.
    #[napi(catch_unwind)]
    pub fn next_prompt(&mut self, efforts: Vec<String>, max_tokens: Option<u32>) -> Option<Prompt> {
        let refused = &self.shared.0.borrow().refused_efforts;
        let call = &mut self.open.as_mut()?.call;
        let prompt = call.next_prompt(
            &ModelInfo {
                efforts,
                max_tokens,
            },
            refused,
        )?;
        Some(Prompt {
            system: prompt.system,
            message: prompt.message,
            effort: call.cost.effort.clone(),
            max_tokens: prompt.max_tokens,
        })
    }

    #[napi(catch_unwind)]
    pub fn read(&mut self, answer: Answer) {
        let Some(open) = &mut self.open else { return };
        let answer = model::Answer {
            text: answer.text,
            reasoning: answer.reasoning,
            finish: shapes::finish(&answer.finish),
            failure: answer.failure.map(|failure| model::Failure {
                code: failure.code,
                message: failure.message,
                status: failure.status,
                retry_after_ms: failure.provider_retry_after_ms,
            }),
            tokens: Tokens {
                input: answer.input_tokens,
                cached: answer.cached_tokens.unwrap_or_default(),
                output: answer.output_tokens,
            },
        };
        open.call
            .read(&answer, &mut self.shared.0.borrow_mut().refused_efforts);
    }
}
