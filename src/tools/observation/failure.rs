//! The one place that decides whether a call has failed. The gate and the rescue both go by it.
//!
//! | Fails | Does not fail |
//! |---|---|
//! | A tool that reports an error, or whose short result opens like one | A file that opens like one |
//! | A command with a bad exit code, a timeout or a signal | Exit code 1 from `grep`, `diff`, `test` and their like |
//! | A command that exits with 0 while its runner reports failures | A command that is still running |
//! | A command that exits with 0 and prints a plain error | One that only shows files, or whose tests all pass |

use super::markers::{Exit, Marked};
use super::signature::Signature;
use super::{ToolResult, cause, complaints, mask, tally, tool_error, transient};
use crate::text::{head, one_line};
use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::command::{Command, Purpose};
use crate::tools::digest;

/// A tool's own message says what is wrong long before this.
const MESSAGE_CHARS: usize = 1000;
/// Room for an error with a path in it.
const LINE_CHARS: usize = 160;
/// How `xargs` exits when the program that it ran has exited with 1.
const XARGS_FAILED: i32 = 123;

/// How it is known that a call has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureSource {
    /// The tool itself reported an error.
    Tool,
    /// A command ended badly.
    Exit,
    /// A job ended badly, and its output has not been seen.
    Notice,
    /// A command exited with 0, but its runner says that a check has failed.
    Runner,
    /// A command exited with 0, but printed an error.
    Printed,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub source: FailureSource,
    /// The line that says why.
    pub line: String,
    /// It may go away by itself, as a 503, a timeout or a lock does.
    pub is_transient: bool,
    /// A tool says that what was asked for is not there.
    pub(super) is_absent: bool,
    pub(super) signature: Signature,
}

impl Failure {
    pub(super) fn of(call: &Call, result: &ToolResult, marked: &Marked) -> Option<Self> {
        // What a file shows is a quotation.
        let speaks_for_itself =
            call.kind.writes() || matches!(call.kind, Kind::Other | Kind::Search);
        let is_error =
            result.is_error || speaks_for_itself && tool_error::is_unflagged(result.output);
        let text = || complaints::excerpt(marked.body);
        match marked.exit {
            None | Some(Exit::Code(0)) if is_error => Some(Self::of_tool(call, result)),
            None | Some(Exit::Code(0)) if !call.runs_commands() || marked.is_running => None,
            // What a job ran is not known here, so only its runner's word counts.
            None | Some(Exit::Code(0)) if call.kind == Kind::Job => {
                let text = text();
                tally::has_red_summary(&text)
                    .then(|| Self::of_output(FailureSource::Runner, &text, false))
            }
            None | Some(Exit::Code(0)) => Self::of_printed(call.command, &text()),
            Some(Exit::Code(1 | XARGS_FAILED)) if only_says_no(call.command, &text()) => None,
            Some(exit) => Some(Self::of_exit(call.command, exit, &text())),
        }
    }

    fn of_tool(call: &Call, result: &ToolResult) -> Self {
        let message = head(result.output, MESSAGE_CHARS);
        Self {
            is_absent: tool_error::says_absent(message, result.code),
            ..Self::keyed(
                FailureSource::Tool,
                tool_error::key(call, message, result.code),
                message,
            )
        }
    }

    fn of_exit(command: Command, exit: Exit, text: &str) -> Self {
        let marker = match exit {
            Exit::Code(code) => &format!("[exit code: {code}]"),
            Exit::Stopped(marker) => head(marker, MESSAGE_CHARS),
        };
        // With no output to go by, only the same command can fail in the same way.
        let key = digest::pair(command.subject, mask::digest(marker).unwrap_or(0));
        let silent = Self::keyed(FailureSource::Exit, key, marker);
        if !text.contains(char::is_alphanumeric) {
            return silent;
        }
        let told = Self::of_output(FailureSource::Exit, text, false);
        match exit {
            Exit::Code(_) => told,
            // It did not end by itself, so the marker says why, whatever it printed.
            Exit::Stopped(_) => Self {
                signature: told.signature,
                ..silent
            },
        }
    }

    /// The failure that a command prints although it exits with 0.
    fn of_printed(command: Command, text: &str) -> Option<Self> {
        // A look has failed if its one line is the program's own complaint, as in `cat: no such file`.
        let is_own_line = || {
            let line = text.trim_start_matches("[stderr]\n");
            let program = line.split_once(": ").map_or("", |(program, _)| program);
            !line.contains('\n')
                && matches!(
                    program,
                    "/bin/sh"
                        | "/bin/bash"
                        | "sh"
                        | "bash"
                        | "zsh"
                        | "cat"
                        | "ls"
                        | "head"
                        | "tail"
                        | "sed"
                )
        };
        let source = match command.purpose {
            Purpose::Look if !is_own_line() => return None,
            _ if command.hides_exit() && tally::is_red(text) => FailureSource::Runner,
            // Pester, for one, exits with 0 whatever fails.
            _ if tally::has_red_summary(text) => FailureSource::Runner,
            _ if tool_error::is_unflagged(text) && !tally::is_green(text) => FailureSource::Printed,
            _ if complaints::has_error(text) && !tally::is_green(text) => FailureSource::Printed,
            _ => return None,
        };
        // Where the exit code shows, the error may be on show on purpose, so any change makes it another.
        Some(Self::of_output(source, text, !command.hides_exit()))
    }

    fn of_output(source: FailureSource, text: &str, whole: bool) -> Self {
        let mut complain = complaints::find(text);
        complain.retain(|line| !complaints::is_wrapper(line));
        let cause = cause::find(text, &complain);
        let last = text
            .lines()
            .rfind(|line| line.contains(char::is_alphanumeric))
            .unwrap_or("");
        Self {
            source,
            line: one_line(cause.as_deref().unwrap_or(last), LINE_CHARS),
            is_transient: transient::is_told_by(complain.iter().copied().chain([last])),
            is_absent: false,
            signature: Signature::new(text, &complain, cause.as_deref(), whole),
        }
    }

    fn keyed(source: FailureSource, key: u64, message: &str) -> Self {
        Self {
            source,
            line: one_line(message, LINE_CHARS),
            is_transient: transient::is_told_by(message.lines()),
            is_absent: false,
            signature: Signature::keyed(key),
        }
    }
}

/// Whether a bad exit code is a probe's answer, and no failure of what ran before it.
fn only_says_no(command: Command, text: &str) -> bool {
    command.ends_in_probe && (command.purpose != Purpose::Run || complaints::find(text).is_empty())
}
