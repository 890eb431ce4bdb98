//! What came of a call.

pub(super) mod complaints;
mod markers;
mod mask;
pub(crate) mod signature;
#[cfg(test)]
mod tests;
pub(crate) mod tool_error;
mod transient;

use self::complaints::Complaints;
use self::markers::{Exit, JobNotice, Report};
use self::signature::Signature;
use self::tool_error::ToolError;
use super::call::{Arg, Call};
use super::catalogue::Kind;
use super::command::{Command, Probe, Purpose};
use super::digest;
use crate::text::head;

/// A tool's own message says what is wrong long before this.
const MESSAGE_CHARS: usize = 1000;
/// How `xargs` exits when the program that it ran has exited with 1.
const XARGS_FAILED: i32 = 123;

/// A call's result as the host reports it.
#[derive(Clone, Copy, Debug, Default)]
pub struct ToolResult<'a> {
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
    /// Cancelled or refused by the user: the guards leave it out.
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
    pub(crate) timeless: u64,
    pub(crate) is_error: bool,
    pub(crate) failure: Option<Failure>,
}

#[derive(Clone, Debug)]
pub(crate) enum Failure {
    /// The tool itself reported an error.
    Tool(ToolError),
    /// A command ended badly.
    Exited(Signature),
    /// A command exited with 0, but printed an error.
    Printed(Signature),
}

impl Observation {
    pub fn new(call: Call, result: &ToolResult) -> Self {
        let report = if call.runs_commands() {
            Report::new(result.output)
        } else {
            Report::plain(result.output)
        };
        let is_void = report.interrupted
            || result.is_error && markers::is_void(result.output, result.code)
            // A teammate's news ended the wait, and arrives as a message.
            || call.kind == Kind::AgentWait && result.output.contains(r#""timedOut":false"#);
        let (status, failure) = match Failure::of(&call, result, &report) {
            _ if is_void => (Status::Void, None),
            None => (Status::Succeeded, None),
            failure => (Status::Failed, failure),
        };
        let text = digest::text(match status {
            // An edit that applies twice has done the same twice, however the tool shows the file.
            Status::Succeeded if call.kind.writes() => "",
            _ if report.promoted => report.body,
            _ => result.output,
        });
        let ending = u64::from(result.exit_code.unwrap_or(0).cast_unsigned()) << 1
            | u64::from(result.is_error);
        let may_poll = call.kind != Kind::Read && !call.kind.writes();
        let timeless = may_poll.then(|| mask::without_times(result.output));
        Self {
            call,
            status,
            result: digest::pair(text, ending),
            timeless: digest::pair(timeless.flatten().unwrap_or(text), ending),
            is_error: result.is_error,
            failure,
        }
    }

    /// What a message says of a background command that has ended, as if it had run in the foreground.
    pub fn of_job_notice(text: &str) -> Option<Self> {
        let notice = JobNotice::new(text)?;
        let call = Call::new(notice.tool, [("command", Arg::Text(notice.command))]);
        let result = ToolResult {
            output: notice.output.unwrap_or(""),
            exit_code: Some(notice.exit_code),
            ..ToolResult::default()
        };
        // Without its output, one failure cannot be told from another. Reading the job will tell.
        let is_told = notice.output.is_some() || notice.exit_code == 0;
        (call.kind == Kind::Shell && is_told).then(|| Self::new(call, &result))
    }

    /// Whether it failed in a way that may go away by itself, such as a 503, a timeout or a lock.
    pub fn fails_in_passing(&self) -> bool {
        let failure = self.failure.as_ref();
        failure.is_some_and(|failure| failure.signature().transient)
    }

    pub(crate) fn command_failure(&self) -> Option<&Signature> {
        match self.failure.as_ref()? {
            Failure::Tool(_) => None,
            Failure::Exited(signature) | Failure::Printed(signature) => Some(signature),
        }
    }
}

impl Failure {
    fn of(call: &Call, result: &ToolResult, report: &Report) -> Option<Self> {
        let runs_commands = call.runs_commands();
        // A patch that only partly applied is reported as a success.
        let is_error = result.is_error
            || call.kind.writes() && result.output.starts_with("Patch stopped after ");
        let command = call.command;
        match report.exit.or(result.exit_code.map(Exit::Code)) {
            None | Some(Exit::Code(0)) if is_error => {
                Some(Self::Tool(ToolError::new(call, result)))
            }
            None | Some(Exit::Code(0)) if !runs_commands || command.purpose == Purpose::Look => {
                None
            }
            None | Some(Exit::Code(0)) => {
                Signature::of_printed(report.body, command.hides_exit).map(Self::Printed)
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
                let mut signature = Signature::of_failed(report.body).unwrap_or_else(silent);
                if let Exit::Stopped(marker) = exit {
                    signature.stopped_by(marker);
                }
                Some(Self::Exited(signature))
            }
        }
    }

    pub(crate) fn signature(&self) -> &Signature {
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
