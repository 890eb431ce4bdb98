use super::*;

const QUIET: &str = "(no new output)\n[status: running]";
const BUSY: &str = "Error: 503 Service Unavailable";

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
        let (step, stuck) =
            play(Thresholds::default(), rounds(&round).map(|seen| vec![seen])).unwrap();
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
    assert_eq!(trip(rounds(&[poll(QUIET)])), Some((7, GateReason::Rereads)));
    let both = [poll(QUIET), ok("job_list", json!({}), "j1")];
    assert_eq!(trip(rounds(&both)), Some((8, GateReason::Rereads)));
}

#[test]
fn polls_between_real_work_pass() {
    assert_eq!(trip((0..99).flat_map(|n| [edit(n), poll(QUIET)])), None);
}

#[test]
fn deliberate_waiting_is_left_to_the_review() {
    let refused = |n| format!("curl: (7) Failed to connect after {n} ms");
    let ways: [&dyn Fn(usize) -> Vec<Observation>; 6] = [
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
        &|n| vec![sh("sleep 5", ""), fails("curl localhost", &refused(n))],
        &|_| vec![poll(QUIET), sh("sleep 5", "")],
    ];
    for way in ways {
        assert_eq!(trip((0..99).flat_map(way)), None);
        assert_eq!(trip_in_steps((0..99).map(way)), None);
    }
    for tool in ["sleep", "mcp__browser__browser_wait_for"] {
        assert_eq!(
            trip(rounds(&[ok(tool, json!({ "seconds": 5 }), "ok")])),
            None
        );
    }
    assert_eq!(trip(rounds(&[fails("sleep 5; curl -f api", BUSY)])), None);
}

#[test]
fn a_command_that_sleeps_and_then_fails_is_a_failure() {
    let seen = fails("sleep 1 && python migrate.py", "ImportError: no psycopg");
    assert_eq!(trip(rounds(&[seen])), Some((7, GateReason::SameFailure)));
}

#[test]
fn a_transient_failure_may_be_retried_several_times() {
    let fetch = |n: usize| error("mcp__api__get", json!({ "id": n }), "MCP", BUSY);
    let curl = |n: usize| fails(&format!("curl -f api/{n}"), BUSY);
    for (failing, passing) in [
        (
            &fetch as &dyn Fn(usize) -> Observation,
            ok("mcp__api__get", json!({}), "ok"),
        ),
        (&curl, sh("curl -f api", "ok")),
    ] {
        let retries =
            (0..20).flat_map(|n| vec![failing(n); 4].into_iter().chain([passing.clone()]));
        assert_eq!(trip(retries.take(15)), None);
        assert_eq!(trip(rounds(&[failing(0)])).map(|(step, _)| step), Some(6));
    }
}

#[test]
fn a_timeout_that_outlives_edits_is_not_transient() {
    let runs = (0..9).map(|_| sh("npm test", "[timed out after 60000ms]"));
    assert_eq!(trip(after_edits(runs)), Some((6, GateReason::SameFailure)));
}

#[test]
fn a_running_clock_is_no_news_and_a_countdown_is() {
    let stamped = (10..60).map(|n| poll(&format!("[10:00:{n}] 等待中，已用 {n} 秒")));
    assert_eq!(trip(stamped), Some((7, GateReason::Rereads)));
    assert_eq!(
        trip((0..99).rev().map(|n| poll(&format!("ETA {n}s")))),
        None
    );
    let builds = (0..99).map(|n| sh("make", &format!("took {n}s")));
    assert_eq!(trip(builds.clone()), Some((4, GateReason::Cycle)));
    assert_eq!(trip(after_edits(builds)), None);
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
        let thresholds = Thresholds {
            repeat_threshold,
            ..Thresholds::default()
        };
        assert_eq!(
            trip_with(thresholds, rounds(&[read("a")])),
            Some((step, GateReason::Repeat))
        );
    }
}
