use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};

use super::Host;
use crate::replay::tests::writer::Log;

impl Host {
    pub(super) fn store(&self, log: &Log) {
        let path = self.home.path().join(log.name());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, log.frames().concat()).unwrap();
    }
}

fn with_history(config: Value) -> Host {
    let host = Host::new(config);
    host.store(&Log::troubled("a", 4));
    host
}

fn scan(host: &mut Host) -> Value {
    let mut status = host.call("scan", json!({ "start": true }));
    while status["value"]["state"] == "running" {
        thread::sleep(Duration::from_millis(5));
        status = host.call("scan", json!({ "start": false }));
    }
    status["value"].take()
}

#[test]
fn a_scan_waits_to_be_started_and_keeps_its_result_without_conversation_text() {
    let mut host = with_history(json!({ "auditText": true }));
    assert_eq!(
        host.call("scan", json!({ "start": false }))["value"]["state"],
        "idle"
    );
    let done = scan(&mut host);
    assert_eq!(
        [&done["report"]["turns"], &done["counts"]["findings"]],
        [3, 3]
    );
    assert!(!done.to_string().contains("ledger"), "{done}");
    assert_eq!(host.call("scan", json!({ "start": false }))["value"], done);
}

#[test]
fn each_page_is_told_of_a_skipped_log_in_its_own_language() {
    let mut host = Host::new(json!({}));
    host.store(&Log::new("a", 99));
    let message = |done: &Value| done["report"]["skipped"][0]["message"].to_string();
    assert!(message(&scan(&mut host)).contains("is newer"));
    let request = json!({ "endpoint": "scan", "language": "zh", "input": { "start": false } });
    assert!(message(&host.send(&request.to_string())["value"]).contains("过新"));
}

#[test]
fn each_scan_goes_by_the_thresholds_in_force() {
    let mut host = with_history(json!({ "rescue": { "minReasoningChars": 500 } }));
    assert_eq!(scan(&mut host)["counts"]["findings"], 2);
    host.save(json!({ "rescue.minReasoningChars": 10, "enabled": false }));
    assert_eq!(scan(&mut host)["counts"]["findings"], 3);
}

#[test]
fn a_home_without_logs_gives_an_empty_result_and_a_path_is_refused() {
    let mut host = Host::new(json!({}));
    let done = scan(&mut host);
    assert_eq!(
        [&done["report"]["logs"], &done["counts"]["skipped"]],
        [0, 0]
    );
    assert_eq!(
        host.call("scan", json!({ "start": true, "path": "elsewhere" }))["error"]["kind"],
        "request"
    );
}
