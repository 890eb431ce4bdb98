use std::fs::{self, File};

use proptest::prelude::*;
use serde_json::{Value, json};

use super::Host;

const FILE: &str = "settings.json";

fn saved(host: &Host) -> Value {
    serde_json::from_str(&host.read(FILE)).unwrap()
}

fn backup_of(answer: &Value) -> Vec<u8> {
    fs::read(answer["value"]["backup"].as_str().unwrap()).unwrap()
}

#[test]
fn the_file_holds_only_what_differs_from_the_static_config() {
    let mut host = Host::new(json!({ "gate": { "strict": true } }));
    host.save(json!({ "gate.strict": false, "judge.maxReworks": 1.0, "debug": false }));
    assert_eq!(
        saved(&host),
        json!({ "version": 1, "gate": { "strict": false }, "judge": { "maxReworks": 1 } })
    );
    assert!(!host.engine.settings().gate.strict);
    host.save(json!({ "gate.strict": true }));
    assert_eq!(
        saved(&host),
        json!({ "version": 1, "judge": { "maxReworks": 1 } })
    );
}

#[test]
fn the_opt_in_for_headless_runs_outlasts_saves_and_an_export() {
    let mut host = Host::new(json!({}));
    host.write(FILE, r#"{"judge": {"enabled": true}}"#);
    for is_dry in [false, true] {
        host.save(json!({ "judge.enabled": true, "judge.dryRun": is_dry }));
    }
    let opted_in = json!({ "version": 1, "judge": { "enabled": true } });
    assert_eq!(saved(&host), opted_in);
    let exported = host.call("exportSettings", json!({ "changes": {} }))["value"].take();
    assert_eq!(
        serde_json::from_str::<Value>(exported.as_str().unwrap()).unwrap(),
        opted_in
    );

    let mut other = Host::new(json!({}));
    for is_dry in [false, true] {
        other.save(json!({ "judge.enabled": true, "judge.dryRun": is_dry }));
    }
    assert!(!other.engine.user_has_set_judge());
    other.save(json!({ "judge.headless": true }));
    assert_eq!(saved(&other), opted_in);
}

#[test]
fn a_save_keeps_bare_words_and_unknown_keys() {
    let mut host = Host::new(json!({}));
    host.write(FILE, r#"{"version": 1, "secondOpinion": no, "mine": yes}"#);
    host.save(json!({ "debug": true }));
    assert_eq!(
        saved(&host),
        json!({ "version": 1, "secondOpinion": "no", "mine": "yes", "debug": true })
    );
}

#[test]
fn a_save_inside_a_mistyped_opt_out_does_not_turn_the_judge_on() {
    let mut host = Host::new(json!({}));
    host.write(FILE, r#"{"judge": "of"}"#);
    host.save(json!({ "debug": true }));
    assert_eq!(saved(&host)["judge"], "of");
    host.save(json!({ "judge.maxReworks": 1 }));
    assert_eq!(
        saved(&host)["judge"],
        json!({ "maxReworks": 1, "enabled": false })
    );
}

#[test]
fn a_save_over_another_process_or_a_hand_edit_is_refused() {
    let mut host = Host::new(json!({}));
    let edits: [fn(&Host); 3] = [
        |host| drop(host.twin().save(json!({ "debug": true }))),
        |host| host.write(FILE, format!("// mine\n{}", host.read(FILE))),
        |host| fs::remove_file(host.path(FILE)).unwrap(),
    ];
    for edit in edits {
        let request =
            json!({ "revision": host.settings()["revision"], "changes": { "gate.strict": true } });
        edit(&host);
        let theirs = fs::read(host.path(FILE)).ok();
        assert_eq!(host.call("save", request)["error"]["kind"], "conflict");
        assert_eq!(fs::read(host.path(FILE)).ok(), theirs);
    }
}

#[test]
fn a_save_waits_its_turn_while_another_process_holds_the_lock() {
    let mut host = Host::new(json!({}));
    let lock = File::create(host.path("settings.json.lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(
        host.save(json!({ "debug": true }))["error"]["message"],
        "Another dsh is saving the settings. Try again."
    );
    drop(lock);
    host.save(json!({ "debug": true }));
    assert_eq!(saved(&host)["debug"], true);
}

#[test]
fn a_broken_file_is_replaced_only_on_request_and_then_kept() {
    let not_utf8 = b"{\"rescue\": {\"steerText\": \"\xbc\xcc\xd0\xf8\"}}";
    for broken in [&b"{\"debug\": tru"[..], b"{\"version\": 2}", not_utf8] {
        let mut host = Host::new(json!({}));
        host.save(json!({ "gate.strict": true }));
        host.write(FILE, broken);
        assert_eq!(
            host.save(json!({ "debug": true }))["error"]["kind"],
            "broken"
        );
        assert_eq!(fs::read(host.path(FILE)).unwrap(), broken);

        let request = json!({ "revision": host.settings()["revision"], "changes": { "debug": true }, "replaceBroken": true });
        assert_eq!(backup_of(&host.call("save", request)), broken);
        assert_eq!(
            saved(&host),
            json!({ "version": 1, "debug": true, "gate": { "strict": true } })
        );
    }
}

#[test]
fn comments_and_layout_survive_a_save() {
    let mut host = Host::new(json!({}));
    host.write(
        FILE,
        "// 我的设置\r\n{\r\n\t\"judge\": {\r\n\t\t\"maxReworks\": 1, // cheap\r\n\t},\r\n}\r\n",
    );
    let answer = host.save(json!({ "judge.maxReworks": 2, "judge.dryRun": false }));
    assert_eq!(answer["value"]["backup"], Value::Null);
    assert_eq!(
        host.read(FILE),
        "// 我的设置\r\n{\r\n\t\"version\": 1,\r\n\t\"judge\": {\r\n\t\t\"maxReworks\": 2, // cheap\r\n\t\t\"dryRun\": false,\r\n\t},\r\n}\r\n"
    );
}

#[test]
fn a_save_keeps_what_it_does_not_understand_and_leaves_no_temporary_file() {
    let mut host = Host::new(json!({}));
    host.write(
        FILE,
        r#"{ "later": [1], "gate": { "stirct": true, "repeatThreshold": "many" } }"#,
    );
    let answer = host.save(json!({ "gate.failureThreshold": 4 }));
    assert_eq!(answer["value"]["backup"], Value::Null);
    assert_eq!(
        saved(&host),
        json!({ "version": 1, "later": [1], "gate": { "stirct": true, "repeatThreshold": "many", "failureThreshold": 4 } })
    );
    assert_eq!(
        fs::read_dir(host.path("")).unwrap().count(),
        1,
        "no last good copy of a file with flaws"
    );

    let before = host.read(FILE);
    assert_eq!(
        backup_of(&host.save(json!({ "gate.repeatThreshold": 3 }))),
        before.as_bytes()
    );
}

#[test]
fn a_save_changes_one_key_however_its_section_is_written() {
    for text in [
        r#"{ "judge": { "criteria": ["Rhyme"], "maxReworks": 5 }, "judge": { "enabled": false, "maxReworks": 5 } }"#,
        r#"{ "judge": "off", "judge.criteria": ["Rhyme"], "judge.maxReworks": 5 }"#,
    ] {
        for count in [1, 3] {
            let mut host = Host::new(json!({}));
            host.write(FILE, text);
            host.save(json!({ "judge.maxReworks": count }));
            let judge = &host.engine.settings().judge;
            assert_eq!(
                (judge.enabled, judge.criteria.len(), judge.max_reworks),
                (false, 1, count)
            );
            assert_eq!(host.settings()["fileIssues"], json!([]));
        }
    }
}

#[test]
fn replacing_the_file_keeps_a_mistyped_opt_out_off() {
    let mut host = Host::new(json!({}));
    host.write(FILE, r#"{ "judge": { "enabeld": false } }"#);
    let request =
        json!({ "revision": host.settings()["revision"], "changes": {}, "replaceBroken": true });
    host.call("save", request);
    assert_eq!(
        saved(&host),
        json!({ "version": 1, "judge": { "enabled": false } })
    );
}

#[test]
fn a_reset_is_not_undone_by_a_mistyped_twin_of_the_key() {
    let mut host = Host::new(json!({}));
    host.save(json!({ "breaker.maxCuts": 1 }));
    host.write(FILE, r#"{ "breaker": { "maxCust": 1 } }"#);
    host.save(json!({ "breaker.maxCuts": 3 }));
    assert_eq!(host.engine.settings().breaker.max_cuts, 3);
}

#[test]
fn a_comment_that_has_to_go_is_kept_in_a_copy() {
    for text in [
        "{ \"judge\": { \"exceptions\": [\"a\" /* why */] } }",
        "{ \"judge\": { \"exceptions\": [/* none */] }, \"judge\": { \"exceptions\": [\"a\"] } }",
    ] {
        let mut host = Host::new(json!({}));
        host.write(FILE, text);
        assert_eq!(
            backup_of(&host.save(json!({ "judge.exceptions": ["b"] }))),
            text.as_bytes()
        );
        assert_eq!(host.engine.settings().judge.exceptions, ["b"]);
    }
}

#[test]
fn a_save_that_cannot_be_made_says_why() {
    let message = |config, changes| Host::new(config).save(changes)["error"]["message"].to_string();
    assert!(
        message(json!({ "settingsFile": "" }), json!({ "debug": true })).contains("settingsFile")
    );
    assert!(
        message(
            json!({}),
            json!({ "rescue.steerText": "x".repeat(1 << 20) })
        )
        .contains("1 MiB")
    );
}

#[test]
fn a_read_only_file_is_left_alone() {
    let mut host = Host::new(json!({}));
    host.write(FILE, "{}");
    let mut permissions = fs::metadata(host.path(FILE)).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(host.path(FILE), permissions).unwrap();
    let refusal = host.save(json!({ "debug": true }));
    assert_eq!(
        refusal["error"]["message"],
        "The settings file cannot be written: permission denied"
    );
    assert_eq!(host.read(FILE), "{}");
}

#[cfg(unix)]
#[test]
fn a_linked_file_stays_linked_and_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let mut host = Host::new(json!({}));
    host.write("dotfile", "{}");
    fs::set_permissions(host.path("dotfile"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink(host.path("dotfile"), host.path(FILE)).unwrap();
    host.save(json!({ "debug": true }));
    assert!(host.path(FILE).is_symlink() && host.read("dotfile").contains("debug"));
    assert_eq!(
        fs::metadata(host.path(FILE)).unwrap().permissions().mode() & 0o777,
        0o640
    );
}

#[cfg(unix)]
#[test]
fn a_save_through_a_link_to_nothing_is_refused_and_loses_nothing() {
    for target in ["drive/settings.json", "dotfile"] {
        let mut host = Host::new(json!({}));
        host.save(json!({ "secondOpinion": false }));
        let copy = host.read("settings.json.last-good");
        fs::remove_file(host.path(FILE)).unwrap();
        std::os::unix::fs::symlink(host.path(target), host.path(FILE)).unwrap();

        for revision in ["absent", "unreadable"] {
            let request = json!({ "revision": revision, "changes": {}, "replaceBroken": true });
            let message = host.call("save", request)["error"]["message"].to_string();
            let cause = format!("{}, which does not exist", host.path(target).display());
            assert!(message.contains(&cause), "{message}");
        }
        assert_eq!(fs::read_dir(host.path("")).unwrap().count(), 2);
        assert_eq!(host.read("settings.json.last-good"), copy);
        assert!(!host.engine.settings().second_opinion);
    }
}

fn change() -> impl Strategy<Value = (&'static str, Value)> {
    prop_oneof![
        any::<bool>().prop_map(|flag| ("gate.strict", json!(flag))),
        (2..5).prop_map(|count| ("judge.maxReworks", json!(count))),
        proptest::option::of("x(?s:.){0,12}").prop_map(|text| ("rescue.steerText", json!(text))),
        proptest::collection::vec("(?s:.){0,6}", 0..3)
            .prop_map(|texts| ("judge.exceptions", json!(texts))),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..crate::testing::seeded() })]

    #[test]
    fn whatever_is_saved_is_what_another_process_reads(changes in proptest::collection::vec(change(), 1..6)) {
        let mut host = Host::new(json!({}));
        host.write(FILE, "// kept\n{ \"judge\": null }");
        let mut expected = host.settings()["values"].take();
        for (key, value) in changes {
            host.save(json!({ key: value }));
            expected[key] = value;
        }
        prop_assert_eq!(&host.twin().settings()["values"], &expected);
        prop_assert!(host.read(FILE).starts_with("// kept\n"));
    }
}
