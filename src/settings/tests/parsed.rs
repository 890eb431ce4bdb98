use proptest::prelude::*;
use serde_json::{Value, json};

use crate::language::Language;
use crate::settings::config::Config;
use crate::settings::parsed::ParsedSettings;
use crate::settings::{Settings, schema};

fn complaint(config: Value) -> String {
    Settings::from_config(&config).unwrap_err()[0].describe(Language::En)
}

#[test]
fn no_config_and_the_spelled_out_defaults_are_the_same() {
    let spelled_out = serde_json::to_value(Settings::default()).unwrap();
    for config in [Value::Null, json!({}), json!({ "gate": null }), spelled_out] {
        assert_eq!(Settings::from_config(&config), Ok(Settings::default()));
    }
}

#[test]
fn a_colon_with_no_space_after_it_parts_a_key_from_its_value() {
    let typed = json!({ "limits": { "steps:30": null }, "judge": { "enabled：false": null, "criteria": [{ "text:Say 1:1": null }] } });
    let meant = json!({ "limits": { "steps": 30 }, "judge": { "enabled": false, "criteria": ["Say 1:1"] } });
    assert_eq!(
        Settings::from_config(&typed).unwrap(),
        Settings::from_config(&meant).unwrap()
    );
}

#[test]
fn a_setting_beside_config_is_named_and_only_switches_off() {
    let row = json!({ "id": "backstop", "name": "dsh-backstop", "disabled": false, "config": null, "secondOpinion": false, "limits": { "steps": 3 } });
    let config = Config::of_row(&Value::Null, row.as_object().unwrap());
    let named = Vec::from_iter(config.parsed.issues.iter().map(|issue| issue.key.as_str()));
    assert_eq!(named, ["secondOpinion", "limits"]);
    assert_eq!(
        Ok(config.settings),
        Settings::from_config(&json!({ "secondOpinion": false }))
    );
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
            json!({ "debug": "maybe" }),
            "debug: must be true or false, not \"maybe\"",
        ),
        (
            json!({ "breaker": { "maxCuts": "1,5" } }),
            "breaker.maxCuts: must be a whole number from 0 to 10, not \"1,5\"",
        ),
        (
            json!({ "language": "fr" }),
            "language: must be one of auto, zh, en, not \"fr\"",
        ),
        (
            json!({ "breaker": { "max_cut": 1 } }),
            "breaker.max_cut: unknown key; allowed here: enabled, dryRun, repetitionMinRepeats, maxCuts (did you mean breaker.maxCuts?)",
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
            json!({ "gate": { "allowlist": [1] } }),
            "gate.allowlist: must be a list of tool names, not [1]",
        ),
    ] {
        assert_eq!(complaint(config), expected);
    }
    assert!(
        complaint(json!({ "gate": 7 })).starts_with("gate: must be an object with any of enabled")
    );
}

#[test]
fn what_has_one_plain_meaning_is_read_so_in_both_files() {
    let off = [
        json!("false"),
        json!("no"),
        json!(" OFF "),
        json!(0),
        json!("关闭"),
    ];
    let switches = off.into_iter().flat_map(|off| {
        [
            json!({ "judge": off }),
            json!({ "judge": { "enabled": off } }),
            json!({ "judge.enabled": off }),
        ]
        .map(|typed| (typed, json!({ "judge": { "enabled": false } })))
    });
    let others = [
        (json!({ "debug": "Yes" }), json!({ "debug": true })),
        (
            json!({ "gate": "dry-run" }),
            json!({ "gate": { "dryRun": true } }),
        ),
        (
            json!({ "limits": "off" }),
            json!({ "limits": { "steps": 0 } }),
        ),
        (
            json!({ "limits": { "steps": null, "tokens": "1,000", "minutes": "0.5" } }),
            json!({ "limits": { "steps": 0, "tokens": 1000, "minutes": 0.5 } }),
        ),
        (
            json!({ "judge.exceptions": "- Code\n2. Logs\n•诗歌\n（4）表格\n⑤图\n六、引文\n7.公式\n-命令\n*.log\n-5 degrees\n1.5 seconds" }),
            json!({ "judge": { "exceptions": ["Code", "Logs", "诗歌", "表格", "图", "引文", "公式", "命令", "*.log", "-5 degrees", "1.5 seconds"] } }),
        ),
        (json!({ "language": "zh-CN" }), json!({ "language": "zh" })),
        (json!({ "language": "中文" }), json!({ "language": "zh" })),
        (json!({ "language": "en_US" }), json!({ "language": "en" })),
        (
            json!({ "judge": { "maxReworks": "２", "timeoutMs": "30,000", "onUnknown": "Pass", "model": "" } }),
            json!({ "judge": { "maxReworks": 2, "timeoutMs": 30_000, "onUnknown": "pass" } }),
        ),
        (
            json!({ "gate": { "allowlist": "read, grep，glob、ls mcp_*" } }),
            json!({ "gate": { "allowlist": ["read", "grep", "glob", "ls", "mcp_*"] } }),
        ),
        (
            json!({ "gate": { "allowlist": ["read,grep", "ls"] } }),
            json!({ "gate": { "allowlist": ["read", "grep", "ls"] } }),
        ),
        (
            json!({ "judge": { "exceptions": "Code, of course\r\nPoems", "criteria": ["Rhyme", { "id": 2, "enabled": "no", "text": "Scan" }] } }),
            json!({ "judge": { "exceptions": ["Code, of course", "Poems"], "criteria": [{ "text": "Rhyme" }, { "id": "2", "enabled": false, "text": "Scan" }] } }),
        ),
    ];
    for (typed, clean) in switches.chain(others) {
        let expected: Settings = serde_json::from_value(clean).unwrap();
        let in_file = ParsedSettings::of_file(&typed.to_string())
            .unwrap()
            .faultless()
            .unwrap();
        assert_eq!(
            Settings::default().overridden(&in_file),
            expected,
            "{typed}"
        );
        assert_eq!(Settings::from_config(&typed), Ok(expected), "{typed}");
    }
}

#[test]
fn a_section_written_twice_is_merged_and_only_a_real_conflict_is_named() {
    let text = r#"{
        "judge": { "criteria": ["Rhyme"], "maxReworks": 1, "dryRun": false },
        "judge": { "criteria": ["Scan", "Rhyme"], "maxReworks": 2, "dryRun": "no", "scoreThreshold": 70 }
    }"#;
    let parsed = ParsedSettings::of_file(text).unwrap();
    assert_eq!(
        Value::from(parsed.values),
        json!({
            "judge.criteria": [{ "text": "Rhyme" }, { "text": "Scan" }],
            "judge.maxReworks": 2, "judge.dryRun": false, "judge.scoreThreshold": 70,
        })
    );
    let issues: Vec<_> = parsed
        .issues
        .iter()
        .map(|issue| issue.describe(Language::En))
        .collect();
    assert_eq!(
        issues,
        ["judge.maxReworks: written twice, as 1 and as 2; the later one counts"]
    );
}

#[test]
fn with_no_last_good_list_a_wrong_criterion_costs_no_other() {
    let criteria = json!([{ "txet": "a" }, { "text": "b", "enabeld": false }, "c"]);
    let config = Config::read(&json!({ "judge": { "criteria": criteria } }));
    let texts = config
        .settings
        .judge
        .criteria
        .iter()
        .map(|criterion| &criterion.text);
    assert_eq!(Vec::from_iter(texts), ["c"]);
    assert_eq!(config.parsed.issues.len(), 2);
}

#[test]
fn a_flaw_in_the_config_costs_no_valid_key_and_switches_nothing_on() {
    let no_side_call = json!({ "judge": false, "secondOpinion": false });
    for (mut typed, mut meant) in [
        (json!({ "gate": { "failureTreshold": 5 } }), json!({})),
        (json!({ "gate": { "enabled": "maybe" } }), json!({})),
        (
            json!({ "judge": { "dryrun": false, "enabeld": true } }),
            json!({}),
        ),
        (json!({ "limits": { "stpes": 9000 } }), json!({})),
        (json!({ "limits": { "steps 30": null } }), json!({})),
        (json!({ "audittext": true }), json!({})),
        (json!({ "gate": { "disabled": false } }), json!({})),
        (
            json!({ "gate": { "enabeld": false } }),
            json!({ "gate": false }),
        ),
        (
            json!({ "gate": { "disabled": "yes" } }),
            json!({ "gate": false }),
        ),
        (json!({ "breaker": "flase" }), json!({ "breaker": false })),
        (
            json!({ "rescue": { "dry_run": true } }),
            json!({ "rescue": "dry-run" }),
        ),
        (
            json!({ "rescue": { "claim": false } }),
            json!({ "rescue.claims": false }),
        ),
        (
            json!({ "gate": { "judge": false } }),
            json!({ "judge": false }),
        ),
        (json!({ "judge": "never" }), json!({ "judge": false })),
        (
            json!({ "limit": { "steps": 0 } }),
            json!({ "limits.steps": 0 }),
        ),
        (json!({ "auditfile": "" }), json!({ "auditFile": "" })),
        (json!({ "enabeld": false }), no_side_call.clone()),
    ] {
        (typed["debug"], meant["debug"]) = (true.into(), true.into());
        let config = Config::read(&typed);
        assert_eq!(
            Ok(config.settings),
            Settings::from_config(&meant),
            "{typed}"
        );
        assert!(!config.parsed.issues.is_empty());
    }
    assert_eq!(
        Ok(Config::read(&json!("off")).settings),
        Settings::from_config(&no_side_call)
    );
}

#[test]
fn criteria_and_exceptions_are_taken_up_to_their_limits_and_refused_past_them() {
    let numbered = |count: usize| Vec::from_iter((0..count).map(|n| n.to_string()));
    for (key, most, past, cause) in [
        (
            "judge.criteria",
            json!(numbered(100)),
            json!(numbered(101)),
            "101 criteria, and the limit is 100",
        ),
        (
            "judge.criteria",
            json!(["字".repeat(50_000)]),
            json!(["字".repeat(50_001)]),
            "50001 characters",
        ),
        (
            "judge.exceptions",
            json!(numbered(1000)),
            json!(["字".repeat(50_001)]),
            "the limit is 50000",
        ),
    ] {
        assert!(Settings::from_config(&json!({ key: most })).is_ok());
        assert!(complaint(json!({ key: past })).contains(cause));
        assert_eq!(
            Config::read(&json!({ key: past })).settings,
            Settings::default()
        );
    }
}

#[test]
fn a_megabyte_of_repeated_sections_is_joined() {
    let section = |n| format!(r#""gate": {{"allowlist": ["t{n}", "read"]}},"#);
    let text = format!("{{{}}}", String::from_iter((0..25_000).map(section)));
    let values = ParsedSettings::of_file(&text).unwrap().faultless().unwrap();
    assert_eq!(values["gate.allowlist"].as_array().unwrap().len(), 25_001);
}

#[test]
fn an_unclosed_bracket_is_reported_where_it_opened() {
    for (text, line, column, mark) in [
        (
            "{\n  \"gate\": { \"strict\": true,\n  \"judge\": { \"dryRun\": false }\n}",
            2,
            11,
            "{",
        ),
        (
            "{\r\n\t\"judge\": {\r\n\t\t\"model\": { \"model\": \"{\",\r\n\t},\r\n}",
            3,
            12,
            "{",
        ),
        (
            "{ \"gate\": { \"allowlist\": [\"read\", \"strict\": true } }",
            1,
            26,
            "[",
        ),
        (
            "{\n  \"语言\": zh, \"judge\": {\n    \"dryRun\": false,",
            2,
            22,
            "{",
        ),
        ("\n{\n  \"judge\": {\n  }\n", 2, 1, "{"),
        ("{\n  /* a note\n}", 2, 3, "/*"),
    ] {
        assert_eq!(
            ParsedSettings::of_file(text)
                .unwrap_err()
                .describe(Language::En),
            format!(
                "cannot be read at line {line}, column {column}: the {mark} that opens there is not closed"
            ),
        );
    }
}

#[test]
fn a_file_full_of_faults_gives_a_message_of_bounded_length_and_keeps_its_valid_keys() {
    let file = json!({ "judge": { "criteria": vec![1; 5_000] }, "debug": true });
    let parsed = ParsedSettings::of_file(&file.to_string()).unwrap();
    assert_eq!(
        (parsed.issues.len(), &parsed.values["debug"]),
        (200, &json!(true))
    );
}

#[test]
fn a_syntax_error_is_placed_and_explained_in_chinese() {
    for (text, expected) in [
        (
            "{\n\"debug\"：true}",
            "第 2 行第 8 列无法读取：JSON 中的标点和引号必须是半角的",
        ),
        ("{\"debug\": true", "从此处开始的 { 没有闭合"),
        ("{\"debug\": }", "此处不应出现 }"),
        ("{\"debug\": \"真}", "字符串没有在本行闭合"),
        ("[]", "应为写在 { } 中的对象"),
    ] {
        let message = ParsedSettings::of_file(text)
            .unwrap_err()
            .describe(Language::Zh);
        assert!(message.contains(expected), "{message}");
    }
}

fn any_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (-2..12_i64).prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        "(zh|pass|x||off|3|a, b)".prop_map(Value::from),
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
    #![proptest_config(ProptestConfig { cases: 64, ..crate::testing::seeded() })]

    #[test]
    fn any_value_is_applied_or_named_and_reads_the_same_once_stored(value in any_value()) {
        for (key, _) in schema::keys() {
            let parsed = ParsedSettings::of_file(&json!({ &key: value }).to_string()).unwrap();
            prop_assert!(parsed.values.contains_key(&key) || !parsed.issues.is_empty() || value.is_null());
            let settings = Settings::default().overridden(&parsed.values);
            prop_assert_eq!(Settings::from_config(&json!(settings)), Ok(settings));
        }
    }
}
