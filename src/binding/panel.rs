//! The panel's endpoints. Requests and answers cross as JSON text.

use std::panic::{AssertUnwindSafe, catch_unwind};

use napi::bindgen_prelude::*;
use napi_derive::napi;
use serde_json::Value;

use super::conversation::Conversation;
use super::plugin::{Backstop, Shared};
use super::shapes::Route;
use super::side_call::SideCall;
use crate::guards::Pending;
use crate::model;
use crate::panel::{self, Answer, Response, control, envelope, trial};

fn run<T>(work: Option<panel::Later<T>>) -> Result<Answer<T>> {
    work.and_then(|work| catch_unwind(AssertUnwindSafe(|| work.run())).ok())
        .ok_or_else(|| Error::from_reason("a panel endpoint panicked"))
}

/// Runs on a worker thread.
pub struct Later(Option<panel::Later<Value>>);

#[napi]
impl Task for Later {
    type Output = String;
    type JsValue = String;

    fn compute(&mut self) -> Result<String> {
        Ok(envelope(run(self.0.take())?).to_string())
    }

    fn resolve(&mut self, _: Env, answer: String) -> Result<String> {
        Ok(answer)
    }
}

/// Prepares a trial on a worker thread.
pub struct Preparing(Option<panel::Later<Pending>>);

#[napi]
impl Task for Preparing {
    type Output = Answer<Pending>;
    type JsValue = Either<String, Trial>;

    fn compute(&mut self) -> Result<Self::Output> {
        run(self.0.take())
    }

    fn resolve(&mut self, _: Env, prepared: Self::Output) -> Result<Self::JsValue> {
        Ok(match prepared {
            Ok(call) => Either::B(Trial { call: Some(call) }),
            Err(refusal) => Either::A(refusal.envelope().to_string()),
        })
    }
}

/// Unlike a `SideCall`, it holds nothing that must stay on the event loop.
#[napi]
pub struct Trial {
    call: Option<Pending>,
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

    /// The trial to pass to `openTrial`, or else the answer.
    #[napi(catch_unwind)]
    pub fn prepare_trial(
        &self,
        env: &Env,
        request: String,
        default_route: Option<Route>,
    ) -> AsyncTask<Preparing> {
        let route = default_route.map(|Route { provider, model }| model::Route { provider, model });
        let work = self
            .shared
            .with(env, |engine| trial::prepare(engine, &request, route));
        AsyncTask::new(Preparing(Some(work)))
    }

    /// The call to carry out and pass to `closeTrial`.
    #[napi(catch_unwind)]
    pub fn open_trial(&self, trial: &mut Trial) -> Result<SideCall> {
        let call = trial
            .call
            .take()
            .ok_or_else(|| Error::from_reason("the trial is open"))?;
        Ok(SideCall::new(self.shared.clone(), call))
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
