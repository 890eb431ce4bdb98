//! A tool call, reduced to what the guards need to know about it.

mod arguments;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde_json::value::RawValue;

pub(super) use self::arguments::Arguments;
pub use self::arguments::{Arg, Change};
use super::catalogue::{self, Kind};
use super::command::{self, Command, Program, Purpose};
use super::digest;
use super::path::is_same_file;
use super::work::act::{self, Act};
use crate::text::{head, one_line};

/// Evidence lists several calls, and has to stay short.
const PREVIEW_CHARS: usize = 100;
/// A longer value is no path on any system.
const MAX_PATH_BYTES: usize = 4096;
/// Enough to see what runs after a script that the command carries. A longer command is not parsed.
const COMMAND_BYTES: usize = 16 << 10;
/// More files than one command is usually given.
const MAX_FILES_SHOWN: usize = 8;

/// One tool call. It is small however large the arguments were.
#[derive(Clone, Debug)]
pub struct Call {
    pub tool: String,
    /// Equal for calls that do the same thing.
    pub identity: u64,
    /// The file that it works on.
    pub target: Option<String>,
    /// One short line for evidence: the command, path or pattern.
    pub preview: String,
    /// What this call is. For a tool that can be two things, the arguments have decided.
    pub(crate) kind: Kind,
    /// Its short arguments, longest first.
    pub(crate) quotable: Vec<String>,
    /// It lets time pass on purpose. Whether it then fails is for its result to say.
    pub(crate) waits: bool,
    /// What its command is for. Other tools get the nearest match.
    pub(crate) command: Command,
    /// What it does to the checks, the code and the todo list.
    pub(super) acts: Vec<Act>,
    pub(crate) change: Option<Change>,
    /// It replaces some lines by as many others, so every line of its file keeps its number.
    pub(crate) keeps_lines: bool,
    /// The files that its command shows.
    shows: Vec<String>,
}

impl Call {
    /// A call from its top-level arguments, in any order.
    pub fn new<'a>(tool: &str, args: impl IntoIterator<Item = (&'a str, Arg<'a>)>) -> Self {
        let args = Arguments::new(tool, args);
        let identity = digest::pair(digest::text(tool), args.digest);
        let (kind, text) = (kind_of(tool, &args), args.text.as_deref());
        let patch = text.filter(|_| kind == Kind::Patch);
        let file = args.file.as_deref().or(patch.and_then(patched_file));
        let script = text.filter(|text| kind == Kind::Shell && text.len() <= COMMAND_BYTES);
        let programs = script.map(command::programs);
        let mut command = match script.zip(programs.as_deref()) {
            Some((text, programs)) => Command::new(text, programs),
            None => like_a_command(tool, kind, identity, &args),
        };
        // How a command in the background ends is for its job to tell.
        if kind == Kind::Shell && args.detaches {
            (command.purpose, command.waits) = (Purpose::Edit, false);
        }
        let shown = match kind {
            Kind::Read | Kind::Write | Kind::Patch => file,
            _ => text.or(file),
        };
        let viewers = programs
            .iter()
            .flatten()
            .filter(|_| command.purpose == Purpose::Look);
        let shows = viewers.flat_map(Program::places).take(MAX_FILES_SHOWN);
        Self {
            tool: tool.to_owned(),
            identity,
            target: file
                .filter(|file| !kind.searches() && file.len() <= MAX_PATH_BYTES)
                .map(str::to_owned),
            preview: one_line(head(shown.unwrap_or(""), 4 * PREVIEW_CHARS), PREVIEW_CHARS),
            kind,
            waits: command.waits || args.waits || is_named(tool, &["sleep", "wait"]),
            command,
            acts: act::of_call(tool, kind, &args, programs.as_deref()),
            change: args.change.filter(|_| kind.writes()),
            keeps_lines: args
                .old
                .zip(args.new)
                .is_some_and(|(old, new)| old.line_ends() == new.line_ends()),
            shows: shows.map(str::to_owned).collect(),
            quotable: args.quotable,
        }
    }

    /// A call from the arguments as a log keeps them. What is no JSON object is one text argument.
    pub fn from_json(tool: &str, raw: &str) -> Self {
        let Ok(entries) = serde_json::from_str::<BTreeMap<String, &RawValue>>(raw) else {
            return Self::new(tool, [("", Arg::Text(raw))]);
        };
        let args = entries
            .iter()
            .map(|(key, value)| (key.as_str(), Arg::Json(value.get())));
        Self::new(tool, args)
    }

    /// Whether one of `patterns` names its tool. A tool that can also act counts as `read` while it only looks.
    pub fn is_listed(&self, patterns: &[String]) -> bool {
        let is_read = self.kind == Kind::Read && Kind::of(&self.tool) != Kind::Read;
        patterns.iter().any(|pattern| {
            catalogue::matches(pattern, &self.tool)
                || is_read && catalogue::matches(pattern, catalogue::READ)
        })
    }

    /// Whether this call reads `file`, with a tool or with a command such as `cat`.
    pub fn reads(&self, file: &str) -> bool {
        self.kind == Kind::Read && self.works_on(file)
            || self.shows.iter().any(|shown| is_same_file(shown, file))
    }

    /// Whether this is another go at what `earlier` tried: the same tool, on the same file if it had one.
    pub(crate) fn retries(&self, earlier: &Self) -> bool {
        let same_tool =
            self.kind == earlier.kind && (self.tool == earlier.tool || self.kind.writes());
        same_tool && self.has_target_of(earlier)
    }

    /// Whether it works on the file of `earlier`, if that had one.
    pub(crate) fn has_target_of(&self, earlier: &Self) -> bool {
        let file = earlier.target.as_deref();
        file.is_none_or(|file| self.works_on(file))
    }

    /// Whether it is known to change files.
    pub(crate) fn edits(&self) -> bool {
        matches!(self.command.purpose, Purpose::Edit | Purpose::Undo)
    }

    /// Whether it runs tests, a build, a linter or a type checker.
    pub(crate) fn runs_a_check(&self) -> bool {
        self.acts.iter().any(|act| matches!(act, Act::Check { .. }))
    }

    /// Whether its result ends in dsh's markers of how a command exited.
    pub(crate) fn runs_commands(&self) -> bool {
        matches!(self.kind, Kind::Shell | Kind::Job)
    }

    /// Whether it may change something.
    pub fn acts(&self) -> bool {
        self.command.purpose != Purpose::Look
    }

    fn works_on(&self, file: &str) -> bool {
        let target = self.target.as_deref();
        target.is_some_and(|target| is_same_file(target, file))
    }
}

fn kind_of(tool: &str, args: &Arguments) -> Kind {
    let shell_words = ["bash", "shell", "ssh", "terminal", "exec", "command"];
    match (Kind::of(tool), args.text.as_deref().unwrap_or("").trim()) {
        (Kind::Terminal, "") => Kind::Poll,
        (Kind::Terminal, _) => Kind::Shell,
        (Kind::Editor, "view") | (Kind::Directory, "") => Kind::Read,
        (Kind::Editor, _) => Kind::Write,
        (Kind::Directory, _) => Kind::Manage,
        (Kind::Other, _) if args.has_command && is_named(tool, &shell_words) => Kind::Shell,
        (kind, _) => kind,
    }
}

/// The nearest match for a call that has no command to parse.
fn like_a_command(tool: &str, kind: Kind, identity: u64, args: &Arguments) -> Command {
    let url = args.text.as_deref().filter(|text| text.starts_with("http"));
    Command {
        purpose: match kind {
            _ if kind.writes() => Purpose::Edit,
            _ if kind.is_harmless() => Purpose::Look,
            _ => Purpose::Run,
        },
        waits: kind == Kind::Poll && Kind::of(tool) == Kind::Terminal,
        searches: kind.searches(),
        // Each run of a slow command is read under the id of another job.
        subject: if kind.polls() {
            digest::text(tool)
        } else {
            identity
        },
        exact: identity,
        place: digest::text(url.or(args.file.as_deref()).unwrap_or(tool)),
        ..Command::default()
    }
}

fn is_named(tool: &str, words: &[&str]) -> bool {
    tool.split(['_', '-']).any(|word| words.contains(&word))
}

/// The first file that a patch names, as in `*** Update File: src/a.js`.
fn patched_file(patch: &str) -> Option<&str> {
    patch
        .lines()
        .find_map(|line| Some(line.strip_prefix("*** ")?.split_once(" File: ")?.1.trim()))
}
