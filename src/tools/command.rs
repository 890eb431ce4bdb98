//! What the text of a shell command says about its purpose. This is no shell parser: it knows the
//! first word of each part, and takes whatever it does not know for an experiment.

use crate::tools::digest;

/// Programs that show what is already there. An error that they print is a quotation.
#[rustfmt::skip]
const VIEWERS: &[&str] = &[
    "cat", "nl", "head", "tail", "less", "sed", "awk", "ls", "dir", "tree", "find", "wc", "pwd",
    "jq", "sort", "xargs", "journalctl", "dmesg", "get-content", "gc", "get-childitem", "gci",
];
/// Programs that, like grep, answer "no" by exiting with 1.
#[rustfmt::skip]
const PROBES: &[&str] = &[
    "ag", "ack", "findstr", "select-string", "sls", "test", "[", "[[", "which", "where", "type",
    "command", "lsof", "test-path",
];
/// Words that only set the scene for the rest of the command.
#[rustfmt::skip]
const SCENERY: &[&str] = &[
    "cd", "pushd", "set-location", "export", "source", ".", "set", "echo", "write-host", "true",
    "for", "done", "fi", "#",
];
/// Words that stand before a program.
const PREFIXES: &[&str] = &["sudo", "env", "time", "do", "then", "else", "if", "!"];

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
    /// A pipe stands between what it runs and its exit code.
    pub piped: bool,
    /// Equal for commands that run the same thing, whatever their options and output filters.
    pub subject: u64,
}

impl Command {
    pub fn new(text: &str) -> Self {
        let mut command = Self::default();
        let mut edits = false;
        for Part { text, piped } in parts(text) {
            let mut words = text
                .split_whitespace()
                .map(|word| word.trim_matches(['(', ')', '{', '}']))
                .skip_while(|word| {
                    word.is_empty() || word.contains('=') || PREFIXES.contains(word)
                });
            let Some(path) = words.next() else { continue };
            let program = path.rsplit(['/', '\\']).next().unwrap_or(path);
            let program = program.to_ascii_lowercase();
            let program = program.trim_end_matches(".exe");
            if matches!(program, "sleep" | "start-sleep") {
                command.sleeps = true;
                continue;
            }
            // `bin/test` is the project's, and not the system's program of that name.
            let is_local = path.contains(['/', '\\']) && super::call::is_relative(path);
            let name = if is_local { path } else { program };
            let Some((purpose, probe)) = classify(name, words.clone()) else {
                continue;
            };
            command.probe = probe;
            command.piped |= piped;
            edits |= purpose == Purpose::Edit;
            command.purpose = command.purpose.max(purpose);
            if !piped {
                let operands = words.filter(|word| !word.starts_with('-') && !word.contains('>'));
                command.subject = std::iter::once(program)
                    .chain(operands)
                    .map(digest::text)
                    .fold(command.subject, digest::pair);
            }
        }
        // Scenery alone, such as a `cd`, is the experiment.
        if command.subject == 0 && !command.sleeps {
            (command.purpose, command.subject) = (Purpose::Run, digest::text(text));
        }
        command.sleeps &= !edits;
        command
    }
}

/// What one program is run for, and whether it is a probe. Nothing for scenery.
fn classify<'a>(
    program: &str,
    mut args: impl Iterator<Item = &'a str> + Clone,
) -> Option<(Purpose, Option<Probe>)> {
    let first = args.clone().next().unwrap_or("");
    let writes = args.clone().any(|arg| matches!(arg, ">" | ">>"));
    let is_backup = || {
        [".bak", ".backup", ".orig"]
            .iter()
            .any(|end| first.ends_with(end))
    };
    let names_files = |arg: &str| matches!(arg, "--" | "--hard") || arg.contains('.');
    Some(match (program, first) {
        ("git", "diff") | ("diff" | "cmp", _) => (Purpose::Look, Some(Probe::Diff)),
        ("git", "grep") => (Purpose::Look, Some(Probe::Silent)),
        ("git", "status" | "log" | "show" | "blame") | (_, "logs") => (Purpose::Look, None),
        ("git", "stash") if matches!(args.clone().nth(1), None | Some("push")) => {
            (Purpose::Undo, None)
        }
        ("git", "restore") => (Purpose::Undo, None),
        ("git", "checkout" | "reset") if args.clone().any(names_files) => (Purpose::Undo, None),
        ("cp" | "mv", _) if is_backup() => (Purpose::Undo, None),
        ("git", "add" | "apply" | "stash" | "mv" | "rm") => (Purpose::Edit, None),
        ("cat" | "echo" | "printf", _) if writes => (Purpose::Edit, None),
        ("sed" | "perl", _) if args.any(|arg| arg.starts_with("-i") || arg == "-pi") => {
            (Purpose::Edit, None)
        }
        ("cp" | "mv" | "rm" | "mkdir" | "touch" | "chmod" | "patch" | "set-content", _) => {
            (Purpose::Edit, None)
        }
        (_, "install" | "uninstall") => (Purpose::Edit, None),
        ("xargs" | "find", _) => (Purpose::Look, args.any(is_probe).then_some(Probe::Silent)),
        _ if is_probe(program) => (Purpose::Look, Some(Probe::Silent)),
        _ if VIEWERS.contains(&program) => (Purpose::Look, None),
        _ if SCENERY.contains(&program) => return None,
        // `docker exec`, `ssh`, `timeout` and their like pass on the exit code of a search.
        _ => (Purpose::Run, args.any(is_grep).then_some(Probe::Silent)),
    })
}

fn is_probe(word: &str) -> bool {
    is_grep(word) || PROBES.contains(&word)
}

fn is_grep(word: &str) -> bool {
    let word = word.trim_start_matches(['"', '\'']);
    matches!(word, "grep" | "egrep" | "fgrep" | "zgrep" | "pgrep" | "rg")
}

/// One program with its arguments.
struct Part<'a> {
    text: &'a str,
    /// It filters the output of the part before it.
    piped: bool,
}

/// Splits at operators and line ends outside quotes, and skips the bodies of here-documents.
fn parts(command: &str) -> Vec<Part<'_>> {
    let bytes = command.as_bytes();
    let mut parts = Vec::new();
    let (mut start, mut at) = (0, 0);
    let (mut quote, mut piped, mut heredoc) = (None, false, None);
    while at <= bytes.len() {
        let before = at.checked_sub(1).map(|at| bytes[at]);
        match (bytes.get(at).copied(), quote) {
            (Some(b'\\'), None | Some(b'"')) if at + 1 < bytes.len() => at += 1,
            (Some(byte), Some(open)) => quote = Some(open).filter(|_| byte != open),
            (Some(byte @ (b'"' | b'\'')), None) => quote = Some(byte),
            (Some(b'&'), None) if before == Some(b'>') => {}
            (end @ (None | Some(b';' | b'&' | b'|' | b'\n')), _) => {
                let text = &command[start..at];
                heredoc = heredoc.or_else(|| heredoc_end(text));
                parts.push(Part { text, piped });
                piped = end == Some(b'|') && before != end;
                if let Some(word) = heredoc.take_if(|_| end == Some(b'\n')) {
                    let body = command[at + 1..].split_inclusive('\n');
                    let mut closed = false;
                    let body = body
                        .take_while(|line| !std::mem::replace(&mut closed, line.trim() == word));
                    at += body.map(str::len).sum::<usize>();
                }
                start = at + 1;
            }
            _ => {}
        }
        at += 1;
    }
    parts
}

/// The word that ends the here-document that `part` opens.
fn heredoc_end(part: &str) -> Option<&str> {
    let word = part.split_once("<<")?.1.split_whitespace().next()?;
    Some(word.trim_matches(['-', '\'', '"'])).filter(|word| !word.starts_with('<'))
}
