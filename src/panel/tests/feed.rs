use std::fs::{self, OpenOptions};
use std::io::Write;
use std::ops::Range;

use jiff::Timestamp;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::Host;
use crate::audit::index::CHUNK_BYTES;
use crate::audit::recent::MAX_KEPT;
use crate::decision::Followed;
use crate::language::Language;

const FILE: &str = "audit.jsonl";

/// A rescue in turn `n` at second `n`, but for `fields`.
fn record(n: u32, fields: Value) -> Value {
    let mut record = json!({
        "version": 1, "time": Timestamp::from_second(n.into()).unwrap(), "session": "a",
        "turn": n, "step": 1, "guard": "rescue", "action": "steer", "reason": "silence", "dryRun": false,
    });
    record
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    record
}

fn lines(turns: Range<u32>) -> String {
    turns
        .map(|n| format!("{}\n", record(n, json!({}))))
        .collect()
}

fn turns(rows: &Value) -> Vec<u64> {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row["turn"].as_u64().unwrap())
        .collect()
}

impl Host {
    fn append(&self, text: impl AsRef<[u8]>) {
        let file = OpenOptions::new()
            .append(true)
            .create(true)
            .open(self.path(FILE));
        file.unwrap().write_all(text.as_ref()).unwrap();
    }

    pub(super) fn append_record(&self, n: u32, fields: Value) {
        self.append(format!("{}\n", record(n, fields)));
    }

    fn decide(&mut self, n: u32, fix: &str) {
        let fields = json!({ "time": self.engine.stamp(), "text": { "fix": fix } });
        let record = serde_json::from_value(record(n, fields)).unwrap();
        self.engine.record(record, Language::En);
    }

    /// Polls as the page does, until nothing older is left to read.
    pub(super) fn feed(&mut self, filter: Value) -> Value {
        let mut cursor = Value::Null;
        loop {
            let mut poll = self.call(
                "feed",
                json!({ "filter": filter, "limit": 5, "cursor": cursor }),
            )["value"]
                .take();
            if poll["partial"] == false {
                return poll["data"].take();
            }
            cursor = poll["cursor"].take();
        }
    }

    fn export(&mut self, format: &str) -> String {
        let (mut text, mut before) = (String::new(), Value::Null);
        loop {
            let mut piece = self.call(
                "exportFeed",
                json!({ "filter": {}, "format": format, "before": before }),
            );
            text += piece["value"]["text"].as_str().unwrap();
            before = piece["value"]["next"].take();
            if piece["value"]["done"] == true {
                return text;
            }
        }
    }
}

#[test]
fn the_first_look_reads_only_the_newest_lines_and_later_ones_read_the_rest() {
    let mut host = Host::new(json!({}));
    host.write("audit.jsonl.9", lines(0..3000));
    host.write("audit.jsonl.10", lines(3000..6000));
    host.write(FILE, lines(6000..9000));
    let first = host.call("feed", json!({ "filter": {}, "limit": 2 }))["value"].take();
    assert_eq!(
        (turns(&first["data"]["rows"]), &first["partial"]),
        (vec![8999, 8998], &json!(true))
    );
    assert!(first["data"]["matched"].as_u64().unwrap() * (lines(0..1).len() as u64) < CHUNK_BYTES);
    assert_eq!(host.feed(json!({}))["matched"], 9000);
    let mut host = host.twin();
    assert_eq!(
        turns(&serde_json::from_str(&host.export("json")).unwrap()),
        (0..9000).rev().collect::<Vec<_>>()
    );
}

#[test]
fn a_poll_brings_nothing_until_some_process_decides() {
    let mut host = Host::new(json!({}));
    let cursor = host.call("feed", json!({ "filter": {}, "limit": 5 }))["value"]["cursor"].take();
    let request = json!({ "filter": {}, "limit": 5, "cursor": cursor });
    assert_eq!(
        host.call("feed", request.clone())["value"]["data"],
        Value::Null
    );
    host.twin().decide(7, "");
    assert_eq!(
        turns(&host.call("feed", request)["value"]["data"]["rows"]),
        [7]
    );
}

#[test]
fn the_feed_follows_a_rotation_a_rewrite_and_a_deletion() {
    let mut host = Host::new(json!({}));
    let shown = |host: &mut Host| turns(&host.feed(json!({}))["rows"]);
    host.append(lines(0..2));
    assert_eq!(shown(&mut host), [1, 0]);
    host.append(lines(2..3));
    fs::rename(host.path(FILE), host.path("audit.jsonl.1")).unwrap();
    host.append(lines(3..4));
    assert_eq!(shown(&mut host), [3, 2, 1, 0]);
    host.write("audit.jsonl.1", lines(0..1) + &lines(5..7));
    assert_eq!(shown(&mut host), [6, 5, 3, 0]);
    fs::remove_file(host.path("audit.jsonl.1")).unwrap();
    host.write(FILE, "");
    assert!(shown(&mut host).is_empty());
}

#[test]
fn a_copy_that_is_named_like_an_archive_is_not_counted_again() {
    let mut host = Host::new(json!({}));
    host.write("audit.jsonl.1", lines(0..2));
    host.write("audit.jsonl.2", lines(0..2));
    host.write("audit.jsonl.3", lines(2..3));
    host.append(lines(2..4));
    let feed = host.feed(json!({}));
    assert_eq!(
        (turns(&feed["rows"]), &feed["matched"]),
        (vec![3, 2, 1, 0], &json!(4))
    );
}

#[cfg(unix)]
#[test]
fn an_archive_that_is_a_link_is_read() {
    let mut host = Host::new(json!({}));
    host.write("moved", lines(0..2));
    std::os::unix::fs::symlink("moved", host.path("audit.jsonl.1")).unwrap();
    assert_eq!(host.feed(json!({}))["matched"], 2);
}

#[test]
fn an_open_overview_learns_that_a_file_cannot_be_read() {
    let mut host = Host::new(json!({}));
    let cursor = host.call("summary", json!({ "edges": [] }))["value"]["cursor"].take();
    fs::create_dir(host.path(FILE)).unwrap();
    let poll = host.call("summary", json!({ "edges": [], "cursor": cursor }));
    assert!(poll["value"]["data"]["unreadable"][0].is_string());
}

#[test]
fn lines_that_are_no_record_are_counted_and_passed_over() {
    let mut host = Host::new(json!({}));
    let [newer, last] = [record(1, json!({ "version": 2 })), record(2, json!({}))];
    let giant = "x".repeat(2 * CHUNK_BYTES as usize);
    host.append(format!(
        "\u{feff}{}\r\n\r\n{{\"torn\n{newer}\n{giant}\n{last}",
        record(0, json!({}))
    ));
    let feed = host.feed(json!({}));
    assert_eq!(turns(&feed["rows"]), [2, 0]);
    assert!(feed["skipped"].as_u64().unwrap() >= 2);
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_the_rest_still_shows() {
    let mut host = Host::new(json!({}));
    host.append(lines(0..1));
    fs::create_dir(host.path("audit.followed.jsonl")).unwrap();
    let feed = host.feed(json!({}));
    assert_eq!(turns(&feed["rows"]), [0]);
    let summary = host.call("summary", json!({ "edges": [] }))["value"]["data"].take();
    let named = summary["unreadable"][0].as_str().unwrap();
    assert!(named.ends_with("audit.followed.jsonl: it is not a file"));
}

#[test]
fn filters_go_by_guard_outcome_and_conversation() {
    let mut host = Host::new(json!({}));
    let fields = [
        json!({}),
        json!({ "session": "b", "dryRun": true }),
        json!({ "guard": "gate", "action": "deny" }),
        json!({ "guard": "judge", "action": "pass", "dryRun": true }),
    ];
    (0..)
        .zip(fields)
        .for_each(|(n, fields)| host.append(format!("{}\n", record(n, fields))));
    for (filter, expected) in [
        (json!({ "guard": "rescue" }), vec![1, 0]),
        (json!({ "guard": "rescue", "session": "a" }), vec![0]),
        (json!({ "kind": "intervened" }), vec![0]),
        (json!({ "kind": "dry-run" }), vec![1]),
        (json!({ "kind": "deny" }), vec![2]),
    ] {
        assert_eq!(
            turns(&host.feed(filter.clone())["rows"]),
            expected,
            "{filter}"
        );
    }
    assert_eq!(
        host.feed(json!({}))["tally"],
        json!({ "enforced": 1, "dryRun": 1 })
    );
}

#[test]
fn giving_up_that_fails_the_turn_counts_and_is_filtered_as_ending_it() {
    let mut host = Host::new(json!({}));
    for (n, ends_turn) in [(1, false), (2, true)] {
        let fields = json!({ "guard": "rescue", "action": "give-up", "reason": "silence", "dryRun": false, "endsTurn": ends_turn });
        host.append_record(n, fields);
    }
    assert_eq!(host.feed(json!({}))["tally"]["enforced"], 1);
    for (kind, turn) in [("intervened", 2), ("halt", 2), ("give-up", 1)] {
        let rows = &host.feed(json!({ "kind": kind }))["rows"];
        assert_eq!(turns(rows), [turn], "{kind}");
    }
}

#[test]
fn the_summary_counts_what_falls_between_its_edges() {
    let mut host = Host::new(json!({}));
    let verdict = |action: &str, total: u32| {
        json!({
            "session": "b", "guard": "judge", "action": action, "dryRun": true, "total": total,
            "route": null, "effort": null, "finish": "stop", "calls": 2, "tokens": { "input": 100, "output": 7 }, "durationMs": 30,
        })
    };
    host.append(lines(9..12));
    for (n, fields) in [
        (20, verdict("pass", 100)),
        (29, verdict("rework", 59)),
        (30, verdict("pass", 80)),
    ] {
        host.append(format!("{}\n", record(n, fields)));
    }
    let summary =
        host.call("summary", json!({ "edges": [10_000, 20_000, 30_000] }))["value"]["data"].take();
    assert_eq!(
        summary["buckets"],
        json!([{ "rescue": { "enforced": 2, "dryRun": 0 } }, { "judge": { "enforced": 0, "dryRun": 1 } }])
    );
    let scores = &summary["scores"];
    assert_eq!(
        [
            &scores[5]["failed"],
            &scores[8]["passed"],
            &scores[9]["passed"]
        ],
        [1, 0, 1]
    );
    assert_eq!(
        summary["sideCalls"]["total"],
        json!({ "calls": 4, "inputTokens": 200, "outputTokens": 14, "estimated": false, "durationMs": 60 })
    );
    assert_eq!(summary["sessions"], json!(["b", "a"]));
}

#[test]
fn conversation_text_reaches_no_file_unless_audit_text_is_on() {
    for audit_text in [false, true] {
        let mut host = Host::new(json!({ "auditText": audit_text }));
        host.decide(1, "私密");
        assert_eq!(host.feed(json!({}))["rows"][0]["text"]["fix"], "私密");
        for kept in [
            host.read(FILE),
            host.export("csv"),
            host.export("json"),
            host.twin().feed(json!({})).to_string(),
        ] {
            assert_eq!(kept.contains("私密"), audit_text, "{kept}");
        }
    }
}

#[test]
fn without_an_audit_file_the_feed_shows_the_latest_decisions_from_memory() {
    for (audit_file, faults) in [("", 0), ("backstop", 1)] {
        let mut host = Host::new(json!({ "auditFile": audit_file }));
        (0..MAX_KEPT as u32 + 5).for_each(|n| host.decide(n, "x"));
        let feed = host.feed(json!({}));
        assert_eq!(
            (&feed["matched"], &feed["rows"][0]["text"]["fix"]),
            (&json!(MAX_KEPT), &json!("x"))
        );
        assert_eq!(host.settings()["faults"].as_array().unwrap().len(), faults);
    }
}

#[test]
fn the_csv_opens_as_utf8_and_holds_no_formula() {
    let mut host = Host::new(json!({ "auditText": true }));
    let cells = [
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("＝1", "'＝1"),
        ("a;+1\n-2", "a;'+1\n'-2"),
        ("说 \"好\", a-b", "说 \"好\", a-b"),
    ];
    (0..).zip(cells).for_each(|(n, (fix, _))| {
        host.append(format!(
            "{}\n",
            record(n, json!({ "text": { "fix": fix } }))
        ))
    });
    let text = host.export("csv");
    assert!(text.starts_with("\u{feff}time,session,") && text.ends_with("\r\n"));
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let column = reader.headers().unwrap().iter().position(|e| e == "fix");
    let fixes: Vec<_> = (reader.into_records())
        .map(|row| row.unwrap()[column.unwrap()].to_owned())
        .collect();
    assert!(
        fixes.iter().rev().eq(cells.iter().map(|(_, safe)| safe)),
        "{fixes:?}"
    );
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn however_a_file_is_cut_between_polls_each_line_shows_once(mut cuts in proptest::collection::vec(0..600_usize, 0..5)) {
        let (mut host, text) = (Host::new(json!({})), lines(0..5));
        cuts.extend([0, text.len()]);
        cuts.sort_unstable();
        for pair in cuts.windows(2) {
            host.append(&text[pair[0]..pair[1]]);
            host.feed(json!({}));
        }
        let feed = host.feed(json!({}));
        prop_assert_eq!((turns(&feed["rows"]), &feed["matched"], &feed["skipped"]), (vec![4, 3, 2, 1, 0], &json!(5), &json!(0)));
    }
}

#[test]
fn a_poll_brings_a_record_that_ends_like_the_one_before() {
    let mut host = Host::new(json!({}));
    let line = |n| format!("{}\n", record(n, json!({ "model": "m".repeat(200) })));
    host.append(line(1));
    let cursor = host.call("feed", json!({ "filter": {}, "limit": 5 }))["value"]["cursor"].take();
    host.append(line(2));
    let poll = host.call(
        "feed",
        json!({ "filter": {}, "limit": 5, "cursor": cursor }),
    );
    assert_eq!(turns(&poll["value"]["data"]["rows"]), [2, 1]);
}

#[test]
fn what_followed_reaches_an_open_feed_from_any_process_and_with_no_audit_file() {
    let mut host = Host::new(json!({}));
    host.append_record(1, json!({}));
    let mut first = host.call("feed", json!({ "filter": {}, "limit": 1 }))["value"].take();
    assert_eq!(first["data"]["rows"][0]["followed"], "not-known");
    host.twin()
        .engine
        .record_sequel("a", Timestamp::from_second(1).unwrap(), Followed::CameBack);
    let next = host.call(
        "feed",
        json!({ "filter": {}, "limit": 1, "cursor": first["cursor"].take() }),
    );
    assert_eq!(next["value"]["data"]["rows"][0]["followed"], "came-back");

    let mut host = Host::new(json!({ "auditFile": "" }));
    host.decide(1, "");
    let time = serde_json::from_value(host.feed(json!({}))["rows"][0]["time"].take()).unwrap();
    host.engine.record_sequel("a", time, Followed::WentOn);
    assert_eq!(host.feed(json!({}))["rows"][0]["followed"], "went-on");
}
