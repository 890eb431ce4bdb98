//! What came of a call.

mod complaints;
mod markers;
mod mask;
pub(super) mod signature;
#[cfg(test)]
mod tests;
pub(super) mod tool_error;

use self::complaints::Complaints;
use self::markers::{Exit, Report};
use self::signature::Signature;
use self::tool_error::ToolError;
use super::call::command::{Command, Probe, Purpose};
use super::call::{Call, Kind};
use super::digest;
use crate::text::head;

/// A tool's own message says what is wrong long before this.
const MESSAGE_CHARS: usize = 1000;
/// How `xargs` exits when the program that it ran has exited with 1.
const XARGS_FAILED: i32 = 123;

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
    /// The same, for results that differ only in times and durations.
    pub(super) timeless: u64,
    pub(super) is_error: bool,
    pub(super) failure: Option<Failure>,
}

#[derive(Clone, Debug)]
pub(super) enum Failure {
    /// The tool itself reported an error.
    Tool(ToolError),
    /// A command ended badly.
    Exited(Signature),
    /// A command exited with 0, but printed an error.
    Printed(Signature),
}

impl Observation {
    pub fn new(call: Call, outcome: &Outcome) -> Self {
        let report = if call.runs_commands() {
            Report::new(outcome.output)
        } else {
            Report::plain(outcome.output)
        };
        let is_void = report.interrupted
            || outcome.is_error && markers::is_void(outcome.output, outcome.code)
            // A teammate's news ended the wait, and arrives as a message.
            || call.tool == "wait_agent" && outcome.output.contains(r#""timedOut":false"#);
        let (status, failure) = match Failure::of(&call, outcome, &report) {
            _ if is_void => (Status::Void, None),
            None => (Status::Succeeded, None),
            failure => (Status::Failed, failure),
        };
        let text = digest::text(match status {
            // An edit that applies twice has done the same twice, however the tool shows the file.
            Status::Succeeded if call.kind == Kind::Write => "",
            _ if report.promoted => report.body,
            _ => outcome.output,
        });
        let ending = u64::from(outcome.exit_code.unwrap_or(0).cast_unsigned()) << 1
            | u64::from(outcome.is_error);
        let may_poll = !matches!(call.kind, Kind::Read | Kind::Write);
        let timeless = may_poll.then(|| mask::without_times(outcome.output));
        Self {
            call,
            status,
            result: digest::pair(text, ending),
            timeless: digest::pair(timeless.flatten().unwrap_or(text), ending),
            is_error: outcome.is_error,
            failure,
        }
    }

    pub(super) fn command_failure(&self) -> Option<&Signature> {
        match self.failure.as_ref()? {
            Failure::Tool(_) => None,
            Failure::Exited(signature) | Failure::Printed(signature) => Some(signature),
        }
    }
}

impl Failure {
    fn of(call: &Call, outcome: &Outcome, report: &Report) -> Option<Self> {
        let runs_commands = call.runs_commands();
        // `apply_patch` reports a patch that only partly applied as a success.
        let is_error = outcome.is_error
            || call.kind == Kind::Write && outcome.output.starts_with("Patch stopped after ");
        let command = call.command;
        match report.exit.or(outcome.exit_code.map(Exit::Code)) {
            None | Some(Exit::Code(0)) if is_error => {
                Some(Self::Tool(ToolError::new(call, outcome)))
            }
            None | Some(Exit::Code(0)) if !runs_commands || command.purpose == Purpose::Look => {
                None
            }
            None | Some(Exit::Code(0)) => {
                Signature::of_printed(report.body, command.piped).map(Self::Printed)
            }
            Some(Exit::Code(1 | XARGS_FAILED)) if only_says_no(command, report.body) => None,
            Some(exit) => {
                // With no output to go by, only the same command can fail in the same way.
                let silent = || match exit {
                    Exit::Code(code) => {
                        Signature::of_message(&format!("[exit code: {code}]"), command.subject)
                    }
                    Exit::Stopped(marker) => {
                        Signature::of_message(head(marker, MESSAGE_CHARS), command.subject)
                    }
                };
                Some(Self::Exited(
                    Signature::of_failed(report.body).unwrap_or_else(silent),
                ))
            }
        }
    }

    pub(super) fn signature(&self) -> &Signature {
        let (Self::Tool(ToolError { signature, .. })
        | Self::Exited(signature)
        | Self::Printed(signature)) = self;
        signature
    }
}

/// Whether a bad exit code is a probe's answer, and no failure of what ran before it.
fn only_says_no(command: Command, output: &str) -> bool {
    match command.probe {
        None => false,
        Some(_) if command.purpose != Purpose::Run => true,
        Some(Probe::Diff) => output.is_empty(),
        Some(Probe::Silent) => !Complaints::any_in(&complaints::excerpt(output)),
    }
}
