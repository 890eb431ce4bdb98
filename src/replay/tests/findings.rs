//! What counts as a finding, in every log version.

use serde_json::{Value, json};

use super::Home;
use super::writer::{Attempt, FAILURE, Log, REASONING, VERSIONS, looping};

/// Plays `script` in every version, which must all give `expected`. Returns one of the reports.
#[track_caller]
pub(super) fn finds(expected: &[&str], script: impl Fn(&mut Log) -> &mut Log) -> Value {
    let reports = VERSIONS.map(|version| {
        let home = Home::with(&[script(&mut Log::new("a", version))]);
        assert_eq!(home.findings(&[]), expected, "version {version}");
        let report = home.report(&[]);
        assert_eq!(report["damaged"], json!([]), "version {version}");
        report
    });
    reports.last().unwrap()
}

pub(super) fn looped<'a>(reasoning: &'a str, finish: &'a str) -> Attempt<'a> {
    Attempt {
        reasoning,
        finish,
        ..Attempt::default()
    }
}

#[test]
fn each_version_gives_the_same_findings_and_counts() {
    for version in VERSIONS {
        let home = Home::with(&[&Log::troubled("a", version)]);
        assert_eq!(
            home.findings(&[]),
            ["a 1.2 gate", "a 2.1 breaker", "a 3.1 rescue"],
            "version {version}"
        );
        let report = home.report(&[]);
        assert_eq!(
            report["models"],
            json!({ "flash": { "turns": 3, "trips": 1, "limits": 0, "loops": 1, "emptyEndings": 1, "falseClaims": 0, "unfinished": 0, "openTodos": 0, "reworks": 0 } })
        );
        assert_eq!(
            (&report["sessions"], &report["guardedSessions"]),
            (&json!(1), &json!(0))
        );
        assert_eq!(report["findings"][0]["callsAfter"], 1);
        let at = report["findings"][1]["at"].as_u64().unwrap();
        assert_eq!(
            report["charsAfterCuts"],
            looping().chars().count() as u64 - at + "Done.".len() as u64
        );
    }
}

#[test]
fn endings_are_counted_by_kind_and_turns_by_model() {
    let report = finds(&["a 5.1 gate"], |log| {
        for kind in [
            "completed",
            "max-tokens",
            "aborted",
            "SERVER",
            "BACKSTOP_STUCK",
            "blocked",
            "interrupted",
            "forked",
        ] {
            log.ask("Hello there").say("Hi.").end(kind);
        }
        log.model = "pro";
        log.ask("Hello again")
    });
    let kinds = [
        "completed",
        "max-tokens",
        "aborted",
        "error",
        "halted",
        "blocked",
        "interrupted",
        "open",
        "other",
    ];
    assert_eq!(
        report["endings"],
        Value::from_iter(kinds.map(|kind| (kind, 1)))
    );
    assert_eq!(
        [
            &report["models"]["flash"]["turns"],
            &report["models"]["pro"]["turns"]
        ],
        [8, 1]
    );
}

#[test]
fn a_loop_in_a_failed_attempt_is_found_and_its_retry_is_not_blamed() {
    let report = finds(&["a 1.1 breaker"], |log| {
        log.ask("Go")
            .attempt(looped(REASONING, "RATE_LIMIT"))
            .attempt(looped(&looping(), "TRANSPORT"))
            .answer()
    });
    assert_eq!(
        report["outputChars"],
        REASONING.len() + looping().chars().count() + "All is well.".len()
    );
}

#[test]
fn a_loop_that_the_user_cancelled_is_one_loop_and_no_empty_ending() {
    finds(&["a 1.1 breaker"], |log| {
        log.ask("Go")
            .attempt(looped(&looping(), ""))
            .end("aborted")
            .ask("Stop that")
            .answer()
    });
}

#[test]
fn a_loop_that_dsh_was_killed_in_is_found_from_its_chunks() {
    let mut log = Log::new("a", 0);
    log.ask("Go").attempt(looped(&looping(), ""));
    let lines = log.lines();
    let home = Home::new();
    let file = home.write("killed.jsonl", lines[..lines.len() - 1].concat());
    assert_eq!(home.findings(&[&file]), ["a 1.1 breaker"]);
}

#[test]
fn a_capped_step_with_a_dropped_call_is_an_empty_ending() {
    let report = finds(&["a 1.1 rescue"], |log| {
        log.ask("Go")
            .attempt(Attempt {
                arguments: "{}",
                ..looped(REASONING, "max-tokens")
            })
            .end("max-tokens")
    });
    assert_eq!(report["findings"][0]["reason"], "cap");
}

#[test]
fn silence_that_another_plugin_answers_or_an_error_ends_is_no_empty_ending() {
    finds(&[], |log| {
        log.ask("Go").fall_silent().step().notice("other").answer()
    });
    finds(&[], |log| {
        log.ask("Go")
            .attempt(looped(REASONING, "SERVER"))
            .end("SERVER")
    });
}

#[test]
fn nested_calls_of_code_mode_trip_the_gate() {
    let report = finds(&["a 1.2 gate"], |log| {
        log.ask("Go")
            .fail_nested("one()")
            .step()
            .fail_nested("two()")
            .step()
            .answer()
    });
    assert_eq!(report["findings"][0]["tool"], "deploy");
}

#[test]
fn results_from_before_dsh_wrapped_them_in_messages_are_read() {
    let mut log = Log::new("a", 0);
    log.ask("Go");
    for _ in 0..2 {
        let result = json!({ "callId": "c", "content": [{ "type": "text", "text": FAILURE }], "isError": true });
        log.begin_call("deploy", "ledger")
            .event("tool/result", result)
            .step();
    }
    assert_eq!(Home::with(&[log.answer()]).findings(&[]), ["a 1.2 gate"]);
}

#[test]
fn what_compaction_rewrites_is_not_new() {
    finds(&[], |log| {
        log.ask("Go")
            .fail()
            .step()
            .begin_call("deploy", "ledger")
            .result(FAILURE, true)
            .replacing();
        log.result("deployed", false).step().answer()
    });
    finds(&["a 1.2 gate"], |log| {
        log.ask("Go")
            .fail()
            .step()
            .message(json!({ "kind": "user" }), "Go")
            .replacing()
            .fail()
            .step()
            .answer()
    });
}

#[test]
fn what_is_read_again_after_a_compaction_is_new_unless_every_step_reads_it() {
    let (both, one) = (&["cat a.txt", "cat b.txt"][..], &["cat a.txt"][..]);
    for (event, commands, expected) in [
        ("compaction/start", both, &[][..]),
        ("compaction/prune", both, &[]),
        ("other", both, &["a 1.7 gate"]),
        ("compaction/start", one, &["a 1.4 gate"]),
        ("compaction/prune", one, &["a 1.4 gate"]),
    ] {
        finds(expected, |log| {
            log.ask("Go");
            for _ in 0..4 {
                for command in commands {
                    log.call("bash", command, "text", false).step();
                }
                log.event(event, json!({}));
            }
            log.answer()
        });
    }
}

#[test]
fn a_result_that_dsh_made_up_after_a_crash_is_no_failure() {
    finds(&[], |log| {
        log.ask("Go")
            .fail()
            .step()
            .fail()
            .coded("TOOL_OUTCOME_UNKNOWN")
            .step()
            .answer()
    });
}

#[test]
fn an_unfinished_ending_is_a_candidate_and_no_finding() {
    let report = finds(&[], |log| {
        log.ask("Fix it")
            .call("bash", "ls", "a.txt", false)
            .step()
            .say("Now let me run the tests.")
            .end("completed")
    });
    assert_eq!(report["candidates"][0]["reason"], "unfinished");
    assert_eq!(report["candidates"][0]["step"], 2);
}

#[test]
fn a_forks_inherited_turns_count_once() {
    for version in VERSIONS {
        let parent = Log::troubled("a", version);
        let mut child = parent.fork("b");
        child.header["origin"] = "subagent".into();
        child.ask("Look into it").fall_silent().end("completed");
        let mut grandchild = child.fork("c");
        grandchild.ask("And then").answer();
        let home = Home::with(&[&parent, &child, &grandchild]);
        assert_eq!(
            home.findings(&[]),
            [
                "a 1.2 gate",
                "a 2.1 breaker",
                "a 3.1 rescue",
                "b 4.1 rescue"
            ]
        );
        assert_eq!(
            [&home.report(&[])["sessions"], &home.report(&[])["turns"]],
            [3, 5]
        );
    }
}

#[test]
fn a_resumed_conversation_keeps_its_earlier_findings() {
    finds(&["a 1.1 rescue"], |log| {
        log.ask("Go")
            .fall_silent()
            .end("completed")
            .event("session/end-seed", json!({}))
            .ask("Go on")
            .answer()
    });
}

fn writing<'a>(arguments: &'a str, finish: &'a str) -> Attempt<'a> {
    Attempt {
        arguments,
        finish,
        ..Attempt::default()
    }
}

pub(super) fn letters() -> String {
    let letter =
        |n| format!("Dear guest {n},\nWe are pleased to invite you to our annual dinner.\n\n");
    (0..1_500).map(letter).collect()
}

#[test]
fn a_runaway_in_a_call_is_output_and_a_finding_however_its_attempt_ended() {
    let arguments = json!({ "content": "再检查一遍。\n".repeat(20_000) }).to_string();
    for (finish, ending) in [
        ("tool-calls", "completed"),
        ("max-tokens", "aborted"),
        ("", "aborted"),
        ("SERVER", "SERVER"),
    ] {
        let found = if finish == "max-tokens" {
            &["a 1.1 breaker", "a 1.1 rescue"][..]
        } else {
            &["a 1.1 breaker"]
        };
        let report = finds(found, |log| {
            log.ask("Go")
                .attempt(writing(&arguments, finish))
                .end(ending)
        });
        let finding = &report["findings"][0];
        assert_eq!(
            [&finding["channel"], &finding["tool"]],
            ["arguments", "write"]
        );
        assert_eq!(report["outputChars"], 7 * 20_000 + 14);
        assert!((89_000..90_100).contains(&finding["charsAfter"].as_u64().unwrap()));
        assert_eq!(report["candidates"], json!([]));
    }
}

#[test]
fn repetition_that_may_have_been_asked_for_is_one_candidate() {
    for text in [letters(), looping()] {
        let text = text + "\n\nThat is all.";
        let report = finds(&[], |log| log.ask("Go").say(&text).end("completed"));
        assert_eq!(report["candidates"].as_array().unwrap().len(), 1);
        assert_eq!(report["candidates"][0].get("action"), None);
        assert_eq!(report["charsAfterCuts"], 0);
        assert!(report["charsAfterCandidates"].as_u64().unwrap() > 5_000);
    }
}

#[test]
fn a_turn_that_hit_the_cap_is_named_unless_a_guard_steps_in() {
    let text = letters();
    let mut log = Log::new("a", 4);
    log.ask("Go")
        .attempt(looped(&looping(), "max-tokens"))
        .end("max-tokens");
    log.ask("Go")
        .attempt(Attempt {
            text: &text,
            finish: "max-tokens",
            ..Attempt::default()
        })
        .end("max-tokens");
    let capped = &Home::with(&[&log]).report(&[])["cappedTurns"];
    assert_eq!(capped.as_array().unwrap().len(), 1);
    assert_eq!(
        [&capped[0]["turn"], &capped[0]["outputChars"]],
        [2, text.len()]
    );
}

#[test]
fn an_ending_of_the_gate_that_needs_an_opinion_is_a_candidate() {
    let mut log = Log::new("a", 4);
    log.ask("Go");
    for _ in 0..12 {
        log.fail().step();
    }
    let report = Home::with(&[log.answer()]).report(&[]);
    let findings = report["findings"].as_array().unwrap();
    assert!(findings.iter().all(|finding| finding["action"] == "trip"));
    assert_eq!(report["candidates"][0]["guard"], "gate");
}

#[test]
fn a_conversation_without_a_turn_is_not_counted() {
    let report = Home::with(&[&Log::new("blank", 4), &Log::troubled("a", 4)]).report(&[]);
    assert_eq!([&report["logs"], &report["sessions"]], [2, 1]);
}

#[test]
fn the_continue_button_is_the_user_though_it_leaves_no_message() {
    let mut log = Log::new("a", 4);
    log.ask("Fix the ledger").answer();
    for _ in 0..6 {
        log.ask("continue").answer();
    }
    let findings_with = |kind: &str| {
        let lines = log.lines().into_iter().map(|line| {
            if line.contains("\"continue\"") {
                line.replace("user/message", kind)
            } else {
                line
            }
        });
        let home = Home::new();
        let text = Vec::from_iter(lines.map(|line| format!("{}\n", line.trim_end())));
        home.write("sessions/session.v4.jsonl", text.concat());
        home.report(&[])
    };
    let suspects = |report: Value| [report["findings"].clone(), report["candidates"].clone()];
    assert_eq!(
        suspects(findings_with("agent/retry")),
        [json!([]), json!([])]
    );
    assert_ne!(suspects(findings_with("other")), [json!([]), json!([])]);
}
