//! What one call does to the work, read from its arguments.

use serde::Deserialize;

use super::runner::{CheckKind, Run, check_in, name, run_of};
use super::selection::Selection;
use super::shells::all_parts;
use super::source;
use crate::text::{head, one_line};
use crate::tools::call::{Arg, COMMAND_BYTES};
use crate::tools::catalogue::{Kind, is_delegation};
use crate::tools::command::{Command, Part, Purpose, words};

/// Options that leave tests out of a run.
const DESELECTING: [&str; 5] = [
    "--deselect",
    "--ignore=",
    "--skip",
    "--testPathIgnorePatterns",
    "--grep-invert",
];
/// Filters that let the end of the output through.
#[rustfmt::skip]
const KEEP_ENDING: &[&str] = &["tail", "tee", "cat", "tee-object", "out-string", "out-host"];
/// Keeps a call small, however long its list or its script is.
const MAX_ITEMS: usize = 32;
const ITEM_CHARS: usize = 120;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Act {
    /// Runs these checks.
    Check {
        kinds: &'static [CheckKind],
        shown: Shown,
        /// The tests that it is limited to.
        only: Option<Selection>,
        /// The names of the programs that start it, as `uv` and `pytest` do.
        programs: Vec<String>,
    },
    /// Runs something that may try the code out.
    Try,
    /// Commits, pushes or asks after CI, where others run the checks.
    Submit,
    /// Sets its changes aside, as an agent does to see whether a failure was there before.
    Stash,
    /// Brings them back.
    Unstash,
    /// Hands work to another agent, which may run any check.
    Delegate,
    /// Changes the code in this file.
    Change(String),
    /// Writes this test file whole, and so may have made it.
    WriteTests(String),
    /// Skips or deletes a test in this file, or leaves tests out of this command.
    DropTest(String),
    /// Puts a test into this file, or takes a skip out.
    AddTest(String),
    /// Sets the todo list, of which these items are open.
    Todos(Vec<String>),
    Report,
}

/// How much of a check's outcome the rest of its command lets through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    ExitCode,
    /// The end of its output, but the exit code may be that of a later program.
    Ending,
    /// Only what a filter such as `head` or `grep` has kept.
    Excerpt,
}

impl Shown {
    fn before(later: &[Part]) -> Self {
        let keeps_ending = |part: &Part| {
            let mut names = part.text.split_whitespace().map(name);
            names.any(|name| KEEP_ENDING.contains(&&*name) || name == "-last")
        };
        if later.is_empty() {
            Self::ExitCode
        } else if later.iter().take_while(|part| part.piped).all(keeps_ending) {
            Self::Ending
        } else {
            Self::Excerpt
        }
    }
}

/// The arguments that `Call` has no other use for.
#[derive(Default)]
pub struct Contents<'a> {
    old: Option<Arg<'a>>,
    new: Option<Arg<'a>>,
    todos: Option<&'a str>,
}

impl<'a> Contents<'a> {
    pub fn note(&mut self, key: &str, value: Arg<'a>) {
        match (key, value) {
            ("old_string" | "old_str", _) => self.old = Some(value),
            ("new_string" | "new_str" | "content" | "file_text", _) => self.new = Some(value),
            ("todos", Arg::Json(json)) => self.todos = Some(json),
            _ => {}
        }
    }

    /// `text` is the call's command or patch, and `file` what it works on.
    pub fn acts(&self, tool: &str, kind: Kind, text: Option<&str>, file: Option<&str>) -> Vec<Act> {
        let mut acts = match (kind, text, file) {
            (Kind::Shell, Some(command), _) if command.len() <= COMMAND_BYTES => {
                of_command(command)
            }
            (Kind::Patch, Some(patch), _) => of_patch(patch),
            (Kind::Write, _, Some(file)) if source::is_project_code(file) => self.of_write(file),
            (Kind::Todos, ..) => Vec::from_iter(self.todos.and_then(open_todos)),
            (Kind::Report, ..) => vec![Act::Report],
            (Kind::Other, ..) if is_delegation(tool) => vec![Act::Delegate],
            (Kind::Other | Kind::Shell, ..) => vec![Act::Try],
            _ => Vec::new(),
        };
        acts.drain(..acts.len().saturating_sub(MAX_ITEMS));
        acts
    }

    fn of_write(&self, file: &str) -> Vec<Act> {
        let new = || self.new.and_then(Arg::text).unwrap_or_default();
        match self.old.and_then(Arg::text) {
            Some(old) => of_edit(file, &old, &new()),
            None => of_whole_file(file, || source::skips_a_test(&new())),
        }
    }
}

fn short(name: &str) -> String {
    one_line(head(name, 4 * ITEM_CHARS), ITEM_CHARS)
}

fn of_whole_file(file: &str, skips: impl FnOnce() -> bool) -> Vec<Act> {
    let mut acts = vec![Act::Change(short(file))];
    if source::is_test(file) {
        let act = if skips() {
            Act::DropTest
        } else {
            Act::WriteTests
        };
        acts.push(act(short(file)));
    }
    acts
}

fn of_edit(file: &str, old: &str, new: &str) -> Vec<Act> {
    if !source::changes_code(old, new) {
        return Vec::new();
    }
    let mut acts = vec![Act::Change(short(file))];
    match source::tests_gained(old, new) {
        ..0 => acts.push(Act::DropTest(short(file))),
        0 => {}
        1.. => acts.push(Act::AddTest(short(file))),
    }
    acts
}

fn of_removal(file: &str) -> Option<Act> {
    source::is_test(file).then(|| Act::DropTest(short(file)))
}

/// A patch has a section for each file, under a line such as `*** Update File: src/a.js`.
fn of_patch(patch: &str) -> Vec<Act> {
    let sections = patch.split("*** ").filter_map(|section| {
        let heading = section.lines().next()?;
        let (verb, file) = heading.trim().split_once(" File: ")?;
        let side = |start: &str| {
            let starts = memchr::memmem::find_iter(section.as_bytes(), start);
            String::from_iter(
                starts.filter_map(|at| section[at + start.len()..].split_inclusive('\n').next()),
            )
        };
        source::is_project_code(file).then(|| match verb {
            "Add" => of_whole_file(file, || false),
            "Delete" => Vec::from_iter(of_removal(file)),
            _ => of_edit(file, &side("\n-"), &side("\n+")),
        })
    });
    sections.take(MAX_ITEMS).flatten().collect()
}

fn of_command(command: &str) -> Vec<Act> {
    let mut acts = Vec::new();
    let parts = all_parts(command);
    for (index, part) in parts.iter().enumerate() {
        let words: Vec<_> = words(part.text).filter(|word| !word.is_empty()).collect();
        let opening: Vec<_> = words
            .iter()
            .take(3)
            .map(|w| w.to_ascii_lowercase())
            .collect();
        let has = |wanted: &[&str]| opening.iter().any(|word| wanted.contains(&&**word));
        let mut files = words.iter().map(|word| word.trim_matches(['"', '\'']));
        match Command::new(part.text).purpose {
            Purpose::Edit | Purpose::Run if has(&["rm", "del", "remove-item"]) => {
                acts.extend(files.filter_map(of_removal))
            }
            Purpose::Edit | Purpose::Run
                if has(&["mv", "move", "ren", "move-item", "rename-item"]) =>
            {
                let to = files.next_back().unwrap_or_default();
                let is_hidden = to.contains('.') && !source::is_test(to);
                acts.extend(files.filter_map(of_removal).filter(|_| is_hidden));
            }
            Purpose::Edit if has(&["sed", "perl", "cat", "echo", "printf"]) => {
                let target = words.iter().position(|word| word.ends_with('>'));
                let file = match target {
                    Some(at) => files.nth(at + 1),
                    None => files.next_back(),
                };
                let file = file.filter(|file| source::is_project_code(file));
                let skips = || source::skips_a_test(part.text);
                acts.extend(file.into_iter().flat_map(|file| of_whole_file(file, skips)));
            }
            Purpose::Edit | Purpose::Run if has(&["set-content", "add-content", "out-file"]) => {
                let file = files.find(|file| !file.contains(' ') && source::is_project_code(file));
                let skips = || source::skips_a_test(command);
                acts.extend(file.into_iter().flat_map(|file| of_whole_file(file, skips)));
            }
            Purpose::Undo if has(&["stash"]) => acts.push(Act::Stash),
            Purpose::Edit if has(&["stash"]) && has(&["pop", "apply"]) => acts.push(Act::Unstash),
            // It passes on the exit code of what ran before it.
            _ if has(&["exit", "($lastexitcode", "($lastexitcode)"]) => {}
            _ if has(&["gh", "glab"]) || has(&["git"]) && has(&["commit", "push"]) => {
                acts.push(Act::Submit);
            }
            Purpose::Run => match run_of(&words) {
                Run::Checks(kinds) => {
                    let only = Selection::of(&words).filter(|_| kinds == [CheckKind::Tests]);
                    let deselects = DESELECTING.iter().any(|option| part.text.contains(option))
                        || words
                            .windows(2)
                            .any(|w| w[0] == "-k" && w[1].contains("not "));
                    acts.extend(deselects.then(|| Act::DropTest(short(part.text))));
                    let shown = Shown::before(&parts[index + 1..]);
                    let named = check_in(&words).map_or(0, |(at, _)| at + 1);
                    let programs = words[..named].iter().map(|w| name(&short(w))).collect();
                    acts.push(Act::Check {
                        kinds,
                        shown,
                        only,
                        programs,
                    });
                }
                Run::Unknown if !part.piped => acts.push(Act::Try),
                _ => {}
            },
            _ => {}
        }
    }
    acts
}

fn open_todos(json: &str) -> Option<Act> {
    #[derive(Deserialize)]
    struct Todo {
        content: String,
        status: String,
    }
    let todos: Vec<Todo> = serde_json::from_str(json).ok()?;
    let is_open = |todo: &&Todo| matches!(&*todo.status, "pending" | "in_progress");
    let open = todos.iter().filter(is_open).take(MAX_ITEMS);
    Some(Act::Todos(open.map(|todo| short(&todo.content)).collect()))
}
