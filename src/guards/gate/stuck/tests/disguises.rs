//! Ways of being stuck in which no two calls or results are quite the same, each beside honest work that looks alike.

use super::*;

fn rule(calls: impl IntoIterator<Item = Observation>) -> Option<GateReason> {
    trip(calls).map(|(_, rule)| rule)
}

#[test]
fn the_path_of_a_stored_result_hides_neither_a_repeat_nor_an_exit_code() {
    let stored = |n| {
        format!(
            "\n\n(Omitted 9{n} bytes. Full formatted result stored at: /tmp/x{n}/a.txt. Use read.)"
        )
    };
    let build = |n| {
        sh(
            "make",
            &format!(
                "a\n[output truncated; full output: /tmp/y{n}]\nb\n[exit code: 2]{}",
                stored(n)
            ),
        )
    };
    assert_eq!(build(0).status, Status::Failed);
    assert_eq!(trip((0..8).map(build)), Some((2, GateReason::Repeat)));
    for notice in [
        "(Full grep result",
        "(Showing 100 of 150 paths. Full sorted result",
    ] {
        let search = |n| {
            ok(
                "grep",
                json!({}),
                &format!("a.js\n\n{notice} stored at: /tmp/{n}. Read it.)"),
            )
        };
        assert_eq!(trip((0..8).map(search)), Some((4, GateReason::Repeat)));
    }
}

fn lines(from: usize, count: usize, shape: &str) -> String {
    let line = |n: usize| format!("{}const v{n} = 1\n", shape.replace('#', &n.to_string()));
    (from..from + count).map(line).collect()
}

fn page(file: &str, from: usize, count: usize) -> Observation {
    let output = format!(
        "{}\n(Showing lines {from}-{count} of 999.)",
        lines(from, count, "#: ")
    );
    ok(
        "read",
        json!({ "file_path": file, "offset": from, "limit": count }),
        &output,
    )
}

#[test]
fn reads_and_searches_that_show_no_new_line_trip() {
    let ways: [&dyn Fn(usize) -> Observation; 4] = [
        &|n| page("a.js", n, 5),
        &|n| {
            ok(
                "grep",
                json!({ "pattern": n, "path": "a.js" }),
                &format!("Found {n} matches\n{}", lines(1, n, "Line #: ")),
            )
        },
        &|n| sh(&format!("grep -n 'v{n}' a.js"), &lines(n, 1, "#:")),
        &|n| {
            sh(
                &format!("nl -ba a.js | sed -n '{n},+4p'"),
                &lines(n, 5, "    #\t"),
            )
        },
    ];
    for way in ways {
        let calls = [page("a.js", 1, 50)].into_iter().chain((1..9).map(way));
        assert_eq!(rule(calls), Some(GateReason::Rereads));
    }
}

#[test]
fn paging_on_surveying_and_reading_between_edits_pass() {
    assert_eq!(trip((0..50).map(|n| page("a.js", 10 * n, 30))), None);
    assert_eq!(
        trip((0..50).map(|n| page(&format!("{n}/a.js"), 1, 3))),
        None
    );
    assert_eq!(
        trip((0..50).map(|n| sh(&format!("cd p{n} && cat .nvmrc"), "20"))),
        None
    );
    assert_eq!(
        trip(after_edits((0..50).map(|_| page("a.js", 1, 50)))),
        None
    );
}

#[test]
fn after_a_compaction_a_line_is_news_again() {
    let mut detector = StuckDetector::default();
    for step in 0..40 {
        if step % 8 == 0 && step > 0 {
            detector.forget_seen_lines();
        }
        let seen = page(&format!("{}.js", step % 8), 1, 9);
        assert!(
            detector
                .record(step, &seen, &Thresholds::default())
                .is_none(),
            "{step}"
        );
    }
}

#[test]
fn one_look_that_is_made_again_between_other_looks_trips() {
    let calls = (0..9).flat_map(|n| [sh("ls", "a"), read(&n.to_string())]);
    assert_eq!(trip(calls), Some((11, GateReason::Rereads)));
}

#[test]
fn an_edit_and_its_revert_trip_unless_each_trial_shows_something() {
    let trial = |n| {
        [
            replace(&format!("line {n}"), "x"),
            replace("x", &format!("line {n}")),
        ]
    };
    assert_eq!(trip((0..9).flat_map(trial)), Some((8, GateReason::Undo)));
    let write = |content: String| {
        ok(
            "write",
            json!({ "file_path": "a.js", "content": content }),
            "saved",
        )
    };
    assert_eq!(
        rule((0..9).flat_map(|n| [write("old".into()), write(format!("try {n}"))])),
        Some(GateReason::Undo)
    );
    let mutants = |count| {
        (0..count).flat_map(move |n| {
            let [mutate, restore] = trial(n);
            [
                mutate,
                fails("npm test", &format!("FAIL test_{n}")),
                restore,
            ]
        })
    };
    assert_eq!(trip(mutants(20)), None);
    let debugging = (0..20).flat_map(|n| {
        [
            replace("a", "a; log()"),
            replace(&format!("bug {n}"), "fix"),
            replace("a; log()", "a"),
        ]
    });
    assert_eq!(trip(debugging), None);
}

#[test]
fn errors_that_come_round_in_rotation_trip() {
    for period in 2..6 {
        let runs = (0..99).map(|n| fails("make", &format!("error: no type T{}", n % period)));
        assert_eq!(
            trip(after_edits(runs)),
            Some((6 * period, GateReason::SameFailure))
        );
    }
}

#[test]
fn one_refusal_across_many_files_trips() {
    let ways: [&dyn Fn(String) -> Observation; 3] = [
        &|file| {
            error(
                "write",
                json!({ "file_path": file }),
                "FS_SANDBOX_DENIED",
                &format!("Error: cannot write \"/app/{file}\": read-only mode"),
            )
        },
        &|file| {
            error(
                "edit",
                json!({ "file_path": file }),
                "HOOK",
                &format!("错误：策略禁止修改{file}，请先申请"),
            )
        },
        &|file| {
            error(
                "read",
                json!({ "file_path": file }),
                "FS_IO",
                &format!("Error: EACCES: permission denied, open '{file}'"),
            )
        },
    ];
    for way in ways {
        let files = || {
            ["a", "b", "c", "d", "e"]
                .map(|name| format!("src/{name}.ts"))
                .into_iter()
        };
        assert_eq!(trip(files().take(3).map(way)), None);
        assert_eq!(rule(files().map(way)), Some(GateReason::ToolErrors));
        assert_eq!(trip(after_edits(files().map(way))), None);
    }
}

#[test]
fn an_error_that_a_tool_returns_as_ordinary_text_trips() {
    let calls = |tool, output| (0..9).map(move |n| ok(tool, json!({ "size": n }), output));
    for output in [
        "Error: size has to be an object",
        "### Error\nThe page is closed",
        "MCP error -32602: bad params",
        "Failed to resize: no window",
        r#"{"error": "bad size"}"#,
        r#"{ "success": false, "message": "bad size" }"#,
        "错误：参数不正确",
        "调用失败：未登录",
    ] {
        assert_eq!(
            trip(calls("mcp__page__resize", output)),
            Some((3, GateReason::ToolErrors)),
            "{output}"
        );
    }
    for output in [
        "Resized.",
        r#"{"error": null}"#,
        "Errors: 0",
        "Error handling is described below",
    ] {
        assert_eq!(trip(calls("mcp__page__resize", output)), None, "{output}");
    }
    assert_eq!(
        ok("read", json!({}), "Error: in a log").status,
        Status::Succeeded
    );
}

#[test]
fn searches_that_find_nothing_trip_and_a_short_checklist_does_not() {
    let ways: [&dyn Fn(usize) -> Observation; 4] = [
        &|n| {
            ok(
                "grep",
                json!({ "pattern": format!("name{n}") }),
                "No matches found",
            )
        },
        &|n| {
            ok(
                "web_search",
                json!({ "query": format!("name{n}") }),
                "No results found.",
            )
        },
        &|n| fails(&format!("cd /app && grep -rn name{n} src"), "(no output)"),
        &|n| sh(&format!("find . -name '*name{n}*'"), "(no output)"),
    ];
    for way in ways {
        assert_eq!(trip((0..99).map(way)), Some((12, GateReason::EmptyHanded)));
        assert_eq!(trip(after_edits((0..99).map(way))), None);
    }
    let survey = |n: usize, output| {
        ok(
            "grep",
            json!({ "pattern": "retry", "path": format!("p{n}") }),
            output,
        )
    };
    assert_eq!(
        trip((0..99).map(|n| survey(n, "No matches found"))),
        Some((6, GateReason::EmptyHanded))
    );
    let now_and_then = (0..99).map(|n| {
        survey(
            n,
            if n % 5 == 0 {
                "Line 1: retry"
            } else {
                "No matches found"
            },
        )
    });
    assert_eq!(trip(now_and_then), None);
}

#[test]
fn a_reworded_command_does_not_hide_its_failure() {
    let error = "Error: Cannot find module 'left-pad'";
    let runs = [
        fails(
            "npm test",
            &format!("> app@1.0.0 test\n{error}\nnpm error Test run aborted"),
        ),
        fails("npx jest", error),
        fails("yarn test", &format!("{error}\nerror Command failed.")),
        sh("node_modules/.bin/jest 2>&1 | tail", error),
    ];
    assert_eq!(trip(runs.clone()), Some((4, GateReason::SameFailure)));
    assert_eq!(trip(after_edits(runs)), Some((6, GateReason::SameFailure)));
}

#[test]
fn harmless_calls_between_do_not_hide_a_failure() {
    let harmless = [
        "true",
        "pwd",
        "echo checking",
        "date",
        "node --version",
        "git status",
    ];
    let between = |n| harmless.map(|command| sh(command, &format!("{command} {n}")));
    for commands in [["make"; 4], ["make", "make all", "gmake", "make -C ."]] {
        let calls = (0..4).flat_map(|n| {
            [fails(commands[n], "error: no linker")]
                .into_iter()
                .chain(between(n))
        });
        assert_eq!(rule(calls), Some(GateReason::SameFailure));
    }
}

#[test]
fn a_printed_exit_code_is_the_exit_code() {
    for (command, output) in [
        ("./check; echo $?", "3 rows differ\n@"),
        ("./check; echo $?", "@"),
        ("./check 2>&1; echo \"exit=$?\"", "not sorted\nexit=@"),
        (
            "./check | tail -3; echo EXIT: ${PIPESTATUS[0]}",
            "not sorted\nEXIT: @",
        ),
        (
            "./check; echo \"退出码 $?\"",
            "退出码 @\n[stderr]\n第 7 行不对",
        ),
        ("./check; Write-Host $LASTEXITCODE", "not sorted\r\n@\r\n"),
    ] {
        let runs = |code| after_edits((0..9).map(move |_| sh(command, &output.replace('@', code))));
        assert_eq!(
            trip(runs("1")),
            Some((6, GateReason::SameFailure)),
            "{command}"
        );
        assert_eq!(trip(runs("0")), None, "{command}");
    }
    assert_eq!(
        sh("./check || echo $?", "rows: 3").status,
        Status::Succeeded
    );
    assert_eq!(sh("grep old a; echo $?", "1").status, Status::Succeeded);
}

#[test]
fn a_refusal_in_an_ordinary_result_is_an_error_and_a_record_of_one_is_not() {
    let trips = |output: &str| trip((0..6).map(|n| ok("send", json!({ "to": n }), output)));
    for output in [
        r#"{"code":401,"msg":"token 无效"}"#,
        r#"{"errcode":40001,"errmsg":"invalid credential"}"#,
        r#"{"data":null,"errors":[{"message":"Bad credentials"}]}"#,
        "查询失败：数据库未连接",
        "Unauthorized: bad credentials",
        "An error occurred: invalid API key",
        "Authentication failed: bad token",
    ] {
        assert_eq!(trips(output), Some((3, GateReason::ToolErrors)), "{output}");
    }
    for output in [
        r#"{"errcode":0,"errmsg":"ok"}"#,
        r#"{"code":200,"error":null,"errors":[]}"#,
        r#"{"data":{"status":500,"error":"as logged"}}"#,
        "发送成功，失败：0",
    ] {
        assert_eq!(trips(output), None, "{output}");
    }
    let curl = |n| sh(&format!("curl -d {n} api"), r#"{"error":"invalid token"}"#);
    assert!(trip((0..6).map(curl)).is_some());
}

#[test]
fn a_printed_exit_code_is_not_quoted_as_the_reason() {
    let seen = sh("./verify; echo exit=$?", "bad checksum\nexit=3");
    assert_eq!(seen.failure.unwrap().line, "bad checksum");
}
