//! Picking out of a call's arguments the few that the guards read, in one pass.

use std::borrow::Cow;

use crate::tools::digest;

/// Arguments that tell a person why a call is made, and change nothing that it does.
const FREE_TEXT: [&str; 5] = [
    "description",
    "justification",
    "explanation",
    "reason",
    "rationale",
];
/// Arguments that name the file that a call works on, best first.
const FILE_KEYS: [&str; 5] = ["file_path", "filePath", "path", "file", "filename"];
/// Arguments that say most about a call, best first.
const TELLING_KEYS: [&str; 10] = [
    "command", "pattern", "query", "url", "text", "job_id", "prompt", "code", "input", "cd",
];
/// An error quotes a name or an id, seldom more.
const QUOTABLE_BYTES: usize = 200;
/// More arguments than a tool is usually given.
const MAX_QUOTABLE: usize = 16;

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

#[derive(Default)]
pub struct Arguments<'a> {
    /// Equal for arguments that do the same thing.
    pub digest: u64,
    /// The command, pattern or other text that says most about the call.
    pub text: Option<Cow<'a, str>>,
    pub has_command: bool,
    pub file: Option<Cow<'a, str>>,
    /// The short texts, longest first.
    pub quotable: Vec<String>,
    /// The text that an edit replaces, and the text that it writes.
    pub old: Option<Arg<'a>>,
    pub new: Option<Arg<'a>>,
    pub change: Option<Change>,
    /// The todo list, as JSON.
    pub todos: Option<&'a str>,
    pub waits: bool,
    pub detaches: bool,
}

impl<'a> Arguments<'a> {
    pub fn new(tool: &str, args: impl IntoIterator<Item = (&'a str, Arg<'a>)>) -> Self {
        // Such a tool stores its `description`, as a ticket or a task does.
        let verbs = ["create", "update", "_edit_", "_set_", "_add_"];
        let keeps_records = verbs.iter().any(|verb| tool.contains(verb));
        let mut found = Self::default();
        let (mut substance, mut free_text) = (None::<u64>, 0_u64);
        let (mut telling, mut files) = ([None; TELLING_KEYS.len()], [None; FILE_KEYS.len()]);
        let (mut old, mut new, mut whole) = (None, None, None);
        for (key, value) in args {
            let content = value.digest();
            let entry = digest::pair(digest::text(key), content);
            let is_free = FREE_TEXT.contains(&key) && !(keeps_records && key == "description");
            if is_free && value.text().is_some() {
                free_text = free_text.wrapping_add(entry);
                continue;
            }
            substance = Some(substance.unwrap_or(0).wrapping_add(entry));
            note(&mut telling, &TELLING_KEYS, key, value);
            note(&mut files, &FILE_KEYS, key, value);
            match (key, value) {
                ("old_string" | "old_str", _) => (found.old, old) = (Some(value), Some(content)),
                ("new_string" | "new_str", _) => (found.new, new) = (Some(value), Some(content)),
                ("content" | "file_text", _) => (found.new, whole) = (Some(value), Some(content)),
                ("todos", Arg::Json(json)) => found.todos = Some(json),
                ("command", _) => found.has_command = true,
                ("wait", Arg::Json("true")) => found.waits = true,
                ("run_in_background", Arg::Json("true")) => found.detaches = true,
                _ => {}
            }
            let (Arg::Text(raw) | Arg::Json(raw)) = value;
            if raw.len() <= QUOTABLE_BYTES && found.quotable.len() < MAX_QUOTABLE {
                let text = value.text().filter(|text| !text.is_empty());
                found.quotable.extend(text.map(Cow::into_owned));
            }
        }
        found
            .quotable
            .sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        let replacement = old.zip(new).map(|(old, new)| Change::Replace { old, new });
        Self {
            digest: substance.unwrap_or(free_text),
            text: telling.into_iter().flatten().find_map(Arg::text),
            file: files.into_iter().flatten().find_map(Arg::text),
            change: replacement.or(whole.map(Change::Overwrite)),
            ..found
        }
    }
}

impl<'a> Arg<'a> {
    pub(super) fn line_ends(self) -> usize {
        match self {
            Self::Text(text) => memchr::memchr_iter(b'\n', text.as_bytes()).count(),
            Self::Json(json) => memchr::memmem::find_iter(json.as_bytes(), r"\n").count(),
        }
    }

    pub(in crate::tools) fn text(self) -> Option<Cow<'a, str>> {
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
