//! Files that earlier builds wrote, in `testkit/formats/`, open whole.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use walkdir::WalkDir;

use super::Host;
use crate::guards::Role;
use crate::runtime::conversation::Conversation;

const BUILDS: [&str; 2] = ["1", "f88a957"];

/// A host with all the files of one build in its home.
fn opened(build: &str) -> Host {
    let host = Host::new(json!({}));
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("testkit/formats")
        .join(build);
    for entry in WalkDir::new(&folder).into_iter().map(Result::unwrap) {
        let copy = host
            .path("")
            .join(entry.path().strip_prefix(&folder).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy).unwrap();
        } else {
            fs::copy(entry.path(), copy).unwrap();
        }
    }
    host
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// Whether `read` has every value of `written`, at any depth.
fn holds(read: &Value, written: &Value) -> bool {
    match written {
        Value::Object(entries) => entries.iter().all(|(key, value)| holds(&read[key], value)),
        _ => read == written,
    }
}

fn in_force(host: &mut Host) -> Value {
    host.settings();
    let mut settings = json!(host.engine.settings());
    settings["version"] = 1.into();
    settings
}

fn rows(host: &mut Host) -> Vec<Value> {
    let feed = host.call("feed", json!({ "filter": {}, "limit": 1000 }));
    feed["value"]["data"]["rows"].as_array().unwrap().clone()
}

#[test]
fn settings_apply_whole_and_outlast_a_save() {
    for mut host in BUILDS.map(opened) {
        let written = parsed(&host.read("settings.json"));
        assert_eq!(host.settings()["fileIssues"], json!([]));
        host.save(json!({ "limits.steps": 500 }));
        assert!(holds(&in_force(&mut host), &written));
        assert!(holds(&parsed(&host.read("settings.json")), &written));
    }
}

#[test]
fn a_last_good_copy_stands_in_for_a_torn_file() {
    let mut host = opened("f88a957");
    let text = host.read("settings.json");
    host.write("settings.json", &text[..100]);
    assert!(holds(&in_force(&mut host), &parsed(&text)));
}

#[test]
fn a_pause_still_holds() {
    let mut host = opened("f88a957");
    host.settings();
    let is_paused = |session: &str| {
        let conversation = Conversation::new(session.into(), Role::Root, Vec::new());
        conversation.paused_in(&host.engine).is_some()
    };
    assert_eq!(["paused", "silent"].map(is_paused), [true, false]);
}

#[test]
fn every_kind_of_audit_line_is_shown_with_all_its_fields() {
    for mut host in BUILDS.map(opened) {
        let (rows, audit) = (rows(&mut host), host.read("audit.jsonl"));
        assert_eq!(rows.len(), audit.lines().count());
        for (row, line) in rows.iter().rev().zip(audit.lines()) {
            assert!(holds(row, &parsed(line)), "{row}\n{line}");
        }
    }
}

#[test]
fn what_followed_is_shown_with_its_decision() {
    let mut host = opened("f88a957");
    let rows = rows(&mut host);
    for line in host.read("audit.followed.jsonl").lines() {
        assert!(rows.iter().any(|row| holds(row, &parsed(line))), "{line}");
    }
}
