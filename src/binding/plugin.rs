//! One running plugin.

use std::cell::RefCell;
use std::rc::Rc;

use napi::bindgen_prelude::*;
use napi_derive::napi;
use serde_json::{Value, json};

use super::conversation::Conversation;
use crate::files;
use crate::language::Language;
use crate::runtime::engine::Engine;
use crate::settings::Settings;
use crate::settings::reading::Reading;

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

fn parse_config(json: &str) -> std::result::Result<Settings, Vec<String>> {
    let config: Value = serde_json::from_str(json).map_err(|error| vec![error.to_string()])?;
    let language = Settings::from_config(&json!({ "language": config["language"] }))
        .map_or(Language::En, |settings| settings.language_for(Language::En));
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
        let shared = Shared(
            Rc::new(RefCell::new(Engine::new(
                config,
                &files::dsh_home(dsh_home.as_deref()),
            ))),
            Rc::default(),
        );
        let given: Value = serde_json::from_str(&config_json).unwrap_or_default();
        // `judge: false` is a key too, and a heading with nothing under it is none.
        shared.0.borrow_mut().config_sets_judge = given
            .as_object()
            .is_some_and(|given| Reading::of_map(given).sets_a_key_of("judge"));
        shared.with(env, Engine::start_thread);
        Ok(Self { shared })
    }

    /// Waits until every audit line is written, and the settings have been read as they are now.
    #[napi(catch_unwind)]
    pub fn settle(&self, env: &Env) {
        self.shared.with(env, Engine::settle);
    }

    /// Settles, and ends the thread that reads and writes the files.
    #[napi(catch_unwind)]
    pub fn close(&self, env: &Env) {
        self.shared.with(env, Engine::stop_thread);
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
