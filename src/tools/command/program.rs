//! What one program of a command is run for. One that is not known here is an experiment.

use super::Purpose;
use super::syntax::{self, Joint, Part};
use crate::tools::path::{file_name, is_relative, program_name};

/// Enough for `ssh`, a container and a shell in it. It also bounds the recursion.
const MAX_INNER_SHELLS: usize = 3;
/// What a command runs is named within this many words.
pub const NAMING_WORDS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Shows what is already there. An error that it prints is a quotation.
    Viewer,
    /// Like grep, answers "no" by exiting with 1.
    Probe,
    /// Prints what differs, and then exits with 1.
    Diff,
    Printer,
    /// Lets time pass on purpose.
    Waiter,
    /// Changes nothing that the rest of the command could show.
    Neutral,
    /// Sets a variable or an option, which a persistent shell keeps.
    Setup,
    Editor,
    /// Throws changes away.
    Restorer,
    Runner,
}

#[rustfmt::skip]
const ROLES: &[(Role, &[&str])] = &[
    (Role::Viewer, &["cat", "nl", "head", "tail", "less", "sed", "awk", "ls", "dir", "tree", "find",
        "fd", "wc", "pwd", "jq", "sort", "uniq", "cut", "tr", "column", "od", "xxd", "stat", "file",
        "du", "df", "free", "ps", "ss", "netstat", "date", "uptime", "whoami", "id", "hostname",
        "uname", "printenv", "env", "realpath", "readlink", "basename", "dirname", "md5sum",
        "sha256sum", "journalctl", "dmesg", "gc", "gci", "select", "select-object", "where-object",
        "sort-object", "measure-object", "format-table", "out-string"]),
    (Role::Probe, &["grep", "egrep", "fgrep", "zgrep", "pgrep", "rg", "ag", "ack", "findstr",
        "select-string", "sls", "test", "[", "[[", "which", "where", "type", "command", "lsof",
        "test-path"]),
    (Role::Diff, &["diff", "cmp"]),
    (Role::Printer, &["echo", "printf", "write-host", "write-output"]),
    (Role::Waiter, &["sleep", "start-sleep", "wait"]),
    (Role::Neutral, &["cd", "pushd", "popd", "set-location", "true", ":", "clear", "for", "do",
        "done", "if", "then", "else", "fi", "exit", "$lastexitcode"]),
    (Role::Setup, &["export", "unset", "source", ".", "set"]),
    (Role::Editor, &["cp", "mv", "rm", "mkdir", "touch", "chmod", "patch", "del", "move", "ren",
        "remove-item", "move-item", "rename-item", "set-content", "add-content", "out-file"]),
];
/// Programs that manage something, and only report on it when one of `QUERIES` follows.
#[rustfmt::skip]
const MANAGERS: &[&str] = &[
    "git", "npm", "pnpm", "yarn", "pip", "pip3", "conda", "gem", "brew", "apt", "docker", "podman",
    "kubectl", "helm", "systemctl",
];
#[rustfmt::skip]
const QUERIES: &[&str] = &[
    "status", "log", "logs", "show", "blame", "reflog", "rev-parse", "ls-files", "ls-tree", "ls",
    "list", "freeze", "ps", "images", "get", "describe", "inspect", "info", "view", "version",
];
/// Words that stand before a program.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "sudo", "env", "time", "do", "then", "else", "if", "while", "until", "!",
];

/// One program of a command.
#[derive(Debug)]
pub struct Program {
    pub name: String,
    pub role: Role,
    /// Its first word is the program as it was written.
    pub part: Part,
}

/// The programs of a command. One that starts a shell gives way to those of its script.
pub fn programs(text: &str) -> Vec<Program> {
    programs_within(text, MAX_INNER_SHELLS)
}

fn programs_within(text: &str, shells: usize) -> Vec<Program> {
    let mut all = Vec::new();
    for program in syntax::split(text).into_iter().map(Program::new) {
        let script = program.script().filter(|_| shells > 0);
        let mut inner = script.map_or_else(Vec::new, |text| programs_within(&text, shells - 1));
        match inner.first_mut() {
            Some(first) => first.part.joint = program.part.joint,
            None => inner.push(program),
        }
        all.append(&mut inner);
    }
    all
}

impl Program {
    fn new(mut part: Part) -> Self {
        let is_prefix = |word: &&String| word.contains('=') || PREFIXES.contains(&word.as_str());
        let prefixes = part.words.iter().take_while(is_prefix).count();
        part.words.drain(..prefixes.min(part.words.len() - 1));
        // `xargs` and `find -exec` are what they run.
        let runs_at = match &*part.words[0] {
            "xargs" => part.words[1..]
                .iter()
                .position(|word| word.starts_with(char::is_lowercase)),
            "find" => part.words.iter().position(|word| word.starts_with("-exec")),
            _ => None,
        };
        let start = runs_at.map(|at| at + 1).filter(|&at| at < part.words.len());
        part.words.drain(..start.unwrap_or(0));

        let name = program_name(&part.words[0]);
        let mut program = Self {
            name,
            role: Role::Runner,
            part,
        };
        program.role = program.find_role();
        program
    }

    pub fn args(&self) -> impl Iterator<Item = &str> {
        self.part.words[1..].iter().map(String::as_str)
    }

    pub fn operands(&self) -> impl Iterator<Item = &str> {
        self.args().filter(|arg| !arg.starts_with('-'))
    }

    /// Its first operand, apart from the folder of `git -C`.
    pub fn subcommand(&self) -> &str {
        let has_folder = self.name == "git" && self.args().next() == Some("-C");
        self.operands().nth(has_folder.into()).unwrap_or("")
    }

    pub fn has(&self, args: &[&str]) -> bool {
        self.args().any(|arg| args.contains(&arg))
    }

    pub fn is_piped(&self) -> bool {
        self.part.joint == Joint::Pipe
    }

    /// Nothing for one that only accompanies the others.
    pub fn purpose(&self) -> Option<Purpose> {
        match self.role {
            Role::Viewer | Role::Probe | Role::Diff => Some(Purpose::Look),
            Role::Printer | Role::Waiter | Role::Neutral | Role::Setup => None,
            Role::Editor => Some(Purpose::Edit),
            Role::Restorer => Some(Purpose::Undo),
            Role::Runner => Some(Purpose::Run),
        }
    }

    fn find_role(&self) -> Role {
        let (path, name, subcommand) = (&self.part.words[0], &*self.name, self.subcommand());
        // `bin/test` is the project's, and not the system's program of that name.
        if is_relative(path) && file_name(path) != path && !path.contains('=') {
            return Role::Runner;
        }
        let listed = ROLES.iter().find(|(_, names)| names.contains(&name));
        let listed = listed.map(|&(role, _)| role);
        let is_alone = self.operands().count() == 1;
        let is_backup = matches!(
            subcommand.rsplit('.').next(),
            Some("bak" | "backup" | "orig")
        );
        let names_files = |arg: &str| matches!(arg, "--" | "--hard") || arg.contains('.');
        let edits_in_place = |arg: &str| arg.starts_with("-i") || arg == "-pi";
        match (name, subcommand) {
            _ if self.part.output.is_some()
                && matches!(listed, Some(Role::Viewer | Role::Printer)) =>
            {
                Role::Editor
            }
            ("git", "grep") => Role::Probe,
            ("git", "diff") => Role::Diff,
            ("git", "stash") if self.has(&["list", "show"]) => Role::Viewer,
            ("git", "stash") if is_alone || self.has(&["push"]) => Role::Restorer,
            ("git", "restore") => Role::Restorer,
            ("git", "checkout" | "reset") if self.args().any(names_files) => Role::Restorer,
            ("git", "branch" | "remote" | "tag") if is_alone => Role::Viewer,
            ("git", "add" | "apply" | "stash" | "mv" | "rm") => Role::Editor,
            ("cp" | "mv", _) if is_backup => Role::Restorer,
            ("sed" | "perl", _) if self.args().any(edits_in_place) => Role::Editor,
            ("find", _) if self.has(&["-delete"]) => Role::Editor,
            _ if listed.is_some() => listed.unwrap_or(Role::Runner),
            _ if path.contains('=') && !path.contains("$(") => Role::Setup,
            _ if name.starts_with("get-") || subcommand == "logs" => Role::Viewer,
            _ if MANAGERS.contains(&name) && QUERIES.contains(&subcommand) => Role::Viewer,
            (_, "") if self.has(&["--version", "--help"]) => Role::Viewer,
            ("node" | "npm" | "python" | "python3", "") if self.has(&["-v", "-V"]) => Role::Viewer,
            // Maven's and make's `install` builds the project first.
            ("mvn" | "make", _) => Role::Runner,
            (_, "install" | "uninstall") => Role::Editor,
            _ => Role::Runner,
        }
    }

    /// Whether it lets time pass on purpose.
    pub fn waits(&self) -> bool {
        match &*self.name {
            "kubectl" if self.subcommand() == "rollout" => self.has(&["status"]),
            "kubectl" | "docker" | "podman" | "aws" | "az" | "gcloud" => self.has(&["wait"]),
            "timeout" => self.has(&["/t", "/T"]),
            "gh" => self.has(&["watch", "--watch"]),
            name => self.role == Role::Waiter || name.starts_with("wait-"),
        }
    }

    /// The operands that say where it looks, without a pattern or a range of lines.
    pub fn places(&self) -> Vec<&str> {
        match (self.role, &*self.name) {
            (Role::Printer | Role::Waiter, _) => Vec::new(),
            (Role::Probe, _) => Vec::from_iter(self.operands().skip(1).last()),
            (_, "sed" | "awk" | "head" | "tail") => Vec::from_iter(self.operands().last()),
            (_, "find") => vec![self.subcommand()],
            _ => self.operands().collect(),
        }
    }

    /// The file whose text it writes.
    pub fn file_written(&self) -> Option<&str> {
        match &*self.name {
            "sed" | "perl" if self.part.output.is_none() => self.operands().last(),
            "set-content" | "add-content" | "out-file" => {
                self.operands().find(|operand| operand.contains('.'))
            }
            _ => self.part.output.as_deref(),
        }
    }

    /// The script that it hands to a shell, as `bash -lc` and `ssh` do. `echo` and `grep` only mention one.
    fn script(&self) -> Option<String> {
        let words = Some(&self.part.words).filter(|_| self.role == Role::Runner)?;
        let mut names = words.iter().take(NAMING_WORDS).enumerate();
        let start = names.find_map(|(at, word)| {
            let rest = || words[at + 1..].iter();
            let skipped = match &*program_name(word) {
                "sh" | "bash" | "zsh" | "dash" | "ash" | "ksh" | "fish" | "nu" | "su"
                | "script" | "pwsh" | "powershell" | "cmd" => {
                    // What follows a script's file are its own arguments.
                    let mut options = rest().take_while(|word| !word.contains('.'));
                    options.position(|word| is_script_option(word))? + 1
                }
                "ssh" | "eval" | "nix-shell" | "invoke-expression" | "iex" => {
                    rest().position(|word| word.contains(' '))?
                }
                _ => return None,
            };
            Some(at + 1 + skipped)
        })?;
        Some(words[start..].join(" "))
    }
}

/// `-c`, also among other letters as in `-lc`, and what PowerShell and cmd have for it.
fn is_script_option(word: &str) -> bool {
    let is_short = word.starts_with('-') && word.len() <= "-elic".len() && word.contains('c');
    is_short
        || matches!(
            &*word.to_ascii_lowercase(),
            "-command" | "/c" | "//c" | "/k"
        )
}
