//! The gate's state machine.

use super::*;

const BROKEN: &str = "Error: listen EADDRINUSE :::3000\n[exit code: 1]";
const ANSWERS: &str = "blocker=the port\nruled_out=a typo\nbest_path=find who holds it";

fn tripped() -> Run {
    let mut run = Run::new(json!({}));
    for asks in [false, true] {
        assert!(run.bash("", "npm start", BROKEN));
        assert_eq!(run.begin_step(&[]).is_some(), asks);
    }
    assert_eq!(run.decisions(), ["gate trip repeat"]);
    run
}

#[test]
fn the_answers_open_the_gate_and_a_change_frees_the_stuck_call() {
    let mut run = tripped();
    assert!(!run.bash("", "kill 41", ""));
    run.begin_step(&[]);
    assert!(!run.bash(ANSWERS, "npm start", BROKEN));
    run.begin_step(&[]);
    assert!(run.bash("", "kill 41", ""));
    run.begin_step(&[]);
    assert!(run.bash("", "npm start", "up"));
    let expected = [
        "gate deny unanswered",
        "gate unlock answered",
        "gate deny unchanged",
    ];
    assert_eq!(run.decisions(), expected);
}

#[test]
fn six_steps_of_nothing_but_denials_end_the_turn() {
    let mut run = tripped();
    for _ in 0..6 {
        assert!(!run.bash("", "npm start", BROKEN));
        run.begin_step(&[]);
    }
    assert!(matches!(run.begin_attempt(), StreamPlan::Halt(_)));
}

#[test]
fn a_goal_round_leaves_the_gate_shut_and_the_user_opens_it() {
    let mut run = tripped();
    run.new_turn(Sender::Goal, "Round two");
    assert!(!run.bash("", "npm start", BROKEN));
    run.new_turn(Sender::User, "Try it again");
    assert!(run.bash("", "npm start", BROKEN));
}
