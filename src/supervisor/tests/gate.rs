//! The gate's state machine.

use super::*;

const BROKEN: &str = "Error: listen EADDRINUSE :::3000\n[exit code: 1]";
const ANSWERS: &str = "blocker=the port\nruled_out=a typo\nbest_path=find who holds it";

fn tripped() -> Scenario {
    let mut scenario = Scenario::new(json!({}));
    for asks in [false, true] {
        assert!(scenario.bash("", "npm start", BROKEN));
        assert_eq!(scenario.begin_step(&[]).is_some(), asks);
    }
    assert_eq!(scenario.decisions(), ["gate trip repeat"]);
    scenario
}

#[test]
fn the_answers_open_the_gate_and_a_change_frees_the_stuck_call() {
    let mut scenario = tripped();
    assert!(!scenario.bash("", "kill 41", ""));
    scenario.begin_step(&[]);
    assert!(!scenario.bash(ANSWERS, "npm start", BROKEN));
    scenario.begin_step(&[]);
    assert!(scenario.bash("", "kill 41", ""));
    scenario.begin_step(&[]);
    assert!(scenario.bash("", "npm start", "up"));
    let expected = [
        "gate deny unanswered",
        "gate unlock answered",
        "gate deny unchanged",
    ];
    assert_eq!(scenario.decisions(), expected);
}

#[test]
fn six_steps_of_nothing_but_denials_end_the_turn() {
    let mut scenario = tripped();
    for _ in 0..6 {
        assert!(!scenario.bash("", "npm start", BROKEN));
        scenario.begin_step(&[]);
    }
    assert!(matches!(scenario.begin_attempt(), StreamPlan::Halt(_)));
}

#[test]
fn a_goal_round_leaves_the_gate_shut_and_the_user_opens_it() {
    let mut scenario = tripped();
    scenario.new_turn(Sender::Goal, "Round two");
    assert!(!scenario.bash("", "npm start", BROKEN));
    scenario.new_turn(Sender::User, "Try it again");
    assert!(scenario.bash("", "npm start", BROKEN));
}
