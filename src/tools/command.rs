//! What the text of a shell command says about its purpose. This is no shell parser: it knows the
//! first word of each part, and takes whatever it does not know for an experiment.

use std::iter::once;

use crate::text::head;
use crate::tools::digest;
use crate::tools::query::Query;

/// Programs that show what is already there. An error that they print is a quotation.
#[rustfmt::skip]
const VIEWERS: &[&str] = &[
    "cat", "nl", "head", "tail", "less", "sed", "awk", "ls", "dir", "tree", "find", "fd", "wc", "pwd",
    "jq", "sort", "uniq", "cut", "tr", "column", "od", "xxd", "stat", "file", "du", "df", "free",
    "ps", "ss", "netstat", "date", "uptime", "whoami", "id", "hostname", "uname", "printenv", "env",
    "realpath", "readlink", "basename", "dirname", "md5sum", "sha256sum", "journalctl", "dmesg",
    "gc", "gci", "select-object", "where-object", "sort-object", "measure-object", "format-table",
];
/// Programs that, like grep, answer "no" by exiting with 1.
#[rustfmt::skip]
const PROBES: &[&str] = &[
    "ag", "ack", "findstr", "select-string", "sls", "test", "[", "[[", "which", "where", "type",
    "command", "lsof", "test-path",
];
/// Programs that manage something, and only report on it when one of `QUERIES` follows.
#[rustfmt::skip]
const MANAGERS: &[&str] = &[
    "git", "npm", "pnpm", "yarn", "pip", "pip3", "conda", "gem", "brew", "apt", "docker", "podman",
    "kubectl", "helm", "systemctl",
];
#[rustfmt::skip]
const QUERIES: &[&str] = &[
    "status", "log", "show", "blame", "reflog", "rev-parse", "ls-files", "ls-tree", "ls", "list",
    "freeze", "ps", "images", "get", "describe", "inspect", "info", "view",
];
/// Words that change nothing, and only set the scene for the rest of the command.
#[rustfmt::skip]
const SCENERY: &[&str] = &[
    "cd", "pushd", "popd", "set-location", "echo", "printf", "write-host", "write-output", "true",
    ":", "clear", "for", "done", "fi", "#",
];
/// Words that set the scene too, and may leave a shell that stays open changed.
const SETUP: &[&str] = &["export", "unset", "source", ".", "set"];
/// Words that stand before a program.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "sudo", "env", "time", "do", "then", "else", "if", "while", "until", "!",
];
/// git's subcommands that go from one commit to another.
const HISTORY_WALKS: &[&str] = &["bisect", "rebase", "cherry-pick", "checkout", "switch"];
/// How shells name the exit code of the last program.
const EXIT_CODES: &[&str] = &["$?", "${?}", "PIPESTATUS", "$LASTEXITCODE"];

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
            let (name, first) = (program.name.as_str(), program.first());
            command.sleeps |= matches!(name, "sleep" | "start-sleep" | "wait")
                || matches!((name, first), ("kubectl" | "docker", "wait"))
                || name == "gh" && program.has(&["watch", "--watch"]);
            command.walks_history |= name == "git" && HISTORY_WALKS.contains(&first);
            sets_up |= SETUP.contains(&name);
            let class = program.classify();
            command.prints_exit =
                class.is_none() && EXIT_CODES.iter().any(|code| part.text.contains(code));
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
    let places = programs
        .filter(|program| !is_listing(&program.name))
        .flat_map(|program| program.places());
    let files = places.map(|place| place.trim_matches(['"', '\'']).to_owned());
    files.take(MAX_FILES).collect()
}

fn is_listing(program: &str) -> bool {
    matches!(program, "ls" | "dir" | "stat" | "wc" | "find") || SCENERY.contains(&program)
}

fn fold<'a>(start: u64, words: impl IntoIterator<Item = &'a str>) -> u64 {
    words
        .into_iter()
        .map(digest::text)
        .fold(start, digest::pair)
}

/// One program of a command.
struct Program<'a> {
    name: String,
    args: Vec<&'a str>,
    /// Its output goes to a file.
    writes: bool,
}

impl<'a> Program<'a> {
    fn new(text: &'a str) -> Option<Self> {
        let words = words(text).map(|word| word.trim_matches(['(', ')', '{', '}']));
        let mut words = words.filter(|word| !word.is_empty()).peekable();
        let mut path = words.next()?;
        while (path.contains('=') || PREFIXES.contains(&path)) && words.peek().is_some() {
            path = words.next()?;
        }
        // `bin/test` is the project's, and not the system's program of that name.
        let name = match path.rsplit_once(['/', '\\']) {
            Some((_, name)) if !super::call::is_relative(path) => name,
            _ => path,
        };
        let mut program = Self {
            name: name
                .to_ascii_lowercase()
                .trim_end_matches(".exe")
                .to_owned(),
            args: Vec::new(),
            writes: false,
        };
        while let Some(word) = words.next() {
            let redirect = word
                .split_once('>')
                .filter(|(from, _)| !from.contains(['"', '\'']));
            let Some((from, to)) = redirect else {
                program.args.push(word);
                continue;
            };
            let to = Some(to.trim_start_matches('>')).filter(|to| !to.is_empty());
            let to = to.or_else(|| words.next()).unwrap_or("");
            if from != "2" && !to.starts_with('&') && !matches!(to, "/dev/null" | "$null") {
                program.writes = true;
                program.args.push(to);
            }
        }
        Some(program)
    }

    fn operands(&self) -> impl Iterator<Item = &'a str> {
        self.args
            .iter()
            .copied()
            .filter(|arg| !arg.starts_with('-'))
    }

    /// Its first operand, which is often a subcommand.
    fn first(&self) -> &'a str {
        let has_folder = self.name == "git" && self.args.first() == Some(&"-C");
        self.operands().nth(has_folder.into()).unwrap_or("")
    }

    fn has(&self, args: &[&str]) -> bool {
        self.args.iter().any(|arg| args.contains(arg))
    }

    /// The operands that say where it looks, without a pattern or a range of lines.
    fn places(&self) -> Vec<&'a str> {
        match self.name.as_str() {
            "find" => vec![self.first()],
            "sed" | "awk" | "head" | "tail" => self.operands().last().into_iter().collect(),
            name if is_grep(name) => self.operands().skip(1).last().into_iter().collect(),
            _ => self.operands().collect(),
        }
    }

    /// What it searches for, if it searches.
    fn query(&self) -> Option<Query> {
        match self.name.as_str() {
            "find" => Some(Query::new(self.operands().skip(1))),
            name => (is_probe(name) || name == "fd").then(|| Query::new([self.first()])),
        }
    }

    /// What it is run for, and whether it is a probe. Nothing for scenery.
    fn classify(&self) -> Option<(Purpose, Option<Probe>)> {
        let (name, first) = (self.name.as_str(), self.first());
        let is_scenery = SCENERY.contains(&name) || SETUP.contains(&name);
        let is_viewer = VIEWERS.contains(&name) || name.starts_with("get-");
        let is_backup = [".bak", ".backup", ".orig"]
            .iter()
            .any(|end| first.ends_with(end));
        let any = |test: fn(&str) -> bool| self.args.iter().any(|arg| test(arg));
        let purpose = match (name, first) {
            ("sleep" | "start-sleep" | "wait", _) => return None,
            _ if self.writes && (is_scenery || is_viewer) => Purpose::Edit,
            _ if is_scenery => return None,
            _ if is_probe(name) => return Some((Purpose::Look, Some(Probe::Silent))),
            ("git", "grep") => return Some((Purpose::Look, Some(Probe::Silent))),
            ("git", "diff") | ("diff" | "cmp", _) => {
                return Some((Purpose::Look, Some(Probe::Diff)));
            }
            ("git", "stash") if self.has(&["list", "show"]) => Purpose::Look,
            ("git", "stash") if self.operands().count() == 1 || self.has(&["push"]) => {
                Purpose::Undo
            }
            ("git", "restore") => Purpose::Undo,
            ("git", "checkout" | "reset") if any(names_files) => Purpose::Undo,
            ("git", "branch" | "remote" | "tag") if self.operands().count() == 1 => Purpose::Look,
            ("git", "add" | "apply" | "stash" | "mv" | "rm") => Purpose::Edit,
            ("cp" | "mv", _) if is_backup => Purpose::Undo,
            ("cp" | "mv" | "rm" | "mkdir" | "touch" | "chmod" | "patch" | "set-content", _) => {
                Purpose::Edit
            }
            ("sed" | "perl", _) if any(|arg| arg.starts_with("-i") || arg == "-pi") => {
                Purpose::Edit
            }
            ("find", _) if self.has(&["-delete"]) => Purpose::Edit,
            ("find" | "xargs", _) => {
                return self
                    .delegate()
                    .map_or(Some((Purpose::Look, None)), |inner| inner.classify());
            }
            _ if is_viewer || MANAGERS.contains(&name) && QUERIES.contains(&first) => Purpose::Look,
            _ if matches!(self.args[..], ["--version" | "--help"]) => Purpose::Look,
            ("node" | "npm" | "python" | "python3", "") if self.has(&["-v", "-V"]) => Purpose::Look,
            ("go" | "docker", "version") | (_, "logs") => Purpose::Look,
            (_, "install" | "uninstall") => Purpose::Edit,
            // `docker exec`, `ssh`, `timeout` and their like pass on the exit code of a search.
            _ => return Some((Purpose::Run, any(runs_grep).then_some(Probe::Silent))),
        };
        Some((purpose, None))
    }

    /// The program that `xargs` or `find -exec` runs.
    fn delegate(&self) -> Option<Self> {
        let start = match self.name.as_str() {
            "find" => self.args.iter().position(|arg| arg.starts_with("-exec"))? + 1,
            _ => self
                .args
                .iter()
                .position(|arg| arg.starts_with(char::is_lowercase))?,
        };
        let (name, args) = self.args[start..].split_first()?;
        // One level is enough, and keeps the recursion bounded.
        (!matches!(*name, "find" | "xargs")).then(|| Self {
            name: (*name).to_owned(),
            args: args.to_vec(),
            writes: self.writes,
        })
    }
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

fn names_files(arg: &str) -> bool {
    matches!(arg, "--" | "--hard") || arg.contains('.')
}

/// Whether an argument is grep, or a quoted command with grep in it.
fn runs_grep(arg: &str) -> bool {
    arg.split([' ', '"', '\'']).any(is_grep)
}

/// Splits at white space outside quotes.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut quote = None;
    text.split(move |c: char| {
        match quote {
            None if matches!(c, '"' | '\'') => quote = Some(c),
            Some(open) if c == open => quote = None,
            _ => {}
        }
        quote.is_none() && c.is_whitespace()
    })
}

fn is_probe(word: &str) -> bool {
    is_grep(word) || PROBES.contains(&word)
}

fn is_grep(word: &str) -> bool {
    matches!(word, "grep" | "egrep" | "fgrep" | "zgrep" | "pgrep" | "rg")
}

/// One program with its arguments.
pub(super) struct Part<'a> {
    pub text: &'a str,
    /// It filters the output of the part before it.
    pub piped: bool,
    /// It runs only if the part before it failed.
    fallback: bool,
}

/// Splits at operators and line ends outside quotes, and skips the bodies of here-documents.
pub(super) fn parts(command: &str) -> Vec<Part<'_>> {
    let bytes = command.as_bytes();
    let mut parts = Vec::new();
    let (mut start, mut at) = (0, 0);
    let (mut quote, mut heredoc) = (None, None);
    let (mut piped, mut fallback) = (false, false);
    while at <= bytes.len() {
        let before = at.checked_sub(1).map(|at| bytes[at]);
        match (bytes.get(at).copied(), quote) {
            (Some(b'\\'), None | Some(b'"')) if at + 1 < bytes.len() => at += 1,
            (Some(byte), Some(open)) => quote = Some(open).filter(|_| byte != open),
            (Some(byte @ (b'"' | b'\'')), None) => quote = Some(byte),
            (Some(b'&'), None) if before == Some(b'>') || bytes.get(at + 1) == Some(&b'>') => {}
            (end @ (None | Some(b';' | b'&' | b'|' | b'\n')), _) => {
                let text = &command[start..at];
                heredoc = heredoc.or_else(|| heredoc_end(text));
                parts.push(Part {
                    text,
                    piped,
                    fallback,
                });
                fallback = end == Some(b'|') && before == end;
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
