//! Replies to the gate's three questions, a message for each NUL-separated part.
#![no_main]

use dsh_backstop::gate::questions::Answers;

libfuzzer_sys::fuzz_target!(|replies: &str| {
    let mut answers = Answers::default();
    for reply in replies.split('\0') {
        let before = answers.missing();
        answers.read(reply);
        assert!(answers.missing().iter().all(|open| before.contains(open)));
    }
});
