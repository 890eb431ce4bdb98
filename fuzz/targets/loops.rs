//! The loop detector, whose verdict must not depend on how the stream is cut.
#![no_main]

use dsh_backstop::model::Channel;
use dsh_backstop::repetition::{Bar, LoopDetector};

/// Past the longest repetition that the detector ever lets by.
const MAX_UNITS: usize = 24_000;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [shape, size, copies, bytes @ ..] = input else {
        return;
    };
    let channel = [Channel::Reasoning, Channel::Text][usize::from(shape & 1)];
    let bar = Bar {
        min_repeats: [6, 2, 20, 1000][usize::from(shape >> 1 & 3)],
        cuts: u32::from(shape >> 3 & 3),
    };
    // Raw pairs of bytes are how lone surrogates get in.
    let period: Vec<u16> = match str::from_utf8(bytes) {
        Ok(text) => text.encode_utf16().collect(),
        Err(_) => bytes
            .as_chunks()
            .0
            .iter()
            .map(|&pair| u16::from_le_bytes(pair))
            .collect(),
    };
    let mut units = period.repeat(usize::from(*copies) + 1);
    units.truncate(MAX_UNITS);

    let whole = LoopDetector::new(channel, bar).push(&units);
    let mut detector = LoopDetector::new(channel, bar);
    let in_pieces = units
        .chunks(usize::from(*size) + 1)
        .find_map(|delta| detector.push(delta));
    assert_eq!(in_pieces, whole);
});
