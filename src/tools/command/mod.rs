//! What the text of a shell command says about its purpose.

mod program;
mod syntax;
#[cfg(test)]
mod tests;

pub(super) use self::program::{NAMING_WORDS, Program, Role, programs};
use self::syntax::Joint;
use crate::text::head;
use crate::tools::digest;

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

/// How much of a program's outcome the rest of its command lets through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shown {
    #[default]
    ExitCode,
    /// The end of its output, but the exit code may be that of a later program.
    Ending,
    /// Only what a filter such as `head` or `grep` has kept.
    Excerpt,
}

impl Shown {
    /// For a program that the `later` ones follow.
    fn before(later: &[Program]) -> Self {
        let keeps_ending = |filter: &Program| {
            matches!(
                &*filter.name,
                "tail" | "tee" | "cat" | "tee-object" | "out-string" | "out-host"
            ) || filter.has(&["-last", "-Last"])
        };
        let mut filters = later.iter().take_while(|program| program.is_piped());
        match later {
            _ if later.iter().all(|program| program.part.joint == Joint::And) => Self::ExitCode,
            _ if filters.all(keeps_ending) => Self::Ending,
            _ => Self::Excerpt,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Command {
    pub purpose: Purpose,
    /// It lets time pass on purpose, and changes no file.
    pub waits: bool,
    /// It searches, so that no output means no find.
    pub searches: bool,
    /// Its last program answers "no" by exiting with 1.
    pub ends_in_probe: bool,
    /// How much shows of the last thing that it runs.
    pub shown: Shown,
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
}

impl Command {
    /// `programs` are those of `text`.
    pub(super) fn new(text: &str, programs: &[Program]) -> Self {
        let any = |test: fn(&Program) -> bool| programs.iter().any(test);
        let sources = || programs.iter().filter(|program| !program.is_piped());
        let working: Vec<_> = sources().filter(|p| p.purpose().is_some()).collect();
        let waits = any(Program::waits) && !any(|program| program.role == Role::Editor);
        let purpose = match programs.iter().filter_map(Program::purpose).max() {
            None if !waits && any(|program| program.role == Role::Setup) => Purpose::Edit,
            purpose => purpose.unwrap_or_default(),
        };
        let last = programs.iter().rfind(|program| program.purpose().is_some());
        let last_run = programs
            .iter()
            .rposition(|p| p.role == Role::Runner && !p.is_piped());
        let (subject, exact) = match working.is_empty() && !waits {
            true => (digest::text(text), digest::text(text)),
            false => (subject(&working), exact(&working)),
        };
        Self {
            purpose,
            waits,
            searches: any(|p| p.role == Role::Probe || matches!(&*p.name, "find" | "fd")),
            ends_in_probe: last.is_some_and(|last| is_probe(last, purpose)),
            shown: last_run.map_or(Shown::ExitCode, |at| Shown::before(&programs[at + 1..])),
            prints_exit: programs.last().is_some_and(prints_exit),
            walks_history: any(walks_history),
            subject,
            exact,
            place: digest::texts(sources().flat_map(Program::places)),
        }
    }

    /// Whether a pipe or a later program stands between what it runs and its exit code.
    pub fn hides_exit(&self) -> bool {
        self.shown != Shown::ExitCode
    }
}

fn subject(programs: &[&Program]) -> u64 {
    let mut words = Vec::new();
    for program in programs {
        words.push(&*program.name);
        for operand in program.operands() {
            if operand.contains('\n') {
                words.push(head(operand, SCRIPT_CHARS));
                return digest::texts(words);
            }
            words.push(operand);
        }
        words.extend(program.part.output.as_deref());
    }
    digest::texts(words)
}

fn exact(programs: &[&Program]) -> u64 {
    let words = programs.iter().flat_map(|program| &program.part.words);
    digest::texts(words.map(String::as_str))
}

/// `purpose` is that of the whole command.
fn is_probe(program: &Program, purpose: Purpose) -> bool {
    match program.role {
        Role::Probe => true,
        // After a run, a difference is that run's failure.
        Role::Diff => purpose != Purpose::Run,
        // `docker exec`, `timeout` and their like pass on the exit code of a search.
        _ => program.role == Role::Runner && program.has(&["grep", "pgrep", "rg"]),
    }
}

fn prints_exit(program: &Program) -> bool {
    let codes = ["$?", "${?}", "PIPESTATUS", "$LASTEXITCODE"];
    program.role == Role::Printer
        && program.part.joint != Joint::Fallback
        && program
            .args()
            .any(|arg| codes.iter().any(|code| arg.contains(code)))
}

fn walks_history(program: &Program) -> bool {
    program.role == Role::Runner
        && matches!(&*program.name, "git" | "hg")
        && matches!(
            program.subcommand(),
            "bisect" | "rebase" | "cherry-pick" | "checkout" | "switch"
        )
}
