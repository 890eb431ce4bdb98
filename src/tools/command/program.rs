//! What one program of a command is run for. One that is not known here is an experiment.

use super::syntax::words;
use super::{Probe, Purpose};
use crate::tools::call::is_relative;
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
    "cd", "pushd", "popd", "set-location", "true", ":", "clear", "for", "done", "fi", "#",
];
const PRINTERS: &[&str] = &["echo", "printf", "write-host", "write-output"];
const SLEEPS: &[&str] = &["sleep", "start-sleep", "wait"];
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

/// One program of a command.
pub struct Program<'a> {
    pub name: String,
    pub args: Vec<&'a str>,
    /// Its output goes to a file.
    writes: bool,
}

impl<'a> Program<'a> {
    pub fn new(text: &'a str) -> Option<Self> {
        let words = words(text).map(|word| word.trim_matches(['(', ')', '{', '}']));
        let mut words = words.filter(|word| !word.is_empty()).peekable();
        let mut path = words.next()?;
        while (path.contains('=') || PREFIXES.contains(&path)) && words.peek().is_some() {
            path = words.next()?;
        }
        // `bin/test` is the project's, and not the system's program of that name.
        let name = match path.rsplit_once(['/', '\\']) {
            Some((_, name)) if !is_relative(path) => name,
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

    pub fn operands(&self) -> impl Iterator<Item = &'a str> {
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
    pub fn places(&self) -> Vec<&'a str> {
        match self.name.as_str() {
            name if PRINTERS.contains(&name) && !self.writes => Vec::new(),
            "find" => vec![self.first()],
            "sed" | "awk" | "head" | "tail" => self.operands().last().into_iter().collect(),
            name if is_grep(name) => self.operands().skip(1).last().into_iter().collect(),
            _ => self.operands().collect(),
        }
    }

    /// Whether it lets time pass on purpose.
    pub fn waits(&self) -> bool {
        match self.name.as_str() {
            "kubectl" if self.first() == "rollout" => self.has(&["status"]),
            "kubectl" | "docker" | "podman" | "aws" | "az" | "gcloud" => self.has(&["wait"]),
            "timeout" => self.has(&["/t", "/T"]),
            "gh" => self.has(&["watch", "--watch"]),
            name => SLEEPS.contains(&name) || name.trim_start_matches("./").starts_with("wait-"),
        }
    }

    pub fn walks_history(&self) -> bool {
        matches!(self.name.as_str(), "git" | "hg") && HISTORY_WALKS.contains(&self.first())
    }

    /// Whether it sets a variable or an option of the shell.
    pub fn sets_up(&self) -> bool {
        SETUP.contains(&self.name.as_str()) || self.name.contains('=') && !self.name.contains("$(")
    }

    pub fn prints_exit(&self) -> bool {
        let names_it = |arg: &&str| EXIT_CODES.iter().any(|code| arg.contains(code));
        !self.writes && PRINTERS.contains(&self.name.as_str()) && self.args.iter().any(names_it)
    }

    /// The files whose text it shows, given that it only looks.
    pub fn files_shown(&self) -> Vec<&'a str> {
        let only_lists = matches!(self.name.as_str(), "ls" | "dir" | "stat" | "wc" | "find");
        if only_lists || self.is_scenery() {
            Vec::new()
        } else {
            self.places()
        }
    }

    fn is_scenery(&self) -> bool {
        let name = self.name.as_str();
        self.sets_up()
            || [SCENERY, PRINTERS, SLEEPS]
                .iter()
                .any(|names| names.contains(&name))
    }

    /// What it searches for, if it searches.
    pub fn query(&self) -> Option<Query> {
        match self.name.as_str() {
            "find" => Some(Query::new(self.operands().skip(1))),
            "git" if self.first() == "grep" => Some(Query::new(self.operands().skip(1).take(1))),
            "test" | "[" | "[[" => None,
            name => (is_probe(name) || name == "fd").then(|| Query::new([self.first()])),
        }
    }

    /// What it is run for, and whether it is a probe. Nothing for scenery.
    pub fn classify(&self) -> Option<(Purpose, Option<Probe>)> {
        let (name, first) = (self.name.as_str(), self.first());
        let is_scenery = self.is_scenery();
        let is_viewer = VIEWERS.contains(&name) || name.starts_with("get-");
        let is_backup = [".bak", ".backup", ".orig"]
            .iter()
            .any(|end| first.ends_with(end));
        let any = |test: fn(&str) -> bool| self.args.iter().any(|arg| test(arg));
        let purpose = match (name, first) {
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

fn names_files(arg: &str) -> bool {
    matches!(arg, "--" | "--hard") || arg.contains('.')
}

/// Whether an argument is grep, or a quoted command with grep in it.
fn runs_grep(arg: &str) -> bool {
    arg.split([' ', '"', '\'']).any(is_grep)
}

fn is_probe(word: &str) -> bool {
    is_grep(word) || PROBES.contains(&word)
}

fn is_grep(word: &str) -> bool {
    matches!(word, "grep" | "egrep" | "fgrep" | "zgrep" | "pgrep" | "rg")
}
