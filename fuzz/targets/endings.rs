//! The end of a turn: leaked markup, think tags, and the filters for unfinished work and false claims.
#![no_main]

use dsh_backstop::guards::rescue::claim::{claimed_work, doubted_claim};
use dsh_backstop::guards::rescue::{leak::leaked_call, unfinished::announces_action};
use dsh_backstop::model::ModelOutput;
use dsh_backstop::tools::call::{Arg, Call};
use dsh_backstop::tools::observation::{Observation, ToolResult};
use dsh_backstop::tools::work::Work;

fn run(work: &mut Work, command: &str, output: &str) {
    let call = Call::new("bash", [("command", Arg::Text(command))]);
    let result = ToolResult {
        output,
        ..ToolResult::default()
    };
    work.observe(&Observation::new(call, &result), output);
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Whatever a code fence holds is quoted.
    let fence = "~".repeat(3 + text.matches('~').count());
    assert!(!leaked_call(&format!("{fence}\n{text}\n{fence}")));
    announces_action(text);
    if !text.contains(['`', '~']) {
        // Outside a code block, a closing question hands the next move to the user.
        assert!(!announces_action(&format!("{text}\n\nShall I run it?")));
        // And a closing announcement, under a line of its own, is always picked.
        assert!(announces_action(&format!(
            "{text}\n\nIt failed.\n\nNow I'll run it again:"
        )));
    }
    // Whatever ran before, a failing run denies a claim, and what is quoted stands in the reply.
    let mut work = Work::default();
    run(&mut work, text, text);
    work.hear(text);
    run(&mut work, "npm test", "1 failed\n[exit code: 1]");
    assert!(doubted_claim("All tests pass.", &work.checks).is_some());
    assert!(doubted_claim(text, &work.checks).is_none_or(|claim| text.contains(claim.sentence)));
    assert!(claimed_work(text).is_none_or(|sentence| text.contains(sentence)));
    if !text.contains("</think>") {
        let output = ModelOutput {
            text: format!("<think>{text}</think>Done."),
            ..ModelOutput::default()
        };
        assert_eq!((output.reasoning(), output.said()), (text.trim(), "Done."));
    }
});
