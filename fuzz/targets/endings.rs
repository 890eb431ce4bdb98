//! The end of a turn: leaked markup, think tags and the filter for unfinished work.
#![no_main]

use dsh_backstop::guards::rescue::{leak::leaked_call, unfinished::announces_action};
use dsh_backstop::model::ModelOutput;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Whatever a code fence holds is quoted.
    let fence = "~".repeat(3 + text.matches('~').count());
    assert!(!leaked_call(&format!("{fence}\n{text}\n{fence}")));
    // Whatever came before, a closing question hands the next move to the user.
    assert!(!announces_action(&format!("{text}\n\nShall I run it?")));
    // And a closing announcement, under a line of its own, is always picked.
    if !text.contains('`') {
        assert!(announces_action(&format!(
            "{text}\n\nIt failed.\n\nNow I'll run it again:"
        )));
    }
    if !text.contains("</think>") {
        let output = ModelOutput {
            text: format!("<think>{text}</think>Done."),
            ..ModelOutput::default()
        };
        assert_eq!((output.reasoning(), output.said()), (text.trim(), "Done."));
    }
});
