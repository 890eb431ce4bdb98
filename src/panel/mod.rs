//! The host half of the web panel: named endpoints that take and give JSON.
//!
//! No endpoint takes a path. To add one, write a function from a [`Call`] and its input to an
//! [`Answer`], list it under `endpoints!`, and regenerate the page's types.

mod answer;
mod audit_reader;
pub mod control;
mod csv;
mod feed;
mod import;
mod logs;
mod scan;
mod settings;
#[cfg(test)]
mod tests;
pub mod trial;

use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::language::Language;
use crate::runtime::engine::Engine;
use crate::settings::store::Store;
pub use answer::{Answer, Later, Response, envelope};
use answer::{Output, Polled, Refusal, RefusalKind, Worded};

/// Routes requests by one list, from which the page's types are generated too.
macro_rules! endpoints {
    ($($name:literal => $endpoint:path,)*) => {
        fn route(call: Call, request: &Request) -> Answer<Response> {
            match request.endpoint.as_str() {
                $($name => $endpoint(call, request.input()?).map(Output::into_response),)*
                _ => Err(Refusal::new(RefusalKind::Request, "unknown endpoint")),
            }
        }

        #[cfg(test)]
        fn declare_endpoints(types: &mut tests::types::Types) {
            $(types.endpoint($name, $endpoint);)*
        }
    };
}

endpoints! {
    "settings" => settings::view,
    "check" => settings::check,
    "save" => settings::save,
    "exportSettings" => settings::export,
    "importSettings" => import::import,
    "summary" => feed::summary,
    "feed" => feed::feed,
    "exportFeed" => feed::export,
    "evidence" => logs::evidence,
    "requests" => logs::requests,
    "scan" => scan::scan,
}

/// What the page sends.
#[derive(Deserialize)]
struct Request<'a> {
    endpoint: String,
    language: Language,
    #[serde(borrow)]
    input: &'a RawValue,
}

impl<'a> Request<'a> {
    fn parse(json: &'a str) -> Answer<Self> {
        serde_json::from_str(json).map_err(|error| Refusal::new(RefusalKind::Request, error))
    }

    fn input<T: DeserializeOwned>(&self) -> Answer<T> {
        serde_json::from_str(self.input.get())
            .map_err(|error| Refusal::new(RefusalKind::Request, error))
    }
}

/// What an endpoint has to work with.
struct Call<'a> {
    panel: &'a Panel,
    engine: &'a mut Engine,
    /// The page's.
    language: Language,
}

impl Call<'_> {
    /// `work` gets the settings as they are now, and the page's language.
    fn later<T>(
        &self,
        work: impl FnOnce(&Store, Language) -> Answer<T> + Send + 'static,
    ) -> Later<T> {
        let (store, language) = (Arc::clone(&self.engine.store), self.language);
        Later::or_refusal(move || work(&store, language))
    }
}

pub struct Panel {
    cache: Arc<audit_reader::Cache>,
    scanner: scan::Scanner,
}

impl Panel {
    /// From now on the engine keeps in memory what the audit file leaves out.
    pub fn new(engine: &mut Engine) -> Self {
        engine.recent.get_or_insert_default();
        Self {
            cache: Arc::default(),
            scanner: scan::Scanner::default(),
        }
    }

    pub fn call(&self, engine: &mut Engine, json: &str) -> Response {
        engine.refresh();
        let answer = Request::parse(json).and_then(|request| {
            engine.ui_language.get_or_insert(request.language);
            let call = Call {
                panel: self,
                engine,
                language: request.language,
            };
            route(call, &request)
        });
        answer.unwrap_or_else(|refusal| Response::Now(refusal.envelope()))
    }
}
