//! One running plugin.

use std::cell::RefCell;
use std::rc::Rc;

use napi::bindgen_prelude::*;
use napi_derive::napi;
use serde_json::Value;

use super::conversation::Conversation;
use crate::language::Language;
use crate::runtime::engine::Engine;
use crate::runtime::files;
use crate::settings::Settings;

/// The engine, as every conversation holds it.
#[derive(Clone)]
pub struct Shared(pub Rc<RefCell<Engine>>);

impl Shared {
    /// Runs `work`, then prints whatever the engine has to say.
    pub fn with<T>(&self, env: &Env, work: impl FnOnce(&mut Engine) -> T) -> T {
        let (result, messages) = {
            let engine = &mut *self.0.borrow_mut();
            (work(engine), engine.take_messages())
        };
        for message in messages {
            // Nowhere is left to report that stderr failed.
            let _ = print(env, &message);
        }
        result
    }
}

fn print(env: &Env, message: &str) -> Result<()> {
    let console: Object = env.get_global()?.get_named_property("console")?;
    let error: Function<String, Unknown> = console.get_named_property("error")?;
    error.call(format!("dsh-backstop: {message}")).map(drop)
}

fn parse_config(json: &str) -> std::result::Result<Settings, Vec<String>> {
    let config: Value = serde_json::from_str(json).map_err(|error| vec![error.to_string()])?;
    let language = if config["language"] == "zh" {
        Language::Zh
    } else {
        Language::En
    };
    Settings::from_config(&config).map_err(|issues| {
        issues
            .iter()
            .map(|issue| issue.describe(language))
            .collect()
    })
}

/// What is wrong with the static config, a line for each key.
#[napi(catch_unwind)]
pub fn check_config(json: String) -> Vec<String> {
    parse_config(&json).err().unwrap_or_default()
}

#[napi]
pub struct Backstop {
    pub(super) shared: Shared,
}

#[napi]
impl Backstop {
    #[napi(constructor, catch_unwind)]
    pub fn new(env: &Env, config_json: String, dsh_home: Option<String>) -> Result<Self> {
        let config =
            parse_config(&config_json).map_err(|issues| Error::from_reason(issues.join("\n")))?;
        let shared = Shared(Rc::new(RefCell::new(Engine::new(
            config,
            &files::dsh_home(dsh_home.as_deref()),
        ))));
        shared.with(env, |engine| _ = engine.refresh());
        Ok(Self { shared })
    }

    #[napi(catch_unwind)]
    pub fn open(&self, session: String, is_subagent: bool, ancestors: Vec<String>) -> Conversation {
        Conversation::new(self.shared.clone(), session, is_subagent, ancestors)
    }
}
