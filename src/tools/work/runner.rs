//! Which commands run tests, a build, a linter or a type checker.

use super::source::is_code;
use crate::tools::command::NAMING_WORDS;
use crate::tools::path::program_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckKind {
    Tests,
    Build,
    Lint,
    Types,
}

use CheckKind::*;

impl CheckKind {
    pub const ALL: [Self; 4] = [Tests, Build, Lint, Types];
}

/// Programs that do one kind of check.
#[rustfmt::skip]
const CHECKERS: &[(CheckKind, &[&str])] = &[
    (Tests, &["pytest", "py.test", "unittest", "nose2", "jest", "vitest", "mocha", "ava", "karma",
        "playwright", "cypress", "rspec", "phpunit", "pest", "ctest", "nextest", "gotestsum", "bats",
        "invoke-pester", "vstest.console", "--test"]),
    (Lint, &["eslint", "oxlint", "biome", "stylelint", "ruff", "flake8", "pylint", "clippy",
        "golangci-lint", "staticcheck", "rubocop", "shellcheck", "ktlint", "swiftlint", "clang-tidy",
        "invoke-scriptanalyzer"]),
    (Types, &["tsc", "vue-tsc", "tsgo", "mypy", "pyright", "phpstan", "svelte-check"]),
    (Build, &["webpack", "rollup", "tsup", "gcc", "g++", "clang", "clang++", "javac", "rustc",
        "msbuild", "ninja", "esbuild", "--build"]),
];
/// Those that also have subcommands which check nothing, such as `ruff format`.
#[rustfmt::skip]
const WITH_SUBCOMMANDS: &[&str] = &[
    "ruff", "biome", "golangci-lint", "playwright", "cypress", "vitest", "mocha", "karma",
    "pre-commit", "lefthook",
];
/// Programs that run the task that is named after them.
#[rustfmt::skip]
const TASK_RUNNERS: &[&str] = &[
    "npm", "pnpm", "yarn", "bun", "deno", "turbo", "nx", "ng", "vite", "next", "nuxt", "cargo",
    "trunk", "go", "make", "just", "task", "mvn", "mvnw", "gradle", "gradlew", "sbt", "dotnet",
    "swift", "xcodebuild", "flutter", "dart", "mix", "rake", "rails", "composer", "artisan",
    "manage.py", "bazel", "meson", "zig", "hatch", "pdm", "lerna", "astro", "ant", "xmake", "nmake",
    "mingw32-make", "cabal", "stack", "hvigorw",
];
/// Words after which the command checks nothing, whatever it names.
#[rustfmt::skip]
const NO_CHECK: &[&str] = &[
    "git", "gh", "glab", "curl", "wget", "pip", "pip3", "kill", "pkill", "ps", "prettier", "black",
    "gofmt", "rustfmt", "fmt", "format", "install", "add", "view", "info", "init", "--version",
    "--help", "--collect-only", "--list",
];

/// Whether a program only names a check, or does work that tries no code. `check` is the place of that name.
pub fn checks_nothing(words: &[&str], check: Option<usize>) -> bool {
    // After the check and its subcommand, a test may have any name.
    let has_subcommand = |at: usize| WITH_SUBCOMMANDS.contains(&&*program_name(words[at]));
    let naming = check.map_or(NAMING_WORDS, |at| at + 1 + usize::from(has_subcommand(at)));
    let mut words = words.iter().take(NAMING_WORDS).enumerate();
    words.any(|(at, word)| {
        (at < naming && Some(at) != check || word.starts_with("--"))
            && NO_CHECK.contains(&&*program_name(word))
    })
}

/// The place of the word that names a check, and what it checks.
pub fn check_in(words: &[&str]) -> Option<(usize, &'static [CheckKind])> {
    let names: Vec<String> = words
        .iter()
        .take(NAMING_WORDS)
        .map(|w| program_name(w))
        .collect();
    let skips_tests = || {
        words
            .iter()
            .any(|w| *w == "-x" || w.starts_with("-D") && w.contains("skip"))
    };
    let emits = || !words.iter().any(|w| w.eq_ignore_ascii_case("--noEmit"));
    let mut runner = None;
    for (at, (name, word)) in names.iter().map(String::as_str).zip(words).enumerate() {
        let checker = CHECKERS.iter().find(|(_, names)| names.contains(&name));
        let kinds: &[CheckKind] = match (checker, runner, name) {
            (_, _, "tsc" | "tsgo") if emits() => &[Build, Types],
            (Some((kind, _)), ..) => std::slice::from_ref(kind),
            // These run whatever checks the project has set up.
            (.., "tox" | "nox" | "pre-commit" | "lefthook") => &CheckKind::ALL,
            _ if TASK_RUNNERS.contains(&name) => {
                runner = Some(name);
                continue;
            }
            // These may stand in a project's folder, and run what is named after them.
            (.., "python" | "python3" | "node" | "npx") => continue,
            // What follows a script are its own arguments.
            _ if is_code(word) || is_own_program(word) && runner.is_none() => task(name)?,
            (_, Some("cargo"), "check") => &[Build, Types],
            (_, Some("npm" | "pnpm" | "cargo"), "t") => &[Tests],
            (_, Some("mvn" | "mvnw"), "package" | "install")
            | (_, Some("gradle" | "gradlew"), "build") => {
                if skips_tests() {
                    &[Build]
                } else {
                    &[Tests, Build]
                }
            }
            (.., "--") => break,
            _ => match task(name).filter(|_| runner.is_some() && !word.contains('/')) {
                Some(kinds) => kinds,
                None => continue,
            },
        };
        return Some((at, kinds));
    }
    let is_bare = || names.iter().skip(1).all(|n| n.contains(['-', '=']));
    (runner == Some("make") && is_bare()).then_some((0, &[Build]))
}

/// Whether it is a program of the project: `./check`, `.\check`, `tools\check.bat`.
fn is_own_program(word: &str) -> bool {
    let is_batch = word.ends_with(".bat") || word.ends_with(".cmd") && word.contains('\\');
    word.starts_with("./") || word.starts_with(".\\") || is_batch
}

/// What a task or script checks, going by its name: `test:unit`, `run_tests.sh`.
fn task(name: &str) -> Option<&'static [CheckKind]> {
    if name.starts_with('-') || name.contains('=') {
        return None;
    }
    let has = |words: &[&str]| name.split([':', '.', '_', '-']).any(|w| words.contains(&w));
    Some(if has(&["test", "tests", "runtests", "spec", "e2e"]) {
        &[Tests]
    } else if has(&["lint", "vet", "analyze"]) {
        &[Lint]
    } else if has(&["typecheck", "type", "types"]) {
        &[Types]
    } else if has(&["build", "compile", "package", "assemble"]) {
        &[Build]
    } else if has(&["check", "checks", "verify", "validate", "precommit"]) || name == "ci.sh" {
        &CheckKind::ALL
    } else {
        return None;
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `None` is for a command that checks nothing, and no kinds for one that may try the code out.
    fn check(expected: Option<&[CheckKind]>, commands: &[&str]) {
        for command in commands {
            let words: Vec<_> = command.split(' ').collect();
            let (at, kinds) = check_in(&words).unzip();
            let found = (!checks_nothing(&words, at)).then(|| kinds.unwrap_or_default());
            assert_eq!(found, expected, "{command}");
        }
    }

    #[test]
    fn a_check_is_known_behind_launchers_and_options() {
        let tests = [
            "npm test",
            "CI=1 pnpm --filter @shop/build run test:unit",
            "uv run python -m pytest -q tests/test_build.py",
            "docker compose exec web python manage.py test",
            "timeout 30 cargo test -p core",
            ".\\gradlew.bat test",
            "go test ./...",
            "node --test",
            "pytest -k add",
            "cargo test add",
            "go test ./format",
            "pytest tests/view",
            "npm t",
            "node test.cjs",
            "./scripts/run_tests.sh",
            "npx vitest@3 run",
            "./venv/bin/python -m pytest",
            ".\\.venv\\Scripts\\python.exe -m pytest",
            "scripts\\run_tests.bat",
        ];
        check(Some(&[Tests]), &tests);
        let builds = [
            "make -j8",
            "yarn build",
            "mvn -q package -DskipTests",
            "cmake --build .",
        ];
        check(Some(&[Build]), &builds);
        check(
            Some(&[Tests, Build]),
            &["mvn install", "mvn clean install", "./gradlew build"],
        );
        let lints = ["cargo clippy", "ruff check .", "bun run lint:fix", "go vet"];
        check(Some(&[Lint]), &lints);
        check(Some(&[Types]), &["npx tsc --noEmit", "npm run type-check"]);
        check(Some(&[Build, Types]), &["tsc -b", "npx tsc -p ."]);
        check(Some(&CheckKind::ALL), &["npm run check", "tox"]);
    }

    #[test]
    fn a_command_that_only_names_a_check_is_none() {
        let idle = [
            "git commit -m test",
            "pip show pytest",
            "pytest --version",
            "ruff format .",
            "npx playwright install",
            "pre-commit install",
            "cargo fmt --check",
        ];
        check(None, &idle);
        let others = ["python cli.py build", "cargo run -- test", "make deploy"];
        check(Some(&[]), &others);
    }
}
