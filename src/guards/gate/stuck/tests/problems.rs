//! What the gate needs of the reports on an agent that stays stuck.

use super::*;

/// The calls of one round, from its number.
type Way = fn(usize) -> Vec<Observation>;

fn word(n: usize) -> String {
    n.to_string()
        .bytes()
        .map(|digit| char::from(digit + 49))
        .collect()
}

fn compilers(n: usize) -> Vec<Observation> {
    let run = |name: &str, fail| match fail {
        true => fails(name, &format!("error: {name} cannot read it")),
        false => sh(name, "(no output)"),
    };
    vec![
        edit(n),
        run("gcc", n.is_multiple_of(2)),
        run("rustc", !n.is_multiple_of(2)),
    ]
}

/// Ways to be stuck for ever, each on a problem of its own.
const WAYS: [(&str, Way); 16] = [
    ("edit and rerun", |n| {
        vec![
            edit(n),
            fails("pytest", &format!("t.py:{n}: KeyError: 'id'")),
        ]
    }),
    ("read, edit and rerun", |n| {
        vec![
            read("b.js"),
            edit(n),
            sh("git status", "M"),
            fails("go test", "panic: nil"),
        ]
    }),
    ("rerun, with an edit now and then", |n| {
        vec![
            edit(n),
            fails("tsc", "error: x"),
            fails("tsc", "error: x"),
            fails("tsc", "error: x"),
        ]
    }),
    ("errors in rotation", |n| {
        vec![
            edit(n),
            fails("cargo build", &format!("error: no type T{}", n % 3)),
        ]
    }),
    ("two compilers", compilers),
    ("reworded commands", |n| {
        vec![fails(&format!("./run-{}", word(n)), "Error: no licence")]
    }),
    ("guesses", |n| {
        vec![
            fails("./app", "Error: no yaml"),
            fails(&word(n), &format!("{}: command not found", word(n))),
        ]
    }),
    ("edits that miss", |n| {
        vec![
            bad_edit("c.js", n, ["FS_EDIT_NOT_FOUND", "FS_AMBIGUOUS_EDIT"][n % 2]),
            read("c.js"),
        ]
    }),
    ("refusals", |n| {
        vec![error(
            "write",
            json!({ "file_path": format!("{}.ts", word(n)) }),
            "HOOK",
            "Error: blocked by a hook",
        )]
    }),
    ("an error as text", |n| {
        vec![ok("resize", json!({ "size": n }), "Error: bad size")]
    }),
    ("one call", |_| vec![sh("git log", "abc")]),
    ("a long round of reads", |n| {
        vec![read(&format!("{}.md", n % 20))]
    }),
    ("reverts", |n| {
        vec![replace("a", &word(n)), replace(&word(n), "a")]
    }),
    ("searches", |n| {
        vec![ok(
            "web_search",
            json!({ "query": format!("acme retry {}", word(n)) }),
            "No results found.",
        )]
    }),
    ("polls", |_| {
        vec![ok(
            "job_output",
            json!({ "job_id": "j" }),
            "[status: running]",
        )]
    }),
    ("job notices", |n| {
        let notice = format!(
            "background job b{n} (bash: mvn) finished [status: completed, exit code: 1]. Output:\nERROR: no JDK"
        );
        let promoted = sh(
            "mvn",
            &format!("[still running after 60000ms; moved to background job b{n}]"),
        );
        vec![
            edit(n),
            promoted,
            Observation::of_job_notice(&notice).unwrap(),
        ]
    }),
];

/// The first six reports with their steps. No call may count as the solution of an earlier one.
fn reports((name, way): (&str, Way)) -> Vec<(u64, Stuck)> {
    let mut detector = StuckDetector::default();
    let mut reports: Vec<(u64, Stuck)> = Vec::new();
    for (step, seen) in (1..200).zip((0..).flat_map(way)) {
        assert!(
            !reports.iter().any(|(_, stuck)| stuck.is_solved_by(&seen)),
            "{name}"
        );
        reports.extend(
            detector
                .record(step, &seen, &Thresholds::default())
                .map(|stuck| (step, stuck)),
        );
    }
    assert!(reports.len() >= 6, "{name}");
    reports.truncate(6);
    reports
}

#[test]
fn an_agent_that_stays_stuck_meets_the_same_problem_again_and_again() {
    for way in WAYS {
        for pair in reports(way).windows(2) {
            assert!(pair[1].1.is_same_problem(&pair[0].1), "{}", way.0);
        }
    }
}

#[test]
fn unrelated_problems_are_not_the_same() {
    let firsts = WAYS.map(|way| (way.0, reports(way).remove(0).1));
    for (name, stuck) in &firsts {
        for (other_name, other) in &firsts {
            assert_eq!(
                stuck.is_same_problem(other),
                name == other_name,
                "{name}, {other_name}"
            );
        }
    }
}

#[test]
fn reports_keep_their_pace_and_count_every_try() {
    let pace: Vec<_> = reports(WAYS[0])
        .iter()
        .map(|(step, stuck)| (*step, stuck.count))
        .collect();
    assert_eq!(pace, [(6, 3), (12, 3), (18, 3), (24, 3), (30, 3), (36, 3)]);
    let (_, rotation) = &reports(WAYS[3])[1];
    assert_eq!(
        (rotation.rule, rotation.count),
        (GateReason::SameFailure, 3)
    );
}

fn first(calls: impl IntoIterator<Item = Observation>) -> Stuck {
    play(
        Thresholds::default(),
        calls.into_iter().map(|seen| vec![seen]),
    )
    .unwrap()
    .1
}

#[test]
fn a_failure_that_has_shrunk_or_changed_is_another_problem() {
    let stuck = |output| first(vec![fails("pytest", output); 2]);
    let earlier = stuck("KeyError: 'id'\n5 failed, 1 passed");
    assert!(!stuck("KeyError: 'id'\n2 failed, 4 passed").is_same_problem(&earlier));
    assert!(!stuck("KeyError: 'name'\n5 failed, 1 passed").is_same_problem(&earlier));
}

#[test]
fn only_the_whole_check_passing_solves_its_failure() {
    let stuck = first(vec![fails("pytest", "KeyError: 'id'"); 2]);
    assert!(stuck.is_solved_by(&sh("cd app && pytest", "3 passed")));
    for command in [
        "pytest --collect-only",
        "pytest -k easy",
        "pytest | head -1",
        "pytest || true",
        "ls",
    ] {
        assert!(!stuck.is_solved_by(&sh(command, "fine")), "{command}");
    }
    let stuck = first((0..2).map(|n| bad_edit("a.js", n, "FS_EDIT_NOT_FOUND")));
    assert!(stuck.is_solved_by(&edit(3)) && !stuck.is_solved_by(&read("a.js")));
}
