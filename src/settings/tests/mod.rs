mod declarations;
mod reference;

use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::store::Store;
use super::*;
use crate::language::Language;

fn defaults() -> Value {
    serde_json::to_value(Settings::default()).unwrap()
}

fn complaint(config: Value) -> String {
    Settings::from_config(&config).unwrap_err()[0].describe(Language::En)
}

struct Home(TempDir, Store);

impl Home {
    fn new(mut config: Value) -> Self {
        config["settingsFile"] = "settings.json".into();
        let home = TempDir::new().unwrap();
        let store = Store::new(Settings::from_config(&config).unwrap(), home.path());
        Self(home, store)
    }

    /// Whether the save was reported as broken.
    fn save(&mut self, bytes: impl AsRef<[u8]>) -> bool {
        fs::write(self.0.path().join("settings.json"), bytes).unwrap();
        self.1.refresh()
    }

    fn complaint(&self) -> String {
        self.1.issues()[0].describe(Language::En)
    }
}

#[test]
fn no_config_and_the_spelled_out_defaults_are_the_same() {
    let spelled_out = serde_json::to_value(Settings::default()).unwrap();
    for config in [Value::Null, json!({}), json!({ "gate": null }), spelled_out] {
        assert_eq!(Settings::from_config(&config), Ok(Settings::default()));
    }
}

#[test]
fn bad_config_names_the_key_and_what_is_allowed() {
    for (config, expected) in [
        (
            json!({ "gate": { "failureThreshold": 0 } }),
            "gate.failureThreshold: must be a whole number, 1 or more, not 0",
        ),
        (
            json!({ "judge": { "maxReworks": 1.5 } }),
            "judge.maxReworks: must be a whole number from 0 to 10, not 1.5",
        ),
        (
            json!({ "debug": "yes" }),
            "debug: must be true or false, not \"yes\"",
        ),
        (
            json!({ "language": "fr" }),
            "language: must be one of auto, zh, en, not \"fr\"",
        ),
        (
            json!({ "breaker": { "cuts": 1 } }),
            "breaker.cuts: unknown key; allowed here: enabled, dryRun, repetitionMinRepeats, maxCuts",
        ),
        (
            json!({ "judge": { "model": "x" } }),
            "judge.model: must be { provider, model } or null, not \"x\"",
        ),
        (
            json!({ "judge": { "criteria": [{ "id": "a" }] } }),
            "judge.criteria.0.text: must be some text",
        ),
        (
            json!({ "gate": { "allowlist": "read" } }),
            "gate.allowlist: must be a list of strings, not \"read\"",
        ),
    ] {
        assert_eq!(complaint(config), expected);
    }
    assert!(
        complaint(json!({ "gate": false }))
            .starts_with("gate: must be an object with any of enabled")
    );
}

#[test]
fn the_file_wins_key_by_key_and_its_removal_restores_the_config() {
    let mut home = Home::new(json!({ "gate": { "strict": true, "repeatThreshold": 5 } }));
    assert!(!home.save(r#"{"version": 1, "gate": {"repeatThreshold": 3.0}}"#));
    let gate = &home.1.current().gate;
    assert_eq!((gate.strict, gate.repeat_threshold), (true, 3));

    fs::remove_file(home.1.path().unwrap()).unwrap();
    home.1.refresh();
    assert_eq!(home.1.current().gate.repeat_threshold, 5);
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let text = "\u{FEFF}{\r\n  // 注释\r\n  \"rescue\": { \"steerText\": \"继续\", },\r\n}\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let mut home = Home::new(json!({}));
        assert!(!home.save(bytes));
        assert_eq!(home.1.current().rescue.steer_text.as_deref(), Some("继续"));
    }
}

#[test]
fn a_broken_file_keeps_the_last_good_settings_and_is_reported_once() {
    let deep = "[".repeat(100_000);
    let large = " ".repeat(2 << 20);
    for (bytes, cause) in [
        (&br#"{"debug": fal"#[..], "line 1"),
        (b"", "empty"),
        (b"{\"x\": \"\xB4\xF3\xB8\xC5\"}", "not UTF-8"),
        (br#"{"version": 2}"#, "format 2"),
        (
            br#"{"auditFile": "/elsewhere"}"#,
            "auditFile: a file path can only",
        ),
        (
            br#"{"judge": {"criteriaFile": "x"}}"#,
            "judge.criteriaFile: a file path can only",
        ),
        (deep.as_bytes(), "depth"),
        (large.as_bytes(), "larger than 1 MiB"),
    ] {
        let mut home = Home::new(json!({}));
        home.save(r#"{"debug": true}"#);
        assert!(home.save(bytes));
        assert!(home.complaint().contains(cause), "{}", home.complaint());
        assert!(home.1.current().debug);
        assert!(!home.1.refresh());
    }
}

fn any_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (-2..12_i64).prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        "(zh|pass|x|)".prop_map(Value::from),
    ];
    leaf.prop_recursive(2, 8, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec(("(id|text|enabled|provider|model)", inner), 0..3)
                .prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn whatever_the_table_accepts_fits_the_types(value in any_value()) {
        for outer in Settings::FIELDS {
            let configs = match outer.rule {
                Rule::Section { fields } => fields.iter().map(|field| json!({ outer.key: { field.key: value } })).collect(),
                _ => vec![json!({ outer.key: value })],
            };
            for config in configs {
                let checked = schema::check(Settings::FIELDS, &config);
                prop_assert_eq!(checked.is_ok(), Settings::from_config(&config).is_ok(), "{}", config);
            }
        }
    }
}
