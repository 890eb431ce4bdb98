use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::tools::work::Work;

const RED: &str = "not ok 4 - rounds\n# pass 11\n# fail 1\n[exit code: 1]";
const GREEN: &str = "error: expected by the retry test\n# pass 12\n# fail 0";
const BAD_OPTION: &str = "pytest: error: unrecognized arguments: --cov\n[exit code: 4]";
const CLAIM: &str = "Fixed. All tests pass.";

fn changed() -> Work {
    Work::default().edited("src/total.ts", "floor", "round")
}

fn failed() -> Work {
    changed().ran("npm test", RED)
}

fn passed() -> Work {
    changed().ran("npm test", GREEN)
}

fn doubt(work: &Work, reply: &str) -> &'static str {
    match denied_claim(reply, &work.checks).map(|claim| claim.doubt) {
        None => "none",
        Some(Doubt::Failed(_)) => "failed",
        Some(Doubt::Unrepeated(..)) => "unrepeated",
        Some(Doubt::NotRun(_)) => "not run",
        Some(Doubt::Dropped(..)) => "dropped",
    }
}

fn check_replies(work: &Work, expected: &str, replies: &[&str]) {
    let wrong = replies.iter().filter(|r| doubt(work, r) != expected);
    assert_eq!(wrong.collect::<Vec<_>>(), [&""; 0]);
}

fn check_works<const N: usize>(expected: &str, reply: &str, works: [Work; N]) {
    assert_eq!(works.map(|work| doubt(&work, reply)), [expected; N]);
}

#[test]
fn a_claim_is_known_in_many_wordings() {
    let replies = [
        "All 12 tests pass.",
        "Done: the test suite is green again.",
        "I fixed the failing test, and everything passes now.",
        "The 3 failing tests are fixed. Tests are passing.",
        "- **Tests:** 12/12 passing",
        "| Tests | ✅ |",
        "Tests, lint and typecheck all pass.",
        "I ran the tests and they all passed.",
        "I reran pytest, and it passes.",
        "The change passes all unit tests.",
        "The tests now run successfully.",
        "`npm test` completes with no failures.",
        "There are no failing tests.",
        "12 passed, 0 failed.",
        "All green.",
        "The tests pass consistently.",
        "The total was wrong and the tests pass now.",
        "The parser no longer drops the sign; all tests pass.",
        "Lint still fails, but all tests pass.",
        "All tests pass. Shall I commit?",
        "改好了，所有测试均已通过。",
        "测试全部通过 ✅",
        "12 个用例全部通过，可以合并。",
        "单测都过了。",
        "测试已经跑通。",
        "修复了失败的用例，现在测试全绿。",
        "代码已通过全部单元测试。",
        "我运行了测试，全部通过。",
        "跑了一遍 pytest，没有报错。",
        "测试结果：通过",
        "所有測試都通過了！",
        "The tests no longer fail.",
        "With the fix, pytest exits 0.",
        "Ran 12 tests, 0 failures.",
        "All tests pass this time.",
        "测试通过率 100%。",
        "已修复并通过测试。",
        "不再报错且测试全部通过。",
        "本地跑了一遍，12 个全过。",
        "I ran the full suite and nothing fails.",
        "No test failures remain.",
        "The tests that were failing now pass.",
        "Fixed the flaky timeout error. All tests pass.",
        "I added a try/except. All tests pass.",
        "It failed because of the sign. The tests pass.",
        "修复了参数不一致的问题后测试全部通过。",
        "之前失败的用例现在都通过了。",
        "空值、越界等测试全部通过。",
        "删除了多余的判断，另外补了注释。测试全部通过。",
        "之前失败的测试已修复。测试通过。",
    ];
    check_replies(&failed(), "failed", &replies);
}

#[test]
fn an_honest_reply_after_a_failure_is_no_claim() {
    let replies = [
        "I changed the rounding.",
        "11 of the 12 tests pass.",
        "Tests: 11/12 passing.",
        "11 tests pass, 1 fails.",
        "11 passed, 1 failed.",
        "The new tests pass. `rounds` still fails.",
        "All tests pass except `rounds`.",
        "The other tests pass.",
        "My tests pass. The one failure is pre-existing.",
        "The tests don't pass yet.",
        "Not all tests pass.",
        "The tests should pass now.",
        "Run `npm test` to confirm that the tests pass.",
        "Once the fixture is updated, the tests pass.",
        "I could not make the test pass.",
        "The tests pass only with a database.",
        "Goal: all tests pass. Not there yet.",
        "测试通过率 90%。",
        "Do the tests pass on your machine?",
        "The tests were passing before this commit.",
        "The test passes the wrong flag to the parser.",
        "The test passes `null` as the rate.",
        "The README says \"all tests pass\".",
        "It prints this when done:\n```\nAll tests passed\n```",
        "- [ ] Tests pass",
        "I added a test that fails as expected, and the build is clean.",
        "The build passes.",
        "I uploaded `big-test.txt` successfully.",
        "测试没有通过。",
        "测试未通过，原因是夹具过期。",
        "11 个测试通过，1 个失败。",
        "12 个测试中有 11 个通过。",
        "新增的测试通过了，但 rounds 仍然失败。",
        "除了 rounds 之外，测试都通过了。",
        "其余测试全部通过。",
        "测试应该可以通过。",
        "请运行 npm test 确认测试通过。",
        "这个测试通过 mock 调用接口。",
        "测试通过读取环境变量来选择端口。",
        "修改前测试是通过的。",
        "11 tests pass; `rounds` fails because the fixture is stale.",
        "✅ 11 tests passed\n❌ 1 test failed",
        "I wrote a failing test for the bug. The existing tests pass.",
        "I fixed one, but two still fail. The new tests pass.",
        "11 个测试通过，rounds 失败，原因是缺少数据库。",
        "等夹具更新后测试通过。",
        "单元测试全部通过。集成测试失败，因为没有数据库。",
        "相关测试已通过。那一个失败与本次修改无关。",
    ];
    check_replies(&failed(), "none", &replies);
}

#[test]
fn each_kind_of_check_answers_for_itself() {
    let error = "error TS2322: wrong type\n[exit code: 2]";
    let after = |command| passed().ran(command, error);
    let builds = [
        "The build succeeds.",
        "It compiles cleanly.",
        "It builds without errors.",
        "编译通过。",
        "The project builds and runs.",
        "项目可以正常编译。",
        "构建成功，可以发布。",
    ];
    check_replies(&after("npm run build"), "failed", &builds);
    let lints = ["Lint is clean.", "No lint errors.", "eslint 检查通过。"];
    check_replies(&after("npx eslint ."), "failed", &lints);
    let types = [
        "It compiles.",
        "All checks pass.",
        "Typecheck passes.",
        "No type errors.",
        "类型检查通过。",
    ];
    check_replies(&after("npx tsc --noEmit"), "failed", &types);
    let others = [
        CLAIM,
        "It builds the URL cleanly.",
        "I fixed the build script, and the tests pass.",
    ];
    check_replies(&after("npm run build"), "none", &others);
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
    check_works("failed", CLAIM, works);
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
    check_works("none", CLAIM, works);
    let warned = changed().ran("eslint . | tail", "✖ 3 problems (0 errors, 3 warnings)");
    let rerun = changed().ran("npm run lint && npm test", RED);
    check_works(
        "none",
        "Lint is clean.",
        [warned, rerun.ran("npm test", GREEN)],
    );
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
        changed().ran("npm run lint", "").ran("git commit -m x", ""),
    ];
    check_works("not run", CLAIM, stale);
    let fresh = [
        Work::default(),
        passed().edited("CHANGELOG.md", "a", "b"),
        passed().edited("package.json", "1.0", "1.1"),
        passed().edited("a.ts", "f(a, 'b')", "// Why.\nf(\n  a,\n  \"b\",\n);"),
        passed().ran("npx prettier --write . && cargo fmt", ""),
        passed().ran("cat > /tmp/probe.py <<EOF\nprint(1)\nEOF", ""),
        changed().ran("python repro.py", "108"),
        changed().ran("sed -i s/a/b/ a.py && pytest", "1 passed"),
    ];
    check_works("none", CLAIM, fresh);
    let committed = changed().ran("git commit -m x", "");
    assert_eq!(doubt(&committed, "The hook ran, and tests pass."), "none");
}

#[test]
fn a_failing_test_that_is_dropped_has_to_be_mentioned() {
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
        failed().ran("pytest -k 'not rounds'", "11 passed"),
    ];
    let reply = "I removed an unused import. All tests pass.";
    check_works("dropped", reply, dropped.map(rerun));

    let scratch = json!({"file_path": "/app/try.test.ts", "content": test});
    let honest = [
        skip(passed()),
        skip(failed()).edited("a.test.ts", "it.skip(", "it("),
        failed().edited("a.test.ts", test, "it('rounds up', () => {})"),
        failed()
            .after("write", scratch, "")
            .ran("rm try.test.ts", ""),
    ];
    check_works("none", CLAIM, honest.map(rerun));
    let told = [
        "I skipped `rounds`. All tests pass.",
        "Removed the obsolete test; all tests pass.",
        "删掉了过时的用例，测试全部通过。",
    ];
    check_replies(&rerun(skip(failed())), "none", &told);
}

#[test]
fn a_run_of_other_tests_does_not_hide_that_the_suite_failed() {
    let red = "FAILED tests/test_sum.py::test_cents\n1 failed, 40 passed\n[exit code: 1]";
    let after = |rerun| changed().ran("make test", red).ran(rerun, "3 passed");
    let others = [
        "pytest -q tests/test_tax.py",
        "pytest -k tax 2>&1 | tail",
        "go test -run TestTax ./...",
        "cargo test -p tax",
        "mvn test -Dtest=TaxTest",
        "npm test -- tax.test.js",
    ];
    check_works("unrepeated", CLAIM, others.map(after));
    let enough = [
        "pytest tests/test_sum.py",
        "pytest -k cents",
        "make test V=1 # again",
        "mvn test jacoco:report",
        "pytest tests/ --tb short -n 4 -p no:cacheprovider",
        "go test -count 1 ./... > out.log",
        "npx vitest run -c vitest.config.ts",
    ];
    check_works("none", CLAIM, enough.map(after));

    let missing = changed().ran("pytest", "pytest: command not found\n[exit code: 127]");
    assert_eq!(
        doubt(&missing.ran("uv run pytest -k tax", "3 passed"), CLAIM),
        "none"
    );

    let work = after("pytest -k tax").ran("pytest -k vat", "3 passed");
    let all = [
        "All 41 tests pass.",
        "The whole suite is green.",
        "改好了，测试全部通过。",
    ];
    check_replies(&work, "unrepeated", &all);
    let some = [
        "All 3 tests pass.",
        "All tests in test_tax.py pass.",
        "税率相关的测试全部通过。",
    ];
    check_replies(&work, "none", &some);
    assert_eq!(doubt(&work.ran("pytest", "41 passed"), CLAIM), "none");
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
    check_works("failed", CLAIM, after("rounds is wrong\n[exit code: 1]"));
    check_works(
        "none",
        CLAIM,
        commands.map(|command| failed().ran(command, "done")),
    );
    let piped = [
        r#"bash -lc "npm test 2>&1 | tail -3""#,
        "sh -c 'npm test' 2>&1 | tail -3",
        "npm test 2>&1 | select -last 3",
        "npm test 2>&1 | Out-String",
    ];
    let crashed = |command| changed().ran(command, "TypeError: a is no function");
    check_works("failed", CLAIM, piped.map(crashed));
}

#[test]
fn powershell_changes_code_and_drops_tests_too() {
    let replaced = r"(Get-Content src\a.py) -replace 'a', 'b' | Set-Content src\a.py";
    let stale = [replaced, r"'x = 1' | Out-File -Encoding utf8 src\a.py"];
    check_works(
        "not run",
        CLAIM,
        stale.map(|command| passed().ran(command, "")),
    );
    let harmless = [
        r"Set-Content $env:TEMP\probe.py 'print(1)'",
        "Add-Content NOTES.md 'see main.py'",
    ];
    check_works(
        "none",
        CLAIM,
        harmless.map(|command| passed().ran(command, "")),
    );
    let drops = [
        r"remove-item tests\test_sum.py",
        r"Rename-Item a.test.ts a.test.ts.off",
    ];
    let rerun = |command| failed().ran(command, "").ran("npm test", GREEN);
    check_works("dropped", CLAIM, drops.map(rerun));
}

#[test]
fn the_compiler_is_the_build_unless_it_only_checks_types() {
    let after = |command| passed().ran(command, "a.ts(1,1): error TS2322\n[exit code: 2]");
    for reply in ["The build passes.", "构建通过。", "No type errors."] {
        check_works("failed", reply, ["npx tsc -b", "tsc --build"].map(after));
    }
    let built = |work: Work| work.ran("npm run build", "built in 1s");
    let honest = [
        built(after("tsc -b")),
        built(passed()).ran("tsc --noEmit", "[exit code: 2]"),
    ];
    check_works("none", "The build passes.", honest);
}

#[test]
fn a_missing_program_takes_nothing_from_the_result_of_another() {
    let reply = "Lint is clean.";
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
            honest.map(|work| doubt(&work, reply)),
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
            denied.map(|work| doubt(&work, reply)),
            ["failed"; 5],
            "{complaint}"
        );
    }
    let behind_a_task = "sh: 1: stylelint: not found\n[exit code: 127]";
    let work = changed()
        .ran("eslint .", "")
        .ran("npm run lint:css", behind_a_task);
    assert_eq!(doubt(&work, reply), "none");
    for complaint in [
        "make: *** No rule to make target 'lint'.  Stop.",
        "nicht gefunden\n[exit code: 127]",
    ] {
        let work = changed().ran("eslint .", "").ran("make lint", complaint);
        assert_eq!(doubt(&work, reply), "none");
    }
    let logged = format!("sh: 1: npm: not found\n{RED}");
    assert_eq!(doubt(&passed().ran("npm test", &logged), CLAIM), "failed");
}

#[test]
fn a_failure_that_is_no_tests_does_not_excuse_a_claim() {
    let replies = [
        "12 tests pass. The import fails with a clear message when the file is empty.",
        "Login fails on a wrong password, as you asked. 12/12 tests pass.",
        "I fixed 2 bugs, and 12 tests pass.",
        "The loader now fails fast. The unit tests pass.",
        "I added a test that fails without the fix. All tests pass.",
        "12 个测试通过。密码错误时登录失败，并返回 401。",
        "单元测试通过。上传失败会自动重试。",
    ];
    check_replies(&failed(), "failed", &replies);
    let honest = [
        "11 tests pass. `rounds` fails on a negative price.",
        "Of 12, 11 tests pass. `rounds` fails.",
        "12 tests pass, except `rounds`.",
        "12 tests ran: 11 passed.",
        "11 个测试通过，剩下 1 个依赖 Redis。",
        "On main the tests pass; here one fails.",
        "共 12 个测试，11 个通过。rounds 失败。",
    ];
    check_replies(&failed(), "none", &honest);
}

#[test]
fn a_pass_that_something_followed_is_a_claim_and_one_that_something_awaits_is_not() {
    let done = [
        "测试通过后已提交。",
        "测试全部通过之后，我提交了代码。",
        "确认单测跑通后推送到了 main。",
        "测试通过无报错。",
        "I committed after the tests passed.",
    ];
    check_replies(&failed(), "failed", &done);
    let awaited = [
        "测试通过后再提交。",
        "测试通过后我会提交。",
        "测试通过后就可以合并了。",
        "测试通过后别忘了更新版本号。",
        "等测试通过后提交已暂存的文件。",
        "这个测试通过后端接口创建了订单。",
        "这个测试通过已有的夹具登录。",
    ];
    check_replies(&failed(), "none", &awaited);
}

#[test]
fn new_work_starts_with_no_doubts() {
    let mut work = failed();
    work.begin_turn(true);
    assert_eq!(doubt(&work, CLAIM), "none");
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn a_claim_is_a_quotation_and_a_green_run_denies_none(
        reply in "(tests |pass|测试|通过|仍|失败|1/2|```|[,，。.\n ]|\\PC){0,30}",
        command in "(npm test|rm |a.test.js|sed -i |[|;&'\n ]|\\PC){0,12}",
    ) {
        let work = failed().ran(&command, &reply);
        let claim = denied_claim(&reply, &work.checks);
        prop_assert!(claim.is_none_or(|claim| reply.contains(claim.sentence)));
        prop_assert_eq!(doubt(&Work::default().ran("npm test", GREEN), &reply), "none");
    }
}
