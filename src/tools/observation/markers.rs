//! Reading what dsh writes into a result's text. Logs keep nothing else, and a replay has to
//! decide as the live run did.

use std::borrow::Cow;

use crate::text::head;

/// How dsh words a refusal by the user. These results carry no error code.
const REFUSALS: [&str; 6] = [
    "the user rejected ",
    "approval for tool ",
    "approval for escalating ",
    "The user chose to keep planning",
    "The user dismissed the plan review",
    "tool call aborted",
];
/// The persistent shells say this first.
const PERSISTENT_TIMEOUT: &str = "Your command timed out after ";
const PERSISTENT_RESET: &str = " shell was reset; ";
/// On dsh 0.2 a command that outlasts its timeout goes on as a job, under a new id each time.
const PROMOTED: &str = "[still running after ";
const PROMOTED_ADVICE: &str = "The command keeps running in the background.";
/// How dsh says that a command or a subagent now runs by itself, before the id that it got.
const STARTED: [&str; 4] = [
    "started background job ",
    "started background subagent job ",
    "started subagent ",
    "message queued as the next turn for subagent ",
];
/// The same for a workflow, after its name.
const WORKFLOW_STARTED: &str = "\" started in the background as job ";
/// The last line of a large result says where the whole of it is, under a new name each time.
const STORED: &str = " result stored at: ";
/// So does this line, after each stream of a command that printed too much.
const TRUNCATED: &str = "[output truncated; full output: ";
/// More lines than dsh ever appends.
const MAX_MARKERS: usize = 8;

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit<'a> {
    Code(i32),
    /// Timed out, killed, or stopped by the sandbox, as this marker says.
    Stopped(&'a str),
}

/// A result, taken apart into its text and what its markers say.
pub struct Marked<'a> {
    /// What the command printed.
    pub body: &'a str,
    /// How it ended, if the text says so.
    pub exit: Option<Exit<'a>>,
    /// It is still running, in the background.
    pub is_running: bool,
    /// Someone stopped it from outside the call.
    pub interrupted: bool,
}

impl<'a> Marked<'a> {
    /// The result of a tool that prints no markers.
    pub fn plain(output: &'a str) -> Self {
        let is_running = started(output).is_some();
        Self {
            body: if is_running { "" } else { output.trim_end() },
            exit: None,
            is_running,
            interrupted: false,
        }
    }

    /// Markers count only at the very end, so output that quotes one is not mistaken for it.
    pub fn new(output: &'a str) -> Self {
        let mut marked = Self::plain(output);
        for _ in 0..MAX_MARKERS {
            let (rest, line) = split_last_line(marked.body);
            match exit(line) {
                Some(Exit::Code(_)) if marked.exit.is_some() => break,
                Some(exit) => marked.exit = Some(exit),
                None if line.starts_with(PROMOTED) => marked.is_running = true,
                None if line.starts_with("[status: running") => marked.is_running = true,
                None if line.starts_with("[stopped: ") => marked.interrupted = true,
                None if is_remark(line) => {}
                None => break,
            }
            marked.body = rest.trim_end();
        }
        if marked.body.starts_with(PERSISTENT_TIMEOUT) {
            let (marker, body) = marked.body.split_once('\n').unwrap_or((marked.body, ""));
            (marked.exit, marked.body) = (Some(Exit::Stopped(marker)), body);
        }
        marked
    }

    /// Takes the exit code from the last line, for a command that ends in `echo $?` or its like.
    pub fn read_printed_exit(&mut self) {
        // dsh puts stderr below stdout, where the code was printed.
        let stdout = self.body.split("\n[stderr]\n").next().unwrap_or("");
        let (before, line) = split_last_line(stdout.trim_end());
        let ending = line.trim_end_matches([' ', ')', ']', '.', '=', '-']);
        let number = ending.rsplit(|c: char| !c.is_ascii_digit()).next();
        if let Some(code) = number.and_then(exit_code) {
            self.exit = Some(Exit::Code(code));
            // That line never says why.
            if stdout.len() == self.body.len() {
                self.body = before.trim_end();
            }
        }
    }
}

/// If the result says that a job or a subagent now runs by itself, the rest of it, from the id on.
pub fn started(output: &str) -> Option<&str> {
    match output.strip_prefix("workflow \"") {
        Some(rest) => Some(first_line(rest).split_once(WORKFLOW_STARTED)?.1),
        None => STARTED.iter().find_map(|start| output.strip_prefix(start)),
    }
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or("")
}

fn split_last_line(text: &str) -> (&str, &str) {
    text.split_at(memchr::memrchr(b'\n', text.as_bytes()).map_or(0, |at| at + 1))
}

/// `output` without the notices that say where dsh has stored the rest of it.
pub fn without_storage_notices(output: &str) -> Cow<'_, str> {
    let (rest, last) = split_last_line(output.trim_end());
    let is_notice = last.starts_with('(') && last.contains(STORED);
    let output = if is_notice { rest.trim_end() } else { output };
    if memchr::memmem::find(output.as_bytes(), TRUNCATED.as_bytes()).is_none() {
        return Cow::Borrowed(output);
    }
    let lines = output.split_inclusive('\n');
    lines.filter(|line| !line.starts_with(TRUNCATED)).collect()
}

/// The message that tells of a background job's end, taken apart.
pub struct JobNotice<'a> {
    pub tool: &'a str,
    pub command: &'a str,
    pub exit_code: i32,
    /// Up to dsh 0.2.1 there is none, and the model has to ask for it.
    pub output: Option<&'a str>,
}

impl<'a> JobNotice<'a> {
    /// Reads `background job ID (bash: CMD) finished [status: completed, exit code: 1]. Output: …`.
    pub fn new(text: &'a str) -> Option<Self> {
        let (_id, rest) = text.strip_prefix("background job ")?.split_once(" (")?;
        let (tool, rest) = rest.split_once(": ")?;
        let (command, rest) = rest.split_once(") finished [status: completed, exit code: ")?;
        let (ending, rest) = rest.split_once("].")?;
        Some(Self {
            tool,
            command,
            exit_code: exit_code(ending)?,
            output: rest.trim_start().strip_prefix("Output:").map(str::trim),
        })
    }
}

/// The number that a marker's text starts with. Windows has exit codes beyond `i32::MAX`.
fn exit_code(text: &str) -> Option<i32> {
    Some(text.split(';').next()?.parse::<i64>().ok()? as i32)
}

fn exit(line: &str) -> Option<Exit<'_>> {
    let marker = line.strip_prefix('[')?.strip_suffix(']')?;
    let coded = [
        "exit code: ",
        "Command finished with exit code ",
        "shell exited: code ",
        "status: completed, exit code: ",
    ];
    let stopped = [
        "timed out after ",
        "killed by signal: ",
        "shell killed by signal: ",
        "sandbox: file access denied",
        "sandbox: the sandbox runner itself failed",
        "status: failed",
    ];
    match coded.iter().find_map(|start| marker.strip_prefix(start)) {
        Some(rest) => exit_code(rest).map(Exit::Code),
        None => stopped
            .iter()
            .any(|start| marker.starts_with(start))
            .then_some(Exit::Stopped(line)),
    }
}

/// A line of dsh's that says nothing about success.
fn is_remark(line: &str) -> bool {
    let starts = [
        "[sandbox: ",
        "[output truncated",
        "[status: ",
        "[wait: ",
        "[session: ",
        "[shell exited",
        "[Command timed out or OOM]",
        "[some output was dropped",
        PROMOTED_ADVICE,
    ];
    matches!(line, "(no output)" | "(no new output)")
        || starts.iter().any(|start| line.starts_with(start))
        || line.starts_with("The persistent ") && head(line, 60).contains(PERSISTENT_RESET)
}

/// Whether an error only says that the user cancelled or refused the call.
pub fn is_void(message: &str, code: Option<&str>) -> bool {
    let message = message.strip_prefix("Error: ").unwrap_or(message);
    code.is_some_and(|code| code.contains("ABORTED") || code.ends_with("CANCELLED"))
        || REFUSALS.iter().any(|start| message.starts_with(start))
}
