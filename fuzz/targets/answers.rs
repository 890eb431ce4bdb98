//! Replies to the gate's three questions.
#![no_main]

use dsh_backstop::guards::gate::questions::{Answers, Question};

fn missing(reply: &str) -> Vec<Question> {
    let mut answers = Answers::default();
    answers.read(reply);
    answers.missing()
}

libfuzzer_sys::fuzz_target!(|talk: &str| {
    // No talk around the three answers hides one of them.
    let answers = "blocker=the port is taken\nruled_out=a typo\nbest_path=stop the old server";
    assert_eq!(missing(&format!("{talk}\n{answers}\n{talk}")), []);
    // Nor do line ends decide what counts.
    if !talk.contains('\r') {
        assert_eq!(missing(&talk.replace('\n', "\r\n")), missing(talk));
    }
});
