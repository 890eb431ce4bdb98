use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

fn identity(tool: &str, raw: &str) -> u64 {
    Call::from_json(tool, raw).identity
}

fn shell(command: &str) -> Call {
    Call::new("bash", [("command", Arg::Text(command))])
}

#[test]
fn key_order_spacing_and_spelling_do_not_make_a_call_different() {
    let live = Call::new(
        "t",
        [
            ("b", Arg::Json(r#"{"x":[1,"中\n"],"y":0}"#)),
            ("a", Arg::Text("é\"")),
        ],
    );
    let logged = r#"{ "a": "\u00e9\"", "b": { "y": -0.0, "x": [1.0, "\u4e2d\u000a"] } }"#;
    assert_eq!(live.identity, identity("t", logged));
}

#[test]
fn other_values_shapes_or_tools_make_a_call_different() {
    let values = [
        "[1,2]",
        "[2,1]",
        "[[1],2]",
        "[]",
        "{}",
        "1",
        "\"1\"",
        "null",
        r#"{"a":"b"}"#,
        r#"{"b":"a"}"#,
    ];
    let mut seen: Vec<u64> = values
        .map(|value| identity("t", &format!(r#"{{"v":{value}}}"#)))
        .into();
    seen.push(identity("u", r#"{"v":1}"#));
    seen.sort_unstable();
    seen.dedup();
    assert_eq!(seen.len(), values.len() + 1);
}

#[test]
fn free_text_does_not_make_a_call_different() {
    assert_eq!(
        identity(
            "bash",
            r#"{"command":"ls","description":"a","justification":"b"}"#
        ),
        identity("bash", r#"{"description":"c","command":"ls"}"#),
    );
}

#[test]
fn a_description_counts_where_it_is_the_substance() {
    for (tool, rest) in [
        ("task", json!({})),
        ("team_task_update", json!({"id": "1"})),
        ("mcp__jira__edit_issue", json!({"id": "1"})),
    ] {
        let described = |text: &str| {
            let mut args = rest.clone();
            args["description"] = text.into();
            identity(tool, &args.to_string())
        };
        assert_ne!(described("one"), described("two"), "{tool}");
    }
}

#[test]
fn arguments_that_are_no_object_are_one_text() {
    for raw in ["", "{\"command\": \"ls", "[1]", "7"] {
        assert_eq!(
            identity("bash", raw),
            Call::new("bash", [("", Arg::Text(raw))]).identity
        );
    }
}

#[test]
fn key_order_is_ignored_at_a_depth_that_would_overflow_the_stack() {
    let nested = |core: &str| {
        format!(
            r#"{{"v":{}{core}{}}}"#,
            "[".repeat(100_000),
            "]".repeat(100_000)
        )
    };
    let first = identity("t", &nested(r#"{"a":1,"b":2}"#));
    assert_eq!(first, identity("t", &nested(r#"{"b":2,"a":1}"#)));
    assert_ne!(first, identity("t", &nested(r#"{"a":2,"b":1}"#)));
}

#[test]
fn a_read_is_matched_to_its_file_however_the_path_is_written() {
    let reads = |path, file| Call::new("read", [("file_path", Arg::Text(path))]).reads(file);
    assert!(reads("./src/a.rs", "/app/src/a.rs"));
    assert!(reads(r"C:\app\src\a.rs", "src/a.rs"));
    assert!(reads(r"c:\app\a.rs", "C:/app/a.rs"));
    assert!(!reads("src/a.rs", "/app/src/data.rs"));
    assert!(!reads("/src/a.rs", "/app/src/a.rs"));
    assert!(!reads(".", "/app/a.rs"));
    assert!(!Call::new("edit", [("file_path", Arg::Text("a"))]).reads("a"));
}

#[test]
fn the_editor_only_looks_when_it_views() {
    let editor = |command| {
        Call::new(
            "str_replace_editor",
            [("command", Arg::Text(command)), ("path", Arg::Text("/a"))],
        )
    };
    assert!(editor("view").kind.only_looks() && editor("view").reads("/a"));
    assert!(!editor("create").kind.only_looks());
    assert!(
        !shell("cat a").kind.only_looks(),
        "no guess about a command may open the gate"
    );
}

#[test]
fn the_preview_is_one_short_line_of_what_matters() {
    assert_eq!(shell("npm\n  test").preview, "npm test");
    assert_eq!(
        shell(&"长".repeat(1 << 20)).preview.chars().count(),
        PREVIEW_CHARS
    );
    assert_eq!(
        Call::from_json("grep", r#"{"path":"src","pattern":"todo"}"#).preview,
        "todo"
    );
    assert_eq!(
        Call::from_json("write", r#"{"content":"x","file_path":"a.md"}"#).preview,
        "a.md"
    );
}

#[test]
fn the_working_directory_only_looks_without_cd() {
    let allowlist = [catalogue::READ.to_owned()];
    for (args, acts) in [
        ("{}", false),
        (r#"{"cd":""}"#, false),
        (r#"{"cd":"src"}"#, true),
    ] {
        let call = Call::from_json("working_directory", args);
        assert_eq!(
            (call.acts(), call.is_listed(&allowlist)),
            (acts, !acts),
            "{args}"
        );
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        any::<i32>().prop_map(Value::from),
        any::<bool>().prop_map(Value::from),
        ".{0,8}".prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((".{0,4}", inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn a_logged_call_has_the_identity_of_the_live_one(value in any_json()) {
        let json = value.to_string();
        let live = Call::new("t", [("v", value.as_str().map_or(Arg::Json(&json), Arg::Text))]);
        let mut logged = json!({ "v": value });
        logged.sort_all_objects();
        prop_assert_eq!(live.identity, identity("t", &format!("{logged:#}")));
    }

    #[test]
    fn broken_json_and_commands_still_give_a_small_call(text in r#"([\\"'{}\[\]<>|&;\n 中a1-]|<<E|\nE\n){0,60}"#) {
        let call = Call::new("bash", [("command", Arg::Text(&text)), ("v", Arg::Json(&text))]);
        prop_assert!(call.preview.chars().count() <= PREVIEW_CHARS && !call.preview.contains('\n'));
    }
}
