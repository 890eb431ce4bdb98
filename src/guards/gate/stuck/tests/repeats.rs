use super::*;

const QUIET: &str = "(no new output)\n[status: running]";

fn poll(output: &str) -> Observation {
    ok("job_output", json!({ "job_id": "j1" }), output)
}

fn rounds(calls: &[Observation]) -> impl Iterator<Item = Observation> {
    calls.iter().cycle().take(400).cloned()
}

#[test]
fn an_identical_call_trips_at_its_second_failure_or_its_fourth_success() {
    let todo = ok("todo_write", json!({ "todos": [] }), "saved");
    for seen in [read("a"), edit(1), sh("ls", "a"), todo] {
        assert_eq!(trip(rounds(&[seen])), Some((4, GateReason::Repeat)));
    }
    assert_eq!(
        trip(rounds(&[fails("make", "error: a")])),
        Some((2, GateReason::Repeat))
    );
}

#[test]
fn a_tool_that_only_looks_gets_one_more_try() {
    let fail = |tool| {
        error(
            tool,
            json!({ "file_path": "a" }),
            "FS_IO",
            "Error: bad disk",
        )
    };
    assert_eq!(
        trip(rounds(&[fail("write")])),
        Some((2, GateReason::ToolErrors))
    );
    assert_eq!(
        trip(rounds(&[fail("read")])),
        Some((3, GateReason::ToolErrors))
    );
}

#[test]
fn a_small_change_to_an_edit_does_not_renew_its_repeats() {
    assert_eq!(
        trip((0..99).map(|n| edit(n / 3))),
        Some((6, GateReason::Repeat))
    );
    assert_eq!(trip((0..99).map(|n| read(&(n / 2).to_string()))), None);
}

#[test]
fn one_call_with_new_results_passes() {
    assert_eq!(
        trip((0..99).map(|n| sh("curl localhost/status", &format!("{n} done")))),
        None
    );
    assert_eq!(trip((0..99).map(|n| poll(&format!("{n} done")))), None);
    let keys = (0..99).map(|n| {
        ok(
            "terminal_send",
            json!({ "text": "next" }),
            &format!("line {n}"),
        )
    });
    assert_eq!(trip(keys), None);
}

#[test]
fn an_edit_that_piles_up_is_a_repeat() {
    let insert = |shown| {
        ok(
            "str_replace_editor",
            json!({ "command": "insert", "path": "/a" }),
            shown,
        )
    };
    assert_eq!(
        trip(["x", "x x", "x x x", "x x x x"].map(insert)),
        Some((4, GateReason::Repeat))
    );
}

#[test]
fn a_step_repeats_only_when_all_of_it_does() {
    assert_eq!(trip_in_steps([vec![read("a"); 5]]), None);
    assert_eq!(
        trip_in_steps([vec![read("a"), read("b")], vec![read("b"), read("c")]]),
        None
    );
    assert_eq!(
        trip_in_steps([vec![sh("make", "")], vec![edit(1), sh("make", "")]]),
        None
    );
    assert_eq!(
        trip_in_steps(
            [["a", "b"], ["b", "a"]]
                .iter()
                .map(|files| files.map(|file| fails(file, "no")).into())
        ),
        Some((2, GateReason::Repeat))
    );
}

#[test]
fn a_cycle_trips_as_its_fourth_round_begins_and_blames_all_its_calls() {
    for period in 2..20 {
        let round: Vec<_> = (0..period)
            .map(|n| sh(&format!("./step{n}"), "ok"))
            .collect();
        let (step, stuck) = play(Limits::default(), rounds(&round).map(|seen| vec![seen])).unwrap();
        assert_eq!((step, stuck.rule), (3 * period + 1, GateReason::Cycle));
        assert_eq!(stuck.culprits.len() as u64, period);
    }
}

#[test]
fn rewriting_the_todo_list_does_not_hide_a_cycle() {
    let calls = (0..99).flat_map(|n| {
        [
            read("a"),
            ok("todo_write", json!({ "todos": [n] }), "saved"),
        ]
    });
    assert_eq!(trip(calls), Some((7, GateReason::Cycle)));
}

#[test]
fn checks_that_pass_after_each_edit_are_no_cycle() {
    let calls = (0..50).flat_map(|n| {
        [
            edit(n),
            sh("tsc", ""),
            sh("eslint .", ""),
            sh("make", "ok"),
            sh("git status", "M a"),
        ]
    });
    assert_eq!(trip(calls), None);
}

#[test]
fn throwing_changes_away_trips_at_the_fourth_time() {
    let calls = |command| (0..9).flat_map(move |n| [edit(n), sh(command, "")]);
    assert_eq!(
        trip(calls("git checkout a.js")),
        Some((8, GateReason::Undo))
    );
    assert_eq!(trip(calls("git add a.js")), None);
}

#[test]
fn unchanged_polls_trip_within_ten_calls() {
    assert_eq!(trip(rounds(&[poll(QUIET)])), Some((8, GateReason::Poll)));
    assert_eq!(
        trip(rounds(&[poll(QUIET), ok("job_list", json!({}), "j1")])),
        Some((9, GateReason::Poll))
    );
}

#[test]
fn polls_between_real_work_pass() {
    assert_eq!(trip((0..99).flat_map(|n| [edit(n), poll(QUIET)])), None);
}

#[test]
fn deliberate_waiting_gets_a_long_but_finite_leash() {
    let refused = |n| format!("curl: (7) Failed to connect after {n} ms");
    let ways: [&dyn Fn(usize) -> Vec<Observation>; 7] = [
        &|n| {
            vec![ok(
                "job_output",
                json!({ "job_id": "j1", "wait": true, "timeout_ms": n }),
                QUIET,
            )]
        },
        &|_| vec![ok("wait_agent", json!({}), "timed out")],
        &|_| {
            vec![ok(
                "terminal_send",
                json!({ "text": "" }),
                "(no new output)",
            )]
        },
        &|n| vec![sh(&format!("sleep {n}; cat state"), "pending")],
        &|n| vec![fails("sleep 5 && curl localhost", &refused(n))],
        &|n| vec![sh("sleep 5", ""), fails("curl localhost", &refused(n))],
        &|_| vec![poll(QUIET), sh("sleep 5", "")],
    ];
    for way in ways {
        let calls = way(0).len() as u64;
        let (step, rule) = trip((0..99).flat_map(way)).unwrap();
        assert!(
            rule == GateReason::Poll && (30..=31).contains(&(step / calls)),
            "{rule:?} at {step}"
        );
        let (step, rule) = trip_in_steps((0..99).map(way)).unwrap();
        assert!(
            rule == GateReason::Poll && (30..=31).contains(&step),
            "{rule:?} at {step}"
        );
    }
}

#[test]
fn a_tool_that_is_named_for_waiting_gets_the_long_leash() {
    for tool in ["sleep", "mcp__browser__browser_wait_for"] {
        let wait = ok(tool, json!({ "seconds": 5 }), "ok");
        assert_eq!(trip(rounds(&[wait])), Some((30, GateReason::Poll)));
    }
}

#[test]
fn a_running_clock_does_not_renew_the_leash() {
    let pods = |ready, age| {
        sh(
            "sleep 9; kubectl get pods",
            &format!("web {ready}/9 {age}s"),
        )
    };
    assert_eq!(
        trip((0..99).map(|n| pods(0, n))),
        Some((30, GateReason::Poll))
    );
    assert_eq!(trip((0..99).map(|n| pods(n / 20, n))), None);
    assert_eq!(
        trip((0..99).rev().map(|n| poll(&format!("ETA {n}s")))),
        None
    );
    let stamped = (10..60).map(|n| poll(&format!("[10:00:{n}] 等待中，已用 {n} 秒")));
    assert_eq!(trip(stamped), Some((30, GateReason::Poll)));
    assert_eq!(
        trip((0..99).flat_map(|n| [edit(n), sh("make", &format!("took {n}s"))])),
        None
    );
}

#[test]
fn news_renews_the_leash() {
    assert_eq!(
        trip((0..200).map(|n| sh("sleep 9; cat state", &format!("stage {}", n / 20)))),
        None
    );
}

#[test]
fn a_sleep_does_not_excuse_a_failure_that_outlives_edits() {
    let calls = (0..9).flat_map(|n| {
        [
            edit(n),
            fails("sleep 1; curl localhost", "Connection refused"),
        ]
    });
    assert_eq!(trip(calls), Some((6, GateReason::SameFailure)));
}

#[test]
fn the_repeat_threshold_sets_the_count_and_a_first_call_is_no_repeat() {
    for (repeat_threshold, step) in [(1, 4), (3, 5), (300, 302)] {
        let limits = Limits {
            repeat_threshold,
            ..Limits::default()
        };
        assert_eq!(
            trip_with(limits, rounds(&[read("a")])),
            Some((step, GateReason::Repeat))
        );
    }
}
