//! What an endpoint gives back.

use serde::Serialize;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::decision::Decision;
use crate::language::Language;
use crate::settings::issue::Issue;

pub type Answer<T> = Result<T, Refusal>;

/// Work that waits for the disk or grows with the user's files, and so stays off dsh's event loop.
pub struct Later<T>(Box<dyn FnOnce() -> Answer<T> + Send>);

impl<T> Later<T> {
    pub(super) fn new(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self::or_refusal(|| Ok(work()))
    }

    pub(super) fn or_refusal(work: impl FnOnce() -> Answer<T> + Send + 'static) -> Self {
        Self(Box::new(work))
    }

    pub fn run(self) -> Answer<T> {
        self.0()
    }
}

pub enum Response {
    Now(Value),
    Later(Later<Value>),
}

/// A value, or the work that makes one.
pub(super) trait Output {
    type Value;

    fn into_response(self) -> Response;
}

impl<T: Serialize> Output for T {
    type Value = T;

    fn into_response(self) -> Response {
        Response::Now(envelope(Ok(self)))
    }
}

impl<T: Serialize + 'static> Output for Later<T> {
    type Value = T;

    fn into_response(self) -> Response {
        Response::Later(Later::or_refusal(|| Ok(json!(self.run()?))))
    }
}

/// What the page gets: `{ value }` or `{ error }`.
pub fn envelope(answer: Answer<impl Serialize>) -> Value {
    match answer {
        Ok(value) => json!({ "value": value }),
        Err(refusal) => refusal.envelope(),
    }
}

/// The answer to a request that the page repeats.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Polled<T> {
    pub cursor: String,
    /// Older records are still being read.
    pub partial: bool,
    /// Only if it has changed since the request's cursor.
    pub data: Option<T>,
}

impl<T: Serialize> Polled<T> {
    /// For data that is cheap to make anew each time.
    pub(super) fn whole(data: T, cursor: Option<String>) -> Self {
        let stamp = xxh3_64(json!(data).to_string().as_bytes()).to_string();
        Self {
            data: (cursor.as_ref() != Some(&stamp)).then_some(data),
            cursor: stamp,
            partial: false,
        }
    }
}

/// A decision with its wording in the page's language.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Worded<T> {
    #[serde(flatten)]
    item: T,
    what: String,
    why: String,
}

impl<T: AsRef<Decision>> Worded<T> {
    pub(super) fn new(item: T, language: Language) -> Self {
        Self {
            what: item.as_ref().what(language),
            why: item.as_ref().why(language),
            item,
        }
    }
}

/// Why a request was not carried out, in the page's language.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Refusal {
    kind: RefusalKind,
    message: String,
    issues: Vec<FieldIssue>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum RefusalKind {
    /// The page sent what no endpoint takes.
    Request,
    /// A setting has a wrong value.
    Invalid,
    /// The settings were saved elsewhere meanwhile.
    Conflict,
    /// The settings file has an error.
    Broken,
    Failed,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct FieldIssue {
    key: String,
    message: String,
}

impl Refusal {
    pub(super) fn new(kind: RefusalKind, message: impl ToString) -> Self {
        Self {
            kind,
            message: message.to_string(),
            issues: Vec::new(),
        }
    }

    pub fn envelope(self) -> Value {
        json!({ "error": self })
    }

    pub(super) fn invalid(issues: &[Issue], language: Language) -> Self {
        let all: Vec<_> = issues
            .iter()
            .map(|issue| issue.describe(language))
            .collect();
        let beside_field = |issue: &Issue| FieldIssue {
            key: issue.key.clone(),
            message: issue.flaw.describe(language),
        };
        Self {
            issues: issues.iter().map(beside_field).collect(),
            ..Self::new(RefusalKind::Invalid, all.join("\n"))
        }
    }
}
