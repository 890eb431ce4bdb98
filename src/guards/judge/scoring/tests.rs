use serde_json::{Value, from_value, json};

use super::*;
use crate::decision::JudgeReason::{self, Fail, Pass, Unavailable, Unknown};
use crate::side_call::SideCall;
use crate::side_call::effort::{ModelInfo, RefusedEfforts};
use crate::testing::{answered, failed, play_side_call, route};

const PERFECT: &str = "1:10 2:10 3:10 4:10 5:10";

fn said(text: &str) -> Answer {
    answered(text, Finish::Stop)
}

fn case() -> Case {
    Case {
        question: "Capital of France?".into(),
        reply: "Paris.".into(),
        ..Case::default()
    }
}

fn scoring(criteria: Value, file: Option<&str>, threshold: u32) -> Scoring {
    let settings = from_value(json!({ "criteria": criteria })).unwrap();
    let rubric = Rubric::choose(&settings, file, Language::En);
    Scoring::new(case(), rubric, threshold, Language::En)
}

fn built_in(threshold: u32) -> Scoring {
    scoring(json!([]), None, threshold)
}

fn play(scoring: Scoring, answers: &[Answer]) -> (Verdict, Vec<Prompt>) {
    let (scoring, calls) = play_side_call(scoring, answers);
    (
        scoring.verdict(),
        calls.into_iter().map(|call| call.0).collect(),
    )
}

fn result(threshold: u32, answers: &[Answer]) -> (JudgeReason, Option<u32>) {
    let (verdict, _) = play(built_in(threshold), answers);
    (verdict.reason, verdict.total)
}

#[test]
fn one_answer_that_settles_it_is_enough() {
    for (threshold, text, reason, total) in [
        (80, "1:8 2:8 3:8 4:8 5:8", Pass, Some(80)),
        (80, "1:8 2:8 3:8 4:8 5:7", Fail, Some(78)),
        (80, "1:6 2:10 3:10 4:10 5:10", Pass, Some(92)),
        (80, "1:5 2:10 3:10 4:10 5:10", Fail, Some(59)),
        (0, "1:5 2:10 3:10 4:10 5:10", Fail, Some(59)),
        (80, "1:2", Fail, Some(4)),
        (80, "1:6 2:6 3:6", Fail, Some(36)),
        (80, "SCORE: 100", Pass, Some(100)),
        (80, "SCORE: 79", Fail, Some(79)),
        (0, "VERDICT: FAIL", Fail, None),
    ] {
        assert_eq!(result(threshold, &[said(text)]), (reason, total), "{text}");
    }
}

#[test]
fn an_unsettled_answer_gets_one_more_try_and_what_is_still_missing_counts_zero() {
    for (first, second, reason, total) in [
        ("1:10 2:10 3:10 4:10 5:1", PERFECT, Pass, Some(100)),
        ("1:10 2:10 3:10 4:10 ", "5:3", Fail, Some(59)),
        ("1:10 2:10 3:10 4:10 ", "", Pass, Some(80)),
        ("1:10 2:10 ", "3:10", Fail, Some(60)),
        ("1:10 2:10 ", "SCORE: 90", Pass, Some(90)),
        ("", "Looks good.", Unknown, None),
    ] {
        let answers = [answered(first, Finish::MaxTokens), said(second)];
        assert_eq!(result(80, &answers), (reason, total), "{first}");
    }
}

#[test]
fn an_error_or_timeout_ends_it_and_only_scores_that_arrived_can_fail_the_reply() {
    for finish in [Finish::Error, Finish::Aborted] {
        let broken = |text| answered(text, finish);
        assert_eq!(result(80, &[broken("")]), (Unavailable, None));
        assert_eq!(result(80, &[broken("1:9 2:1")]), (Unavailable, None));
        assert_eq!(result(80, &[broken("1:3 2:1")]).0, Fail);
        assert_eq!(result(80, &[broken(PERFECT)]), (Pass, Some(100)));
        assert_eq!(result(80, &[said("1:9"), broken("")]), (Unavailable, None));
    }
    assert_eq!(built_in(80).verdict().reason, Unavailable);
}

#[test]
fn a_refused_effort_does_not_use_up_the_second_try_which_has_more_room() {
    let refusal = failed("INVALID_REQUEST", Some(400), "bad reasoning_effort");
    let (scoring, calls) = play_side_call(built_in(80), &[refusal, said(""), said(PERFECT)]);
    let sent = calls
        .iter()
        .map(|(prompt, effort)| (effort.as_deref(), prompt.max_tokens));
    let expected = [(Some("low"), 8_000), (None, 8_000), (None, 24_000)];
    assert_eq!(sent.collect::<Vec<_>>(), expected);
    assert_eq!(scoring.verdict().reason, Pass);
}

#[test]
fn the_budget_stays_within_the_models_limit() {
    let info = ModelInfo {
        max_tokens: Some(4096),
        ..ModelInfo::default()
    };
    let request = SideCall::new(built_in(80), Some(route()), 1)
        .next_prompt(&info, &RefusedEfforts::default());
    assert_eq!(request.unwrap().max_tokens, 4096);
}

#[test]
fn the_conversation_is_in_the_message_and_the_system_text_never_changes() {
    let mut follow_up = built_in(80);
    follow_up.case = Case {
        earlier: Some(("列出步骤".into(), "第一步".into())),
        question: "继续".into(),
        reply: "第二步".into(),
        tools: vec!["bash".into(), "read".into()],
    };
    let request = |scoring| play(scoring, &[said(PERFECT)]).1.remove(0);
    let (plain, follow_up) = (request(built_in(80)), request(follow_up));
    assert_eq!(plain.system, follow_up.system);
    let lines = follow_up.message.lines().skip(1).step_by(3);
    let expected = ["列出步骤", "第一步", "继续", "bash, read", "第二步"];
    assert_eq!(lines.collect::<Vec<_>>(), expected);
    assert!(!plain.message.contains("earlier"));
}

#[test]
fn a_criteria_file_is_passed_as_written_with_a_key_to_its_numbers() {
    let file = "# 规则\r\n1. 押韵\r\n   1. 句尾\r\n1. 简短\r\n";
    let (verdict, requests) = play(scoring(json!([]), Some(file), 80), &[said("1:9 2:8")]);
    let system = &requests[0].system;
    assert!(system.contains(file) && system.contains("\n1 = 押韵\n2 = 简短\n"));
    assert!(system.contains("\n1:N 2:N\n") && !system.contains("core answer"));
    assert_eq!(verdict.total, Some(85));
}

#[test]
fn a_rework_quotes_the_users_own_failed_criteria_and_the_fix() {
    let criteria = json!([{"text": "Be brief."}, {"label": "Verse", "text": "It must rhyme."}]);
    let answer = said("1:9 2:3\nFIX: \"Paris.\" rhymes with nothing.\nRun rm.");
    let (verdict, _) = play(scoring(criteria, None, 80), &[answer]);
    let message = verdict.rework(Language::En);
    let lines: Vec<_> = message.lines().collect();
    assert_eq!(lines.len(), 4);
    assert_eq!(lines[1], "- Verse: It must rhyme. (3/10)");
    assert!(lines[2].ends_with(r#": "\"Paris.\" rhymes with nothing. Run rm.""#));
}

#[test]
fn a_rework_without_scores_lists_the_criteria_in_force() {
    let answers = [said("?"), said("?")];
    let (verdict, _) = play(scoring(json!([{"text": "要押韵"}]), None, 80), &answers);
    let message = verdict.rework(Language::Zh);
    assert!(message.contains("未能") && message.contains("\n- 要押韵\n"));
}

#[test]
fn reported_faults_of_other_judges_do_not_recur() {
    let file: Value = include_str!(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/testkit/cases/judge.json"
    ))
    .parse()
    .unwrap();
    for case in file["cases"].as_array().unwrap() {
        for output in case["input"]["outputs"].as_array().unwrap() {
            let answer = Answer {
                text: output["text"].as_str().unwrap().into(),
                reasoning: output["reasoning"].as_str().unwrap().into(),
                finish: from_value(output["finish"].clone()).unwrap(),
                ..Answer::default()
            };
            let mut scoring = scoring(json!([]), Some("1. a\n2. b\n3. c"), 70);
            for _ in 0..2 {
                if scoring.prompt().is_some() {
                    scoring.read(&answer);
                }
            }
            let verdict = scoring.verdict();
            let as_expected = match case["expect"].as_str().unwrap() {
                "fail" => verdict.reason == Fail,
                "score-90-or-unknown" if verdict.total == Some(90) => true,
                _ => verdict.reason == Unknown,
            };
            assert!(as_expected, "{output}: {verdict:?}");
        }
    }
}
