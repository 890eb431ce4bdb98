//! Logs from while Backstop was running: each of its interventions counts once, and nothing else of that guard.

use serde_json::{Value, json};

use super::Home;
use super::findings::{finds, letters, looped};
use super::writer::{Attempt, Log, looping};

/// Each finding as `action reason`. All must be live.
#[track_caller]
fn acts(report: &Value) -> Vec<String> {
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(report["liveFindings"], findings.len());
    let brief = |finding: &Value| {
        ["action", "reason"]
            .map(|key| finding[key].as_str().unwrap())
            .join(" ")
    };
    findings.iter().map(brief).collect()
}

fn failed_twice(log: &mut Log) -> &mut Log {
    log.ask("Go").fail().step().fail().step()
}

#[test]
fn a_trip_has_the_reason_of_its_mark_and_the_details_of_the_dry_run() {
    let report = finds(&["a 1.2 gate"], |log| {
        failed_twice(log).acted("gate.trip.undo");
        for _ in 0..12 {
            log.fail().step();
        }
        log.answer()
    });
    assert_eq!(acts(&report), ["trip undo"]);
    assert_eq!(report["findings"][0]["tool"], "deploy");
    assert_eq!(
        [&report["candidates"], &report["guardedSessions"]],
        [&json!([]), &json!(1)]
    );
}

#[test]
fn a_guard_that_acted_hides_no_other_guard_and_no_later_request() {
    let report = finds(&["a 1.2 gate", "a 1.3 rescue", "a 2.2 gate"], |log| {
        failed_twice(log).acted("gate.trip.tool-errors");
        log.fall_silent().end("completed");
        failed_twice(log).answer()
    });
    assert_eq!(report["liveFindings"], 1);
}

#[test]
fn denials_are_no_failures() {
    for denial in [
        "Error: Not now.\n[BACKSTOP_DENIED]",
        "Error: Backstop denied this call; still missing: blocker.",
        "code run failed: Backstop 拦截了这次调用",
    ] {
        finds(&[], |log| {
            log.ask("Go");
            for _ in 0..3 {
                log.call("deploy", "ledger", denial, true).step();
            }
            log.answer()
        });
    }
}

#[test]
fn a_halt_counts_once_for_its_last_word_its_error_and_the_wake_ups_that_it_holds() {
    let mark = "gate.halt.no-way-forward.1.1";
    let report = finds(&["a 1.1 gate"], |log| {
        log.ask("Go")
            .fail()
            .step()
            .acted("gate.halt.no-way-forward");
        log.say("I am stuck.").halt("BACKSTOP_STUCK", mark);
        log.ask("continue").attempt(looped("", "BACKSTOP_STUCK"));
        log.halt("BACKSTOP_STUCK", mark)
    });
    assert_eq!(acts(&report), ["halt no-way-forward"]);
    assert_eq!(report["endings"], json!({ "halted": 2 }));
}

#[test]
fn a_rescue_that_failed_the_turn_is_a_finding() {
    let expected = ["a 1.1 rescue", "a 1.2 rescue"];
    let marked = finds(&expected, |log| {
        log.ask("Go")
            .fall_silent()
            .step()
            .acted("rescue.steer.silence");
        log.fall_silent()
            .halt("BACKSTOP_NO_REPLY", "rescue.give-up.silence.1.2")
    });
    let unmarked = finds(&expected, |log| {
        log.ask("Go").fall_silent().step();
        log.unmarked("Sent one more step: the turn ended with nothing said");
        log.fall_silent().end("BACKSTOP_NO_REPLY")
    });
    for report in [marked, unmarked] {
        assert_eq!(acts(&report), ["steer silence", "give-up silence"]);
        assert_eq!(report["findings"][1]["endsTurn"], true);
    }
}

#[test]
fn what_a_model_confirmed_is_counted_for_what_it_is() {
    let mut log = Log::new("a", 4);
    log.ask("Go");
    for words in [
        "rescue.steer.false-claim",
        "rescue.steer.open-todos",
        "rescue.steer.unfinished",
        "judge.rework.fail",
    ] {
        log.say("All tests pass.").step().acted(words);
    }
    let home = Home::with(&[log.answer()]);
    let text = home.replay(&[]).stdout;
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains("Backstop stepped in 4 times."), "{text}");
    let table = "model turns false claims stopped early open todos reworks flash 1 1 1 1 1";
    assert!(words.contains(table), "{text}");
    assert_eq!(home.findings(&["--guard", "gate"]), [""; 0]);
}

#[test]
fn unmarked_cuts_count_once_each_even_where_the_log_stops_short_of_the_alarm() {
    let report = finds(&["a 1.1 breaker"; 3], |log| {
        log.ask("Go");
        for reasoning in [&looping(), "Again. Again."] {
            log.attempt(looped(reasoning, "BACKSTOP_LOOP"))
                .unmarked("Backstop: cut repeating output and retried");
        }
        log.attempt(looped("Again. Again.", "BACKSTOP_LOOP"))
            .end("BACKSTOP_LOOP")
    });
    assert_eq!(
        acts(&report),
        ["cut cycle", "cut cut-live", "halt cut-live"]
    );
    assert_eq!(report["charsAfterCuts"], 0);
}

#[test]
fn a_cut_of_a_reply_is_one_finding_and_no_candidate() {
    let text = letters();
    let report = finds(&["a 1.1 breaker"], |log| {
        let cut = Attempt {
            text: &text[..9_000],
            finish: "BACKSTOP_LOOP",
            ..Attempt::default()
        };
        log.ask("Go")
            .attempt(cut)
            .unmarked("Cut the output and retried")
            .answer()
    });
    assert_eq!(
        [&report["candidates"], &report["charsAfterCuts"]],
        [&json!([]), &json!(0)]
    );
}

#[test]
fn an_unmarked_halt_of_the_gate_gets_its_reason_from_how_it_came() {
    let trip = "Asked the three questions: changes were undone again and again";
    let idle = finds(&["a 1.1 gate"], |log| {
        log.ask("Go").say("Still waiting.").end("BACKSTOP_STUCK")
    });
    let unsent = finds(&["a 1.2 gate", "a 1.3 gate"], |log| {
        failed_twice(log).unmarked(trip).fail().step();
        log.attempt(looped("", "BACKSTOP_STUCK"))
            .end("BACKSTOP_STUCK")
    });
    let last_word = finds(&["a 1.2 gate", "a 1.3 gate"], |log| {
        failed_twice(log)
            .unmarked(trip)
            .call("bash", "ls", "a.txt", false)
            .step();
        log.unmarked("Still stuck: asked the model to tell you what it needs");
        log.say("I am stuck.").end("BACKSTOP_STUCK")
    });
    assert_eq!(acts(&idle), ["halt idle-rounds"]);
    assert_eq!(acts(&unsent), ["trip undo", "halt no-way-forward"]);
    assert_eq!(acts(&last_word), ["trip undo", "halt undo"]);
}
