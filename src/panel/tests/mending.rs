//! A file with flaws: the page shows what is in force, and a save changes only what was asked.

use serde_json::{Value, json};

use super::Host;

const FILE: &str = "settings.json";

fn with_flaw(good: &str, flawed: &str) -> Host {
    let mut host = Host::new(json!({}));
    host.write(FILE, good);
    host.settings();
    host.write(FILE, flawed);
    host
}

/// Mends the first issue, and gives the file without its version.
fn mend(host: &mut Host, takes_guess: bool) -> Value {
    let mend = json!({ "issue": 0, "takesGuess": takes_guess });
    let request = json!({ "revision": host.settings()["revision"], "changes": {}, "mend": mend });
    assert_eq!(host.call("save", request)["error"], Value::Null);
    assert_eq!(host.settings()["fileIssues"], json!([]));
    let mut file: Value = serde_json::from_str(&host.read(FILE)).unwrap();
    file.as_object_mut().unwrap().shift_remove("version");
    file
}

#[test]
fn a_flaw_is_mended_with_its_guess_or_removed() {
    for (flawed, guess, taken, removed) in [
        (
            r#"{"gate": {"stirct": "yes"}}"#,
            "gate.strict: true",
            json!({ "gate": { "strict": true } }),
            json!({ "gate": {} }),
        ),
        (
            r#"{"gaet": {"strict": true}}"#,
            "gate.strict: true",
            json!({ "gate": { "strict": true } }),
            json!({}),
        ),
        (
            r#"{"debug": "ture"}"#,
            "debug: true",
            json!({ "debug": true }),
            json!({}),
        ),
        (
            r#"{"debug": false, "debug": true}"#,
            "debug: true",
            json!({ "debug": true }),
            json!({ "debug": true }),
        ),
        (
            r#"{"judge": {"criteria": [{"text": "a", "enabeld": false}]}}"#,
            "judge.criteria.0.enabled: false",
            json!({ "judge": { "criteria": [{ "text": "a", "enabled": false }] } }),
            json!({ "judge": { "criteria": [{ "text": "a" }] } }),
        ),
    ] {
        for (takes_guess, expected) in [(true, taken), (false, removed)] {
            let mut host = with_flaw("{}", flawed);
            assert_eq!(host.settings()["mends"], json!([{ "guess": guess }]));
            assert_eq!(mend(&mut host, takes_guess), expected, "{flawed}");
        }
    }
}

#[test]
fn a_criterion_gets_its_mistyped_text_back_and_one_without_any_is_removed_alone() {
    let mut host = with_flaw("{}", r#"{"judge.criteria": ["a", {"txet": "b"}]}"#);
    assert_eq!(
        mend(&mut host, true)["judge.criteria"],
        json!(["a", { "text": "b" }])
    );

    let mut host = with_flaw(
        "{}",
        r#"{"judge.criteria": [{"id": "x"}], "judge": {"criteria": ["b"]}}"#,
    );
    assert_eq!(host.settings()["mends"], json!([{ "guess": null }]));
    assert_eq!(mend(&mut host, false)["judge"]["criteria"], json!(["b"]));
}

#[test]
fn what_the_page_showed_stays_in_force_when_the_last_flaw_goes() {
    let (good, flawed) = (r#"{"judge": false}"#, r#"{"breaker": {"maxCuts": 99}}"#);
    let mut host = with_flaw(good, flawed);
    let mut shown = host.settings()["values"].take();
    assert_eq!(shown["judge.enabled"], false);
    mend(&mut host, false);
    assert_eq!(host.settings()["values"], shown);

    let mut host = with_flaw(good, flawed);
    host.save(json!({ "breaker.maxCuts": 2 }));
    shown["breaker.maxCuts"] = 2.into();
    assert_eq!(host.settings()["values"], shown);
}

#[test]
fn a_switch_that_a_flaw_holds_off_is_shown_off_and_a_save_turns_it_on() {
    for good in ["{}", r#"{"judge": false}"#] {
        let mut host = with_flaw(good, r#"{"judge": {"enabeld": false}}"#);
        assert_eq!(host.settings()["values"]["judge.enabled"], false);
        host.save(json!({ "judge.enabled": true }));
        assert!(host.engine.settings().judge.enabled);
    }
}

#[test]
fn replacing_the_file_writes_exactly_what_the_page_shows() {
    for flawed in ["{ broken", r#"{"jugde": false, "gate": {"strict": true}}"#] {
        let mut host = Host::new(json!({}));
        host.write(FILE, flawed);
        let shown = host.settings();
        host.call(
            "save",
            json!({ "revision": shown["revision"], "changes": {}, "replaceBroken": true }),
        );
        let after = host.settings();
        assert_eq!(
            (&after["values"], &after["fileIssues"]),
            (&shown["values"], &json!([]))
        );
    }
}

#[test]
fn a_flaw_in_the_static_config_is_shown_with_what_it_holds_off() {
    let settings = Host::new(json!({ "judge": { "enabeld": false } })).settings();
    let config = settings["config"].to_string();
    assert!(
        config.contains("did you mean judge.enabled?")
            && config.contains("holding judge.enabled off")
    );
    assert_eq!(settings["values"]["judge.enabled"], false);
}
