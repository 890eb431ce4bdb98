//! The host half of the web panel: named endpoints that take and give JSON.
//!
//! No endpoint takes a path. To add one, write a function from its request to an [`Answer`], name
//! it in [`Panel::call`], and give its types in `panel/api.ts`.

mod csv;
mod feed;
mod import;
mod scan;
mod settings;
#[cfg(test)]
mod tests;
pub mod trial;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::language::Language;
use crate::runtime::engine::Engine;
use crate::settings::issue::Issue;

pub type Answer = Result<Value, Refusal>;

pub enum Response {
    Now(Value),
    /// Work that grows with the user's files, and so stays off dsh's event loop.
    Later(Box<dyn FnOnce() -> Value + Send>),
}

/// Why a request was not carried out, in the page's language.
#[derive(Debug, Serialize)]
pub struct Refusal {
    kind: &'static str,
    message: String,
    issues: Vec<FieldIssue>,
}

#[derive(Debug, Serialize)]
struct FieldIssue {
    key: String,
    message: String,
}

impl Refusal {
    pub fn new(kind: &'static str, message: impl ToString) -> Self {
        Self {
            kind,
            message: message.to_string(),
            issues: Vec::new(),
        }
    }

    fn invalid(issues: &[Issue], language: Language) -> Self {
        let all: Vec<_> = issues
            .iter()
            .map(|issue| issue.describe(language))
            .collect();
        let beside_field = |issue: &Issue| FieldIssue {
            key: issue.key.clone(),
            message: issue.problem.describe(language),
        };
        Self {
            issues: issues.iter().map(beside_field).collect(),
            ..Self::new("invalid", all.join("\n"))
        }
    }
}

/// What the page sends.
#[derive(Deserialize)]
pub struct Request {
    endpoint: String,
    language: Language,
    input: Value,
}

impl Request {
    pub fn parse(json: &str) -> Result<Self, Refusal> {
        serde_json::from_str(json).map_err(|error| Refusal::new("request", error))
    }

    fn input<T: DeserializeOwned>(&self) -> Result<T, Refusal> {
        T::deserialize(&self.input).map_err(|error| Refusal::new("request", error))
    }
}

/// What the page gets: `{ value }` or `{ error }`.
pub fn envelope(answer: Answer) -> Value {
    match answer {
        Ok(value) => Value::from_iter([("value", value)]),
        Err(refusal) => json!({ "error": refusal }),
    }
}

pub struct Panel {
    reader: feed::Reader,
    scanner: scan::Scanner,
}

impl Panel {
    /// From now on the engine keeps in memory what the audit file leaves out.
    pub fn new(engine: &mut Engine) -> Self {
        engine.recent.get_or_insert_default();
        Self {
            reader: feed::Reader::default(),
            scanner: scan::Scanner::default(),
        }
    }

    pub fn call(&self, engine: &mut Engine, json: &str) -> Response {
        engine.refresh();
        let reply = Request::parse(json).and_then(|request| self.route(engine, &request));
        reply.unwrap_or_else(|refusal| Response::Now(envelope(Err(refusal))))
    }

    fn route(&self, engine: &mut Engine, request: &Request) -> Result<Response, Refusal> {
        let language = request.language;
        let now = |answer| Response::Now(envelope(answer));
        Ok(match request.endpoint.as_str() {
            "settings" => now(settings::view(engine, request.input()?, language)),
            "check" => now(settings::check(engine, request.input()?, language)),
            "save" => now(settings::save(engine, request.input()?, language)),
            "exportSettings" => now(settings::export(engine, request.input()?, language)),
            "importSettings" => now(import::import(engine, request.input()?, language)),
            "summary" => self.reader.summary(engine, request.input()?),
            "feed" => self.reader.feed(engine, request.input()?),
            "exportFeed" => self.reader.export(engine, request.input()?),
            "scan" => now(self.scanner.call(engine, request.input()?, language)),
            _ => return Err(Refusal::new("request", "unknown endpoint")),
        })
    }
}
