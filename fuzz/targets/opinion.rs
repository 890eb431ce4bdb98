//! What a model may answer when it is asked for a second opinion.
#![no_main]

use dsh_backstop::side_call::opinion::Verdicts;

libfuzzer_sys::fuzz_target!(|reply: &str| {
    for verdicts in [Verdicts::Run, Verdicts::Ending] {
        let reason = verdicts.read(reply).and_then(|verdict| verdict.reason);
        assert!(
            reason.is_none_or(|reason| !reason.contains('\n') && reason.chars().count() < 1_000)
        );
        // Whatever was said before, a closing verdict stands. An unclosed think tag would hide it.
        if !reply.contains('<') {
            for steps_in in [false, true] {
                let closed = format!("{reply}\nverdict={}", verdicts.word(steps_in));
                assert_eq!(verdicts.read(&closed).map(|it| it.steps_in), Some(steps_in));
            }
        }
    }
});
