//! What one call does to the work, read from its arguments.

use serde::Deserialize;

use super::runner::{self, CheckKind};
use super::selection::Selection;
use super::source;
use crate::text::{head, one_line};
use crate::tools::call::{Arg, Arguments};
use crate::tools::catalogue::{Kind, is_delegation};
use crate::tools::command::{Program, Role};
use crate::tools::path::program_name;

/// Keeps a call small, however long its list or its script is.
const MAX_ITEMS: usize = 32;
const ITEM_CHARS: usize = 120;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Act {
    /// Runs these checks.
    Check {
        kinds: &'static [CheckKind],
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
    /// May have changed the code or what it depends on, as a restore, an install or a script may.
    MayChange,
    /// Writes this test file whole, and so may have made it.
    WriteTests(String),
    /// Skips or deletes a test in this file.
    DropTest(String),
    /// Puts a test into this file, or takes a skip out.
    AddTest(String),
    /// Sets the todo list, of which these items are open.
    Todos(Vec<String>),
    Report,
}

impl Act {
    /// Whether it leaves nothing to learn from the result of `earlier`, which is still running.
    pub fn overtakes(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::Change(_), Self::Check { .. }) => true,
            (Self::Check { kinds, only, .. }, Self::Check { kinds: earlier, .. }) => {
                only.is_none() && earlier.iter().all(|kind| kinds.contains(kind))
            }
            _ => false,
        }
    }
}

/// `programs` are those of its command, if that was parsed.
pub fn of_call(tool: &str, kind: Kind, args: &Arguments, programs: Option<&[Program]>) -> Vec<Act> {
    let mut acts = match (kind, programs, args.file.as_deref()) {
        (_, Some(programs), _) => programs.iter().flat_map(with_side_effects).collect(),
        (Kind::Patch, ..) => of_patch(args.text.as_deref().unwrap_or("")),
        (Kind::Write, _, Some(file)) if source::is_project_code(file) => {
            let new = || args.new.and_then(Arg::text).unwrap_or_default();
            match args.old.and_then(Arg::text) {
                Some(old) => of_edit(file, &old, &new()),
                None => of_whole_file(file, || source::skips_a_test(&new())),
            }
        }
        (Kind::Write, _, Some(file)) => of_other_file(file),
        (Kind::Todos, ..) => Vec::from_iter(args.todos.and_then(open_todos)),
        (Kind::Report, ..) => vec![Act::Report],
        (Kind::Other, ..) if is_delegation(tool) => vec![Act::Delegate],
        (Kind::Other | Kind::Shell, ..) => vec![Act::MayChange, Act::Try],
        _ => Vec::new(),
    };
    acts.drain(..acts.len().saturating_sub(MAX_ITEMS));
    acts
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
    if !source::changes_code(file, old, new) {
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

/// Configuration and data call for no new run, but may be why a check failed.
fn of_other_file(file: &str) -> Vec<Act> {
    Vec::from_iter((!file.ends_with(".md")).then_some(Act::MayChange))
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
        Some(match verb {
            _ if !source::is_project_code(file) => of_other_file(file),
            "Add" => of_whole_file(file, || false),
            "Delete" => Vec::from_iter(of_removal(file)),
            _ => of_edit(file, &side("\n-"), &side("\n+")),
        })
    });
    sections.take(MAX_ITEMS).flatten().collect()
}

fn of_program(program: &Program) -> Vec<Act> {
    let removals = || program.operands().filter_map(of_removal).collect();
    match (program.role, &*program.name, program.subcommand()) {
        (Role::Editor, "rm" | "del" | "remove-item", _) | (Role::Editor, "git", "rm") => removals(),
        (Role::Editor, "mv" | "move" | "ren" | "move-item" | "rename-item", _)
        | (Role::Editor, "git", "mv") => {
            let to = program.operands().last().unwrap_or("");
            let hides = to.contains('.') && !source::is_test(to);
            if hides { removals() } else { Vec::new() }
        }
        (Role::Restorer, "git", "stash") => vec![Act::Stash],
        (Role::Editor, "git", "stash") if program.has(&["pop", "apply"]) => vec![Act::Unstash],
        (Role::Editor, ..) => {
            let file = program
                .file_written()
                .filter(|file| source::is_project_code(file));
            let skips = || {
                program
                    .args()
                    .chain([&*program.part.input])
                    .any(source::skips_a_test)
            };
            file.map_or_else(Vec::new, |file| of_whole_file(file, skips))
        }
        (_, "gh" | "glab", _) | (_, "git", "commit" | "push") => vec![Act::Submit],
        (Role::Runner, ..) => of_run(program),
        _ => Vec::new(),
    }
}

/// What a program does, and that it may have changed files unless it is known not to.
fn with_side_effects(program: &Program) -> Vec<Act> {
    let mut acts = of_program(program);
    let may_change_files = match program.role {
        Role::Editor => program.name != "mkdir" && program.subcommand() != "add",
        Role::Runner => !program.is_piped(),
        role => role == Role::Restorer,
    };
    match acts.first() {
        Some(Act::Check { .. } | Act::Submit) => {}
        // What is set aside is how things stood before.
        Some(Act::Stash) => acts.push(Act::MayChange),
        _ if may_change_files => acts.insert(0, Act::MayChange),
        _ => {}
    }
    acts
}

fn of_run(program: &Program) -> Vec<Act> {
    let words: Vec<_> = program.part.words.iter().map(String::as_str).collect();
    let check = runner::check_in(&words);
    if runner::checks_nothing(&words, check.map(|(at, _)| at)) {
        return Vec::new();
    }
    let Some((at, kinds)) = check else {
        return Vec::from_iter((!program.is_piped()).then_some(Act::Try));
    };
    vec![Act::Check {
        kinds,
        only: Selection::of(&words, at).filter(|_| kinds == [CheckKind::Tests]),
        programs: words[..=at]
            .iter()
            .map(|word| program_name(&short(word)))
            .collect(),
    }]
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
