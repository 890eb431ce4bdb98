//! Replies to the gate's three questions.
#![no_main]

use dsh_backstop::guards::gate::questions::{Answers, Reading};

fn read(reply: &str) -> Reading {
    Answers::default().read(reply)
}

libfuzzer_sys::fuzz_target!(|talk: &str| {
    // No talk around the three answers hides one of them.
    let answers = "blocker=the port is taken\nruled_out=a typo\nbest_path=stop the old server";
    let reading = read(&format!("{talk}\n{answers}\n{talk}"));
    assert!(matches!(reading, Reading::Complete(_)));
    // Nor do line ends decide what counts.
    if !talk.contains('\r') {
        assert_eq!(read(&talk.replace('\n', "\r\n")), read(talk));
    }
});
