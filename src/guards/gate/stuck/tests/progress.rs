//! Failures that look alike while the work moves on, each beside the look-alike that is stuck.

use super::*;

/// Whether the same command trips when it fails with each of `outputs`, after an edit each.
fn trips<T: AsRef<str>>(outputs: impl IntoIterator<Item = T>) -> bool {
    let runs = outputs
        .into_iter()
        .map(|output| fails("./check", output.as_ref()));
    trip(after_edits(runs)).is_some()
}

/// How several tools point at a failing line: `@` is its text, `#` its number and `$` its file.
const TRACES: [&str; 8] = [
    "Traceback (most recent call last):\n  File \"/app/$.py\", line #, in <module>\n    @\nAssertionError",
    "    def test_all():\n>       @\nE       assert False\n\n$.py:#: AssertionError\n1 failed in 0.1s",
    "/app/$.js:#\n@\n    ^\n\nSyntaxError: Unexpected token\n    at wrapSafe (node:internal/modules/cjs/loader:1378:20)",
    "  ● adds\n\n    TypeError: not a function\n\n    > # |   @\n         |   ^\n\n      at Object.<anonymous> ($.test.ts:#:3)",
    "error[E0308]: mismatched types\n  --> src/$.rs:#:5\n   |\n# |     @\n   |     ^^^ expected `u32`, found `&str`",
    "$.c:#:5: error: expected ';' before '}' token\n   # |     @\n      |     ^",
    "$.java:#: 错误: 需要';'\n        @\n          ^\n1 个错误",
    "$.cpp:#:5: error: use of undeclared identifier\n    @\n    ^\n1 error generated.",
];
const SOURCES: [&str; 6] = ["add(a)", "sub(b)", "mul(c)", "div(d)", "neg(e)", "abs(f)"];

fn trace(shape: &str, file: &str, line: usize, source: &str) -> String {
    shape
        .replace('#', &line.to_string())
        .replace('$', file)
        .replace('@', source)
}

#[test]
fn an_error_that_moves_to_another_line_or_file_is_progress() {
    for shape in TRACES {
        assert!(
            !trips((0..6).map(|n| trace(shape, "a", 10 + n, SOURCES[n]))),
            "{shape}"
        );
        assert!(
            !trips(["a", "b", "c", "d", "e"].map(|file| trace(shape, file, 1, "f()"))),
            "{shape}"
        );
    }
    let go = |file| {
        format!("panic: nil map\n\ngoroutine 1 [running]:\nmain.run()\n\t/app/{file}.go:12 +0x1d")
    };
    assert!(!trips(["a", "b", "c", "d"].map(go)));
    let stub = |name| format!("Error: not implemented\n    at {name} (/app/m.js:2:9)");
    assert!(!trips(["add", "sub", "mul", "div"].map(stub)));
}

#[test]
fn a_line_that_is_only_pushed_down_or_rewritten_has_not_moved() {
    for shape in TRACES {
        assert!(
            trips((0..3).map(|n| trace(shape, "a", 10 + n, "f()"))),
            "{shape}"
        );
        assert!(
            trips((0..3).map(|n| trace(shape, "a", 10, SOURCES[n]))),
            "{shape}"
        );
    }
}

#[test]
fn an_error_that_goes_back_and_forth_between_two_lines_is_stuck() {
    assert!(trips((0..6).map(|n| trace(
        TRACES[0],
        "a",
        10 + n % 2,
        SOURCES[n % 2]
    ))));
}

/// Failures with a measure `@` that has to rise, to 100 at most.
const RISING: [&str; 6] = [
    "ERROR: Coverage failure: total of @ is less than fail-under=100",
    "Jest: \"global\" coverage threshold for lines (100%) not met: @.5%",
    "TOTAL 240 17 @%\nFAIL Required test coverage not reached",
    "accuracy: 0.@\nError: the model is not good enough",
    "错误：覆盖率 @% 低于要求的 100%",
    "FAIL: only @ of 100 checks hold",
];
/// Failures with a measure `@` that has to fall, to 0.
const FALLING: [&str; 7] = [
    "AssertionError: distance 0.@ exceeds the tolerance 0.001",
    "Error: bundle size @ kB is over the limit of 5 kB",
    "Error: p95 latency @ms exceeds the budget of 5ms",
    "FAIL: @ pixels differ from the reference",
    "ESLint found too many warnings (maximum: 0).\n✖ @ problems (0 errors, @ warnings)",
    "校验失败：还有 @ 处不一致",
    "mismatched rows: @",
];

fn measured(shape: &str, values: &[u32]) -> bool {
    trips(
        values
            .iter()
            .map(|value| shape.replace('@', &value.to_string())),
    )
}

#[test]
fn a_measure_that_moves_steadily_is_progress() {
    for shape in RISING {
        assert!(
            !measured(shape, &[31, 40, 52, 61, 61, 70, 68, 77, 85, 90]),
            "{shape}"
        );
    }
    for shape in FALLING {
        assert!(
            !measured(shape, &[90, 85, 77, 70, 70, 61, 63, 52, 40, 31]),
            "{shape}"
        );
    }
}

#[test]
fn a_number_that_stands_still_or_keeps_coming_back_is_no_progress() {
    for shape in RISING.iter().chain(&FALLING) {
        assert!(measured(shape, &[52, 52, 52]), "{shape}");
        assert!(measured(shape, &[52, 50, 52, 50, 52, 50]), "{shape}");
    }
}

#[test]
fn a_clock_a_counter_and_an_id_are_no_measures() {
    for shape in [
        "[10:00:@] ERROR: quota exceeded",
        "Error: limit exceeded at 17673542@",
        "Error: rate limit of 10 exceeded, try again in @s",
        "Error: the token expired @ seconds ago",
        "Error: request 10@ failed: expected a token",
        "Error: still failing after @ attempts",
        "FAIL: 1 of 3 checks failed (0.@s)",
        "2027-01-02 10:@:00,123 ERROR 3 rows differ",
        "错误：第 @ 次连接失败，已等待 @ 秒，超过上限",
    ] {
        assert!(measured(shape, &[11, 12, 13]), "{shape}");
        assert!(measured(shape, &[33, 22, 11]), "{shape}");
    }
}

#[test]
fn a_tool_error_with_a_measure_that_moves_steadily_is_progress() {
    let submit = |(n, score): (usize, u32)| {
        error(
            "mcp__grader__submit",
            json!({ "try": n }),
            "E",
            &format!("Error: score {score} is below 80"),
        )
    };
    assert_eq!(
        trip([40, 52, 61, 70].into_iter().enumerate().map(submit)),
        None
    );
    assert!(trip([40, 40].into_iter().enumerate().map(submit)).is_some());
}

#[test]
fn a_bisect_or_a_rebase_that_advances_is_progress() {
    let test = || fails("npm test", "Error: boom");
    let steps: [&dyn Fn(usize) -> Observation; 4] = [
        &|n| {
            sh(
                "git bisect bad",
                &format!("Bisecting: {} revisions left to test after this", 99 - n),
            )
        },
        &|n| {
            sh(
                "git bisect bad",
                &format!("二分查找中：在此之后，还剩 {} 个版本待测试", 99 - n),
            )
        },
        &|n| {
            sh(
                &format!("git checkout HEAD~{n}"),
                &format!("HEAD is now at 1a2b3c{n} Work"),
            )
        },
        &|n| {
            let output = format!(
                "CONFLICT (content): Merge conflict in a.js\nerror: could not apply 1a2b3c{n}... Work"
            );
            fails("GIT_EDITOR=true git rebase --continue", &output)
        },
    ];
    for step in steps {
        assert_eq!(trip((0..12).flat_map(|n| [step(n), test()])), None);
        assert!(trip((0..12).flat_map(|_| [step(0), test()])).is_some());
    }
}

#[test]
fn a_miss_is_no_failure_whatever_the_pattern() {
    for command in [
        "grep install README.md",
        "rg logs src",
        "git grep uninstall",
        "grep -c 'a > b' x",
        "cat a | grep logs",
    ] {
        assert_eq!(
            trip(after_edits((0..9).map(|_| fails(command, "(no output)")))),
            None,
            "{command}"
        );
    }
}

#[test]
fn a_check_that_fails_and_is_mended_for_each_piece_of_work_passes() {
    let calls = (0..9).flat_map(|n| {
        [
            edit(3 * n),
            fails("npm run lint", "error: code style issues found"),
            edit(3 * n + 1),
            sh("npm run lint", "ok"),
            fails("npm test", "Error: the snapshot is out of date"),
            edit(3 * n + 2),
            sh("npm test", "ok"),
        ]
    });
    assert_eq!(trip(calls), None);
}

#[test]
fn an_error_on_the_next_line_has_moved_if_the_edit_added_no_line() {
    let rounds = |new: &'static str| {
        (0..12).flat_map(move |n| {
            let error = format!("Expecting ',' delimiter: line {} column 3", 3 + n);
            [replace(&n.to_string(), new), fails("./check", &error)]
        })
    };
    assert_eq!(trip(rounds("a,")), None);
    assert_eq!(trip(rounds("a,\nb")), Some((6, GateReason::SameFailure)));
}

#[test]
fn with_no_source_line_quoted_an_error_has_moved_if_it_is_on_a_distant_line() {
    for shape in [
        "jq: parse error: Expected separator between values at line N, column 4",
        "PHP Parse error: unexpected token in a.php on line N",
        "./main.go:N:2: missing return",
        "错误：第 N 行缺少逗号",
    ] {
        let at = |line: usize| shape.replace('N', &line.to_string());
        assert!(!trips((0..12).map(|n| at(10 + 17 * n))), "{shape}");
        assert!(trips((0..12).map(|n| at(10 + n))), "{shape}");
        assert!(trips((0..12).map(|n| at(10 + 17 * (n % 2)))), "{shape}");
    }
}
