//! What came of a call.

pub(super) mod cause;
pub(super) mod complaints;
pub(crate) mod findings;
mod history;
pub(super) mod markers;
mod mask;
pub(crate) mod measures;
mod refusal;
pub(crate) mod signature;
pub(crate) mod sites;
#[cfg(test)]
mod tests;
pub(crate) mod tool_error;
mod transient;

use self::complaints::Complaints;
use self::findings::Findings;
use self::markers::{Exit, JobNotice, Report};
use self::signature::Signature;
use self::sites::Shift;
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
    /// Equal for failures that give one reason for different files.
    pub(crate) refusal: Option<u64>,
    pub(crate) findings: Findings,
    /// It has started something, or asked after it, that has not ended yet.
    pub(crate) is_running: bool,
    /// The commit that a bisect or a rebase has come to.
    pub(crate) commit: Option<u64>,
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
        let output = &*markers::without_storage_notices(result.output);
        let result = &ToolResult { output, ..*result };
        let mut report = if call.runs_commands() {
            Report::new(output)
        } else {
            Report::plain(output)
        };
        report.exit = report.exit.or(result.exit_code.map(Exit::Code));
        if call.command.prints_exit
            && !result.is_error
            && matches!(report.exit, None | Some(Exit::Code(0)))
        {
            report.read_printed_exit();
        }
        let is_void = report.interrupted
            // On dsh 0.2 a plan review that the user dismisses is no error.
            || (result.is_error || call.kind == Kind::Plan)
                && markers::is_void(result.output, result.code)
            // A teammate's news ended the wait, and arrives as a message.
            || call.kind == Kind::AgentWait && result.output.contains(r#""timedOut":false"#);
        let (status, failure) = match Failure::of(&call, result, &report) {
            _ if is_void => (Status::Void, None),
            None => (Status::Succeeded, None),
            failure => (Status::Failed, failure),
        };
        let is_run = call.kind == Kind::Shell && call.command.purpose == Purpose::Run;
        let text = match status {
            // An edit that applies twice has done the same twice, however the tool shows the file.
            Status::Succeeded if call.kind.writes() => digest::text(""),
            _ if report.is_running => digest::text(report.body),
            Status::Succeeded if is_run => mask::without_run_times(output),
            _ => digest::text(output),
        };
        let ending = u64::from(result.exit_code.unwrap_or(0).cast_unsigned()) << 1
            | u64::from(result.is_error);
        let may_poll = call.kind != Kind::Read && !call.kind.writes();
        let timeless = may_poll.then(|| {
            mask::without_times(if report.is_running {
                report.body
            } else {
                output
            })
        });
        let walks = call.command.walks_history;
        Self {
            refusal: failure
                .as_ref()
                .and_then(|failure| refusal::digest(&call, failure)),
            findings: match status {
                Status::Succeeded if !report.is_running => Findings::new(&call, report.body),
                _ => Findings::NotSought,
            },
            is_running: report.is_running,
            commit: walks
                .then(|| history::commit_reached(&complaints::excerpt(output)))
                .flatten(),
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

    /// A copy that is small enough to keep, however much the call showed.
    pub(crate) fn without_lines(&self) -> Self {
        let mut copy = self.clone();
        if let Findings::Lines(lines) = &mut copy.findings {
            *lines = Default::default();
        }
        (copy.call.text.removed, copy.call.text.added) = Default::default();
        copy
    }

    /// Takes note of what the edits before a failed command say about its place.
    pub(crate) fn shifted(mut self, shift: Option<Shift>) -> Self {
        if let Some(Failure::Exited(signature) | Failure::Printed(signature)) = &mut self.failure {
            signature.sites.shift = shift;
        }
        self
    }

    /// Whether it has ended, and well.
    pub(crate) fn has_passed(&self) -> bool {
        self.status == Status::Succeeded && !self.is_running
    }

    /// Equal for results that differ in nothing but times, or for failures, in times and ids.
    pub(crate) fn outcome(&self) -> u64 {
        self.failure
            .as_ref()
            .map_or(self.timeless, |failure| failure.signature().digest())
    }

    /// Whether this is the failure of `earlier` again, with no sign of progress.
    pub(crate) fn fails_like(&self, earlier: &Self) -> bool {
        let (ours, theirs) = (&self.call, &earlier.call);
        if let (Some(Failure::Tool(now)), Some(Failure::Tool(then))) =
            (&self.failure, &earlier.failure)
        {
            let same_tool = ours.tool == theirs.tool;
            let same_object = ours
                .target
                .as_deref()
                .map_or(same_tool, |file| theirs.works_on(file));
            return same_object && now.signature.repeats(&then.signature)
                || same_tool && now.gist.is_some() && now.gist == then.gist;
        }
        let Some((now, then)) = self.command_failure().zip(earlier.command_failure()) else {
            return false;
        };
        if ours.command.subject != theirs.command.subject {
            return now.repeats(then) || now.shares_cause(then);
        }
        let is_same = if ours.identity == theirs.identity {
            now.repeats(then) && !now.passes_more_than(then)
        } else {
            now.retells(then)
        };
        (is_same || now.varies(then) && !now.passes_more_than(then))
            && !now.sites.has_moved_from(&then.sites)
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
        let is_error = result.is_error || tool_error::is_unflagged(call, result.output);
        let command = call.command;
        match report.exit {
            None | Some(Exit::Code(0)) if is_error => {
                Some(Self::Tool(ToolError::new(call, result.output, result.code)))
            }
            None | Some(Exit::Code(0)) if !runs_commands => None,
            None | Some(Exit::Code(0))
                if command.purpose == Purpose::Look && !complaints::is_shells_own(report.body) =>
            {
                None
            }
            None | Some(Exit::Code(0)) if tool_error::is_api_error(report.body) => {
                Some(Self::Printed(Signature::of_message(report.body, 0)))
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
