use super::*;

const MISS: &str = "FS_EDIT_NOT_FOUND";
const BROKEN: &str = "ImportError: no module named yaml";

fn missing(file: &str) -> Observation {
    error(
        "read",
        json!({ "file_path": file }),
        "FS_NOT_FOUND",
        &format!("Error: cannot read \"{file}\""),
    )
}

#[test]
fn two_errors_on_one_file_trip_at_the_second() {
    let calls = [
        bad_edit("src/a.js", 1, MISS),
        read("b.js"),
        bad_edit("/app/src/a.js", 2, MISS),
    ];
    assert_eq!(trip(calls), Some((3, GateReason::ToolErrors)));
}

#[test]
fn errors_on_different_files_or_sites_pass() {
    assert_eq!(trip((0..10).map(|n| missing(&format!("{n}.md")))), None);
    let fetch = |url| error("web_fetch", json!({ "url": url }), "WEB", "Error: refused");
    assert_eq!(trip(["https://a.test", "https://b.test"].map(fetch)), None);
}

#[test]
fn progress_between_two_errors_clears_the_first() {
    assert_eq!(
        trip([
            bad_edit("a.js", 1, MISS),
            edit(2),
            bad_edit("a.js", 3, MISS)
        ]),
        None
    );
}

#[test]
fn reading_first_as_dsh_advises_passes_even_if_the_edit_then_misses() {
    let calls = [
        bad_edit("a.js", 1, "FS_NOT_OBSERVED"),
        read("a.js"),
        bad_edit("a.js", 1, MISS),
        read("a.js"),
        edit(1),
    ];
    assert_eq!(trip(calls), None);
}

#[test]
fn reading_the_file_again_and_again_is_no_progress() {
    let calls = (0..9).flat_map(|version| [bad_edit("a.js", version, MISS), read("a.js")]);
    assert_eq!(trip(calls), Some((5, GateReason::ToolErrors)));
}

#[test]
fn a_tool_without_a_file_trips_on_one_error_and_not_on_two() {
    let query = |sql, message| error("mcp__db__query", json!({ "sql": sql }), "MCP", message);
    assert_eq!(
        trip([
            query("a", "pool closed after 12s"),
            query("b", "pool closed after 31s")
        ]),
        Some((2, GateReason::ToolErrors))
    );
    assert_eq!(
        trip([query("a", "no such table"), query("b", "no such column")]),
        None
    );
}

#[test]
fn parallel_errors_are_one_attempt() {
    let step = |from: usize| {
        (from..from + 3)
            .map(|version| bad_edit("a.js", version, MISS))
            .collect()
    };
    assert_eq!(
        trip_in_steps([step(0), step(3)]),
        Some((2, GateReason::ToolErrors))
    );
    assert_eq!(
        trip_in_steps([["a", "b", "c"].map(|command| fails(command, BROKEN)).into()]),
        None
    );
}

#[test]
fn one_shell_failure_trips_at_its_third_sighting_whatever_was_edited() {
    let calls = (0..9).flat_map(|round| {
        let work = (0..20).flat_map(move |n| [read(&format!("{round}.{n}")), edit(round * 20 + n)]);
        work.chain([fails("pytest", BROKEN)])
    });
    assert_eq!(trip(calls), Some((3 * 41, GateReason::SameFailure)));
}

#[test]
fn other_pids_times_and_arguments_do_not_hide_a_failure() {
    let runs = [
        ("node a.js", 901),
        ("node a.js --port 81", 77),
        ("PORT=82 npm start", 12),
    ];
    let runs =
        runs.map(|(command, n)| fails(command, &format!("[pid {n}] Error: no config ({n}ms)")));
    // A command that is new to the failure may only be checking how far it reaches.
    assert_eq!(trip(runs.clone()), None);
    let again = runs.iter().cycle().take(9).cloned();
    assert_eq!(trip(again), Some((4, GateReason::SameFailure)));
    assert_eq!(trip(after_edits(runs)), Some((6, GateReason::SameFailure)));
}

#[test]
fn a_longer_or_shorter_telling_does_not_hide_a_failure() {
    let short = "FAILED t.py::test_a\n1 failed in 0.1s";
    let long = format!("E   KeyError: 'id'\n{short}");
    let runs = [
        fails("pytest -q", short),
        fails("pytest -vv", &long),
        sh("pytest 2>&1 | tail -2", short),
    ];
    assert_eq!(trip(after_edits(runs)), Some((6, GateReason::SameFailure)));
}

#[test]
fn silent_failures_and_timeouts_are_the_same_only_for_one_command() {
    for ending in [
        "(no output)\n[exit code: 3]",
        "(no output)\n[timed out after 5000ms]",
    ] {
        assert_eq!(
            trip(after_edits(["a"; 3].map(|run| sh(run, ending)))),
            Some((6, GateReason::SameFailure))
        );
        assert_eq!(trip(["a", "b", "c"].map(|run| sh(run, ending))), None);
    }
}

#[test]
fn a_failure_in_background_jobs_trips_too() {
    let calls = (0..9).flat_map(|job| {
        let start = json!({ "command": "make", "run_in_background": true });
        let end = format!("{BROKEN}\n[status: completed, exit code: 2]");
        [
            edit(job),
            ok("bash", start, &format!("job {job}")),
            ok(
                "job_output",
                json!({ "job_id": format!("j{job}"), "wait": true }),
                &end,
            ),
        ]
    });
    assert_eq!(trip(calls), Some((9, GateReason::SameFailure)));
}

#[test]
fn a_script_that_prints_its_error_trips_unless_its_output_moves_on() {
    let run = |note: &str| sh("python try.py", &format!("{note}\n{BROKEN}"));
    assert_eq!(
        trip(after_edits(["a"; 3].map(run))),
        Some((6, GateReason::SameFailure))
    );
    assert_eq!(trip(after_edits(["a", "b", "c"].map(run))), None);
}

#[test]
fn fewer_failing_tests_or_more_passing_ones_are_progress() {
    let run = |failed, passed| {
        fails(
            "pytest",
            &format!("{BROKEN}\n{failed} failed, {passed} passed"),
        )
    };
    assert_eq!(
        trip(after_edits(
            [9, 9, 8, 8, 7, 7, 6, 6, 5, 5].map(|failed| run(failed, 0))
        )),
        None
    );
    assert_eq!(
        trip(after_edits((1..20).map(|passed| run(1, passed)))),
        None
    );
    assert_eq!(
        trip(after_edits([1, 2, 3].map(|failed| run(failed, 0)))),
        Some((6, GateReason::SameFailure))
    );
}

#[test]
fn another_error_or_a_pass_is_progress() {
    let run = |name| fails("make", &format!("error: {name} is missing"));
    assert_eq!(
        trip(after_edits(["a", "a", "b", "b", "a", "a", "c"].map(run))),
        None
    );
    assert_eq!(
        trip(('b'..='z').map(|name| fails(&format!("./{name}"), &format!("error: no {name}")))),
        None
    );
    assert_eq!(
        trip(after_edits([
            run("a"),
            run("a"),
            sh("make", "ok"),
            run("a"),
            run("a")
        ])),
        None
    );
}

#[test]
fn two_failures_that_keep_trading_places_trip() {
    let runs = ["error: a", "error: b"]
        .repeat(9)
        .into_iter()
        .map(|output| fails("make", output));
    assert_eq!(trip(after_edits(runs)), Some((12, GateReason::SameFailure)));
}

#[test]
fn a_broken_environment_met_now_and_then_in_good_work_passes() {
    let calls = (0..9).flat_map(|n| {
        [
            fails(&format!("python a{n}.py"), BROKEN),
            sh(&format!("python b{n}.py"), "ok"),
        ]
    });
    assert_eq!(trip(calls), None);
}

#[test]
fn grep_misses_pass_however_often_the_code_is_checked() {
    assert_eq!(
        trip(after_edits(
            (0..9).map(|_| fails("grep -r old src", "(no output)"))
        )),
        None
    );
}

#[test]
fn an_answer_from_the_user_is_progress() {
    let ask = ok("ask_user_question", json!({}), "try again");
    assert_eq!(
        trip([
            fails("a", BROKEN),
            fails("a -v", BROKEN),
            ask,
            fails("a", BROKEN)
        ]),
        None
    );
}

#[test]
fn six_failing_guesses_trip_unless_something_worked_between() {
    let guesses = [
        fails("python a.py", BROKEN),
        fails("pip install yaml", "ERROR: no such package"),
        fails("python3 a.py", BROKEN),
        missing("setup.py"),
        fails("conda list", "conda: command not found"),
        fails("pip install pyyaml", "ERROR: no network"),
    ];
    assert_eq!(trip(guesses.clone()), Some((6, GateReason::DeadEnds)));
    assert_eq!(trip(after_edits(guesses)), None);
}

#[test]
fn the_failure_threshold_sets_both_counts() {
    for failure_threshold in [1, 3, 100] {
        let thresholds = Thresholds {
            failure_threshold,
            ..Thresholds::default()
        };
        let errors = (0..200).map(|version| bad_edit("a.js", version, MISS));
        assert_eq!(
            trip_with(thresholds, errors),
            Some((failure_threshold.into(), GateReason::ToolErrors))
        );
        let runs = after_edits((0..200).map(|_| fails("make", BROKEN)));
        assert_eq!(
            trip_with(thresholds, runs),
            Some((
                2 * (u64::from(failure_threshold) + 1),
                GateReason::SameFailure
            ))
        );
    }
}

#[test]
fn one_run_without_the_changes_is_no_attempt() {
    let run = || fails("pytest", BROKEN);
    let baseline = || {
        [
            sh("git stash", "Saved"),
            run(),
            sh("git stash pop", "Dropped"),
            run(),
        ]
    };
    let once = || [run()].into_iter().chain(baseline());
    assert_eq!(trip(once()), None);
    assert_eq!(
        trip(once().chain(baseline())),
        Some((7, GateReason::SameFailure))
    );
}

#[test]
fn looking_for_a_missing_file_helps_once() {
    let calls = [
        missing("a.md"),
        sh("ls", "a.md"),
        missing("a.md"),
        sh("ls -l", "a.md"),
        missing("a.md"),
        sh("ls -a", "a.md"),
        missing("a.md"),
    ];
    assert_eq!(trip(calls), Some((7, GateReason::ToolErrors)));
}
