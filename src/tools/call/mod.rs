//! A tool call, reduced to what the guards need to know about it.

#[cfg(test)]
mod tests;
pub(crate) mod text;

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::value::RawValue;

use self::text::EditText;
use super::catalogue::{self, Kind};
use super::command::{self, Command, Probe, Purpose};
use super::digest;
use super::query::Query;
use super::work::act::{Act, Contents};
use crate::text::{head, one_line};

/// Arguments that tell a person why a call is made, and change nothing that it does.
const FREE_TEXT: [&str; 5] = [
    "description",
    "justification",
    "explanation",
    "reason",
    "rationale",
];
/// A tool with one of these in its name stores its `description`, as a ticket or a task does.
const RECORD_WORDS: [&str; 5] = ["create", "update", "_edit_", "_set_", "_add_"];
/// Arguments that name the file that a call works on.
const FILE_KEYS: [&str; 5] = ["file_path", "filePath", "path", "file", "filename"];
/// Arguments that say most about a call, best first. The file ranks after them.
const TELLING_KEYS: [&str; 9] = [
    "command", "pattern", "query", "url", "text", "job_id", "prompt", "code", "input",
];
/// Arguments that hold the text that an edit replaces, the text that it puts there, and a whole file.
const CHANGE_KEYS: [[&str; 2]; 3] = [
    ["old_string", "old_str"],
    ["new_string", "new_str"],
    ["content", "file_text"],
];
/// Evidence lists several calls, and has to stay short.
const PREVIEW_CHARS: usize = 100;
/// A longer value is no path on any system.
const MAX_PATH_BYTES: usize = 4096;
/// An error quotes a name or an id, seldom more.
const QUOTABLE_BYTES: usize = 200;
/// More arguments than a tool is usually given.
const MAX_QUOTABLE: usize = 16;
/// A tool with one of these words in its name lets time pass.
const WAIT_WORDS: [&str; 2] = ["sleep", "wait"];
/// A tool with one of these words in its name runs its `command` in a shell.
const SHELL_WORDS: [&str; 6] = ["bash", "shell", "ssh", "terminal", "exec", "command"];
/// Enough to see what runs after a script that the command carries.
pub(super) const COMMAND_BYTES: usize = 16 << 10;

/// The value of one top-level argument.
#[derive(Clone, Copy, Debug)]
pub enum Arg<'a> {
    /// A string value.
    Text(&'a str),
    /// Any value, as JSON text.
    Json(&'a str),
}

/// What an edit does to its file, as digests of the texts.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    Replace { old: u64, new: u64 },
    Overwrite(u64),
}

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
    /// It lets time pass on purpose.
    pub(crate) waits: bool,
    /// What its command is for. Other tools get the nearest match.
    pub(crate) command: Command,
    /// What it does to the checks, the code and the todo list.
    pub(super) acts: Vec<Act>,
    pub(crate) change: Option<Change>,
    pub(crate) text: EditText,
    /// The files that its command shows.
    shows: Vec<String>,
}

impl Call {
    /// A call from its top-level arguments, in any order.
    pub fn new<'a>(tool: &str, args: impl IntoIterator<Item = (&'a str, Arg<'a>)>) -> Self {
        let mut substance = None::<u64>;
        let mut free_text = 0_u64;
        let mut telling = [None; TELLING_KEYS.len()];
        let mut files = [None; FILE_KEYS.len()];
        let mut texts = [None; CHANGE_KEYS.len()];
        let mut quotable = Vec::new();
        let mut waits = is_named(tool, &WAIT_WORDS);
        let mut detaches = false;
        let mut changed = [None; CHANGE_KEYS.len()];
        let mut contents = Contents::default();
        let keeps_records = RECORD_WORDS.iter().any(|word| tool.contains(word));
        for (key, value) in args {
            let content = value.digest();
            let entry = digest::pair(digest::text(key), content);
            let is_free = FREE_TEXT.contains(&key) && !(keeps_records && key == "description");
            if is_free && value.text().is_some() {
                free_text = free_text.wrapping_add(entry);
                continue;
            }
            note(&mut telling, &TELLING_KEYS, key, value);
            note(&mut files, &FILE_KEYS, key, value);
            contents.note(key, value);
            if let Some(at) = CHANGE_KEYS.iter().position(|keys| keys.contains(&key)) {
                (texts[at], changed[at]) = (Some(content), Some(value));
            }
            let (Arg::Text(raw) | Arg::Json(raw)) = value;
            if raw.len() <= QUOTABLE_BYTES && quotable.len() < MAX_QUOTABLE {
                quotable.extend(
                    value
                        .text()
                        .filter(|text| !text.is_empty())
                        .map(Cow::into_owned),
                );
            }
            if let Arg::Json("true") = value {
                waits |= key == "wait";
                detaches |= key == "run_in_background";
            }
            substance = Some(substance.unwrap_or(0).wrapping_add(entry));
        }

        quotable.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));

        let identity = digest::pair(digest::text(tool), substance.unwrap_or(free_text));
        let (text, file) = (first_text(&telling), first_text(&files));
        let (text, file) = (text.as_deref(), file.as_deref());
        let listed_as = Kind::of(tool);
        let kind = match (listed_as, text.unwrap_or("").trim()) {
            (Kind::Terminal, "") => Kind::Poll,
            (Kind::Terminal, _) => Kind::Shell,
            (Kind::Editor, "view") => Kind::Read,
            (Kind::Editor, _) => Kind::Write,
            (Kind::Other, _) if telling[0].is_some() && is_named(tool, &SHELL_WORDS) => Kind::Shell,
            (kind, _) => kind,
        };
        let file = file.or_else(|| text.filter(|_| kind == Kind::Patch).and_then(patched_file));
        let plain = |purpose| Command {
            purpose,
            subject: identity,
            exact: identity,
            place: match text {
                Some(url) if url.starts_with("http") => digest::text(url),
                _ => file.map_or(digest::text(tool), digest::text),
            },
            query: text.map_or_else(
                || Query::new(quotable.iter().map(String::as_str)),
                |text| Query::new([text]),
            ),
            ..Command::default()
        };
        let command = match (kind, text) {
            // How it ends is for `job_output` to tell.
            (Kind::Shell, _) if detaches => plain(Purpose::Edit),
            (Kind::Shell, Some(text)) if text.len() <= COMMAND_BYTES => Command::new(text),
            (Kind::Shell | Kind::Program | Kind::Other, _) => plain(Purpose::Run),
            _ if kind.writes() => plain(Purpose::Edit),
            (_, job) if kind.polls() => Command {
                sleeps: waits || listed_as == Kind::Terminal,
                subject: digest::pair(digest::text(tool), digest::text(job.unwrap_or(""))),
                ..plain(Purpose::Look)
            },
            _ => Command {
                probe: kind.searches().then_some(Probe::Silent),
                ..plain(Purpose::Look)
            },
        };
        let shown = match kind {
            Kind::Read | Kind::Write | Kind::Patch => file,
            _ => text.or(file),
        };
        Self {
            tool: tool.to_owned(),
            identity,
            target: file
                .filter(|file| !kind.searches() && file.len() <= MAX_PATH_BYTES)
                .map(str::to_owned),
            preview: one_line(head(shown.unwrap_or(""), 4 * PREVIEW_CHARS), PREVIEW_CHARS),
            kind,
            quotable,
            waits: waits || command.sleeps,
            command,
            acts: contents.acts(tool, kind, text, file),
            change: match texts {
                [Some(old), Some(new), _] => Some(Change::Replace { old, new }),
                [.., content] => content.map(Change::Overwrite),
            }
            .filter(|_| kind.writes()),
            text: EditText::new(changed),
            shows: match (kind, command.purpose, text) {
                (Kind::Shell, Purpose::Look, Some(text)) => command::files_shown(text),
                _ => Vec::new(),
            },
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

    /// Whether one of `patterns` names its tool.
    pub fn is_listed(&self, patterns: &[String]) -> bool {
        let is_view = self.kind == Kind::Read && Kind::of(&self.tool) == Kind::Editor;
        patterns.iter().any(|pattern| {
            catalogue::matches(pattern, &self.tool)
                || is_view && catalogue::matches(pattern, catalogue::READ)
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
        same_tool
            && earlier
                .target
                .as_deref()
                .is_none_or(|file| self.works_on(file))
    }

    /// Equal for calls that do the same thing, however long they wait.
    pub(crate) fn errand(&self) -> u64 {
        if self.waits || self.kind.polls() {
            self.command.subject
        } else {
            self.identity
        }
    }

    /// Whether it is known to change files.
    pub(crate) fn edits(&self) -> bool {
        matches!(self.command.purpose, Purpose::Edit | Purpose::Undo)
    }

    /// Whether its result ends in dsh's markers of how a command exited.
    pub(crate) fn runs_commands(&self) -> bool {
        matches!(self.kind, Kind::Shell | Kind::Job)
    }

    /// Whether it may change something.
    pub fn acts(&self) -> bool {
        self.command.purpose != Purpose::Look
    }

    /// Whether `file` is the target.
    pub(crate) fn works_on(&self, file: &str) -> bool {
        self.target
            .as_deref()
            .is_some_and(|target| is_same_file(target, file))
    }
}

fn is_named(tool: &str, words: &[&str]) -> bool {
    tool.split(['_', '-']).any(|word| words.contains(&word))
}

/// With no working directory at hand, a relative path matches every path that ends in it.
fn is_same_file(one: &str, other: &str) -> bool {
    let (mut ours, mut theirs) = (segments(one), segments(other));
    loop {
        match (ours.next(), theirs.next()) {
            (Some(a), Some(b)) if a == b || a.ends_with(':') && a.eq_ignore_ascii_case(b) => {}
            (Some(_), Some(_)) => return false,
            (None, None) => return true,
            (None, _) => return is_relative(one),
            (_, None) => return is_relative(other),
        }
    }
}

/// The first file that a patch names, as in `*** Update File: src/a.js`.
fn patched_file(patch: &str) -> Option<&str> {
    patch
        .lines()
        .find_map(|line| Some(line.strip_prefix("*** ")?.split_once(" File: ")?.1.trim()))
}

impl<'a> Arg<'a> {
    pub(super) fn text(self) -> Option<Cow<'a, str>> {
        match self {
            Self::Text(text) => Some(Cow::Borrowed(text)),
            Self::Json(json) => serde_json::from_str(json).ok().map(Cow::Owned),
        }
    }

    fn digest(self) -> u64 {
        match self {
            Self::Text(text) => digest::text(text),
            Self::Json(json) => digest::json(json),
        }
    }
}

/// Keeps `value` in the slot that `key` has among `keys`.
fn note<'a>(slots: &mut [Option<Arg<'a>>], keys: &[&str], key: &str, value: Arg<'a>) {
    if let Some(rank) = keys.iter().position(|known| *known == key) {
        slots[rank] = Some(value);
    }
}

fn first_text<'a>(slots: &[Option<Arg<'a>>]) -> Option<Cow<'a, str>> {
    slots.iter().flatten().find_map(|value| value.text())
}

/// The names in a path, last first.
fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\'])
        .filter(|name| !matches!(*name, "" | "."))
        .take_while(|name| *name != "..")
}

pub(super) fn is_relative(path: &str) -> bool {
    !path.starts_with(['/', '\\']) && path.get(1..2) != Some(":") && segments(path).next().is_some()
}
