//! The endpoints, called as the page calls them, over real files.

mod feed;
mod formats;
mod import;
mod logs;
mod mending;
mod saving;
mod scan;
pub(super) mod types;

use std::fs;
use std::path::PathBuf;
use std::rc::Rc;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Panel, Response, envelope};
use crate::runtime::engine::Engine;
use crate::settings::config::Config;

/// One dsh process with a panel.
struct Host {
    home: Rc<TempDir>,
    engine: Engine,
    panel: Panel,
}

impl Host {
    fn new(config: Value) -> Self {
        Self::at(Rc::new(TempDir::new().unwrap()), &config)
    }

    fn at(home: Rc<TempDir>, config: &Value) -> Self {
        fs::create_dir_all(home.path().join("backstop")).unwrap();
        let mut engine = Engine::new(Config::read(config), home.path());
        let panel = Panel::new(&mut engine);
        Self {
            home,
            engine,
            panel,
        }
    }

    /// Another process with the same home.
    fn twin(&self) -> Self {
        Self::at(Rc::clone(&self.home), &json!({}))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join("backstop").join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn send(&mut self, request: &str) -> Value {
        let answer = match self.panel.call(&mut self.engine, request) {
            Response::Now(answer) => answer,
            Response::Later(work) => envelope(work.run()),
        };
        // As the next event does.
        self.engine.catch_up();
        answer
    }

    fn call(&mut self, endpoint: &str, input: Value) -> Value {
        self.send(&json!({ "endpoint": endpoint, "language": "en", "input": input }).to_string())
    }

    fn settings(&mut self) -> Value {
        self.call("settings", json!({}))["value"]["data"].take()
    }

    /// Saves over the revision that the file has now.
    fn save(&mut self, changes: Value) -> Value {
        let revision = self.settings()["revision"].take();
        self.call("save", json!({ "revision": revision, "changes": changes }))
    }
}

#[test]
fn a_malformed_request_is_refused() {
    let mut host = Host::new(json!({}));
    assert_eq!(host.send("[[[")["error"]["kind"], "request");
    assert_eq!(host.call("nothing", json!({}))["error"]["kind"], "request");
    assert_eq!(
        host.call("save", json!({ "changes": 1 }))["error"]["kind"],
        "request"
    );
}

#[test]
fn no_request_can_name_a_path() {
    let mut host = Host::new(json!({}));
    for key in ["settingsFile", "auditFile", "judge.criteriaFile"] {
        let refusal = &host.save(json!({ key: "elsewhere" }))["error"];
        assert_eq!(
            refusal["issues"][0]["message"],
            "a file path can only be set in cordis.patch.yml"
        );
        assert!(host.settings()["values"].get(key).is_none());
    }
    assert_eq!(
        host.save(json!({ "judge": { "criteriaFile": "elsewhere" } }))["error"]["kind"],
        "invalid"
    );
    let with_path = json!({ "filter": {}, "limit": 1, "path": "elsewhere" });
    assert_eq!(host.call("feed", with_path)["error"]["kind"], "request");
    assert!(!host.path("settings.json").exists());
}

#[test]
fn every_wrong_value_is_named_in_the_pages_language() {
    let changes =
        json!({ "judge.maxReworks": 11, "judge.criteria": [{ "text": " " }], "debug": true });
    let request = json!({ "endpoint": "check", "language": "zh", "input": { "changes": changes } });
    assert_eq!(
        Host::new(json!({})).send(&request.to_string())["error"]["issues"],
        json!([
            { "key": "judge.maxReworks", "message": "应为 0 到 10 之间的整数，而不是 11" },
            { "key": "judge.criteria.0.text", "message": "应填写文字" },
        ])
    );
}

#[test]
fn the_criteria_file_is_shown_or_else_why_it_cannot_be() {
    let mut host = Host::new(json!({ "judge": { "criteriaFile": "backstop/rules.md" } }));
    assert!(
        host.settings()["faults"][0]
            .as_str()
            .unwrap()
            .contains("rules.md")
    );
    host.write("rules.md", "1. Rhyme\n2. Be brief");
    let settings = host.settings();
    assert_eq!(
        (&settings["faults"], &settings["fileCriteria"][1]["text"]),
        (&json!([]), &json!("Be brief"))
    );
}

#[test]
fn a_criteria_file_past_the_limits_is_refused_and_nothing_is_judged() {
    let mut host = Host::new(json!({ "judge": { "criteriaFile": "backstop/rules.md" } }));
    let numbered = |count| String::from_iter((1..=count).map(|n| format!("{n}. Rule\n")));
    for (text, cause) in [
        (numbered(101), "it has 101 criteria, and the limit is 100"),
        (
            "x".repeat(1_000_000),
            "it has 1000000 characters, and the limit is 50000",
        ),
    ] {
        host.write("rules.md", text);
        assert!(
            host.settings()["faults"][0]
                .as_str()
                .unwrap()
                .contains(cause)
        );
        assert_eq!(host.engine.criteria_text(), None);
    }
    host.write("rules.md", numbered(100));
    assert_eq!(host.settings()["faults"], json!([]));
}
