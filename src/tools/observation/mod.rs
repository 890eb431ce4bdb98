//! What came of a call.

mod cause;
pub(super) mod complaints;
mod failure;
mod findings;
pub(super) mod markers;
mod mask;
mod place;
mod signature;
pub(super) mod tally;
#[cfg(test)]
mod tests;
mod tool_error;
mod transient;

pub(crate) use self::failure::{Failure, FailureSource};
pub(crate) use self::findings::Findings;
use self::markers::{Exit, JobNotice, Marked};
use self::signature::Rerun;
use super::call::{Arg, Call};
use super::catalogue::Kind;
use super::digest;

/// A longer output of a run is not searched for its times, so that a large result stays cheap.
const RUN_BYTES: usize = 32 << 10;
/// The answer to a poll is short.
const STATUS_BYTES: usize = 2 << 10;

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
    /// Equal for results that differ in nothing but times, or for failures, in times and ids.
    pub(crate) gist: u64,
    pub(crate) is_error: bool,
    pub(crate) failure: Option<Failure>,
    pub(crate) findings: Findings,
    /// It has started something, or asked after it, that has not ended yet.
    pub(crate) is_running: bool,
    /// It is a job's notice, and no call that the agent has just made.
    pub(crate) is_notice: bool,
}

impl Observation {
    pub fn new(call: Call, result: &ToolResult) -> Self {
        let output = &*markers::without_storage_notices(result.output);
        let result = &ToolResult { output, ..*result };
        let mut marked = match call.runs_commands() {
            true => Marked::new(output),
            false => Marked::plain(output),
        };
        marked.exit = marked.exit.or(result.exit_code.map(Exit::Code));
        if call.command.prints_exit
            && !result.is_error
            && matches!(marked.exit, None | Some(Exit::Code(0)))
        {
            marked.read_printed_exit();
        }
        let (status, failure) = match Failure::of(&call, result, &marked) {
            _ if marked.interrupted || is_void(&call, result) => (Status::Void, None),
            None => (Status::Succeeded, None),
            failure => (Status::Failed, failure),
        };
        let text = match status {
            // An edit that applies twice has done the same twice, however the tool shows the file.
            Status::Succeeded if call.kind.writes() => "",
            // Each job has another id.
            _ if marked.is_running => marked.body,
            _ => output,
        };
        let exit_code = u64::from(result.exit_code.unwrap_or(0).cast_unsigned());
        Self {
            status,
            result: digest::pair(
                digest::text(text),
                exit_code << 1 | u64::from(result.is_error),
            ),
            gist: match &failure {
                Some(failure) => failure.signature.digest(),
                None if may_show_a_clock(&call, text) => mask::without_times(text),
                None => digest::text(text),
            },
            is_error: result.is_error,
            failure,
            findings: match status {
                Status::Succeeded => Findings::new(&call, marked.body),
                _ => Findings::NotSought,
            },
            is_running: marked.is_running,
            is_notice: false,
            call,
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
        let mut seen = (call.kind == Kind::Shell).then(|| Self::new(call, &result))?;
        seen.is_notice = true;
        if let (Some(failure), None) = (&mut seen.failure, notice.output) {
            failure.source = FailureSource::Notice;
        }
        Some(seen)
    }

    /// How it is known that it failed, if it did.
    pub(crate) fn failure_source(&self) -> Option<FailureSource> {
        self.failure.as_ref().map(|failure| failure.source)
    }

    /// Whether it failed in a way that may go away by itself, such as a 503, a timeout or a lock.
    pub fn is_transient(&self) -> bool {
        let failure = self.failure.as_ref();
        failure.is_some_and(|failure| failure.is_transient)
    }

    /// A copy that is small enough to keep, however much the call showed.
    pub(crate) fn without_lines(&self) -> Self {
        let mut copy = self.clone();
        if let Findings::Lines(lines) = &mut copy.findings {
            *lines = Default::default();
        }
        copy
    }

    /// Whether it has ended, and well.
    pub(crate) fn has_passed(&self) -> bool {
        self.status == Status::Succeeded && !self.is_running
    }

    /// Equal for one call with one outcome, however long it waited.
    pub(crate) fn key(&self) -> u64 {
        let call = &self.call;
        let waits = call.waits || call.kind.polls();
        digest::pair(
            if waits {
                call.command.subject
            } else {
                call.identity
            },
            self.gist,
        )
    }

    /// Whether both have failed, and name different lines or positions.
    pub(crate) fn fails_elsewhere_than(&self, earlier: &Self) -> bool {
        let failures = self.failure.as_ref().zip(earlier.failure.as_ref());
        failures.is_some_and(|(now, then)| now.signature.place.differs_from(&then.signature.place))
    }

    /// Whether this is the failure of `earlier` again, with no sign of progress.
    pub(crate) fn fails_like(&self, earlier: &Self) -> bool {
        let Some((now, then)) = self.failure.as_ref().zip(earlier.failure.as_ref()) else {
            return false;
        };
        let (ours, theirs) = (&self.call, &earlier.call);
        let rerun = match ours.command.subject == theirs.command.subject {
            true if ours.identity == theirs.identity || ours.kind.polls() => Rerun::Identical,
            true => Rerun::Reworded,
            false => Rerun::OtherCommand,
        };
        now.signature.repeats(&then.signature, rerun)
            && (!now.is_absent || ours.has_target_of(theirs))
    }
}

fn may_show_a_clock(call: &Call, text: &str) -> bool {
    let longest = if call.acts() { RUN_BYTES } else { STATUS_BYTES };
    call.kind != Kind::Read && text.len() <= longest
}

/// Whether the result says nothing about the work.
fn is_void(call: &Call, result: &ToolResult) -> bool {
    // On dsh 0.2 a plan review that the user dismisses is no error.
    let may_be_refused = result.is_error || call.kind == Kind::Plan;
    // A teammate's news ended the wait, and arrives as a message.
    let was_woken = call.kind == Kind::AgentWait && result.output.contains(r#""timedOut":false"#);
    may_be_refused && markers::is_void(result.output, result.code) || was_woken
}
