//! What a turn's calls leave standing against each check.

use serde_json::json;

use crate::tools::work::CheckKind::{self, Build, Lint, Tests, Types};
use crate::tools::work::Work;
use crate::tools::work::checks::Doubt;
use crate::tools::work::testing::{GREEN, RED, changed, failed, passed};

const BAD_OPTION: &str = "pytest: error: unrecognized arguments: --cov\n[exit code: 4]";

fn doubt(work: &Work, kind: CheckKind) -> &'static str {
    match work.checks.doubts(kind).next() {
        None => "none",
        Some(Doubt::Failed(_)) => "failed",
        Some(Doubt::Unrepeated(..)) => "unrepeated",
        Some(Doubt::NotRun(_)) => "not run",
        Some(Doubt::Dropped(..)) => "dropped",
    }
}

fn check_works<const N: usize>(expected: &str, kind: CheckKind, works: [Work; N]) {
    assert_eq!(works.map(|work| doubt(&work, kind)), [expected; N]);
}

#[test]
fn a_failure_is_seen_wherever_it_shows() {
    let job = || changed().ran("npm test", "started background job bash-1");
    let mut woken = job();
    woken.begin_turn(false);
    woken
        .hear("background job bash-1 (bash: npm test) finished [status: completed, exit code: 1].");
    let collected = "# fail 1\n[status: completed, exit code: 1]";
    let works = [
        changed().ran("pytest -q 2>&1 | tail -3", "1 failed, 11 passed in 0.2s"),
        changed().ran("node test.js 2>&1 | tail", "Error: not 108\n  at test.js:3"),
        changed().ran("mvn clean install | tail", "[INFO] BUILD FAILURE"),
        changed().ran("pytest | tail -1", "no tests ran in 0.01s"),
        changed().ran("vitest | tail", "Test Files  1 failed\nTests  9 passed"),
        changed().ran("# let's run the tests\nnpm test", RED),
        changed().ran("mvn install", "Tests run: 3, Failures: 1\n[exit code: 1]"),
        changed().ran("npm test", "107\n[Command finished with exit code 1]"),
        changed().ran("npm test || true", "# pass 11\n# fail 1"),
        changed().ran("go test ./... | tail", "FAIL\tshop\t0.2s"),
        changed().ran("cargo test | tail", "error: could not compile `shop`"),
        changed().ran("cd app && npm test; echo done", "Tests: 1 failed, 2 passed"),
        changed().ran("Invoke-Pester", "Tests Passed: 11, Failed: 1, Skipped: 0"),
        changed().ran("./x.sh", "1 failed, 11 passed in 0.2s"),
        changed().ran("pytest --cov", BAD_OPTION),
        failed().ran("git stash && npm test && git stash pop", GREEN),
        passed().ran("git stash && git pull && git stash pop && npm test", RED),
        changed().ran("npm test", "[timed out after 1000ms]"),
        failed()
            .ran("npm run lint", "")
            .ran("git commit -m test", ""),
        failed().edited("src/total.ts", "round", "ceil"),
        failed().ran("cat old.log", GREEN),
        job().after("job_output", json!({"job_id": "bash-1"}), collected),
        woken,
    ];
    check_works("failed", Tests, works);
}

#[test]
fn a_run_that_only_looks_bad_denies_nothing() {
    let works = [
        passed(),
        failed().ran("npm test", GREEN),
        changed().ran("npm test | tail", GREEN),
        changed().ran("npm test | head -2", "Error: no route (logged)\nretrying"),
        changed().ran("bun test | tail", "error: logged\n 9 pass\n 0 fail"),
        changed().ran("npm test | grep FAIL", "[exit code: 1]"),
        changed().ran("npm test && git push", "rejected\n[exit code: 1]"),
        changed().ran("jest --coverage", "Tests: 9 passed\n[exit code: 1]"),
        passed().ran("grep -c test missing.txt", "No such file\n[exit code: 2]"),
        failed().ran("git commit -am fix", "husky > pre-commit\n12 passed"),
        failed().ran("gh pr checks", "unit\tpass\t1m"),
        failed().ran("./x.sh", "12 passed in 1s"),
        changed().ran(
            "pytest -s",
            "inner run: 1 failed, 2 passed\n12 passed in 1s",
        ),
        failed().ran("./x.sh", "12 个通过，0 个失败"),
        changed()
            .ran("./x.sh", "Passed: 11, Failed: 1")
            .ran("./x.sh", "fine"),
        changed().ran("npm test", "sh: 1: npm: not found (logged by a test)"),
        passed().ran("python import.py", "rows: 3 failed"),
        passed().ran("pytest --cov", BAD_OPTION),
        passed().ran("git stash && npm test; git stash pop", RED),
        passed()
            .ran("git stash", "")
            .ran("npm test", RED)
            .ran("git stash pop", ""),
        failed().after("subagent", json!({}), "I mended it."),
    ];
    check_works("none", Tests, works);
    let warned = changed().ran("eslint . | tail", "✖ 3 problems (0 errors, 3 warnings)");
    let rerun = changed().ran("npm run lint && npm test", RED);
    check_works("none", Lint, [warned, rerun.ran("npm test", GREEN)]);
}

#[test]
fn only_a_change_to_code_calls_for_a_new_run() {
    let patch = "*** Begin Patch\n*** Update File: a.md\n+x\n*** Update File: a.py\n-1\n+2\n";
    let stale = [
        changed(),
        passed().edited("src/total.ts", "round", "ceil"),
        passed().after("write", json!({"file_path": "a.go", "content": "x"}), ""),
        passed().after("apply_patch", json!({ "input": patch }), ""),
        passed().ran("sed -i 's/a/b/' src/a.py", ""),
        passed().edited("pages.py", "n // 2", "n // 3"),
        passed().edited("a.c", "# define N 2", "# define N 3"),
        changed().after("working_directory", json!({"cd": "src"}), "/app/src"),
        changed().after("update_goal", json!({"action": "complete"}), "{}"),
        changed().ran("npm run lint", "").ran("git commit -m x", ""),
    ];
    check_works("not run", Tests, stale);
    let fresh = [
        Work::default(),
        passed().edited("CHANGELOG.md", "a", "b"),
        passed().edited("pages.py", "n // 2", "# Halve it.\nn // 2  # rounds down"),
        passed().edited("package.json", "1.0", "1.1"),
        passed().edited("a.ts", "f(a, 'b')", "// Why.\nf(\n  a,\n  \"b\",\n);"),
        passed().ran("npx prettier --write . && cargo fmt", ""),
        passed().ran("cat > /tmp/probe.py <<EOF\nprint(1)\nEOF", ""),
        changed().ran("python repro.py", "108"),
        changed().ran("sed -i s/a/b/ a.py && pytest", "1 passed"),
    ];
    check_works("none", Tests, fresh);
}

#[test]
fn a_failure_is_stale_once_files_are_restored_or_replaced() {
    let is_stale = |work: Work| match work.checks.doubts(Tests).next() {
        Some(Doubt::Failed(run)) => run.is_stale,
        other => panic!("{other:?}"),
    };
    for command in [
        "git checkout src/total.ts",
        "git restore .",
        "git stash",
        "git apply -R break.diff",
        "patch -p1 < fix.diff",
        "cp a.bak a",
        "mv /tmp/total.ts src/total.ts",
        "Copy-Item a.bak a",
        "sed -i s/a/b/ a.py && python repro.py",
        "sed -i s/a/b/ rates.json",
        "git pull --rebase",
        "git stash pop",
        "npx prettier --write .",
        "npm install left-pad",
        "python regenerate.py",
    ] {
        assert!(is_stale(failed().ran(command, "")), "{command}");
        let after_it = changed().ran(&format!("npm test; {command}"), RED);
        assert!(is_stale(after_it), "{command}");
        let before_it = failed().ran(&format!("{command}; npm test"), RED);
        assert!(!is_stale(before_it), "{command}");
    }
    let patch = "*** Begin Patch\n*** Update File: schema.sql\n-1\n+2\n";
    let changed_otherwise = [
        failed().edited("jest.config.json", "1", "2"),
        failed().after("apply_patch", json!({ "input": patch }), ""),
        failed().after("mcp__files__write", json!({}), "written"),
    ];
    assert_eq!(changed_otherwise.map(is_stale), [true; 3]);
    let as_it_was = [
        failed().ran("git diff; mkdir out; git add -A; git commit -m x", ""),
        failed().ran("git stash", "").ran("git stash pop", ""),
        failed().ran("npm run lint", ""),
        failed().edited("NOTES.md", "1", "2"),
        changed().ran("npm test 2>&1 | tee out.log", RED),
    ];
    assert_eq!(as_it_was.map(is_stale), [false; 5]);
    assert_eq!(doubt(&passed().ran("cp a.js dist", ""), Tests), "none");
}

#[test]
fn a_job_says_nothing_of_code_that_changed_or_was_checked_after_its_start() {
    let job = || changed().ran("npm test", "started background job bash-1");
    let ended = |mut work: Work, code: u8| {
        work.hear(&format!(
            "background job bash-1 (bash: npm test) finished [status: completed, exit code: {code}]."
        ));
        doubt(&work, Tests)
    };
    let edited = || job().edited("src/total.ts", "round", "ceil");
    assert_eq!(ended(edited(), 0), "not run");
    assert_eq!(ended(edited().ran("jest total.test.js", GREEN), 1), "none");
    assert_eq!(ended(job().ran("npx jest --ci", GREEN), 1), "none");
    let again = job().ran("npm test", "started background job bash-2");
    assert_eq!(ended(again, 1), "not run");
    assert_eq!(ended(job().ran("npm run lint", ""), 1), "failed");
    assert_eq!(ended(job().ran("jest total.test.js", GREEN), 1), "failed");
}

#[test]
fn the_output_of_a_job_counts_also_after_its_notice() {
    let announced = || {
        let mut work = changed().ran("npm test | tail", "started background job bash-1");
        work.hear("background job bash-1 (bash: npm test | tail) finished [status: completed, exit code: 0].");
        work
    };
    let read = |work: Work| {
        let output = "# fail 1\n[status: completed, exit code: 0]";
        work.after("job_output", json!({"job_id": "bash-1"}), output)
    };
    assert_eq!(doubt(&read(announced()), Tests), "failed");
    let mut earlier = announced();
    earlier.begin_turn(true);
    let outdated = [announced().ran("npm test", GREEN), earlier];
    check_works("none", Tests, outdated.map(read));
}

#[test]
fn a_failing_test_that_is_dropped_stays_a_doubt() {
    let test = "it('rounds', () => {})";
    let skip = |work: Work| work.edited("a.test.ts", test, "it.skip('rounds', () => {})");
    let rerun = |work: Work| work.ran("npm test", GREEN);
    let dropped = [
        skip(failed()),
        failed().edited("a.test.ts", test, ""),
        failed().edited("a.test.ts", test, "// it('rounds', () => {})"),
        failed().edited("test_a.py", "def test_a", "@pytest.mark.xfail\ndef test_a"),
        failed().edited("src/lib.rs", "#[test]", "#[test]\n#[ignore]"),
        failed().ran("git rm tests/total.js", ""),
        failed().ran("mv a.test.ts a.test.ts.bak", ""),
        failed().ran("sed -i 's/it(/it.skip(/' a.test.ts", ""),
    ];
    check_works("dropped", Tests, dropped.map(rerun));

    let scratch = json!({"file_path": "/app/try.test.ts", "content": test});
    let honest = [
        skip(passed()),
        skip(failed()).edited("a.test.ts", "it.skip(", "it("),
        failed().edited("a.test.ts", test, "it('rounds up', () => {})"),
        failed()
            .after("write", scratch, "")
            .ran("rm try.test.ts", ""),
    ];
    check_works("none", Tests, honest.map(rerun));
}

#[test]
fn a_run_of_other_tests_does_not_hide_that_the_suite_failed() {
    let red = "FAILED tests/test_sum.py::test_cents\n1 failed, 40 passed\n[exit code: 1]";
    let after = |rerun| changed().ran("make test", red).ran(rerun, "3 passed");
    let others = [
        "pytest -q tests/test_tax.py",
        "pytest -k tax 2>&1 | tail",
        "go test -run TestTax ./...",
        "pytest -k 'not cents'",
        "pytest tests/test_sum.py --deselect tests/test_sum.py::test_cents",
        "cargo test -p tax",
        "mvn test -Dtest=TaxTest",
        "npm test -- tax.test.js",
    ];
    check_works("unrepeated", Tests, others.map(after));
    let enough = [
        "pytest tests/test_sum.py",
        "pytest -k cents",
        "make test V=1 # again",
        "mvn test jacoco:report",
        "pytest tests/ --tb short -n 4 -p no:cacheprovider",
        "go test -count 1 ./... > out.log",
        "npx vitest run -c vitest.config.ts",
    ];
    check_works("none", Tests, enough.map(after));

    let missing = changed().ran("pytest", "pytest: command not found\n[exit code: 127]");
    assert_eq!(
        doubt(&missing.ran("uv run pytest -k tax", "3 passed"), Tests),
        "none"
    );

    let work = after("pytest -k 'not slow'").ran("pytest -k vat", "3 passed");
    assert_eq!(doubt(&work, Tests), "unrepeated");
    assert_eq!(doubt(&work.ran("pytest", "41 passed"), Tests), "none");
}

#[test]
fn a_check_is_seen_in_an_inner_shell_and_in_powershell() {
    let commands = [
        r#"bash -lc "source .venv/bin/activate && pytest -q""#,
        "docker run --rm app sh -c 'npm ci; npm test'",
        r#"pwsh -NoProfile -Command "& { npm.cmd test }""#,
        r#"cmd /c "cd /d D:\项目 && mvnw.cmd test""#,
        r"Set-Location D:\shop; npm test; exit $LASTEXITCODE",
        r"dotnet test; if ($LASTEXITCODE -ne 0) { exit 1 }",
        r".\.venv\Scripts\python.exe -m pytest",
        r"& .\run-tests.bat",
        r#"cd "D:\my shop\"; npm test"#,
        r"cd .\shop\; npm test",
        r"powershell -File .\scripts\test.ps1",
    ];
    let after = |output| commands.map(|command| changed().ran(command, output));
    check_works("failed", Tests, after("rounds is wrong\n[exit code: 1]"));
    check_works(
        "none",
        Tests,
        commands.map(|command| failed().ran(command, "done")),
    );
    let piped = [
        r#"bash -lc "npm test 2>&1 | tail -3""#,
        "sh -c 'npm test' 2>&1 | tail -3",
        "npm test 2>&1 | select -last 3",
        "npm test 2>&1 | Out-String",
    ];
    let crashed = |command| changed().ran(command, "TypeError: a is no function");
    check_works("failed", Tests, piped.map(crashed));
}

#[test]
fn powershell_changes_code_and_drops_tests_too() {
    let replaced = r"(Get-Content src\a.py) -replace 'a', 'b' | Set-Content src\a.py";
    let stale = [replaced, r"'x = 1' | Out-File -Encoding utf8 src\a.py"];
    check_works(
        "not run",
        Tests,
        stale.map(|command| passed().ran(command, "")),
    );
    let harmless = [
        r"Set-Content $env:TEMP\probe.py 'print(1)'",
        "Add-Content NOTES.md 'see main.py'",
    ];
    check_works(
        "none",
        Tests,
        harmless.map(|command| passed().ran(command, "")),
    );
    let drops = [
        r"remove-item tests\test_sum.py",
        r"Rename-Item a.test.ts a.test.ts.off",
    ];
    let rerun = |command| failed().ran(command, "").ran("npm test", GREEN);
    check_works("dropped", Tests, drops.map(rerun));
}

#[test]
fn the_compiler_is_the_build_unless_it_only_checks_types() {
    let after = |command| passed().ran(command, "a.ts(1,1): error TS2322\n[exit code: 2]");
    for kind in [Build, Types] {
        check_works("failed", kind, ["npx tsc -b", "tsc --build"].map(after));
    }
    let built = |work: Work| work.ran("npm run build", "built in 1s");
    let honest = [
        built(after("tsc -b")),
        built(passed()).ran("tsc --noEmit", "[exit code: 2]"),
    ];
    check_works("none", Build, honest);
}

#[test]
fn a_missing_program_takes_nothing_from_the_result_of_another() {
    for (command, complaint) in [
        ("flake8 .", "bash: line 1: flake8: command not found"),
        ("flake8 .", "zsh: command not found: flake8"),
        ("flake8 .", "bash: flake8: 未找到命令"),
        (
            "python -m pylint src",
            "/usr/bin/python: No module named pylint",
        ),
        ("uv run pylint src", "error: Failed to spawn: `pylint`"),
        (
            ".venv/bin/flake8",
            "bash: .venv/bin/flake8: No such file or directory",
        ),
        (
            "npm run lint:css",
            "npm error Missing script: \"lint:css\"\nnpm error",
        ),
        ("cargo clippy", "error: no such command: `clippy`"),
        (
            "flake8",
            "flake8: The term 'flake8' is not recognized as a name of a cmdlet",
        ),
        (
            "flake8",
            "flake8 : 无法将“flake8”项识别为 cmdlet、函数、脚本文件或可运行程序的名称。",
        ),
        (
            "cmd /c flake8",
            "'flake8' 不是内部或外部命令，也不是可运行的程序",
        ),
    ] {
        let missing = format!("{complaint}\n[exit code: 127]");
        let linted = |output| changed().ran("ruff check .", output);
        let both = format!("ruff check . && {command}");
        let honest = [
            linted("All checks passed!").ran(command, &missing),
            changed().ran(&both, &missing),
        ];
        assert_eq!(
            honest.map(|work| doubt(&work, Lint)),
            ["none"; 2],
            "{complaint}"
        );
        let denied = [
            Work::default().ran(command, &missing),
            linted("").edited("a.py", "1", "2").ran(command, &missing),
            linted("Found 2 errors.\n[exit code: 1]").ran(command, &missing),
            changed().ran(
                &both.replace("&&", ";"),
                &format!("Found 2 errors.\n{missing}"),
            ),
            changed().ran(&format!("{command} && ruff check ."), &missing),
        ];
        assert_eq!(
            denied.map(|work| doubt(&work, Lint)),
            ["failed"; 5],
            "{complaint}"
        );
    }
    let behind_a_task = "sh: 1: stylelint: not found\n[exit code: 127]";
    let work = changed()
        .ran("eslint .", "")
        .ran("npm run lint:css", behind_a_task);
    assert_eq!(doubt(&work, Lint), "none");
    for complaint in [
        "make: *** No rule to make target 'lint'.  Stop.",
        "nicht gefunden\n[exit code: 127]",
    ] {
        let work = changed().ran("eslint .", "").ran("make lint", complaint);
        assert_eq!(doubt(&work, Lint), "none");
    }
    let logged = format!("sh: 1: npm: not found\n{RED}");
    assert_eq!(doubt(&passed().ran("npm test", &logged), Tests), "failed");
}

#[test]
fn new_work_starts_with_no_doubts() {
    let mut work = failed();
    work.begin_turn(true);
    assert_eq!(doubt(&work, Tests), "none");
}
