//! What came of a call.

use super::call::{Call, Kind};
use super::digest;

/// A call's result as the host reports it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome<'a> {
    /// The result's text as the model sees it.
    pub output: &'a str,
    pub is_error: bool,
    pub exit_code: Option<i32>,
    /// dsh's `error.info.code`.
    pub code: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Succeeded,
    Failed,
    /// Cancelled or refused by the user: as far as the gate goes, it never happened.
    Void,
}

/// A call and what came of it.
#[derive(Clone, Debug)]
pub struct Observation {
    pub call: Call,
    pub status: Status,
    /// Equal for results that are the same.
    pub result: u64,
    pub(super) failure: Option<String>,
}

impl Observation {
    pub fn new(call: Call, outcome: &Outcome) -> Self {
        let exited = call.kind == Kind::Shell
            && (outcome.exit_code.is_some_and(|code| code != 0)
                || crate::text::tail(outcome.output, 20).contains("[exit code: "));
        let status = if outcome.code.is_some_and(|code| code.contains("ABORTED")) {
            Status::Void
        } else if outcome.is_error || exited {
            Status::Failed
        } else {
            Status::Succeeded
        };
        Self {
            call,
            status,
            result: digest::text(outcome.output),
            failure: (status == Status::Failed).then(|| crate::text::one_line(outcome.output, 160)),
        }
    }
}
