//! What the text of a shell command says about its purpose.

mod program;
mod syntax;

use std::iter::once;

use self::program::Program;
pub(super) use self::syntax::{Part, parts, words};
use crate::text::head;
use crate::tools::digest;
use crate::tools::query::Query;

/// More files than one command is usually given.
const MAX_FILES: usize = 8;

/// A script in the command line is known by its opening, so that it stays the same while it is reworked.
const SCRIPT_CHARS: usize = 60;

/// Ordered by weight: a command of several parts has the purpose of its weightiest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// Shows files, or searches them.
    #[default]
    Look,
    /// Changes files or starts something, which is what happens between attempts.
    Edit,
    /// Throws changes away.
    Undo,
    /// Builds, tests or runs something.
    Run,
}

/// How a program that answers "no" by exiting with 1 says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    /// It prints nothing, as grep does.
    Silent,
    /// It prints what differs.
    Diff,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Command {
    pub purpose: Purpose,
    /// It lets time pass on purpose, and changes no file.
    pub sleeps: bool,
    /// Its last program answers "no" by exiting with 1.
    pub probe: Option<Probe>,
    /// A pipe or a later command stands between what it runs and its exit code.
    pub hides_exit: bool,
    /// It ends by printing the exit code of what it ran, as `; echo $?` does.
    pub prints_exit: bool,
    /// It may check out another commit, as a bisect or a rebase does.
    pub walks_history: bool,
    /// Equal for commands that run the same thing, whatever their options and output filters.
    pub subject: u64,
    /// The same, with the options.
    pub exact: u64,
    /// Equal for commands that look in the same place, whatever they look for there.
    pub place: u64,
    /// It searches, so that no output means no find.
    pub searches: bool,
    /// What it searches for.
    pub query: Query,
}

impl Command {
    pub fn new(text: &str) -> Self {
        let mut command = Self::default();
        let (mut edits, mut sets_up, mut has_script) = (false, false, false);
        for part in parts(text) {
            let Some(program) = Program::new(part.text) else {
                continue;
            };
            let name = program.name.as_str();
            command.sleeps |= program.waits();
            command.walks_history |= program.walks_history();
            sets_up |= program.sets_up();
            let class = program.classify();
            command.prints_exit = !part.fallback && program.prints_exit();
            if !part.piped {
                command.place = fold(command.place, program.places());
            }
            if let Some(query) = program.query() {
                (command.searches, command.query) = (true, query);
            }
            let Some((purpose, probe)) = class else {
                command.hides_exit |= part.fallback || command.prints_exit;
                continue;
            };
            command.probe = probe;
            command.hides_exit |= part.piped;
            edits |= purpose == Purpose::Edit;
            command.purpose = command.purpose.max(purpose);
            if !part.piped {
                if !has_script {
                    let operands = program.operands().map(opening);
                    command.subject = fold(command.subject, once(name).chain(operands));
                }
                has_script |= program.operands().any(is_script);
                command.exact = fold(
                    command.exact,
                    once(name).chain(program.args.iter().copied()),
                );
            }
        }
        if command.subject == 0 && !command.sleeps {
            (command.subject, command.exact) = (digest::text(text), digest::text(text));
            if sets_up {
                command.purpose = Purpose::Edit;
            }
        }
        command.sleeps &= !edits;
        command
    }
}

/// The files that a command shows, given that it only looks.
pub fn files_shown(text: &str) -> Vec<String> {
    let programs = parts(text)
        .into_iter()
        .filter_map(|part| Program::new(part.text));
    let places = programs.flat_map(|program| program.files_shown());
    let files = places.map(|place| place.trim_matches(['"', '\'']).to_owned());
    files.take(MAX_FILES).collect()
}

fn fold<'a>(start: u64, words: impl IntoIterator<Item = &'a str>) -> u64 {
    words
        .into_iter()
        .map(digest::text)
        .fold(start, digest::pair)
}

/// Whether an argument is a script of several lines, as after `python -c`.
fn is_script(arg: &str) -> bool {
    arg.contains('\n')
}

fn opening(arg: &str) -> &str {
    if is_script(arg) {
        head(arg, SCRIPT_CHARS)
    } else {
        arg
    }
}
