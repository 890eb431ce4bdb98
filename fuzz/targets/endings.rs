//! The end of a turn: leaked markup, think tags and the filter for unfinished work.
#![no_main]

use dsh_backstop::guard::Reply;
use dsh_backstop::rescue::{leak::leaked_call, unfinished::announces_action};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let reply = Reply {
        text: text.into(),
        ..Reply::default()
    };
    for part in [text, reply.said(), reply.thought()] {
        assert!(!leaked_call(part) || part.contains(['<', '＜']));
        assert!(!announces_action(part) || !part.trim().is_empty());
    }
});
