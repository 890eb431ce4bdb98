use super::*;

/// Two errors from `tool`, with `@` in its argument and its message standing for one name and then another.
fn twice(tool: &str, key: &str, value: &str, message: &str) -> Option<(u64, GateReason)> {
    trip(["a", "beta"].map(|name| {
        let args = json!({ key: value.replace('@', name) });
        error(
            tool,
            args,
            "E",
            &format!("Error: {}", message.replace('@', name)),
        )
    }))
}

#[test]
fn other_arguments_do_not_make_a_tool_error_different() {
    for (tool, key, value, message) in [
        ("deploy", "target", "@", "not allowed to deploy @"),
        ("deploy", "target", "@", "没有权限部署@，请先登录"),
        (
            "mcp__web__click",
            "selector",
            "#@",
            "gave up waiting for locator('#@')",
        ),
        (
            "mcp__web__open",
            "url",
            "https://a.test/@",
            "https://a.test/@ refused",
        ),
    ] {
        assert_eq!(
            twice(tool, key, value, message),
            Some((2, GateReason::ToolErrors)),
            "{message}"
        );
    }
}

#[test]
fn errors_about_different_things_pass() {
    for (tool, key, value, message) in [
        ("lookup", "user", "@", "the user @ was not found"),
        ("lookup", "user", "@", "用户@不存在，请检查"),
        ("web_fetch", "url", "https://a.test/@", "HTTP 404"),
        (
            "mcp__drive__get",
            "path",
            "docs/@",
            "the file @ is too large",
        ),
        ("mcp__drive__get", "path", "docs/@", "no such file"),
        ("edit", "file_path", "@", "the file has to be read first"),
        ("evaluate", "code", "the @ of it", "thrown: the @ of it"),
    ] {
        assert_eq!(twice(tool, key, value, message), None, "{message}");
    }
}

#[test]
fn another_error_on_one_file_is_progress_until_the_first_comes_back() {
    let codes = [
        "FS_EDIT_NOT_FOUND",
        "FS_AMBIGUOUS_EDIT",
        "FS_EDIT_NOT_FOUND",
    ];
    let calls = (0..3).map(|n| bad_edit("a.js", n, codes[n]));
    assert_eq!(trip(calls), Some((3, GateReason::ToolErrors)));
}

#[test]
fn without_a_code_an_error_on_a_file_is_known_by_its_own_words() {
    let play = |messages: [&str; 2]| {
        trip(messages.map(|output| {
            let result = ToolResult {
                output,
                is_error: true,
                ..ToolResult::default()
            };
            observe(
                "edit",
                json!({ "file_path": "a.js", "old_string": output }),
                result,
            )
        }))
    };
    for same in [
        [
            "old_str `let x` is not in a.js",
            "old_str `f(\"y\")` is not in a.js",
        ],
        [
            "old_str `if (a) {\n}` is not in a.js",
            "old_str `let x` is not in a.js",
        ],
        [
            "no such lines in a.js:\nlet x",
            "no such lines in a.js:\nlet y",
        ],
    ] {
        assert_eq!(play(same), Some((2, GateReason::ToolErrors)), "{same:?}");
    }
    assert_eq!(
        play(["`let x` is not in a.js", "`x` is in a.js twice"]),
        None
    );
}
