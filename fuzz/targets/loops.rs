//! The loop detector, the suspect finder and the decoder of tool arguments, whose results must
//! not depend on how the stream is cut.
#![no_main]

use dsh_backstop::guards::breaker::Decoder;
use dsh_backstop::model::Channel;
use dsh_backstop::repetition::{LoopDetector, SuspectFinder};

/// Past the length at which lines of one shape are a suspect.
const MAX_UNITS: usize = 24_000;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [shape, size, copies, bytes @ ..] = input else {
        return;
    };
    let channel = [Channel::Reasoning, Channel::Text, Channel::Arguments][usize::from(shape % 3)];
    let min_repeats = [6, 2, 20, 1000][usize::from(shape >> 6)];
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

    let results = |size: usize| {
        let mut detector = LoopDetector::new(channel, min_repeats);
        let mut finder = SuspectFinder::new(channel, min_repeats);
        let mut decoder = Decoder::default();
        let (mut loops, mut suspects, mut decoded) = (Vec::new(), Vec::new(), Vec::new());
        for mut delta in units.chunks(size) {
            loops.extend(detector.push(delta));
            decoded.extend(decoder.decode(delta));
            suspects.extend(std::iter::from_fn(|| finder.next(&mut delta)));
        }
        (loops, suspects, decoded)
    };
    assert_eq!(results(usize::from(*size) + 1), results(MAX_UNITS));
});
