use serde_json::{Value, json};

use super::Host;
use crate::replay::tests::writer::{Attempt, Log, looping};

const VERSIONS: [u64; 3] = [0, 2, 4];

fn evidence(log: &Log, place: Value) -> Value {
    let mut host = Host::new(json!({}));
    host.store(log);
    host.call("evidence", place)["value"].take()
}

fn at(turn: u32, step: u32) -> Value {
    json!({ "session": "a", "turn": turn, "step": step })
}

#[test]
fn a_log_gives_the_request_the_calls_and_the_last_words_of_a_step() {
    for version in VERSIONS {
        let log = Log::troubled("a", version);
        let trip = evidence(&log, at(1, 2))["found"].take();
        assert_eq!(trip["request"], "Fix the ledger");
        let calls = trip["calls"].as_array().unwrap();
        assert_eq!(calls.len(), 2, "none from a later step: {calls:?}");
        assert!(
            calls[1]["call"].as_str().unwrap().starts_with("deploy")
                && calls[1]["result"].is_string()
        );

        let silence = evidence(&log, at(3, 1))["found"].take();
        assert_eq!(
            (&silence["request"], &silence["calls"]),
            (&json!("Sum it up"), &json!([]))
        );
        assert!(silence["output"].is_string());
        assert_eq!(evidence(&log, at(9, 1))["found"]["request"], Value::Null);
    }
}

#[test]
fn each_cut_of_a_step_shows_its_own_attempt_and_a_notice_belongs_to_the_step_before() {
    for version in VERSIONS {
        let (first, second) = (looping(), "再想想。".repeat(50));
        let mut log = Log::new("a", version);
        log.ask("Go");
        for reasoning in [&first, &second] {
            log.attempt(Attempt {
                reasoning,
                finish: "BACKSTOP_LOOP",
                ..Attempt::default()
            });
        }
        log.fall_silent().step().notice("dsh-backstop").answer();
        for text in [&first, &second] {
            let mut place = at(1, 1);
            (place["channel"], place["at"]) =
                ("reasoning".into(), (text.chars().count() + 5).into());
            let found = evidence(&log, place)["found"].take();
            let shown = found["output"].as_str().unwrap().trim_start_matches('…');
            assert!(text.trim().ends_with(shown), "{shown}");
            assert_eq!(found["message"], "Go on.");
        }
        assert_eq!(evidence(&log, at(1, 2))["found"]["message"], Value::Null);
    }
}

#[test]
fn a_missing_log_is_named_and_an_id_is_never_a_path() {
    let log = Log::troubled("a", 4);
    let workspace = log.name().split('/').nth(1).unwrap().to_owned();
    for session in ["b", "", ".", "..", &format!("../{workspace}/a")] {
        let answer = evidence(&log, json!({ "session": session, "turn": 1, "step": 1 }));
        assert!(
            answer["fault"].as_str().unwrap().contains("deleted"),
            "{session}"
        );
    }
}

#[test]
fn a_branch_has_the_records_of_the_turns_that_it_inherited_and_a_parent_those_of_its_subagents() {
    for version in VERSIONS {
        let mut host = Host::new(json!({}));
        let mut first = Log::new("a", version);
        first.ask("One").answer();
        let mut second = first.fork("b");
        second.ask("Two").answer();
        let mut third = second.fork("c");
        third.ask("Three").answer();
        (
            second.header["parentSession"],
            third.header["parentSession"],
        ) = ("a".into(), "b".into());
        [first, second, third]
            .iter()
            .for_each(|log| host.store(log));
        for (turn, session) in [(1, "a"), (2, "a"), (2, "b"), (3, "b"), (3, "c")] {
            host.append_record(turn, json!({ "session": session }));
        }
        host.append_record(
            7,
            json!({ "session": "child", "ancestors": ["middle", "c"] }),
        );

        let feed = host.feed(json!({ "session": "c" }));
        let sessions: Vec<_> = feed["rows"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| &row["session"])
            .collect();
        assert_eq!(sessions, ["child", "c", "b", "a"]);
        assert_eq!(feed["tally"]["enforced"], 4);
        assert_eq!(host.feed(json!({ "session": "a" }))["matched"], 2);
        let requests = host.call("requests", json!({ "session": "c" }));
        assert_eq!(
            requests["value"]["found"],
            json!({ "1": "One", "2": "Two", "3": "Three" })
        );
    }
}
