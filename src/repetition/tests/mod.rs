mod healthy;
mod loops;
mod promises;
mod suspects;

use super::{Loop, LoopDetector};
use crate::model::Channel;

const MIN_REPEATS: u32 = 6;
const CHANNELS: [Channel; 2] = [Channel::Reasoning, Channel::Text];

fn scan(channel: Channel, min_repeats: u32, text: &str) -> Option<Loop> {
    LoopDetector::new(channel, min_repeats).push(&text.encode_utf16().collect::<Vec<_>>())
}

#[track_caller]
fn assert_passes(text: &str) {
    for channel in CHANNELS {
        assert_eq!(
            scan(channel, MIN_REPEATS, text),
            None,
            "{channel:?}: {text:.120}"
        );
    }
}

#[track_caller]
fn assert_cut_within(code_points: u64, text: &str) {
    for channel in CHANNELS {
        let found = scan(channel, MIN_REPEATS, text);
        assert!(
            found.is_some_and(|found| found.at <= code_points),
            "{channel:?}, {found:?}: {text:.120}"
        );
    }
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|n| line(n) + "\n").collect()
}

/// A number that looks random and is the same in every run.
fn roll(seed: usize) -> usize {
    (xxhash_rust::xxh3::xxh3_64(&(seed as u64).to_le_bytes()) >> 32) as usize
}

fn latin_word(seed: usize) -> String {
    let letter = |n| char::from(b'a' + (roll(seed * 16 + n) % 26) as u8);
    (0..4 + roll(seed) % 5).map(letter).collect()
}

fn han_word(seed: usize) -> String {
    (0..3)
        .filter_map(|n| char::from_u32(0x4E00 + (roll(seed * 16 + n) % 3000) as u32))
        .collect()
}

/// Texts of `length` code points that never repeat themselves, in Latin letters and in Han.
fn fresh(seed: usize, length: usize) -> [String; 2] {
    let text = |word: fn(usize) -> String, gap, stop| {
        let words = (1..).map(|n| word(seed * 100_000 + n) + if n % 12 == 0 { stop } else { gap });
        words
            .take(length)
            .collect::<String>()
            .chars()
            .take(length)
            .collect()
    };
    [text(latin_word, " ", ".\n"), text(han_word, "", "。\n")]
}

#[test]
fn reported_cases_get_their_expected_outcome() {
    let file: serde_json::Value = include_str!(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/testkit/cases/breaker.json"
    ))
    .parse()
    .unwrap();
    let cases = file["cases"].as_array().unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let parts = case["input"]["parts"].as_array().unwrap().iter();
        let text: String = parts
            .map(|part| {
                part["text"]
                    .as_str()
                    .unwrap()
                    .repeat(part["times"].as_u64().unwrap() as usize)
            })
            .collect();
        let channel = serde_json::from_value(case["input"]["channel"].clone()).unwrap();
        assert_eq!(
            scan(channel, MIN_REPEATS, &text).is_some(),
            case["expect"] == "break",
            "{}",
            case["id"]
        );
    }
}
