//! Options, settings, and what is printed.

use jiff::Zoned;
use serde_json::json;

use super::Home;
use super::writer::{Attempt, Log, looping};
use crate::cli::since;
use crate::language::Language;

fn troubled() -> Home {
    Home::with(&[&Log::troubled("a", 4)])
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for phrase in phrases {
        assert!(words.contains(phrase), "no {phrase:?} in:\n{text}");
    }
}

#[test]
fn the_summary_gives_counts_worst_cases_and_what_it_cannot_know() {
    let exit = troubled().replay(&[]);
    assert_eq!((exit.code, exit.stderr.as_str()), (0, ""));
    assert_says(
        &exit.stdout,
        &[
            "Read 1 conversation and 3 turns. Backstop would have stepped in 3 times.",
            "completed 3 100.0%",
            "model turns gate trips loops empty endings flash 3 1 1 1",
            "characters came after the breaker would have cut",
            "(deploy); 1 more call followed a, turn 1",
            "rescue: the turn ended with nothing said a, turn 3",
            "Settings: the defaults",
            "The judge needs a model",
        ],
    );
}

#[test]
fn the_worst_loops_come_first_and_only_a_few() {
    let mut log = Log::new("a", 4);
    for copies in [1, 4, 2, 3] {
        log.ask("Go")
            .attempt(Attempt {
                reasoning: &looping().repeat(copies),
                ..Attempt::default()
            })
            .end("aborted");
    }
    let report = Home::with(&[&log]).report(&[]);
    let turns: Vec<_> = report["worst"]
        .as_array()
        .unwrap()
        .iter()
        .map(|case| &case["turn"])
        .collect();
    assert_eq!(turns, [2, 4, 3]);
}

#[test]
fn the_language_is_that_of_the_settings_else_of_the_locale() {
    let home = troubled();
    assert_says(
        &home.command(&["replay"], "zh_CN.UTF-8").stdout,
        &["共读取 1 个对话、3 个回合", "补救：回合结束时没有任何回复"],
    );
    assert_says(
        &home.command(&["replay", "--help"], "zh-CN").stdout,
        &["以 JSON 输出"],
    );
    home.write("backstop/settings.json", r#"{ "language": "en" }"#);
    assert_says(
        &home.command(&["replay"], "zh-CN").stdout,
        &["Read 1 conversation"],
    );
}

#[test]
fn conversation_text_appears_only_with_excerpts() {
    let mut log = Log::troubled("a", 4);
    log.event("session/title", json!({ "title": "Payroll" }));
    let home = Home::with(&[&log]);
    let texts = [
        "Payroll",
        "cannot open the ledger",
        "再检查一遍",
        "what matters most",
    ];
    for format in [&[][..], &["--json"]] {
        let plain = home.replay(format).stdout;
        assert!(!texts.iter().any(|text| plain.contains(text)), "{plain}");
        assert_says(
            &home.replay(&[format, &["--excerpts"]].concat()).stdout,
            &texts,
        );
    }
}

#[test]
fn an_excerpt_holds_no_secret() {
    let mut log = Log::new("a", 4);
    log.ask("Go").attempt(Attempt {
        reasoning: &"I try again with api_key=hunter2hunter2 now. ".repeat(200),
        ..Attempt::default()
    });
    let report = Home::with(&[log.end("aborted")]).report(&["--excerpts"]);
    let excerpt = report["findings"][0]["excerpt"].as_str().unwrap();
    assert!(
        excerpt.contains("api_key=***") && !excerpt.contains("hunter2"),
        "{excerpt}"
    );
}

#[test]
fn a_command_in_place_of_a_tools_name_is_not_shown() {
    let mut log = Log::new("a", 4);
    log.ask("Go");
    for _ in 0..2 {
        log.call("curl -u ada:hunter2", "", "Error: unknown tool", true)
            .step();
    }
    let report = Home::with(&[log.answer()]).report(&[]);
    assert_eq!(report["findings"][0]["guard"], "gate");
    assert_eq!(report["findings"][0].get("tool"), None);
}

#[test]
fn nothing_in_a_log_can_drive_the_terminal() {
    const HOSTILE: &str = "x\u{1b}]0;pwned\u{7}\u{9b}2J\r\u{202e}\u{7f}y";
    let mut log = Log::new(HOSTILE, 4);
    log.model = HOSTILE;
    log.event("session/title", json!({ "title": HOSTILE }))
        .ask("Go");
    log.call(HOSTILE, HOSTILE, HOSTILE, true)
        .step()
        .call(HOSTILE, HOSTILE, HOSTILE, true)
        .step();
    log.attempt(Attempt {
        reasoning: &HOSTILE.repeat(300),
        finish: "stop",
        ..Attempt::default()
    })
    .end("completed");
    let home = Home::new();
    let file = home.write("a.jsonl", log.lines().concat());
    for format in [&[][..], &["--json"], &["--since", HOSTILE]] {
        let exit = home.replay(&[format, &["--excerpts", &file, HOSTILE]].concat());
        let printed = exit.stdout + &exit.stderr;
        assert!(
            !printed.contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}'),
            "{printed:?}"
        );
    }
    assert_eq!(home.report(&[&file])["findings"][0]["session"], HOSTILE);
}

#[test]
fn since_counts_only_later_turns_and_their_conversations() {
    let mut log = Log::troubled("a", 4);
    log.time += 10 * 86_400_000;
    log.ask("Later on").fall_silent().end("completed");
    let home = Home::with(&[&log, &Log::troubled("b", 0)]);
    assert_eq!(home.findings(&["--since", "2026-09-05"]), ["a 4.1 rescue"]);
    let report = home.report(&["--since", "2026-09-05"]);
    assert_eq!(
        [&report["sessions"], &report["turns"], &report["logs"]],
        [1, 1, 2]
    );
    let none = home.replay(&["--since", "2100-01-01"]);
    assert_eq!(none.code, 0);
    assert_says(
        &none.stdout,
        &["Read 0 conversations and 0 turns since 2100-01-01 00:00."],
    );
}

#[test]
fn since_takes_spans_local_times_and_instants() {
    let now: Zoned = "2026-09-10T12:00+08:00[+08:00]".parse().unwrap();
    for (text, instant) in [
        ("7d", "2026-09-03T04:00:00Z"),
        ("2 hours ago", "2026-09-10T02:00:00Z"),
        ("2026-09-01", "2026-08-31T16:00:00Z"),
        ("2026/09/01 14:30", "2026-09-01T06:30:00Z"),
        ("2026-09-01T00:00Z", "2026-09-01T00:00:00Z"),
    ] {
        assert_eq!(
            since(text, &now, Language::En).unwrap().to_string(),
            instant,
            "{text}"
        );
    }
}

#[test]
fn guard_picks_the_guards() {
    let home = troubled();
    assert_eq!(home.findings(&["--guard", "rescue"]), ["a 3.1 rescue"]);
    assert_eq!(
        home.findings(&["--guard", "gate,breaker"]),
        home.findings(&["--guard=breaker", "--guard=gate"])
    );
    assert_says(
        &home.replay(&["--guard", "breaker"]).stdout,
        &["model turns loops flash 3 1"],
    );
}

#[test]
fn saved_thresholds_apply_but_a_guard_that_is_off_is_still_replayed() {
    let home = troubled();
    let saved = r#"{ "enabled": false, "gate": { "failureThreshold": 5, "repeatThreshold": 5 }, "rescue": { "enabled": false } }"#;
    let file = home.write("backstop/settings.json", saved);
    assert_eq!(home.findings(&[]), ["a 2.1 breaker", "a 3.1 rescue"]);
    assert_says(&home.replay(&[]).stdout, &[&file]);
}

#[test]
fn a_saved_file_with_errors_is_read_as_the_plugin_reads_it() {
    let home = troubled();
    let quiet = r#""rescue": { "minReasoningChars": "500" }"#;
    home.write("backstop/settings.json.last-good", format!("{{ {quiet} }}"));
    for (text, said) in [
        (
            format!(r#"{{ "gaet": {{}}, {quiet} }}"#),
            "gaet: unknown key",
        ),
        ("{ broken".into(), "keeping the last good settings"),
    ] {
        home.write("backstop/settings.json", &text);
        assert_says(&home.replay(&[]).stderr, &[said]);
        assert!(
            !home
                .findings(&[])
                .iter()
                .any(|finding| finding.ends_with("rescue"))
        );
    }
}

#[test]
fn a_settings_file_replaces_the_saved_one_switches_and_all() {
    let home = troubled();
    home.write("backstop/settings.json", "{ broken");
    let file = home.write(
        "try.json",
        "\u{FEFF}{ rescue: { minReasoningChars: 500 }, breaker: { enabled: false }, } // try",
    );
    assert_eq!(home.findings(&["--settings", &file]), ["a 1.2 gate"]);
}

#[test]
fn misuse_exits_with_2_and_names_the_cause() {
    let home = troubled();
    let file = home.write("try.json", r#"{ "gate": { "failureThreshold": 0 } }"#);
    for (args, cause) in [
        (
            &["--settings", &file][..],
            "gate.failureThreshold: must be a whole number",
        ),
        (
            &["--settings", "missing.json"],
            "missing.json: cannot be read",
        ),
        (&["--since", "soon"], "such as 7d"),
        (&["--guard", "judge"], "the judge needs a model"),
        (&["--jsno"], "--json"),
    ] {
        let exit = home.replay(args);
        assert_eq!((exit.code, exit.stdout.as_str()), (2, ""));
        assert_says(&exit.stderr, &[cause]);
    }
    assert_eq!(home.command(&[], "en").code, 2);
}

#[test]
fn no_logs_says_where_it_looked_and_that_sqlite_is_not_read() {
    let home = Home::new();
    for _ in 0..2 {
        let exit = home.replay(&[]);
        assert_eq!((exit.code, exit.stdout.as_str()), (1, ""));
        assert_says(
            &exit.stderr,
            &[
                home.path("sessions").to_str().unwrap(),
                "SQLite store is not read",
            ],
        );
        assert_eq!(home.report(&[])["sessions"], 0);
        home.write("sessions/sessions.db", "SQLite format 3");
    }
}

#[test]
fn a_missing_path_is_named_and_fails_the_run_after_the_rest_is_read() {
    let home = troubled();
    let exit = home.replay(&["no-such-folder", home.path("sessions").to_str().unwrap()]);
    assert_eq!(exit.code, 1);
    assert_says(&exit.stderr, &["no-such-folder: no such file or folder"]);
    assert_says(&exit.stdout, &["Read 1 conversation"]);
}
