use proptest::prelude::*;

use super::*;
use crate::tools::call::Arg;

fn observe(tool: &str, command: &str, result: ToolResult) -> Observation {
    Observation::new(Call::new(tool, [("command", Arg::Text(command))]), &result)
}

fn text(output: &str) -> ToolResult<'_> {
    ToolResult {
        output,
        ..ToolResult::default()
    }
}

fn failed(output: &str) -> Observation {
    observe(
        "bash",
        "./check",
        text(&format!("{output}\n[exit code: 1]")),
    )
}

fn reason(output: &str) -> String {
    failed(output).failure.expect("a failure").line
}

#[test]
fn every_marker_of_a_bad_ending_is_a_failure() {
    for (tool, output) in [
        ("bash", "(no output)\n[exit code: 2]"),
        ("bash", "[exit code: 2]"),
        ("bash", "x\n[Command finished with exit code 1]"),
        (
            "bash",
            "half\n[timed out after 60000ms]\n[killed by signal: SIGTERM]",
        ),
        ("bash", "trapped\n[timed out after 60000ms]"),
        (
            "bash",
            "x\n[sandbox: file access denied under read-only mode]\n[sandbox: escalation available — retry]",
        ),
        (
            "bash",
            "Your command timed out after 30 seconds or experienced an OOM error. Below is partial output:\nx",
        ),
        (
            "bash",
            "x\n[shell exited: code 3]\nThe persistent bash shell was reset; the next call starts afresh.",
        ),
        ("pwsh", "[stderr]\r\n坏了\r\n[exit code: 3221225477]"),
        ("pwsh", "x\r\n[exit code: -1]\r\n"),
        (
            "job_output",
            "(no new output)\n[status: completed, exit code: 1]",
        ),
    ] {
        assert_eq!(
            observe(tool, "make", text(output)).status,
            Status::Failed,
            "{output}"
        );
    }
}

#[test]
fn quoted_errors_and_negative_answers_are_no_failures() {
    for (tool, command, output) in [
        ("read", "", "1: notes\n[exit code: 1]"),
        ("bash", "make", "[exit code: 1]\nis what it used to say"),
        ("bash", "make", "0 errors, 2 warnings"),
        ("bash", "make", "x\n[Command finished with exit code 0]"),
        ("bash", "grep old a", "[Command finished with exit code 1]"),
        ("bash", "tail app.log", "ERROR: disk full"),
        (
            "bash",
            "cd src && grep -rn old .",
            "(no output)\n[exit code: 1]",
        ),
        (
            "bash",
            "pytest | grep FAILED",
            "(no output)\n[exit code: 1]",
        ),
        (
            "bash",
            "find . | xargs grep old",
            "(no output)\n[exit code: 123]",
        ),
        ("bash", "make && grep old out.js", "built\n[exit code: 1]"),
        ("bash", "git -C src grep old", "(no output)\n[exit code: 1]"),
        (
            "bash",
            "docker exec db sh -c 'grep old f'",
            "(no output)\n[exit code: 1]",
        ),
        ("pwsh", "rg.exe old", "(no output)\n[exit code: 1]"),
        ("bash", "diff a b", "< a\n> b\n[exit code: 1]"),
        ("pwsh", "findstr old a.txt", "(no output)\n[exit code: 1]"),
        ("job_output", "", "error: retrying\n[status: running]"),
        ("job_output", "", "done\n[status: completed, exit code: 0]"),
        (
            "job_output",
            "",
            "(no new output)\n[status: killed, signal: SIGTERM]",
        ),
    ] {
        assert_eq!(
            observe(tool, command, text(output)).status,
            Status::Succeeded,
            "{command}: {output}"
        );
    }
}

#[test]
fn a_failure_before_a_probe_or_under_its_name_is_a_failure() {
    for (command, output) in [
        ("make && grep old out.js", "a.c:1: error: x"),
        ("make && grep old out.js", "Build failed"),
        ("./sort | diff - sorted", "< a\n> b"),
        ("./test", "(no output)"),
        ("bin/test", "(no output)"),
        ("mocha --grep old", "(no output)"),
    ] {
        let seen = observe("bash", command, text(&format!("{output}\n[exit code: 1]")));
        assert_eq!(seen.status, Status::Failed, "{command}: {output}");
    }
}

#[test]
fn errors_that_passing_tests_log_are_no_failure() {
    for (summary, expected) in [
        ("Tests: 20 passed, 20 total", Status::Succeeded),
        ("  20 passing (3ms)", Status::Succeeded),
        ("test result: ok. 5 passed; 0 failed", Status::Succeeded),
        ("Ran 3 tests in 0.1s\n\nOK", Status::Succeeded),
        ("ok  \tapp/a\t0.1s", Status::Succeeded),
        ("[INFO] BUILD SUCCESS", Status::Succeeded),
        ("测试全部通过", Status::Succeeded),
        ("1 failed, 19 passed in 1s", Status::Failed),
        ("ok  \tapp/a\t0.1s\nFAIL\tapp/b\t0.1s", Status::Failed),
        ("0 passing", Status::Failed),
    ] {
        for command in ["./test", "./test 2>&1 | tail"] {
            let seen = observe("bash", command, text(&format!("Error: boom\n{summary}")));
            assert_eq!(seen.status, expected, "{summary}");
        }
    }
}

#[test]
fn cancels_and_refusals_are_void() {
    for (output, code) in [
        ("Error: tool call aborted", Some("ABORTED")),
        ("Error: read aborted", Some("FS_ABORTED")),
        ("Error: dismissed", Some("ASK_CANCELLED")),
        ("Error: the user rejected tool \"bash\"", None),
        ("Error: approval for tool \"bash\" was cancelled", None),
        (
            "Error: the user rejected escalating this command to \"danger-full-access\"",
            None,
        ),
        (
            "Error: The user chose to keep planning; their feedback: shorter",
            None,
        ),
        (
            "Error: The user dismissed the plan review to speak instead; wait",
            None,
        ),
    ] {
        let result = ToolResult {
            is_error: true,
            code,
            ..text(output)
        };
        assert_eq!(
            observe("bash", "make", result).status,
            Status::Void,
            "{output}"
        );
    }
}

#[test]
fn an_exit_code_and_its_marker_give_one_failure() {
    let result = ToolResult {
        exit_code: Some(1),
        ..text("error: no linker")
    };
    let given = observe("bash", "./check", result);
    assert!(given.fails_like(&failed("error: no linker")));
}

#[test]
fn what_changes_from_run_to_run_leaves_a_failure_the_same() {
    for (first, second) in [
        (
            "12:00:59 ERROR worker 9312 failed",
            "12:01:03 ERROR worker 411 failed",
        ),
        (
            "2027-01-02T10:00:00Z [pid=77] fatal: lock held",
            "2027-01-02T10:04:31Z [pid=1802] fatal: lock held",
        ),
        (
            "Error: connect ECONNREFUSED 127.0.0.1:3000 (attempt 1/5)",
            "Error: connect ECONNREFUSED 127.0.0.1:3001 (attempt 2/5)",
        ),
        (
            "src/a.c:10:3: error: expected ';'",
            "src/a.c:12:9: error: expected ';'",
        ),
        (
            "Error: bad object at 0x7f3a in /tmp/tmpab_cdxyz/a",
            "Error: bad object at 0x55e0 in /tmp/tmp9q2zzzzz/a",
        ),
        (
            "Error: request a3f9c21-be04 timed out after 30.1s",
            "Error: request 77d0e1f-0c1d timed out after 29.8s",
        ),
        (
            "Error: cannot open /tmp/build-Xk3aQ/out",
            "Error: cannot open /tmp/build-pLw0z/out",
        ),
        (
            "Error: command `jest` crashed",
            "Error: command `jest --ci -i` crashed",
        ),
        (
            "2 failed, 3 passed in 0.51s",
            "2 failed, 3 passed in 12.04s",
        ),
        (
            "Error: pid412 lost 0b1c7a52-face-4c1d-9e2f-5d3a8b7c6e10",
            "Error: pid97 lost 7e9d0c11-12ab-4f00-beef-0a1b2c3d4e5f",
        ),
        (
            r"Error: C:\Temp\tmp4A1F.tmp is locked",
            r"Error: C:\Temp\tmpB2C3.tmp is locked",
        ),
        ("Error: denied (req_a8Xk2pQ)", "Error: denied (req_Qw9zz3k)"),
        (
            "Mon Mar 2 11:59:58 AM fatal: locked",
            "Mon Mar 2 12:00:41 PM fatal: locked",
        ),
        ("\x1b[31merror\x1b[0m: no linker\r", "error: no linker"),
        ("错误：进程1234在10:00:01退出", "错误：进程98在10:00:47退出"),
        (
            "step one\nKeyError: 'id'",
            "step one\ndebug: here\nKeyError: 'id'",
        ),
    ] {
        assert!(failed(second).fails_like(&failed(first)), "{second}");
    }
}

#[test]
fn another_error_or_fewer_of_them_is_another_failure() {
    let powershell = |name: &str| {
        format!(
            "{name} : 无法将“{name}”项识别为 cmdlet 的名称。\r\n    + FullyQualifiedErrorId : CommandNotFoundException"
        )
    };
    for (first, second) in [
        ("KeyError: 'id'", "KeyError: 'name'"),
        ("a.ts(1,1): error TS2322: no", "a.ts(1,1): error TS2345: no"),
        (
            "AssertionError: expected 200, got 500",
            "AssertionError: expected 200, got 404",
        ),
        ("E   assert 1 == 3", "E   assert 2 == 3"),
        ("FAILED test_1", "FAILED test_2"),
        (
            "Error: the loss is 0.5231874",
            "Error: the loss is 0.4871132",
        ),
        ("FAIL a.test.js\n  ● adds", "FAIL a.test.js\n  ● divides"),
        (
            "panicked at a.rs:1:1:\nempty",
            "panicked at a.rs:1:1:\ntoo long",
        ),
        (
            "no header\nmake: *** [all] Error 1",
            "no library\nmake: *** [all] Error 1",
        ),
        ("a.c:1: error: x\na.c:2: error: x", "a.c:2: error: x"),
        ("error: a\nerror: z", "error: z"),
        (
            "ERROR: coverage of 71.5% is too low",
            "ERROR: coverage of 76.0% is too low",
        ),
        (
            "Error: x\nTests: 3 failed, 9 total",
            "Error: x\nTests: 2 failed, 9 total",
        ),
        ("FAILED (failures=3)", "FAILED (failures=2)"),
        ("  1 passing\n  3 failing", "  2 passing\n  2 failing"),
        (
            "Tests run: 9, Failures: 3, Errors: 0",
            "Tests run: 9, Failures: 2, Errors: 0",
        ),
        ("通过 1 个，失败 3 个", "通过 2 个，失败 2 个"),
        ("失败数：3 通过数：1", "失败数：2 通过数：2"),
        ("9 个用例，3 个未通过", "9 个用例，2 个未通过"),
        ("測試失敗：3 項", "測試失敗：2 項"),
        (" 3 FAILED TESTS", " 2 FAILED TESTS"),
        (
            "Error: 0001_users.sql failed",
            "Error: 0002_orders.sql failed",
        ),
        (
            "Unknown word\nnpm error Lifecycle script failed with error:\nnpm error code 1",
            "Bad import\nnpm error Lifecycle script failed with error:\nnpm error code 1",
        ),
        ("测试结束：3 个失败", "测试结束：2 个失败"),
        ("3/10 replicas ready", "5/10 replicas ready"),
        (&powershell("pnpm"), &powershell("yarn")),
    ] {
        assert!(!failed(second).fails_like(&failed(first)), "{second}");
    }
}

#[test]
fn the_line_for_the_evidence_is_the_cause_and_not_the_wrapper() {
    let output =
        "cc a.c\n[stderr]\n\x1b[1ma.c:3: error: no such type\x1b[0m\nmake: *** [all] Error 1";
    assert_eq!(reason(output), "a.c:3: error: no such type");
}

#[test]
fn the_line_for_the_evidence_says_why() {
    for (output, line) in [
        (
            "not ok 1 - adds\n  ---\n  failureType: 'testCodeFailure'\n  error: |-\n    Expected values to be equal:\n    \n    3 !== 4\n  code: 'ERR_ASSERTION'\n# fail 1",
            "error: Expected values to be equal: 3 !== 4",
        ),
        (
            ">   assert f() == 2\nE   assert 1 == 2\nE    +  where 1 = f()\nFAILED t.py::test_f - assert 1 == 2\n1 failed in 0.1s",
            "E assert 1 == 2",
        ),
        (
            "test a ... FAILED\nthread 'a' panicked at a.rs:1:1:\nno such user\ntest result: FAILED. 0 passed; 1 failed\nerror: test failed, to rerun pass `--lib`",
            "thread 'a' panicked at a.rs:1:1: no such user",
        ),
        (
            "--- FAIL: TestAdd (0.00s)\n    a_test.go:9: got 3, want 4\nFAIL\nFAIL\tapp\t0.1s",
            "a_test.go:9: got 3, want 4",
        ),
        (
            "FAIL a.test.js\n  ● adds\n\n    Expected: 4\n    Received: 3\nTests: 1 failed, 1 total",
            "Expected: 4 Received: 3",
        ),
        (
            "Traceback (most recent call last):\nKeyError: 'a'\nDuring handling:\nOSError: disk full",
            "OSError: disk full",
        ),
        (
            "a.c:1: error: no type\na.c:2: error: so no value",
            "a.c:1: error: no type",
        ),
        (
            "npm error code E404\nnpm error 404 Not Found - GET left-pod\nnpm error A complete log is in x",
            "npm error 404 Not Found - GET left-pod",
        ),
        (
            "开始构建\n错误：\n找不到配置文件\n构建结束",
            "错误： 找不到配置文件",
        ),
    ] {
        assert_eq!(reason(output), line);
    }
}

#[test]
fn a_timeout_is_quoted_as_the_timeout_and_is_transient() {
    let seen = observe(
        "bash",
        "pytest",
        text("collecting ...\n[timed out after 60000ms]\n[killed by signal: SIGTERM]"),
    );
    assert_eq!(
        seen.failure.as_ref().unwrap().line,
        "[timed out after 60000ms]"
    );
    assert!(seen.is_transient());
}

#[test]
fn an_error_is_found_at_either_end_of_a_huge_output() {
    let filler = "编译中\n".repeat(1 << 20);
    assert_eq!(reason(&format!("error: first\n{filler}")), "error: first");
    assert_eq!(reason(&format!("{filler}error: last")), "error: last");
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn any_failure_repeats_itself_and_has_one_short_line(output in r"(\PC|\n|\x1b\[|error: |9 failed){0,80}") {
        prop_assert!(failed(&output).fails_like(&failed(&output)));
        let line = reason(&output);
        prop_assert!(line.chars().count() <= 160 && !line.contains(char::is_control));
    }

    #[test]
    fn no_pid_or_time_makes_a_failure_different(pid: u32, second in 0..60, took in 0.0..1e4) {
        let line = format!("09:15:{second:02} ERROR process {pid} failed after {took:.2}s");
        prop_assert!(failed(&line).fails_like(&failed("09:14:59 ERROR process 4242 failed after 1.00s")));
    }
}
