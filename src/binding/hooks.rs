//! The check that dsh calls our hooks.

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::plugin::{Backstop, Shared};
use crate::hooks::{Hook, Hooks};
use crate::runtime::engine::Engine;

#[napi]
pub struct HookCheck(Shared);

#[napi]
impl HookCheck {
    #[napi(constructor, catch_unwind)]
    pub fn new(backstop: &Backstop, dsh_version: Option<String>) -> Self {
        backstop.shared.0.borrow_mut().hooks = Hooks::new(dsh_version);
        Self(backstop.shared.clone())
    }

    /// The hooks to report on.
    #[napi(catch_unwind)]
    pub fn names(&self) -> Vec<&'static str> {
        Hook::ALL.iter().map(|hook| hook.name).collect()
    }

    #[napi(catch_unwind)]
    pub fn fired(&self, env: &Env, name: String) {
        self.0.with(env, |engine| engine.hooks.note_fired(name));
    }

    /// A whole turn has run, and the session's log has never shown a step.
    #[napi(catch_unwind)]
    pub fn missed_log(&self, env: &Env) {
        self.0.with(env, Engine::note_missed_log);
    }

    /// An event of the session's log, from a turn that began after we were loaded and has had a step.
    #[napi(catch_unwind)]
    pub fn logged(&self, env: &Env, event: String, outcome: String) {
        self.0
            .with(env, |engine| engine.check_hooks(&event, &outcome));
    }
}
