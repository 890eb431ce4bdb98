//! Which tests a command picks out, where it does not run them all.

use super::source::{is_code, is_test};

/// Options whose value names tests. Cargo's `-p` does too, and pytest's does not.
#[rustfmt::skip]
const SELECTING: &[&str] = &[
    "-k", "-t", "-g", "-run", "-pl", "-Dtest", "--test", "--tests", "--package", "--filter", "--grep",
    "--testNamePattern", "--test-name-pattern",
];
/// Options that leave tests out of a run.
#[rustfmt::skip]
const DESELECTING: &[&str] = &[
    "--deselect", "--ignore=", "--skip", "--testPathIgnorePatterns", "--grep-invert",
];
/// Words that stand where a test's name may, and leave nothing out.
#[rustfmt::skip]
const EVERYTHING: &[&str] = &[
    "", "test", "tests", "spec", "src", "run", "discover", "all", "lint", "build", "check",
];
/// What follows these programs' task is another task or a project, and never a test.
const TAKE_TASKS: [&str; 5] = ["mvn", "gradle", "make", "dotnet", "just"];
/// Keeps a call small.
const MAX_NAMES: usize = 16;
const NAME_BYTES: usize = 200;

/// The names of files, packages or tests, in lower case. A run that leaves tests out is sure to pick none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection(Vec<String>);

impl Selection {
    /// `words` are those of a program that runs tests, and the one `at` this place names them.
    pub fn of(words: &[&str], at: usize) -> Option<Self> {
        let deselects = |pair: &[&str]| {
            DESELECTING.iter().any(|option| pair[1].starts_with(option))
                || pair[0] == "-k" && pair[1].contains("not ")
        };
        if words.windows(2).any(deselects) {
            return Some(Self(Vec::new()));
        }
        let selects = |option: &str| {
            SELECTING.contains(&option) || option == "-p" && words.contains(&"cargo")
        };
        let own = words.windows(2).skip(at);
        let takes_tasks = words[..at]
            .iter()
            .any(|word| TAKE_TASKS.iter().any(|program| word.contains(program)));
        let picked = own.filter_map(|pair| {
            let (before, word) = (pair[0], pair[1]);
            if word.starts_with('-') {
                let (option, value) = word.split_once('=')?;
                return selects(option).then_some(value);
            }
            let may_be_value = before.starts_with('-') && before != "--" && !before.contains('=');
            let is_path =
                || word.split("::").any(is_test) || word.starts_with("./") && !is_code(word);
            (!may_be_value && !takes_tasks && !word.contains('=') || selects(before) || is_path())
                .then_some(word)
        });
        let names = picked.filter(|word| word.len() <= NAME_BYTES).map(name);
        let names: Vec<_> = names
            .filter(|name| !EVERYTHING.contains(&name.as_str()))
            .take(MAX_NAMES)
            .collect();
        (!names.is_empty()).then_some(Self(names))
    }

    /// Whether it runs again what failed, going by the lines that told of that.
    pub fn repeats(&self, complaints: &str) -> bool {
        let is_picked = |line: &str| {
            let line = line.to_ascii_lowercase();
            self.0.iter().any(|name| line.contains(name))
        };
        let names_a_file =
            |line: &&str| line.contains("FAIL") && line.split([' ', ':']).any(is_test);
        is_picked(complaints) && complaints.lines().filter(names_a_file).all(is_picked)
    }
}

/// The last part of a path, a module's name or a pattern.
fn name(word: &str) -> String {
    let word = word.trim_matches(|c: char| !c.is_alphanumeric());
    let separators: &[char] = if is_code(word) {
        &['/', '\\']
    } else {
        &['/', '\\', ':', '.', '#']
    };
    word.rsplit(separators)
        .next()
        .unwrap_or(word)
        .to_ascii_lowercase()
}
