//! Telling a tool call that was written as text from text that quotes one.

use std::sync::LazyLock;

use regex::Regex;

use super::unfinished::announces_action;
use crate::text::{head, tail};

/// An opening tag, with `body` where a call goes on after it and a mention would not.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?x) <(?: \ ?[|｜‖]{1,2} \ ?DSML (?:\ ?[|｜‖]{1,2} [^<>\n]{0,120})?
                   | [|｜]tool▁calls?▁begin[|｜] | tool_calls? | function_calls
                   | function=[A-Za-z0-9_.:-]+ | invoke\ name="[^<>\n]* )
           (?: \z | > (?-u:\s)* (?: \z
             | (?<body> < | \[?\{(?-u:\s)*(?:["']|\z) | [A-Za-z0-9_.-]+ (?:\n?<[a|｜]|\n\{|\() ) ) )"#,
    )
    .expect("valid pattern")
});

/// Words that introduce a sample.
static SAMPLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?x) (?i-u: example | e\.g\. | sample | such\ as | looks?\ like | like\ (?:this|so)
                    | format | syntax | markup | template | emit | \btags?\b | dsml )
             | 例如 | 示例 | 比如 | 例子 | 形如 | 这样 | 格式 | 语法 | 标签 | 标记 | 模板",
    )
    .expect("valid pattern")
});

/// The sentence that introduces a sample fits in this.
const LEAD_CHARS: usize = 160;

/// Whether `text` holds a tool call that the provider failed to take as one.
pub fn leaked_call(text: &str) -> bool {
    if memchr::memchr(b'<', text.as_bytes()).is_none() {
        return false;
    }
    let mut markdown = Markdown {
        last_backtick: text.rfind('`'),
        ..Markdown::default()
    };
    OPENING.captures_iter(text).any(|tag| {
        let start = tag.get_match().start();
        !markdown.quotes(text, start) && is_call(text, start, tag.name("body").is_some())
    })
}

fn is_call(text: &str, start: usize, has_body: bool) -> bool {
    let (before, from) = text.split_at(start);
    let lead = tail(before.trim_end(), LEAD_CHARS);
    let lead = lead.lines().next_back().unwrap_or_default();
    let starts_line = lead.is_empty() || before.trim_end_matches(' ').ends_with('\n');
    // A tag within a call shares the fate of the call's first tag.
    let inner = lead.ends_with('>') && !lead.ends_with("think>");
    let in_quotes = !starts_line && lead.ends_with(['"', '\'', '“', '‘', '「', '(', '（']);
    if inner || in_quotes || !(has_body || starts_line || lead.ends_with(['.', '。'])) {
        return false;
    }
    let introduced = !lead.ends_with(['.', '。']) && SAMPLE.is_match(lead);
    let is_sample = introduced && !announces_action(lead.trim_end_matches([':', '：']));
    !is_sample && !sentence_goes_on(from)
}

/// Whether words follow the markup on its own line.
fn sentence_goes_on(from: &str) -> bool {
    // Looking no further keeps the scan linear; a mention is short.
    let near = head(from, 2 * LEAD_CHARS);
    let line = near.lines().next().unwrap_or_default();
    let whole = line.len() < near.len() || near.len() == from.len();
    let closed = line
        .rsplit_once("</")
        .and_then(|(_, tag)| tag.split_once('>'));
    whole && closed.is_some_and(|(_, rest)| !rest.trim().is_empty() && !rest.contains('<'))
}

/// How far a text has been read, and what markdown is open there.
#[derive(Default)]
struct Markdown {
    read: usize,
    /// The character and length of an open fence.
    fence: Option<(char, usize)>,
    /// The line is a block quote, a table row or indented code.
    set_off: bool,
    in_span: bool,
    /// A backtick that nothing closes opens no span.
    last_backtick: Option<usize>,
}

impl Markdown {
    /// Whether the markdown quotes what stands at `at`, which must not move backwards.
    fn quotes(&mut self, text: &str, at: usize) -> bool {
        for (index, line) in text[self.read..at].split('\n').enumerate() {
            if index > 0 || self.read == 0 {
                self.start_line(line);
            }
            let runs = line.split(|c| c != '`').filter(|run| !run.is_empty());
            self.in_span ^= runs.count() % 2 == 1;
        }
        self.read = at;
        self.fence.is_some() || self.set_off || self.in_span && self.last_backtick > Some(at)
    }

    fn start_line(&mut self, line: &str) {
        let body = line.trim_start();
        self.in_span = false;
        self.set_off = body.starts_with(['>', '|']) || line.starts_with("    ");
        let Some(mark) = body.chars().next().filter(|c| matches!(c, '`' | '~')) else {
            return;
        };
        let info = body.trim_start_matches(mark);
        let length = body.len() - info.len();
        self.fence = match self.fence {
            None if length >= 3 && !info.contains('`') => Some((mark, length)),
            Some((open, least)) if open == mark && length >= least && info.trim().is_empty() => {
                None
            }
            unchanged => unchanged,
        };
    }
}

#[cfg(test)]
mod tests {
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
            ]
            .map(String::from),
        );
        for bar in ["｜", "｜｜", "|", "‖"] {
            let call =
                "<@invoke name=\"write\">\n<@parameter name=\"text\">a</@parameter>\n</@invoke>";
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
            "Reading <tool_call>{\"name\": \"re",
        ] {
            assert!(leaked_call(text), "{text}");
        }
    }

    #[test]
    fn a_quoted_call_is_no_leak() {
        let frames = [
            "The log has:\n```xml\nCALL\n```",
            "~~~\nCALL\n~~~\nSee?",
            "````md\n```\nCALL\n```\n````",
            "1. Seen:\n   ```\nCALL",
            "A call looks like this:\n\nCALL\n\nThe provider parses it.",
            "调用格式如下：\nCALL\nCALL",
            "Let me show you an example:\nCALL",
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
}
