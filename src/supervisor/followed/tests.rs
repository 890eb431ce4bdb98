use proptest::prelude::*;
use serde_json::json;

use super::Followed::{CameBack, Ended, Overruled, WentOn};
use super::*;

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
    for (id, &event) in events.iter().enumerate() {
        match event {
            "step" => follower.reach((1, id as u32)),
            "completed" => follower.close(Close::Completed),
            "stop" => follower.close(Close::ByUser),
            "error" => follower.close(Close::Otherwise),
            _ => {
                let mut decision = decision(event);
                (decision.turn, decision.step) = follower.position;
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
        (&[CUT, "completed"][..], &[(0, WentOn)][..]),
        (
            &[CUT, "breaker cut drift", "completed"],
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
                "completed",
            ],
            &[(0, CameBack)],
        ),
        (
            &[
                TRIP,
                "gate deny unanswered",
                "gate unlock answered",
                "completed",
            ],
            &[(0, WentOn)],
        ),
        (&[TRIP, "gate unlock user", "completed"], &[(0, Overruled)]),
        (
            &[TRIP, "gate pass cycle 2 no", "completed"],
            &[(0, Overruled)],
        ),
        (&[CUT, "step", "stop"], &[(0, Overruled)]),
        (&[CUT, "error", "completed"], &[]),
        (&["breaker cut cycle dry", "completed"], &[]),
    ] {
        assert_eq!(play(events), expected, "{events:?}");
    }
}

#[test]
fn another_problem_is_not_the_same_one_coming_back() {
    assert_eq!(play(&[TRIP, TRIP, "completed"]), [(0, WentOn), (1, WentOn)]);
    assert_eq!(play(&[CUT, "completed", CUT]), [(0, WentOn)]);
    assert_eq!(
        play(&[STEER, "step", "rescue pass unfinished no", "completed"]),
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
        (&[idle[0], "completed", "step", idle[1]], 1),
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
            follow(&[first, "step", no, "completed"]),
            (vec![(0, WentOn)], 1)
        );
    }
}

#[test]
fn the_gate_can_revise_what_an_earlier_turn_said() {
    assert_eq!(
        play(&[TRIP, "completed", "gate trip repeat 2"]),
        [(0, WentOn), (0, CameBack)]
    );
    assert_eq!(
        play(&[TRIP, "completed", "gate unlock user"]),
        [(0, WentOn), (0, Overruled)]
    );
    assert_eq!(
        play(&[TRIP, "completed", "stop", "gate halt no-way-forward"]),
        [(0, WentOn)]
    );
}

#[test]
fn a_stop_long_after_overrules_nothing() {
    let events = [&[CUT][..], &["step"; STEPS_TO_GO_ON as usize], &["stop"]].concat();
    assert_eq!(play(&events), [(0, WentOn)]);
}

#[test]
fn a_rescue_that_needs_a_new_turn_is_followed_into_it() {
    assert_eq!(play(&[STEER, "error", "step", "completed"]), [(0, WentOn)]);
    assert_eq!(play(&[STEER, "step", "error", "step", "completed"]), []);
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn without_errors_each_intervention_gets_one_last_word(
        mut events in prop::collection::vec(prop::sample::select(&[
            CUT, TRIP, TRIP, TRIP, STEER, "gate trip repeat 2", "gate unlock user", "breaker halt cycle",
            "breaker pass cycle no", "step", "completed", "stop",
        ][..]), 0..300),
    ) {
        events.push("completed");
        let settled = play(&events);
        for (id, event) in events.iter().enumerate() {
            let words: Vec<_> = settled.iter().filter(|(of, _)| *of == id).map(|(_, word)| *word).collect();
            if event.contains(' ') && decision(event).followed() == Some(Followed::NotKnown) {
                prop_assert!(matches!(words[..], [_] | [WentOn, CameBack | Overruled]), "{id} {words:?}");
            } else {
                prop_assert!(words.is_empty());
            }
        }
    }
}
