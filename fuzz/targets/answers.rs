//! Replies to the gate's three questions.
#![no_main]

use dsh_backstop::guards::gate::questions::{Answered, Answers};

fn read(reply: &str) -> Answered {
    Answers::default().read(reply)
}

libfuzzer_sys::fuzz_target!(|talk: &str| {
    // No talk around the three answers hides one of them.
    let answers = "blocker=the port is taken\nruled_out=a typo\nbest_path=stop the old server";
    let answered = read(&format!("{talk}\n{answers}\n{talk}"));
    assert!(matches!(answered, Answered::Fully(_)));
    // Nor do line ends decide what counts.
    if !talk.contains('\r') {
        assert_eq!(read(&talk.replace('\n', "\r\n")), read(talk));
    }
});
