use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::Host;

fn import(host: &mut Host, bytes: impl AsRef<[u8]>) -> Value {
    host.call(
        "importSettings",
        json!({ "base64": BASE64_STANDARD.encode(bytes) }),
    )
}

#[test]
fn an_export_gives_the_same_settings_here_and_on_a_fresh_install() {
    let config =
        json!({ "gate": { "strict": true, "repeatThreshold": 5 }, "auditFile": "mine.jsonl" });
    let mut host = Host::new(config.clone());
    host.save(json!({ "gate.strict": false, "judge.exceptions": ["诗歌"] }));
    let exported = host.call("exportSettings", json!({ "changes": {} }))["value"].take();
    assert!(!exported.to_string().contains("mine.jsonl"));
    for mut other in [Host::new(config), Host::new(json!({}))] {
        other.save(json!({ "debug": true }));
        let imported = import(&mut other, exported.as_str().unwrap());
        assert_eq!(imported["value"]["values"], host.settings()["values"]);
    }
}

#[test]
fn a_quality_guard_file_sets_the_judge_and_nothing_else() {
    let file = json!({
        "version": 3, "enabled": false, "dryRun": false, "theme": "dark", "onUnknown": "pass",
        "triggers": { "minReplyChars": 200, "maxReworks": 2, "scoreThreshold": 75, "other": 1 },
        "judge": { "timeoutMs": 30000, "model": { "provider": "p", "model": "m", "reasoningEffort": "low" } },
        "criteria": [
            { "id": 1, "label": "简洁", "enabled": false, "text": "不啰嗦", "builtin": true },
            { "id": "blank", "label": "", "enabled": true, "text": "" },
        ],
        "exceptions": "- 代码不算\r\n\r\n 2、诗歌不算 ",
    });
    assert_eq!(
        import(&mut Host::new(json!({})), file.to_string())["value"],
        json!({ "fromQualityGuard": true, "judgesHeadless": true, "skipped": [
            "theme: Backstop has no such setting",
            "triggers.other: Backstop has no such setting",
            "judge.model.reasoningEffort: Backstop has no such setting",
            "criteria.0.builtin: Backstop has no such setting",
        ], "values": {
            "judge.enabled": false, "judge.dryRun": false, "judge.onUnknown": "pass",
            "judge.minReplyChars": 200, "judge.maxReworks": 2, "judge.scoreThreshold": 75,
            "judge.timeoutMs": 30000, "judge.model": { "provider": "p", "model": "m" },
            "judge.criteria": [{ "id": "1", "label": "简洁", "enabled": false, "text": "不啰嗦" }],
            "judge.exceptions": ["代码不算", "诗歌不算"],
        } })
    );
}

#[test]
fn what_cannot_carry_over_is_named_and_the_rest_is_imported() {
    let mut host = Host::new(json!({}));
    for (rest, skipped) in [
        (
            r#""auditFile": "x", "judge": {"criteriaFile": "x"}"#,
            &["auditFile", "judge.criteriaFile"][..],
        ),
        (
            r#""gaet": {}, "breaker": {"maxCuts": 99}"#,
            &["gaet", "breaker.maxCuts"],
        ),
        (
            r#""triggers": {}, "judge": {"model": "deepseek-chat", "maxTokens": 9}, "criteria": []"#,
            &["judge.model", "judge.maxTokens"],
        ),
        (
            r#""triggers": {"maxReworks": 99}, "criteriaFile": "x""#,
            &["judge.maxReworks", "criteriaFile"],
        ),
        (
            r#""triggers": {}, "judge": {"model": {"provider": "", "model": ""}}"#,
            &[],
        ),
    ] {
        let imported = import(
            &mut host,
            format!(r#"{{"judge": {{"timeoutMs": 5000}}, {rest}}}"#),
        )["value"]
            .take();
        let lines = imported["skipped"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(Value::as_str);
        let keys: Vec<_> = lines.filter_map(|line| line.split(':').next()).collect();
        assert_eq!(keys, skipped);
        assert_eq!(imported["values"]["judge.timeoutMs"], 5000);
    }
}

#[test]
fn a_stray_dry_run_does_not_make_our_file_quality_guards() {
    for file in [
        r#"{"dryRun": false, "gate": {"strict": true}}"#,
        r#"{"version": 1, "dryRun": false, "enabled": false}"#,
    ] {
        let imported = import(&mut Host::new(json!({})), file)["value"].take();
        assert_eq!(imported["fromQualityGuard"], false);
        assert_eq!(imported["values"].get("judge.enabled"), None);
        assert!(
            imported["skipped"][0]
                .as_str()
                .unwrap()
                .starts_with("dryRun: unknown key")
        );
    }
}

#[test]
fn a_mistyped_opt_out_is_not_imported_as_an_opt_in() {
    let imported = import(
        &mut Host::new(json!({})),
        r#"{"debug": true, "judge": {"enabeld": false}}"#,
    );
    assert_eq!(imported["value"]["values"]["judge.enabled"], false);
}

#[test]
fn a_file_as_windows_saves_it_imports_like_a_clean_one() {
    let mut host = Host::new(json!({}));
    let typed = "\u{feff}{ // 注释\r\n\"exceptions\": \"诗歌\", }";
    let utf16: Vec<u8> = typed.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [typed.as_bytes(), &utf16] {
        assert_eq!(
            import(&mut host, bytes)["value"]["values"],
            json!({ "judge.exceptions": ["诗歌"] })
        );
    }
}

#[test]
fn a_wrong_file_is_refused_with_its_cause() {
    let mut host = Host::new(json!({}));
    for (file, cause) in [
        (r#"{"name": "a package"}"#.into(), "name: unknown key"),
        (
            r#"{"triggers": {"maxReworks": 99}}"#.into(),
            "judge.maxReworks: must be a whole number from 0 to 10",
        ),
        ("{".into(), "cannot be read"),
        ("[".repeat(100_000), "cannot be read"),
        (" ".repeat((1 << 20) + 1), "larger than 1 MiB"),
    ] {
        let message = import(&mut host, file)["error"]["message"].to_string();
        assert!(message.contains(cause), "{message}");
    }
}
