//! A side call's state machine: the shim asks it for requests and tells it the answers.

use napi_derive::napi;

use super::plugin::Shared;
use super::shapes::{self, Route};
use crate::effort::ModelInfo;
use crate::model::{self, Tokens};
use crate::supervisor::consultation;

#[napi(object)]
pub struct Request {
    pub system: String,
    pub prompt: String,
    pub effort: Option<String>,
    pub max_tokens: u32,
}

#[napi(object)]
pub struct Failure {
    pub code: String,
    pub message: String,
    pub status: Option<u32>,
}

#[napi(object)]
pub struct Answer {
    pub text: String,
    pub reasoning: String,
    pub finish: String,
    pub failure: Option<Failure>,
    pub input_tokens: u32,
    pub output_tokens: u32,
}

#[napi]
pub struct Consultation {
    shared: Shared,
    /// Gone once concluded, so that its text is freed without waiting for the collector.
    open: Option<consultation::Consultation>,
}

impl Consultation {
    pub(super) fn new(shared: Shared, open: consultation::Consultation) -> Self {
        Self {
            shared,
            open: Some(open),
        }
    }

    pub(super) fn take(&mut self) -> Option<consultation::Consultation> {
        self.open.take()
    }
}

#[napi]
impl Consultation {
    /// Whether the turn waits for it.
    #[napi(getter, catch_unwind)]
    pub fn blocks(&self) -> bool {
        self.open.as_ref().is_some_and(|open| open.blocks)
    }

    #[napi(getter, catch_unwind)]
    pub fn timeout_ms(&self) -> u32 {
        self.open.as_ref().map_or(0, |open| open.timeout_ms)
    }

    #[napi(getter, catch_unwind)]
    pub fn route(&self) -> Option<Route> {
        let model::Route { provider, model } = self.open.as_ref()?.route()?.clone();
        Some(Route { provider, model })
    }

    /// The next call to make, given the route's listed efforts and output limit.
    #[napi(catch_unwind)]
    pub fn request(&mut self, efforts: Vec<String>, max_tokens: Option<u32>) -> Option<Request> {
        let refused = &self.shared.0.borrow().refused_efforts;
        let model::Request {
            system,
            prompt,
            effort,
            max_tokens,
        } = self.open.as_mut()?.request(
            &ModelInfo {
                efforts,
                max_tokens,
            },
            refused,
        )?;
        Some(Request {
            system,
            prompt,
            effort,
            max_tokens,
        })
    }

    #[napi(catch_unwind)]
    pub fn hear(&mut self, answer: Answer) {
        let Some(open) = &mut self.open else { return };
        let answer = model::Answer {
            text: answer.text,
            reasoning: answer.reasoning,
            finish: shapes::finish(&answer.finish),
            failure: answer.failure.map(
                |Failure {
                     code,
                     message,
                     status,
                 }| model::Failure {
                    code,
                    message,
                    status,
                },
            ),
            tokens: Tokens {
                input: answer.input_tokens,
                output: answer.output_tokens,
            },
        };
        open.hear(&answer, &mut self.shared.0.borrow_mut().refused_efforts);
    }
}
