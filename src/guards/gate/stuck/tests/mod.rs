//! Whole runs through the detector, and what the tests of each rule share.

mod disguises;
mod failures;
mod newer_host;
mod problems;
mod progress;
mod repeats;
mod tool_errors;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::report::MAX_TRIED;
use super::*;
use crate::decision::GateReason;
use crate::tools::call::Call;
use crate::tools::observation::ToolResult;

fn observe(tool: &str, args: Value, result: ToolResult) -> Observation {
    Observation::new(Call::from_json(tool, &args.to_string()), &result)
}

fn ok(tool: &str, args: Value, output: &str) -> Observation {
    observe(
        tool,
        args,
        ToolResult {
            output,
            ..ToolResult::default()
        },
    )
}

fn error(tool: &str, args: Value, code: &str, output: &str) -> Observation {
    observe(
        tool,
        args,
        ToolResult {
            output,
            is_error: true,
            code: Some(code),
            exit_code: None,
        },
    )
}

fn sh(command: &str, output: &str) -> Observation {
    ok("bash", json!({ "command": command }), output)
}

fn fails(command: &str, output: &str) -> Observation {
    sh(command, &format!("{output}\n[exit code: 1]"))
}

fn read(file: &str) -> Observation {
    ok("read", json!({ "file_path": file }), "text")
}

fn edit(version: usize) -> Observation {
    ok(
        "edit",
        json!({ "file_path": "a.js", "new_string": version }),
        "updated",
    )
}

/// Each run, after an edit of its own.
fn after_edits(runs: impl IntoIterator<Item = Observation>) -> impl Iterator<Item = Observation> {
    runs.into_iter()
        .enumerate()
        .flat_map(|(version, run)| [edit(version), run])
}

fn replace(old: &str, new: &str) -> Observation {
    let args = json!({ "file_path": "a.js", "old_string": old, "new_string": new });
    ok("edit", args, "updated")
}

fn bad_edit(file: &str, version: usize, code: &str) -> Observation {
    error(
        "edit",
        json!({ "file_path": file, "new_string": version }),
        code,
        "Error: no match",
    )
}

/// The first report for steps of parallel calls, with the step's number from 1.
fn play(
    thresholds: Thresholds,
    steps: impl IntoIterator<Item = Vec<Observation>>,
) -> Option<(u64, Stuck)> {
    let mut detector = StuckDetector::default();
    (1..).zip(steps).find_map(|(step, calls)| {
        let stuck = calls
            .iter()
            .find_map(|seen| detector.record(step, seen, &thresholds))?;
        Some((step, stuck))
    })
}

fn trip_with(
    thresholds: Thresholds,
    calls: impl IntoIterator<Item = Observation>,
) -> Option<(u64, GateReason)> {
    play(thresholds, calls.into_iter().map(|seen| vec![seen]))
        .map(|(step, stuck)| (step, stuck.rule))
}

/// When and why the defaults first trip, with one call a step.
fn trip(calls: impl IntoIterator<Item = Observation>) -> Option<(u64, GateReason)> {
    trip_with(Thresholds::default(), calls)
}

fn trip_in_steps(steps: impl IntoIterator<Item = Vec<Observation>>) -> Option<(u64, GateReason)> {
    play(Thresholds::default(), steps).map(|(step, stuck)| (step, stuck.rule))
}

/// A call of a case file, which keeps the result's text under `key`.
fn recorded(call: &Value, key: &str) -> Observation {
    let result = ToolResult {
        output: call[key].as_str().unwrap(),
        is_error: call["isError"] == true,
        exit_code: call["exitCode"].as_i64().map(|code| code as i32),
        code: None,
    };
    observe(call["tool"].as_str().unwrap(), call["args"].clone(), result)
}

#[test]
fn every_reported_case_has_its_expected_outcome() {
    let file: Value = serde_json::from_str(include_str!(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/testkit/cases/gate.json"
    )))
    .unwrap();
    for case in file["cases"].as_array().unwrap() {
        let mut detector = StuckDetector::default();
        let tripped = case["input"]["calls"]
            .as_array()
            .unwrap()
            .iter()
            .any(|call| {
                let seen = recorded(call, "result");
                detector
                    .record(
                        call["step"].as_u64().unwrap(),
                        &seen,
                        &Thresholds::default(),
                    )
                    .is_some()
            });
        assert_eq!(tripped, case["expect"] == "gate", "{}", case["id"]);
    }
}

#[test]
fn quiet_work_cases_never_trip_and_stuck_ones_do() {
    let cases = include_str!(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/testkit/cases/field/work.json"
    ));
    let cases: Vec<Value> = serde_json::from_str(cases).unwrap();
    for case in cases.iter().filter(|case| case["expect"] != "done") {
        let calls = case["calls"].as_array().unwrap().iter();
        let found = trip(calls.map(|call| recorded(call, "output")));
        assert_eq!(found.is_some(), case["expect"] == "trip", "{}", case["id"]);
    }
}

#[test]
fn the_evidence_has_the_attempts_the_edits_between_and_the_failure() {
    let test = || fails("npm test", "TypeError: x is not a function");
    let calls = [
        edit(0),
        test(),
        read("a.js"),
        edit(1),
        test(),
        sh("rm -r dist", ""),
        test(),
    ];
    let (_, stuck) = play(Thresholds::default(), calls.map(|seen| vec![seen])).unwrap();
    let tried: Vec<_> = stuck
        .tried
        .iter()
        .map(|call| call.preview.as_str())
        .collect();
    assert_eq!(tried, ["a.js", "rm -r dist", "npm test"]);
    assert_eq!(stuck.count, 3);
    assert_eq!(
        stuck.failure.as_deref(),
        Some("TypeError: x is not a function")
    );
    let culprits: Vec<_> = stuck
        .culprits
        .iter()
        .map(|seen| seen.call.identity)
        .collect();
    assert_eq!(culprits, [test().call.identity]);
}

#[test]
fn a_report_starts_the_count_afresh_from_the_next_step() {
    let mut detector = StuckDetector::default();
    let reports = [1, 2, 2, 3, 4].map(|step| {
        detector
            .record(step, &fails("make", "no"), &Thresholds::default())
            .is_some()
    });
    assert_eq!(reports, [false, true, false, false, true]);
}

#[test]
fn strict_counts_every_tool_error_and_every_identical_call() {
    let strict = Thresholds {
        strict: true,
        ..Thresholds::default()
    };
    let errors = [
        bad_edit("a", 0, "FS_NOT_OBSERVED"),
        edit(1),
        bad_edit("b", 2, "FS_NOT_FOUND"),
    ];
    assert_eq!(trip_with(strict, errors), Some((3, GateReason::ToolErrors)));
    let polls = ["1%", "2%"].map(|output| ok("job_output", json!({ "wait": true }), output));
    assert_eq!(trip_with(strict, polls), Some((2, GateReason::Repeat)));
    assert_eq!(
        trip_with(
            strict,
            [fails("a", "no"), fails("b", "no"), fails("c", "no")]
        ),
        None
    );
}

fn any_call() -> impl Strategy<Value = Observation> {
    (0..11, 0..3_usize).prop_map(|(kind, n)| match kind {
        0 => read(&n.to_string()),
        1 => edit(n),
        2 => bad_edit("a.js", n, "FS_EDIT_NOT_FOUND"),
        3 => fails("make", ["error: a", "error: b", ""][n]),
        4 => sh("make", "done"),
        5 => sh("sleep 1", ""),
        6 => sh("git restore a.js", ""),
        7 => replace(&n.to_string(), &(2 - n).to_string()),
        8 => ok("grep", json!({ "pattern": n }), "No matches found"),
        9 => fails("./cover", &format!("error: 5{n}% is below 80%")),
        _ => ok("job_output", json!({ "job_id": n }), "[status: running]"),
    })
}

/// Calls that an agent may repeat for ever. One that waits is left to the review.
fn any_round() -> impl Strategy<Value = Vec<Observation>> {
    prop::collection::vec(
        any_call().prop_filter("waits", |seen| !seen.call.waits),
        1..7,
    )
}

fn any_thresholds() -> impl Strategy<Value = Thresholds> {
    let threshold = || prop_oneof![9 => 1..5_u32, 1 => Just(u32::MAX)];
    (threshold(), threshold(), any::<bool>()).prop_map(
        |(failure_threshold, repeat_threshold, strict)| Thresholds {
            failure_threshold,
            repeat_threshold,
            strict,
        },
    )
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn cancels_and_parallel_copies_never_move_a_trip(calls in prop::collection::vec(any_call(), 0..30), thresholds in any_thresholds()) {
        let cancel = error("bash", json!({}), "ABORTED", "Error: tool call aborted");
        let padded = calls.iter().map(|seen| vec![cancel.clone(), seen.clone(), seen.clone()]);
        let padded = play(thresholds, padded).map(|(step, stuck)| (step, stuck.rule));
        prop_assert_eq!(padded, trip_with(thresholds, calls));
    }

    #[test]
    fn any_fixed_round_of_calls_trips_in_the_end(round in any_round()) {
        prop_assert!(trip(round.iter().cycle().take(200).cloned()).is_some());
    }

    #[test]
    fn any_fixed_round_of_calls_stays_one_problem(round in any_round()) {
        let mut detector = StuckDetector::default();
        let calls = (1..400).zip(round.iter().cycle());
        let reports: Vec<_> = calls.filter_map(|(step, seen)| detector.record(step, seen, &Thresholds::default())).collect();
        let last = reports.last().unwrap();
        prop_assert!(reports.iter().filter(|earlier| last.is_same_problem(earlier)).count() >= 2);
    }

    #[test]
    fn a_report_names_its_culprit_and_a_few_calls(calls in prop::collection::vec(any_call(), 0..40), thresholds in any_thresholds()) {
        if let Some((step, stuck)) = play(thresholds, calls.iter().map(|seen| vec![seen.clone()])) {
            let last = calls[step as usize - 1].call.identity;
            prop_assert_eq!(stuck.culprits.last().map(|seen| seen.call.identity), Some(last));
            prop_assert!((1..=MAX_TRIED).contains(&stuck.tried.len()));
            prop_assert!((1..=step).contains(&u64::from(stuck.count)));
        }
    }
}
