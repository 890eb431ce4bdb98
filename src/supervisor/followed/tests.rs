use proptest::prelude::*;
use serde_json::json;

use super::Followed::{CameBack, Ended, Overruled, WentOn};
use super::*;
use crate::decision::RescueReason;
use crate::tools::call::Call;
use crate::tools::observation::{Observation, ToolResult};

fn result(command: &str, output: &str) -> Observation {
    let call = Call::from_json("bash", &json!({ "command": command }).to_string());
    Observation::new(
        call,
        &ToolResult {
            output,
            ..ToolResult::default()
        },
    )
}

fn decision(event: &str) -> Decision {
    let words: Vec<_> = event.split(' ').collect();
    let has = |word| words.contains(&word);
    serde_json::from_value(json!({
        "turn": 1, "step": 1, "guard": words[0], "action": words[1], "reason": words[2],
        "dryRun": has("dry"), "opinion": has("no").then_some(false),
        (if has("idle-rounds") { "count" } else { "trips" }):
            words.iter().find_map(|word| word.parse::<u32>().ok()),
    }))
    .unwrap()
}

/// What followed the decisions among `events`, each named by its place in the list.
fn play(events: &[&str]) -> Vec<(usize, Followed)> {
    follow(events).0
}

/// With the number of decisions that count as overruled by their own line.
fn follow(events: &[&str]) -> (Vec<(usize, Followed)>, usize) {
    let (mut follower, mut noes) = (Follower::default(), 0);
    let mut now = Progress::default();
    for (id, &event) in events.iter().enumerate() {
        match event {
            "step" | "turn" => {
                now.position = (now.position.0 + u32::from(event == "turn"), id as u32);
                follower.reach(now.clone());
            }
            "mended" => {
                now.mended = vec![RescueReason::Unfinished];
                now.note_whole_output();
                now.note_call(&result("make", "built"));
                follower.reach(now.clone());
            }
            "completed" => follower.close(Close::Completed),
            "stop" => follower.close(Close::ByUser),
            "error" => follower.close(Close::Otherwise),
            _ => {
                let mut decision = decision(event);
                (decision.turn, decision.step) = now.position;
                follower.decision(id, &mut decision);
                noes += usize::from(decision.followed() == Some(Overruled));
            }
        }
    }
    (follower.take(), noes)
}

const CUT: &str = "breaker cut cycle";
const TRIP: &str = "gate trip repeat 1";
const STEER: &str = "rescue steer cap";

#[test]
fn each_way_of_going_on_has_its_word() {
    for (events, expected) in [
        (&[CUT, "mended", "completed"][..], &[(0, WentOn)][..]),
        (
            &[CUT, "breaker cut drift", "mended", "completed"],
            &[(0, CameBack), (1, WentOn)],
        ),
        (
            &[TRIP, CUT, "breaker halt cycle", "error"],
            &[(1, CameBack), (0, Ended)],
        ),
        (
            &[
                "judge rework fail",
                "step",
                "judge give-up fail",
                "mended",
                "completed",
            ],
            &[(0, CameBack)],
        ),
        (
            &[
                TRIP,
                "gate deny unanswered",
                "gate unlock answered",
                "mended",
                "completed",
            ],
            &[(0, WentOn)],
        ),
        (
            &[TRIP, "gate unlock user", "mended", "completed"],
            &[(0, Overruled)],
        ),
        (
            &[TRIP, "gate pass cycle 2 no", "mended", "completed"],
            &[(0, Overruled)],
        ),
        (&[CUT, "step", "stop"], &[(0, Overruled)]),
        (&[CUT, "error", "mended", "completed"], &[]),
        (&["breaker cut cycle dry", "mended", "completed"], &[]),
    ] {
        assert_eq!(play(events), expected, "{events:?}");
    }
}

#[test]
fn a_turn_that_merely_ends_shows_nothing() {
    for intervention in [
        CUT,
        TRIP,
        STEER,
        "rescue steer false-claim",
        "judge rework fail",
        "gate trip review",
    ] {
        let events = [&[intervention][..], &["step"; 20], &["completed"]].concat();
        assert_eq!(play(&events), [], "{intervention}");
    }
}

#[test]
fn a_trip_is_mended_only_by_the_call_that_failed_or_by_a_check() {
    const FAILED: &str = "Error: no rate\n[exit code: 1]";
    let is_gone = |later: &[(&str, &str)]| {
        let mut now = Progress::default();
        now.note_call(&result("deploy", FAILED));
        let then = now.clone();
        later
            .iter()
            .for_each(|(command, output)| now.note_call(&result(command, output)));
        now.shows_gone(&GateReason::Repeat.into(), &then)
    };
    assert!(is_gone(&[("deploy", "deployed"), ("cat missing", FAILED)]));
    assert!(is_gone(&[("npm test", "12 passed")]));
    assert!(!is_gone(&[("npm test", "12 passed"), ("deploy", FAILED)]));
    assert!(!is_gone(&[("node probe.js", "7")]));
    assert!(!is_gone(&[("cat rates.json", "{}")]));
    assert!(!is_gone(&[("sed -i s/a/b/ rates.js", "")]));
    assert!(!is_gone(&[("npm install", "added 1"), ("deploy", FAILED)]));
}

#[test]
fn a_failed_edit_is_mended_only_by_an_edit_of_its_file() {
    let edit = |file, old, is_error| {
        let args = json!({"file_path": file, "old_string": old, "new_string": "c"});
        let result = ToolResult {
            is_error,
            ..ToolResult::default()
        };
        Observation::new(Call::from_json("edit", &args.to_string()), &result)
    };
    let mut then = Progress::default();
    then.note_call(&edit("a.js", "a", true));
    for (file, expected) in [("a.js", true), ("b.js", false)] {
        let mut now = then.clone();
        now.note_call(&edit(file, "b", false));
        assert_eq!(now.shows_gone(&GateReason::Repeat.into(), &then), expected);
    }
}

#[test]
fn only_a_later_verdict_says_what_followed_a_rework_or_a_review() {
    const REWORK: &str = "judge rework fail";
    const REVIEW: &str = "gate trip review";
    for (events, expected) in [
        (
            &[REWORK, "judge pass pass", "completed"][..],
            &[(0, WentOn)][..],
        ),
        (&[REWORK, "completed", "judge pass pass"], &[(0, WentOn)]),
        (
            &[REWORK, "completed", "judge give-up fail"],
            &[(0, CameBack)],
        ),
        (
            &[REWORK, "mended", "judge pass unavailable", "completed"],
            &[],
        ),
        (&[REWORK, "completed", "turn", "judge pass pass"], &[]),
        (
            &[REVIEW, "completed", "gate review review no"],
            &[(0, WentOn)],
        ),
        (
            &[REVIEW, "gate review review", "gate halt review"],
            &[(0, CameBack)],
        ),
        (&[REVIEW, "mended", "completed"], &[]),
        (&[TRIP, "gate review review no", "completed"], &[]),
        (&[TRIP, "gate halt step-limit"], &[(0, Ended)]),
    ] {
        assert_eq!(follow(events), (expected.to_vec(), 0), "{events:?}");
    }
}

#[test]
fn another_problem_is_not_the_same_one_coming_back() {
    assert_eq!(
        play(&[TRIP, TRIP, "mended", "completed"]),
        [(0, WentOn), (1, WentOn)]
    );
    assert_eq!(play(&[CUT, "mended", "completed", CUT]), [(0, WentOn)]);
    assert_eq!(
        play(&[
            STEER,
            "step",
            "rescue pass unfinished no",
            "mended",
            "completed"
        ]),
        [(0, WentOn)]
    );
}

#[test]
fn one_suspicion_is_overruled_once() {
    const NO: &str = "breaker pass cycle no";
    let stuck = ["gate pass repeat 3 no", "gate pass repeat 6 no"];
    let idle = ["gate pass idle-rounds 3 no", "gate pass idle-rounds 6 no"];
    for (events, expected) in [
        (&[NO, "breaker pass shape no", NO][..], 1),
        (&[NO, "step", NO], 2),
        (&[CUT, NO, NO], 1),
        (&[TRIP, "step", stuck[0], "step", NO, stuck[1]], 2),
        (&[stuck[0], "step", stuck[0]], 2),
        (&[idle[0], "mended", "completed", "step", idle[1]], 1),
        (&[stuck[0], "step", idle[1]], 2),
    ] {
        let (settled, noes) = follow(events);
        assert!(settled.iter().all(|(_, word)| *word == Overruled));
        assert_eq!(settled.len() + noes, expected, "{events:?}");
    }
}

#[test]
fn a_no_about_a_later_step_overrules_no_earlier_intervention() {
    for [first, no] in [
        [CUT, "breaker pass cycle no"],
        ["rescue steer unfinished", "rescue pass unfinished no"],
    ] {
        assert_eq!(
            follow(&[first, "step", no, "mended", "completed"]),
            (vec![(0, WentOn)], 1)
        );
    }
}

#[test]
fn the_gate_can_revise_what_an_earlier_turn_said() {
    assert_eq!(
        play(&[TRIP, "mended", "completed", "gate trip repeat 2"]),
        [(0, WentOn), (0, CameBack)]
    );
    assert_eq!(
        play(&[TRIP, "mended", "completed", "gate unlock user"]),
        [(0, WentOn), (0, Overruled)]
    );
    assert_eq!(
        play(&[
            TRIP,
            "mended",
            "completed",
            "stop",
            "gate halt no-way-forward"
        ]),
        [(0, WentOn)]
    );
}

#[test]
fn a_stop_long_after_overrules_nothing() {
    let events = [
        &[CUT][..],
        &["step"; RECENT_STEPS as usize],
        &["mended", "stop"],
    ]
    .concat();
    assert_eq!(play(&events), [(0, WentOn)]);
}

#[test]
fn a_rescue_that_needs_a_new_turn_is_followed_into_it() {
    assert_eq!(
        play(&[STEER, "error", "step", "mended", "completed"]),
        [(0, WentOn)]
    );
    assert_eq!(
        play(&[STEER, "step", "error", "step", "mended", "completed"]),
        []
    );
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn each_intervention_gets_at_most_one_last_word(
        mut events in prop::collection::vec(prop::sample::select(&[
            CUT, TRIP, TRIP, TRIP, STEER, "gate trip repeat 2", "gate unlock user", "breaker halt cycle",
            "breaker pass cycle no", "step", "mended", "completed", "stop",
        ][..]), 0..300),
    ) {
        events.extend(["mended", "completed"]);
        let settled = play(&events);
        for (id, event) in events.iter().enumerate() {
            let words: Vec<_> = settled.iter().filter(|(of, _)| *of == id).map(|(_, word)| *word).collect();
            if event.contains(' ') && decision(event).followed() == Some(Followed::NotKnown) {
                prop_assert!(matches!(words[..], [] | [_] | [WentOn, CameBack | Overruled]), "{id} {words:?}");
            } else {
                prop_assert!(words.is_empty());
            }
        }
    }
}
