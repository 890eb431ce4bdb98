//! The panel's endpoints. Requests and answers cross as JSON text.

use std::panic::{AssertUnwindSafe, catch_unwind};

use napi::bindgen_prelude::*;
use napi_derive::napi;
use serde_json::Value;

use super::conversation::Conversation;
use super::plugin::{Backstop, Shared};
use super::shapes::Route;
use super::side_call::SideCall;
use crate::model;
use crate::panel::{self, Response, control, envelope, trial};

/// Runs on a worker thread.
pub struct Later(Option<panel::Later<Value>>);

#[napi]
impl Task for Later {
    type Output = String;
    type JsValue = String;

    fn compute(&mut self) -> Result<String> {
        let answer = self
            .0
            .take()
            .and_then(|work| catch_unwind(AssertUnwindSafe(|| work.run())).ok());
        answer
            .map(|answer| answer.to_string())
            .ok_or_else(|| Error::from_reason("a panel endpoint panicked"))
    }

    fn resolve(&mut self, _: Env, answer: String) -> Result<String> {
        Ok(answer)
    }
}

#[napi]
pub struct Panel {
    shared: Shared,
    panel: panel::Panel,
}

#[napi]
impl Panel {
    #[napi(constructor, catch_unwind)]
    pub fn new(env: &Env, backstop: &Backstop) -> Self {
        let shared = backstop.shared.clone();
        Self {
            panel: shared.with(env, panel::Panel::new),
            shared,
        }
    }

    #[napi(catch_unwind)]
    pub fn call(&self, env: &Env, request: String) -> Either<String, AsyncTask<Later>> {
        match self
            .shared
            .with(env, |engine| self.panel.call(engine, &request))
        {
            Response::Now(answer) => Either::A(answer.to_string()),
            Response::Later(work) => Either::B(AsyncTask::new(Later(Some(work)))),
        }
    }

    #[napi(catch_unwind)]
    pub fn control(&self, env: &Env, request: String, conversation: &mut Conversation) -> String {
        let answer = self.shared.with(env, |engine| {
            control::control(engine, &mut conversation.inner, &request)
        });
        envelope(answer).to_string()
    }

    /// The call to carry out and pass to `closeTrial`, or else the answer.
    #[napi(catch_unwind)]
    pub fn open_trial(
        &self,
        env: &Env,
        request: String,
        default_route: Option<Route>,
    ) -> Either<String, SideCall> {
        let route = default_route.map(|Route { provider, model }| model::Route { provider, model });
        match self
            .shared
            .with(env, |engine| trial::open(engine, &request, route))
        {
            Ok(call) => Either::B(SideCall::new(self.shared.clone(), call)),
            Err(refusal) => Either::A(refusal.envelope().to_string()),
        }
    }

    #[napi(catch_unwind)]
    pub fn close_trial(
        &self,
        env: &Env,
        request: String,
        call: &mut SideCall,
        duration_ms: u32,
    ) -> Result<String> {
        let call = call
            .take()
            .ok_or_else(|| Error::from_reason("the trial is closed"))?;
        Ok(envelope(self.shared.with(env, |engine| {
            trial::close(engine, &request, call, duration_ms)
        }))
        .to_string())
    }
}
