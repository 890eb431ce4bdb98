//! Which files are read, and what becomes of bad ones.

use std::fs::File;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::Home;
use super::writer::{Attempt, Log, frame};
use crate::replay::log::limits::{MAX_LINE_BYTES, MAX_LOG_BYTES};
use crate::replay::log::pieces::MAX_FRAME_BYTES;
use crate::replay::log::span::UNPACKED_BYTES;

const TROUBLES: [&str; 3] = ["a 1.2 gate", "a 2.1 breaker", "a 3.1 rescue"];

fn reasons(remarks: &Value) -> Vec<&str> {
    remarks
        .as_array()
        .unwrap()
        .iter()
        .map(|remark| remark["reason"].as_str().unwrap())
        .collect()
}

#[test]
fn only_the_newest_generation_is_read_however_the_logs_are_named() {
    let home = Home::new();
    let old = home.store(&Log::troubled("a", 0));
    let new = home.store(Log::new("a", 4).ask("Hello there").answer());
    let [root, project] =
        ["", "sessions/--work--"].map(|name| home.path(name).display().to_string());
    for args in [
        &[][..],
        &[&*old, &new],
        &[&root, &project, &old, &new, &root],
    ] {
        let report = home.report(args);
        assert_eq!([&report["sessions"], &report["turns"]], [1, 1], "{args:?}");
    }
    assert_eq!(home.findings(&[&old]), TROUBLES);
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let lines = Log::troubled("a", 3).lines();
    let plain = lines.concat();
    let sorted = lines.iter().map(|line| {
        let mut event: Value = serde_json::from_str(line).unwrap();
        event.sort_all_objects();
        format!("{event:#}").replace('\n', " ") + "\n"
    });
    let saved: [(&str, Vec<u8>); 6] = [
        ("plain.jsonl", plain.clone().into()),
        ("one-frame.jsonl.zst", frame(&plain)),
        (
            "notepad.jsonl",
            format!("\u{FEFF}{}", plain.replace('\n', "\r\n\r\n")).into(),
        ),
        (
            "powershell.jsonl",
            format!("\u{FEFF}{plain}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect(),
        ),
        ("sorted.jsonl", sorted.collect::<String>().into()),
        ("unended.jsonl", plain.trim_end().into()),
    ];
    for (name, bytes) in saved {
        let home = Home::new();
        home.write(&format!("sessions/{name}"), bytes);
        assert_eq!(home.findings(&[]), TROUBLES, "{name}");
        assert_eq!(home.replay(&[]).stderr, "", "{name}");
    }
}

#[test]
fn an_emoji_split_over_two_deltas_is_one_character() {
    let mut log = Log::new("a", 0);
    log.ask("Go").attempt(Attempt {
        text: "aaabb<>cc",
        finish: "SERVER",
        ..Attempt::default()
    });
    log.call("bash", "ls", "half of one: <", false)
        .step()
        .say("Done.")
        .end("completed");
    let home = Home::new();
    let file = home.write(
        "a.jsonl",
        log.lines()
            .concat()
            .replace('<', "\\ud83d")
            .replace('>', "\\ude00"),
    );
    let report = home.report(&[&file]);
    assert_eq!(
        (&report["outputChars"], &report["damaged"]),
        (&json!(8 + 2 + 5), &json!([]))
    );
}

#[test]
fn a_torn_last_frame_or_line_keeps_all_before_it() {
    let mut log = Log::troubled("a", 4);
    log.event("turn/start", json!({ "turn": 4 }));
    for whole in [log.frames().concat(), log.lines().concat().into_bytes()] {
        for missing in 2..30 {
            let home = Home::new();
            let file = home.write("session.v4.jsonl.zstd", &whole[..whole.len() - missing]);
            assert_eq!(home.findings(&[&file]), TROUBLES);
            assert_eq!(home.replay(&[&file]).stderr, "");
        }
    }
}

#[test]
fn bad_logs_are_named_and_the_rest_go_on() {
    let home = Home::with(&[
        &Log::troubled("a", 2),
        &Log::troubled("b", 4),
        &Log::troubled("b", 5),
    ]);
    home.write("sessions/x/c/session.jsonl.zstd", "not a log");
    home.write("sessions/x/d/session.jsonl", "");
    home.write(
        "sessions/x/e/session.jsonl.zstd",
        [&frame("{}")[..4], &[0xFF; 40]].concat(),
    );
    home.write(
        "sessions/x/f/session.jsonl",
        Log::new("f", 4).lines().concat() + &"junk\n".repeat(1001),
    );
    home.write("sessions/x/notes.jsonl", "{\"note\":1}\n");

    assert_eq!(home.findings(&[]), TROUBLES);
    assert_eq!(
        reasons(&home.report(&[])["skipped"]),
        [
            "too-new",
            "not-a-log",
            "not-a-log",
            "unreadable",
            "bad-lines"
        ]
    );
    let exit = home.replay(&[]);
    assert_eq!(exit.code, 0);
    assert!(
        exit.stderr
            .contains("session.v5.jsonl.zstd: log version 5 is newer"),
        "{}",
        exit.stderr
    );
    assert!(exit.stdout.contains("Logs skipped: 5"));
}

#[test]
fn a_damaged_log_counts_as_far_as_it_goes_and_is_named() {
    let log = Log::troubled("a", 4);
    let mut lines = log.lines();
    lines.insert(2, "{\"type\":\"tool/result\",\"data\":\n".into());
    let zeroed = [log.frames().concat(), vec![0; 64]].concat();
    for (bytes, reason) in [
        (lines.concat().into_bytes(), "bad-lines"),
        (zeroed, "unreadable"),
    ] {
        let home = Home::new();
        home.write(&log.name(), bytes);
        assert_eq!(home.findings(&[]), TROUBLES);
        assert_eq!(reasons(&home.report(&[])["damaged"]), [reason]);
        assert!(home.replay(&[]).stderr.contains("read only in part"));
    }
}

#[test]
fn a_log_past_a_limit_is_refused_whole() {
    let log = Log::troubled("a", 4);
    let home = Home::new();
    let endless_line = frame(vec![b'a'; 1 << 20]).repeat((MAX_LINE_BYTES >> 20) + 1);
    home.write(
        "sessions/a.jsonl.zstd",
        [log.frames().concat(), endless_line].concat(),
    );
    let huge = home.write("sessions/b.jsonl", log.lines().concat());
    // Elsewhere a file of this size is not sparse.
    if cfg!(unix) {
        File::options()
            .write(true)
            .open(huge)
            .unwrap()
            .set_len(MAX_LOG_BYTES + 1)
            .unwrap();
        assert_eq!(
            reasons(&home.report(&[])["skipped"]),
            ["long-line", "too-large"]
        );
        assert_eq!((home.findings(&[]).len(), home.replay(&[]).code), (0, 1));
    }
    assert!(
        home.replay(&[])
            .stderr
            .contains("passes the limit of 64 MiB")
    );
}

#[test]
fn a_decompression_bomb_is_refused_far_below_the_size_limit() {
    let line = format!(
        "{{\"type\":\"other\",\"data\":\"{}\"}}\n",
        "a".repeat(4 << 20)
    );
    let home = Home::new();
    home.write(
        "sessions/a.jsonl.zstd",
        [Log::new("a", 4).frames().concat(), frame(line).repeat(200)].concat(),
    );
    assert_eq!(reasons(&home.report(&[])["skipped"]), ["too-large"]);
}

#[test]
fn a_huge_frame_among_small_ones_is_read_in_its_place() {
    let noise = |words: usize| {
        (0..words)
            .map(|n| format!("{:x}", xxhash_rust::xxh3::xxh3_64(&n.to_le_bytes())))
            .collect()
    };
    for filler in ["a".repeat(UNPACKED_BYTES), noise(MAX_FRAME_BYTES / 7)] {
        let mut log = Log::troubled("a", 4);
        log.event("other", filler.into())
            .ask("And now")
            .fall_silent()
            .end("completed");
        let home = Home::with(&[&log]);
        assert_eq!(
            (home.findings(&[]).len(), home.replay(&[]).stderr.as_str()),
            (4, "")
        );
    }
}

#[test]
fn a_log_of_many_pieces_loses_no_line_at_their_seams() {
    let mut log = Log::new("a", 0);
    for turn in 0..60 {
        log.ask("Read it")
            .call("bash", "cat a", &"x".repeat(turn * 700), false)
            .step()
            .fall_silent()
            .end("completed");
    }
    log.ask("Read more")
        .call("bash", "cat b", &"y".repeat(1 << 20), false)
        .step()
        .fall_silent()
        .end("completed");
    let plain = log.lines().concat().into_bytes();
    let cut_anywhere = plain.chunks(97).flat_map(frame).collect();
    for bytes in [log.frames().concat(), cut_anywhere, plain] {
        let home = Home::new();
        home.write(&log.name(), bytes);
        assert_eq!(
            (home.findings(&[]).len(), home.replay(&[]).stderr.as_str()),
            (61, "")
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..crate::testing::seeded() })]

    #[test]
    fn a_log_with_lines_shuffled_and_bytes_changed_still_gives_a_report(
        version in 0..=4_u64,
        swaps: [(prop::sample::Index, prop::sample::Index); 6],
        changes: [(prop::sample::Index, u8); 4],
    ) {
        let mut lines = Log::troubled("a", version).lines();
        let header = lines.remove(0);
        for (a, b) in swaps {
            let count = lines.len();
            lines.swap(a.index(count), b.index(count));
        }
        let mut bytes = lines.concat().into_bytes();
        for (at, byte) in changes {
            *at.get_mut(&mut bytes) = byte;
        }
        let home = Home::new();
        home.write("sessions/session.jsonl", [header.as_bytes(), &bytes].concat());
        let report = home.report(&[]);
        let ended: u64 = report["endings"].as_object().unwrap().values().flat_map(Value::as_u64).sum();
        prop_assert_eq!((&report["sessions"], &report["turns"]), (&json!(1), &json!(ended)));
    }
}
