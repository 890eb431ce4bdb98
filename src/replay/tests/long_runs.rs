//! Reviews, limits, and the longest turns.

use serde_json::{Value, json};

use super::Home;
use super::writer::{Log, VERSIONS};

/// Steps that no rule objects to, each of ten seconds and 100 tokens.
fn work(log: &mut Log, steps: u32) -> &mut Log {
    for n in 0..steps {
        let name = String::from_iter([n / 26, n % 26].map(|digit| char::from(b'a' + digit as u8)));
        log.time += 10_000;
        log.call(
            "bash",
            &format!("make {name}"),
            &format!("built {name}"),
            false,
        )
        .step();
    }
    log
}

fn fields(list: &Value, keys: &[&str]) -> Value {
    let brief = |item: &Value| Value::from_iter(keys.iter().map(|key| item[key].clone()));
    list.as_array().unwrap().iter().map(brief).collect()
}

fn limits_reached(log: &Log, limits: Value) -> Value {
    let home = Home::with(&[log]);
    home.write(
        "backstop/settings.json",
        json!({ "limits": limits }).to_string(),
    );
    assert_eq!(home.findings(&["--guard", "rescue"]), [""; 0]);
    fields(&home.report(&[])["findings"], &["reason", "turn", "step"])
}

#[test]
fn reviews_are_placed_and_the_longest_turns_listed() {
    let mut log = Log::new("a", 4);
    for steps in [3, 90, 1, 45, 2, 4] {
        work(log.ask("Build it"), steps).answer();
    }
    let home = Home::with(&[&log]);
    let report = home.report(&[]);
    assert_eq!(
        fields(&report["reviews"], &["turn", "step"]),
        json!([[2, 40], [2, 80], [4, 40]])
    );
    assert_eq!(
        fields(&report["longestTurns"], &["turn", "steps", "reviews"]),
        json!([[2, 91, 2], [4, 46, 1], [6, 5, 0], [1, 4, 0], [5, 3, 0]])
    );
    assert_eq!(
        [&report["findings"], &report["candidates"]],
        [&json!([]); 2]
    );
    assert!(home.replay(&[]).stdout.contains("91 steps, 2 reviews"));

    home.write("backstop/settings.json", r#"{ "secondOpinion": false }"#);
    assert_eq!(home.report(&[])["reviews"], json!([]));
}

#[test]
fn a_limit_is_a_finding_each_time_that_it_is_reached() {
    let mut log = Log::new("a", 4);
    work(log.ask("Build it"), 25).answer();
    work(log.ask("And the rest"), 8).answer();
    for (limits, expected) in [
        (
            json!({ "steps": 10 }),
            json!([["step-limit", 1, 10], ["step-limit", 1, 21]]),
        ),
        (json!({ "tokens": 2000 }), json!([["token-limit", 1, 20]])),
        (json!({ "minutes": 3 }), json!([["time-limit", 1, 18]])),
        (json!({}), json!([])),
    ] {
        assert_eq!(limits_reached(&log, limits), expected);
    }
}

#[test]
fn a_wait_for_the_user_takes_none_of_the_time() {
    let mut log = Log::new("a", 4);
    log.ask("Build it")
        .begin_call("bash", "make")
        .event("approval/asked", json!({}));
    log.time += 3_600_000;
    log.event("approval/decided", json!({}))
        .result("built", false)
        .step();
    log.begin_call("ask_user_question", "Which one?").time += 3_600_000;
    log.result("The first.", false).step().answer();
    assert_eq!(limits_reached(&log, json!({ "minutes": 3 })), json!([]));
}

/// A subagent of `parent` that works from now on, for `steps` and one more to answer.
fn delegate(parent: &Log, id: &str, steps: u32) -> Log {
    let mut child = Log::new(id, parent.header["version"].as_u64().unwrap());
    child.header["origin"] = "subagent".into();
    child.header["parentSession"] = parent.header["id"].clone();
    child.time = parent.time + 1;
    work(child.ask("Build a part"), steps).answer();
    child
}

fn family_reaches(logs: &[&Log], limits: Value) -> Value {
    let home = Home::with(logs);
    let settings = json!({ "limits": limits }).to_string();
    home.write("backstop/settings.json", settings);
    let findings = &home.report(&[])["findings"];
    fields(findings, &["session", "reason", "turn", "step"])
}

#[test]
fn subagents_at_any_depth_count_for_the_limits_of_their_conversation() {
    for version in VERSIONS {
        let mut root = Log::new("root", version);
        root.ask("Build it").begin_call("subagent", "Build a part");
        let child = delegate(&root, "a", 3);
        let grandchild = delegate(&child, "z", 3);
        root.time = grandchild.time;
        root.result("Built.", false).step().answer();
        for (limits, expected) in [
            (json!({ "steps": 9 }), json!([["root", "step-limit", 1, 1]])),
            (json!({ "steps": 10 }), json!([])),
            (
                json!({ "tokens": 900 }),
                json!([["root", "token-limit", 1, 1]]),
            ),
            (json!({ "tokens": 901 }), json!([])),
        ] {
            assert_eq!(
                family_reaches(&[&root, &child, &grandchild], limits),
                expected
            );
        }
    }
}

#[test]
fn subagents_that_outlast_the_turn_reach_a_limit_whatever_comes_next() {
    let sequels: [fn(&mut Log) -> &mut Log; 3] = [
        |log| log,
        |log| log.ask("Stop that").answer(),
        |log| log.event("session/end-seed", json!({})).ask("Hi").answer(),
    ];
    for sequel in sequels {
        let mut root = Log::new("root", 4);
        root.ask("Build it").answer();
        let children = ["a", "b"].map(|id| delegate(&root, id, 3));
        root.time = children[0].time + 1;
        assert_eq!(
            family_reaches(
                &[sequel(&mut root), &children[0], &children[1]],
                json!({ "steps": 8 })
            ),
            json!([["root", "step-limit", 1, 1]])
        );
    }
}

#[test]
fn a_subagent_adds_nothing_from_an_earlier_request_or_from_what_it_inherited() {
    for version in VERSIONS {
        let mut root = Log::new("root", version);
        work(root.ask("Build it"), 2).answer();
        let mut child = root.fork("a");
        child.header["origin"] = "subagent".into();
        child.header["parentSession"] = "root".into();
        work(child.ask("Build a part"), 2).answer();
        root.time = child.time + 3_600_000;
        root.ask("And the rest").answer();
        child.time = root.time + 1;
        work(child.ask("Build another"), 4).answer();
        let limits = json!({ "steps": 6, "minutes": 3 });
        assert_eq!(family_reaches(&[&root, &child], limits), json!([]));
    }
}
