use proptest::prelude::*;

use super::leaked_call;

fn calls() -> Vec<String> {
    let mut calls = Vec::from(
        [
            "<tool_call>\n{\"name\": \"bash\", \"arguments\": {}}\n</tool_call>",
            "<tool_call>{\"name\": \"bash\"}</tool_call>",
            "<tool_call><function=glob><parameter=pattern>*</parameter></function></tool_call>",
            "<tool_call>bash\n<arg_key>command</arg_key><arg_value>ls</arg_value></tool_call>",
            "<function_calls>\n<invoke name=\"bash\">\n</invoke>\n</function_calls>",
            "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>bash<｜tool▁sep｜>{}<｜tool▁calls▁end｜>",
            "<|tool_calls_section_begin|><|tool_call_begin|>functions.bash:1<|tool_call_argument_begin|>{}<|tool_call_end|>",
            "<|tool_call_begin|>functions.bash:0<|tool_call_argument_begin|>{}<|tool_call_end|>",
            "<minimax:tool_call>\n<invoke name=\"bash\">\n<parameter name=\"c\">ls</parameter>\n</invoke>\n</minimax:tool_call>",
            "functions.bash:0{\"command\": \"ls\"}",
            "functions.mcp_db-query:12 {\"sql\": \"}\"}functions.job_list:13{}",
            "<tool_call>job_list</tool_call>",
            "<|channel|>commentary to=functions.read <|constrain|>json<|message|>{\"path\":\"a\"}<|call|>",
            "<|start|>assistant to=functions.read<|channel|>commentary json<|message|>{}",
            "<|tool_call>call:read{path:a}<tool_call|>",
            "[TOOL_CALLS]read[ARGS]{\"path\": \"a\"}",
            "<actions>\n<invoke name=\"bash\">\n<parameter name=\"c\">ls</parameter>\n</invoke>\n</actions>",
            "<x:run id=\"1\"><tool_call>{\"name\": \"bash\"}</tool_call></x:run>",
        ]
        .map(String::from),
    );
    for bar in ["｜", "｜｜", "|", "‖"] {
        let call = "<@invoke name=\"write\">\n<@parameter name=\"text\">a</@parameter>\n</@invoke>";
        let wrapped = format!("<@tool_calls>\n{call}\n</@tool_calls>");
        calls.extend([call, &wrapped].map(|c| c.replace('@', &format!("{bar}DSML{bar}"))));
    }
    calls
}

fn check(frames: &[&str], expected: bool) {
    for call in calls() {
        for frame in frames {
            let text = frame.replace("CALL", &call);
            assert_eq!(leaked_call(&text), expected, "{text}");
        }
    }
}

#[test]
fn a_call_written_as_text_is_a_leak() {
    let frames = [
        "CALL",
        "Counting now.\nCALL\n",
        "我来看看CALL",
        "The stray ` broke it. CALL",
        "Let me check the format:\r\n\r\nCALL",
        "<think>ls first</think>CALL",
        "```sh\nls\n```\nNow `ls`. CALL\nCALL",
        "CALL\nThat should list them.",
        "A <tool_call> tag failed before. Again.\nCALL",
    ];
    check(&frames, true);
}

#[test]
fn a_call_that_is_cut_off_is_a_leak() {
    for text in [
        "Counting now.\n<｜DSML｜invoke name=\"ba",
        "好的。<｜｜DSML｜｜",
        "<|DSML| calls>\n<|DSML| invoke name=\"bash\">\n<|DSML| parameter name=\"c\">wc",
        "Reading.\n<tool_call>\n",
        "写入文件。functions.write:3\n{\"content\": \"if (a) { b } else",
        "Reading <tool_call>{\"name\": \"re",
    ] {
        assert!(leaked_call(text), "{text}");
    }
}

#[test]
fn a_call_whose_start_was_swallowed_is_a_leak() {
    for text in [
        "键名对不上。\n\n</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>",
        "ls -la</｜｜DSML｜｜parameter>\n</｜｜DSML｜｜invoke>",
        "</｜DSML｜tool_calls>",
        "function<｜tool▁sep｜>bash\n```json\n{\"command\": \"ls\"}\n```",
        "functions.bash:0<|tool_call_argument_begin|>{\"command\": \"ls\"}",
        "functions.bash{\"command\": \"ls\"}",
        "npm test</parameter>\n</invoke>",
        "bash\n<arg_key>command</arg_key>\n<arg_value>ls</arg_value>\n</tool_call>",
        "analysisOpen it.assistantcommentary to=functions.read json{\"path\":\"a\"}",
    ] {
        assert!(leaked_call(text), "{text}");
    }
}

#[test]
fn json_is_a_leak_only_if_it_ends_the_reply_and_calls_a_known_tool() {
    let call = r#"{"name": "bash", "arguments": {"command": "ls"}}"#;
    for (text, expected) in [
        (call, true),
        (&format!("I'll list them.\n[{call}]"), true),
        (&format!("我来看看。{call}"), true),
        (&format!("{call}\n{call}"), true),
        ("{\n  \"tool\": \"read\",\n  \"args\": {}\n}", true),
        (
            &format!(r#"{{"tool_calls": [{{"function": {call}}}]}}"#),
            true,
        ),
        ("我来看看。bash{\"command\": \"ls\"}", true),
        ("bash{\"command\": \"ls\"} is what came back.", false),
        ("weather{\"city\": \"Oslo\"}", false),
        (&format!("```json\n{call}\n```"), false),
        (&format!("A call looks like this:\n{call}"), false),
        (&format!("{call}\nThat is the body to send."), false),
        (r#"{"name": "get_weather", "arguments": {}}"#, false),
        (r#"{"name": "bash", "version": "5.2"}"#, false),
        (
            r#"{"name": "read", "description": "Reads.", "parameters": {}}"#,
            false,
        ),
    ] {
        assert_eq!(leaked_call(text), expected, "{text}");
    }
}

#[test]
fn a_quoted_call_is_no_leak() {
    let frames = [
        "The log has:\n```xml\nCALL\n```",
        "~~~\nCALL\n~~~\nSee?",
        "````md\n```\nCALL\n```\n````",
        "Seen:\n```\nCALL",
        "A call looks like this:\n\nCALL\n\nThe provider parses it.",
        "调用格式如下：\nCALL\nCALL",
        "Let me show you an example:\nCALL",
        "<pre><code>CALL</code></pre>",
    ];
    check(&frames, false);
    for call in calls() {
        for prefix in ["> ", "    "] {
            let text = format!("Seen\n\n{call}").replace('\n', &format!("\n{prefix}"));
            assert!(!leaked_call(&text), "{text}");
        }
        assert!(!leaked_call(&format!("Seen: `{}`", call.replace('\n', ""))));
    }
}

#[test]
fn prose_about_the_markup_is_no_leak() {
    for text in [
        "Qwen wraps calls in <tool_call> and </tool_call>.",
        "<tool_call> is the tag that opens a call.",
        "<｜DSML｜invoke name=\"bash\"> 是调用的开头。",
        "It sent <tool_call>{\"name\": \"ls\"}</tool_call> and nothing ran.",
        "The parser stops at <tool_call>",
        "Search for \"<tool_call>{\" in the log",
        "The reply ended in </｜DSML｜invoke>",
        "Kimi opens a call with <|tool_call_begin|> and a name.",
        "It sent functions.bash:0{\"command\": \"ls\"} and nothing ran.",
        "Kimi 的调用编号是 functions.bash:0，后面跟着 {参数}。",
        "The error is at functions.php:12 { in the loop.",
        "<config>\n<parameter>1</parameter>\n</config>",
        "if a < b { <div>DSML</div> }",
    ] {
        assert!(!leaked_call(text), "{text}");
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn nothing_in_a_fence_is_a_leak(
        text in "(<tool_call>|<｜DSML｜|</|[<>{\"`\n 。]|\\PC){0,30}",
    ) {
        leaked_call(&text);
        let fenced = format!("~~~~~~~~\n{text}\n~~~~~~~~");
        prop_assert!(!leaked_call(&fenced));
    }
}
