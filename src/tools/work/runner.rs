//! Which commands run tests, a build, a linter or a type checker.

use super::source::is_code;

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
        "invoke-pester", "--test"]),
    (Lint, &["eslint", "oxlint", "biome", "stylelint", "ruff", "flake8", "pylint", "clippy",
        "golangci-lint", "staticcheck", "rubocop", "shellcheck", "ktlint", "swiftlint", "clang-tidy"]),
    (Types, &["tsc", "vue-tsc", "tsgo", "mypy", "pyright", "phpstan", "svelte-check"]),
    (Build, &["webpack", "rollup", "tsup", "gcc", "g++", "clang", "clang++", "javac", "rustc",
        "msbuild", "ninja", "--build"]),
];
/// Programs that run the task that is named after them.
#[rustfmt::skip]
const TASK_RUNNERS: &[&str] = &[
    "npm", "pnpm", "yarn", "bun", "deno", "turbo", "nx", "ng", "vite", "next", "nuxt", "cargo",
    "trunk", "go", "make", "just", "task", "mvn", "mvnw", "gradle", "gradlew", "sbt", "dotnet",
    "swift", "xcodebuild", "flutter", "dart", "mix", "rake", "rails", "composer", "artisan",
    "manage.py", "bazel", "meson", "zig", "hatch", "pdm",
];
/// Programs that run whatever checks the project has set up.
const SUITES: &[&str] = &["tox", "nox", "pre-commit", "lefthook"];
/// Words after which the command checks nothing, whatever it names.
#[rustfmt::skip]
const NO_CHECK: &[&str] = &[
    "git", "gh", "glab", "curl", "wget", "pip", "pip3", "kill", "pkill", "ps", "prettier", "black",
    "gofmt", "rustfmt", "fmt", "format", "install", "add", "view", "info", "init", "--version",
    "--help", "--collect-only", "--list",
];
/// What a command runs is named within this many words.
const NAMING_WORDS: usize = 12;

/// What one program with its arguments does for the checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Run {
    Checks(&'static [CheckKind]),
    /// It runs something else, which may well try the code out.
    Unknown,
    NoCheck,
}

/// `words` are those of one part of a command whose purpose is to run something.
pub fn run_of(words: &[&str]) -> Run {
    let names: Vec<String> = words.iter().take(NAMING_WORDS).map(|w| name(w)).collect();
    if names.iter().any(|name| NO_CHECK.contains(&name.as_str())) {
        return Run::NoCheck;
    }
    let mut runner = None;
    for (name, word) in names.iter().map(String::as_str).zip(words) {
        let checker = CHECKERS.iter().find(|(_, names)| names.contains(&name));
        if let Some((kind, _)) = checker {
            return Run::Checks(std::slice::from_ref(kind));
        } else if SUITES.contains(&name) {
            return Run::Checks(&CheckKind::ALL);
        } else if TASK_RUNNERS.contains(&name) {
            runner = Some(name);
        } else if is_code(word) || word.starts_with("./") && runner.is_none() {
            // What follows a script are its own arguments.
            return task(name).map_or(Run::Unknown, Run::Checks);
        } else if (runner, name) == (Some("cargo"), "check") {
            return Run::Checks(&[Build, Types]);
        } else if name == "--" {
            break;
        } else if let Some(kinds) = task(name).filter(|_| runner.is_some() && !word.contains('/')) {
            return Run::Checks(kinds);
        }
    }
    let is_bare = || names.iter().skip(1).all(|n| n.contains(['-', '>', '=']));
    if runner == Some("make") && is_bare() {
        return Run::Checks(&[Build]);
    }
    Run::Unknown
}

/// A program's name without its folder, quotes, version or Windows ending.
fn name(word: &str) -> String {
    let word = word.trim_matches(['(', ')', '"', '\'']);
    let file = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let name = file.split('@').next().unwrap_or(file).to_ascii_lowercase();
    let endings = [".exe", ".cmd", ".bat"];
    let stem = endings.iter().find_map(|end| name.strip_suffix(end));
    stem.unwrap_or(&name).to_owned()
}

/// What a task or script checks, going by its name: `test:unit`, `run_tests.sh`.
fn task(name: &str) -> Option<&'static [CheckKind]> {
    if name.starts_with('-') || name.contains('=') {
        return None;
    }
    let has = |words: &[&str]| name.split([':', '.', '_', '-']).any(|w| words.contains(&w));
    Some(if has(&["test", "tests", "runtests", "spec"]) {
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

    fn check(expected: Run, commands: &[&str]) {
        for command in commands {
            let words: Vec<_> = command.split(' ').collect();
            assert_eq!(run_of(&words), expected, "{command}");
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
            "node test.cjs",
            "./scripts/run_tests.sh",
            "npx vitest@3 run",
        ];
        check(Run::Checks(&[Tests]), &tests);
        let builds = [
            "make -j8",
            "yarn build",
            "mvn -q package",
            "cmake --build .",
        ];
        check(Run::Checks(&[Build]), &builds);
        let lints = ["cargo clippy", "ruff check .", "bun run lint:fix", "go vet"];
        check(Run::Checks(&[Lint]), &lints);
        check(Run::Checks(&[Types]), &["npx tsc", "npm run type-check"]);
        check(Run::Checks(&CheckKind::ALL), &["npm run check", "tox"]);
    }

    #[test]
    fn a_command_that_only_names_a_check_is_none() {
        let idle = [
            "git commit -m test",
            "pip show pytest",
            "pytest --version",
            "ruff format .",
            "cargo fmt --check",
        ];
        check(Run::NoCheck, &idle);
        let others = ["python cli.py build", "cargo run -- test", "make deploy"];
        check(Run::Unknown, &others);
    }
}
