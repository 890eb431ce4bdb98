//! The order of the end-of-turn checks, and what ends them.

use super::*;

const UNFINISHED: &str = "That failed. Now I'll reapply the patch:";

fn silence(finish: Finish) -> ModelOutput {
    ModelOutput {
        reasoning: "The log points at a missing linker flag, so that comes next.".into(),
        finish,
        ..ModelOutput::default()
    }
}

fn enforced() -> Scenario {
    Scenario::new(json!({"judge": {"dryRun": false}}))
}

/// Ends a turn of tool work with `reply`, and gives each side call the next of `answers`.
fn end_with(scenario: &mut Scenario, reply: &str, answers: &[&str]) -> Option<Next> {
    scenario.bash("", "make", "ok");
    scenario.begin_step(&[]);
    scenario.say(reply);
    for answer in answers {
        let Some(Next::Ask(pending)) = scenario.stop() else {
            panic!("nothing asked for {answer}");
        };
        scenario.answer(pending, answer);
    }
    scenario.stop()
}

#[test]
fn the_judge_looks_only_after_the_rescue_has_let_a_reply_pass() {
    let mut scenario = enforced();
    let next = end_with(
        &mut scenario,
        UNFINISHED,
        &["verdict=fine", "1:2 2:9 3:9 4:9 5:9"],
    );
    assert!(matches!(next, Some(Next::Steer(_))));
    assert_eq!(
        scenario.decisions(),
        ["rescue pass unfinished", "judge rework fail"]
    );
}

#[test]
fn the_first_instruction_ends_the_checks() {
    let mut scenario = enforced();
    assert!(matches!(
        end_with(&mut scenario, UNFINISHED, &["verdict=wrong"]),
        Some(Next::Steer(_))
    ));
    assert!(scenario.stop().is_none());
    assert_eq!(scenario.decisions(), ["rescue steer unfinished"]);
}

#[test]
fn an_overtaken_turn_gets_nothing_then_or_later() {
    let mut scenario = enforced();
    scenario.output(silence(Finish::Stop));
    let overtaken = Stopping {
        overtaken: true,
        ..Stopping::default()
    };
    assert!(
        scenario
            .supervisor
            .stop(&scenario.settings, overtaken)
            .is_none()
    );
    assert!(scenario.stop().is_none() && scenario.decisions().is_empty());
}

#[test]
fn a_capped_finish_is_hidden_only_when_a_rescue_follows() {
    let mut scenario = enforced();
    assert_eq!(
        scenario.output(silence(Finish::MaxTokens)),
        Some(Rewrite::Stop)
    );
    assert!(matches!(scenario.stop(), Some(Next::Steer(_))));

    let mut scenario = Scenario::new(json!({"rescue": {"dryRun": true}}));
    assert_eq!(scenario.output(silence(Finish::MaxTokens)), None);
    assert!(scenario.stop().is_none());
}

#[test]
fn a_call_that_the_cap_cut_off_is_tried_again() {
    let mut scenario = enforced();
    let cut_off = ModelOutput {
        began_tool_call: true,
        ..silence(Finish::MaxTokens)
    };
    assert!(matches!(scenario.output(cut_off), Some(Rewrite::Error(_))));
    assert_eq!(scenario.decisions(), ["rescue steer cap"]);
}

#[test]
fn a_turn_that_dsh_knows_as_capped_is_rescued_in_a_new_turn() {
    let mut scenario = enforced();
    scenario.output(ModelOutput {
        text: "The first half of".into(),
        ..silence(Finish::MaxTokens)
    });
    scenario.begin_step(&[]);
    scenario.output(silence(Finish::Stop));
    assert!(matches!(scenario.stop(), Some(Next::FollowUp(_))));
}

#[test]
fn only_a_new_request_renews_a_budget() {
    let mut scenario = Scenario::new(json!({"rescue": {"maxContinuations": 1}}));
    let mut is_rescued = |sender| {
        scenario.new_turn(sender, "Go on now");
        scenario.output(silence(Finish::Stop));
        scenario.stop();
        scenario.decisions() == ["rescue steer silence"]
    };
    assert!(is_rescued(Sender::User));
    assert!(!is_rescued(Sender::Backstop));
    assert!(is_rescued(Sender::Goal));
}
