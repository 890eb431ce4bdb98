//! One running plugin.

use std::cell::RefCell;
use std::rc::Rc;

use napi::bindgen_prelude::*;
use napi_derive::napi;
use serde_json::{Value, json};

use super::conversation::Conversation;
use crate::files;
use crate::runtime::engine::Engine;
use crate::settings::config::Config;

type Listener = FunctionRef<String, ()>;

/// The engine, as every conversation holds it, and who is to hear of its decisions.
#[derive(Clone)]
pub struct Shared(pub Rc<RefCell<Engine>>, Rc<RefCell<Option<Listener>>>);

impl Shared {
    /// Runs `work`, then passes on whatever the engine has to say.
    pub fn with<T>(&self, env: &Env, work: impl FnOnce(&mut Engine) -> T) -> T {
        let (result, messages, announcements) = {
            let engine = &mut *self.0.borrow_mut();
            (
                work(engine),
                engine.take_messages(),
                std::mem::take(&mut engine.announcements),
            )
        };
        for message in messages {
            // Nowhere is left to report that stderr failed.
            let _ = print(env, &message);
        }
        for announcement in announcements {
            // The decision stands, whether or not anyone hears of it.
            let _ = self.announce(env, json!(announcement).to_string());
        }
        result
    }

    fn announce(&self, env: &Env, json: String) -> Result<()> {
        match &*self.1.borrow() {
            Some(listener) => listener.borrow_back(env)?.call(json),
            None => Ok(()),
        }
    }
}

fn print(env: &Env, message: &str) -> Result<()> {
    let console: Object = env.get_global()?.get_named_property("console")?;
    let error: Function<String, Unknown> = console.get_named_property("error")?;
    error.call(format!("dsh-backstop: {message}")).map(drop)
}

#[napi]
pub struct Backstop {
    pub(super) shared: Shared,
}

#[napi]
impl Backstop {
    #[napi(constructor, catch_unwind)]
    pub fn new(
        env: &Env,
        config_json: String,
        dsh_home: Option<String>,
        row_json: Option<String>,
    ) -> Self {
        let config = serde_json::from_str(&config_json).unwrap_or(Value::String(config_json));
        let row = row_json.and_then(|json| serde_json::from_str(&json).ok());
        let config = Config::of_row(&config, &row.unwrap_or_default());
        let engine = Engine::new(config, &files::dsh_home(dsh_home.as_deref()));
        let shared = Shared(Rc::new(RefCell::new(engine)), Rc::default());
        shared.with(env, Engine::start_threads);
        Self { shared }
    }

    /// Waits until every audit line is written, and the settings have been read as they are now.
    #[napi(catch_unwind)]
    pub fn settle(&self, env: &Env) {
        self.shared.with(env, Engine::settle);
    }

    /// Waits until every audit line is written, and ends the threads that read and write the files.
    #[napi(catch_unwind)]
    pub fn close(&self, env: &Env) {
        self.shared.with(env, Engine::stop_threads);
    }

    /// `listener` gets each decision as JSON, in the middle of a hook, and must not call the addon.
    #[napi(catch_unwind, ts_args_type = "listener?: (json: string) => void")]
    pub fn listen(&self, listener: Option<Listener>) {
        self.shared.1.replace(listener);
    }

    #[napi(catch_unwind)]
    pub fn open(&self, session: String, is_subagent: bool, ancestors: Vec<String>) -> Conversation {
        Conversation::new(self.shared.clone(), session, is_subagent, ancestors)
    }
}
