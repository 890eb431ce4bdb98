//! Files that release 0.1.0 wrote, in `testkit/formats/1/`, open whole.

use serde_json::{Value, json};

use super::Host;

const SETTINGS: &str = include_str!("../../../testkit/formats/1/settings.json");
const AUDIT: &str = include_str!("../../../testkit/formats/1/audit.jsonl");

/// Whether `read` has every value of `written`, at any depth.
fn holds(read: &Value, written: &Value) -> bool {
    match written {
        Value::Object(entries) => entries.iter().all(|(key, value)| holds(&read[key], value)),
        _ => read == written,
    }
}

#[test]
fn settings_of_format_1_apply_whole_and_outlast_a_save() {
    let mut host = Host::new(json!({}));
    host.write("settings.json", SETTINGS);
    assert_eq!(host.settings()["fileIssues"], json!([]));
    host.save(json!({ "secondOpinion": false }));

    let written: Value = serde_json::from_str(SETTINGS).unwrap();
    let mut in_force = json!(host.engine.settings());
    in_force["version"] = 1.into();
    assert!(holds(&in_force, &written), "{in_force}");
    assert!(holds(
        &serde_json::from_str(&host.read("settings.json")).unwrap(),
        &written
    ));
}

#[test]
fn every_kind_of_audit_line_of_format_1_is_shown_with_all_its_fields() {
    let mut host = Host::new(json!({}));
    host.write("audit.jsonl", AUDIT);
    let feed = host.call("feed", json!({ "filter": {}, "limit": 1000 }));
    let rows = feed["value"]["data"]["rows"].as_array().unwrap();
    assert_eq!(rows.len(), AUDIT.lines().count());
    for (row, line) in rows.iter().rev().zip(AUDIT.lines()) {
        assert!(
            holds(row, &serde_json::from_str(line).unwrap()),
            "{row}\n{line}"
        );
    }
}
