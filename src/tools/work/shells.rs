//! Reading through a shell that a command starts, as in `bash -lc "npm test"`.

use super::runner::{NAMING_WORDS, name};
use super::source::is_code;
use crate::tools::command::{Command, Part, Purpose, parts, words};

/// Enough for `ssh`, a container and a shell in it. It also bounds the recursion.
const MAX_DEPTH: usize = 3;

/// The parts of `command` that are not blank, with each inner shell replaced by the parts of its script.
pub fn all_parts(command: &str) -> Vec<Part<'_>> {
    parts_within(command, MAX_DEPTH)
}

fn parts_within(command: &str, depth: usize) -> Vec<Part<'_>> {
    let mut all = Vec::new();
    for part in parts(command) {
        match script_in(part.text).filter(|_| depth > 0) {
            Some(script) => all.extend(parts_within(script, depth - 1)),
            None if part.text.trim().is_empty() => {}
            None => all.push(part),
        }
    }
    all
}

/// The script that one program hands to a shell.
fn script_in(part: &str) -> Option<&str> {
    let mut shell = None;
    let mut start = 0;
    for word in words(part).take(2 * NAMING_WORDS) {
        start += part[start..].find(word)?;
        let end = start + word.len();
        let script = match shell {
            Some(Shell::Quoted) if word.starts_with(['"', '\'']) => Some(&part[start..]),
            Some(shell) if shell.takes_script_after(word) => Some(&part[end..]),
            // What follows a script's file are its own arguments.
            Some(_) if is_code(word) => return None,
            _ => None,
        };
        if let Some(script) = script {
            // `echo` and `grep` only mention a shell.
            let runs = Command::new(part).purpose == Purpose::Run;
            return runs.then(|| unquoted(script.trim()));
        }
        shell = Shell::named(&name(word)).or(shell);
        start = end;
    }
    None
}

/// How a program is given its script.
#[derive(Clone, Copy)]
enum Shell {
    Posix,
    Power,
    Cmd,
    /// As its first argument in quotes.
    Quoted,
}

impl Shell {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "sh" | "bash" | "zsh" | "dash" | "ash" | "ksh" | "fish" | "nu" | "su" | "script" => {
                Self::Posix
            }
            "pwsh" | "powershell" => Self::Power,
            "cmd" => Self::Cmd,
            "ssh" | "eval" | "nix-shell" | "invoke-expression" | "iex" => Self::Quoted,
            _ => return None,
        })
    }

    fn takes_script_after(self, option: &str) -> bool {
        let option = option.to_ascii_lowercase();
        match self {
            Self::Posix => option
                .strip_prefix('-')
                .is_some_and(|letters| letters.contains('c') && !letters.starts_with('-')),
            // PowerShell takes any start of an option's name.
            Self::Power => option.len() > 1 && "-command".starts_with(&option),
            // Git Bash needs the slash doubled.
            Self::Cmd => matches!(&*option, "/c" | "//c" | "/k"),
            Self::Quoted => false,
        }
    }
}

/// Quotes that arguments follow hold only a program's path, as in `cmd /c "C:\My Tools\npm.cmd" test`.
fn unquoted(script: &str) -> &str {
    let inside = ["\"", "'", "\\\""]
        .into_iter()
        .find_map(|quote| script.strip_prefix(quote)?.rsplit_once(quote));
    match inside {
        Some((inside, after)) if !after.trim_start().starts_with(char::is_alphabetic) => inside,
        _ => script,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::all_parts;

    fn texts(command: &str) -> Vec<&str> {
        let parts = all_parts(command).into_iter();
        parts.map(|part| part.text.trim()).collect()
    }

    #[test]
    fn an_inner_shell_gives_way_to_its_script() {
        for frame in [
            r#"bash -lc "@""#,
            "/bin/sh -e -c '@' 2>&1",
            "CI=1 timeout 60 zsh -o pipefail -ic '@'",
            r#"docker compose exec -T web sh -c "@""#,
            r#"ssh ci "bash -lc '@'""#,
            r#"sh -c "cd app && sh -c \"npm test\"""#,
            r#"wsl -e bash -c "@""#,
            r#"pwsh -NoProfile -ExecutionPolicy Bypass -Command "@""#,
            r#"& "C:\Program Files\PowerShell\7\pwsh.exe" -c '@'"#,
            r#"CMD.EXE /d /s /C "@""#,
            "cmd /c @",
            r#"Invoke-Expression "@""#,
        ] {
            let command = frame.replace('@', "cd app && npm test");
            assert_eq!(texts(&command), ["cd app", "npm test"], "{command}");
        }
        let program = r#""C:\My Tools\npm.cmd" test"#;
        assert_eq!(texts(&format!("cmd /c {program}")), [program]);
    }

    #[test]
    fn a_command_that_only_mentions_a_shell_stays_whole() {
        for command in [
            "echo bash -c 'npm test'",
            r#"git commit -m "Run bash -c 'npm test'""#,
            "grep bash -c test.log",
            "bash run_tests.sh -c ci.ini",
            r#"python -c "import pytest""#,
        ] {
            assert_eq!(texts(command), [command]);
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn every_part_is_a_piece_of_the_command(command in "(sh -c |cmd /c |eval |[\"'|; \u{3000}]|\\PC){0,20}") {
            prop_assert!(texts(&command).iter().all(|text| !text.is_empty() && command.contains(text)));
        }
    }
}
