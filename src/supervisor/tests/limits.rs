//! The limit on time, on a clock that the test sets.

use super::*;

const MINUTE_MS: u64 = 60_000;

/// Whether the next step is the last word, after a call of `tool` that returns in the eleventh minute.
fn ends_after(tool: &str, wait_ms: u64) -> bool {
    let mut scenario = Scenario::new(json!({ "limits": { "minutes": 10 } }));
    scenario.supervisor.set_time(MINUTE_MS);
    scenario.say("");
    scenario.supervisor.set_time(11 * MINUTE_MS);
    scenario.supervisor.leave_out_wait(wait_ms);
    let (call, result) = (Call::from_json(tool, "{}"), ToolResult::default());
    scenario
        .supervisor
        .observe(&scenario.settings, CallId::default(), call, &result);
    scenario.begin_step(&[]).is_some()
}

#[test]
fn time_counts_unless_it_was_spent_waiting_for_a_person() {
    assert!(ends_after("bash", 0));
    assert!(!ends_after("ask_user_question", 0));
    assert!(!ends_after("exit_plan_mode", 0));
    assert!(!ends_after("bash", 2 * MINUTE_MS), "as for an approval");
}

#[test]
fn waits_that_overlap_are_left_out_once() {
    for (minute, ends) in [(64, false), (65, true)] {
        let mut scenario = Scenario::new(json!({ "limits": { "minutes": 10 } }));
        scenario.say("");
        scenario.supervisor.set_time(60 * MINUTE_MS);
        for minutes in [20, 55, 55] {
            scenario.supervisor.leave_out_wait(minutes * MINUTE_MS);
        }
        scenario.supervisor.set_time(minute * MINUTE_MS);
        assert_eq!(scenario.begin_step(&[]).is_some(), ends);
    }
}

#[test]
fn the_time_before_a_person_speaks_does_not_count() {
    for (sender, ends) in [(Sender::User, false), (Sender::Other, true)] {
        let mut scenario = Scenario::new(json!({ "limits": { "minutes": 10 } }));
        scenario.supervisor.set_time(600 * MINUTE_MS);
        assert_eq!(scenario.new_turn(sender, "Good morning").is_some(), ends);
    }
}
