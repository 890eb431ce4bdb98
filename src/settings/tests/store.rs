use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::files::replacement::clear_abandoned;
use crate::files::with_suffix;
use crate::language::Language;
use crate::settings::Settings;
use crate::settings::config::Config;
use crate::settings::store::Store;

const TORN: &str = r#"{"debug": fal"#;

struct Home(TempDir, Store);

impl Home {
    fn new(config: Value) -> Self {
        let home = TempDir::new().unwrap();
        fs::create_dir(home.path().join("backstop")).unwrap();
        let store = Store::new(Config::read(&config), home.path());
        Self(home, store)
    }

    fn file(&self) -> PathBuf {
        self.1.path().unwrap().to_owned()
    }

    /// Whether the file has issues.
    fn save(&mut self, bytes: impl AsRef<[u8]>) -> bool {
        fs::write(self.file(), bytes).unwrap();
        self.1.refresh();
        !self.1.issues().is_empty()
    }

    /// Another process with the same home, or this one after a restart.
    fn twin(&self) -> Store {
        let mut store = Store::new(self.1.base().clone(), self.0.path());
        store.refresh();
        store
    }

    fn last_good(&self) -> Option<String> {
        fs::read_to_string(with_suffix(&self.file(), "last-good")).ok()
    }

    fn warning(&self) -> String {
        self.1.warning(Language::En).unwrap()
    }
}

/// Whether the judge runs, and whether second opinions are asked.
fn side_calls(store: &Store) -> (bool, bool) {
    (
        store.current().judge.enabled,
        store.current().second_opinion,
    )
}

#[test]
fn the_file_wins_key_by_key_and_its_removal_restores_the_config() {
    let mut home = Home::new(json!({ "gate": { "strict": true, "repeatThreshold": 5 } }));
    assert!(!home.save(r#"{"version": 1, "gate": {"repeatThreshold": 3.0}}"#));
    let gate = &home.1.current().gate;
    assert_eq!((gate.strict, gate.repeat_threshold), (true, 3));

    fs::remove_file(home.1.path().unwrap()).unwrap();
    home.1.refresh();
    assert_eq!(home.1.current().gate.repeat_threshold, 5);
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let text = "\u{FEFF}{\r\n  // 注释\r\n  \"rescue\": { \"steerText\": \"继续\", },\r\n}\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let mut home = Home::new(json!({}));
        assert!(!home.save(bytes));
        assert_eq!(home.1.current().rescue.steer_text.as_deref(), Some("继续"));
    }
}

#[test]
fn a_bare_word_is_read_as_if_it_had_quotes() {
    let mut home = Home::new(json!({}));
    assert!(!home.save(
        "{ judge: off // 不评审: off,\n secondOpinion: no, language: zh-CN, debug: True,
           breaker: dry-run, gate: { strict: 开启, allowlist: [read, note_pad] },
           rescue: { steerText: 'a: b, c' } }"
    ));
    let quoted = json!({
        "judge": false, "secondOpinion": false, "language": "zh", "debug": true, "breaker": "dry-run",
        "gate": { "strict": true, "allowlist": "read note_pad" }, "rescue.steerText": "a: b, c",
    });
    assert_eq!(*home.1.current(), Settings::from_config(&quoted).unwrap());

    for (unclear, place) in [
        (
            r#"{"judge": {"criteria": [Be brief]}}"#,
            "line 1, column 25",
        ),
        (r#"{"debug": on, "judge": None}"#, "line 1, column 24"),
        ("{\"debug\": on,\n\"judge\": not now}", "line 2, column 10"),
    ] {
        assert!(home.save(unclear));
        assert!(home.warning().contains(place), "{}", home.warning());
    }
}

#[test]
fn a_file_that_cannot_be_parsed_leaves_the_last_good_settings_through_a_restart() {
    let deep = "[".repeat(100_000);
    let large = " ".repeat(2 << 20);
    for (bytes, cause) in [
        (TORN.as_bytes(), "line 1"),
        (b"", "empty"),
        (b"{\"x\": \"\xB4\xF3\xB8\xC5\"}", "not UTF-8"),
        (br#"{"version": 2}"#, "format 2"),
        (deep.as_bytes(), "depth"),
        (large.as_bytes(), "larger than 1 MiB"),
    ] {
        let mut home = Home::new(json!({}));
        home.save(r#"{"debug": true, "secondOpinion": false}"#);
        let good = home.1.current().clone();
        assert!(home.save(bytes));
        let warning = home.warning();
        assert!(
            warning.starts_with("keeping the last good") && warning.contains(cause),
            "{warning}"
        );
        assert_eq!([home.1.current(), home.twin().current()], [&good; 2]);
    }
}

#[test]
fn with_no_last_good_settings_no_side_call_is_made_until_the_file_is_mended() {
    let mut home = Home::new(json!({ "gate": { "strict": true } }));
    home.save("{}");
    fs::remove_file(home.file()).unwrap();
    home.1.refresh();
    home.save(TORN);
    assert_eq!(
        [side_calls(&home.1), side_calls(&home.twin())],
        [(false, false); 2]
    );
    assert!(home.1.current().gate.strict && home.warning().contains("no side call"));
    home.save("{}");
    assert_eq!(side_calls(&home.1), (true, true));
}

#[test]
fn the_last_good_settings_are_the_latest_that_any_process_saw() {
    let mut home = Home::new(json!({}));
    home.save("{}");
    fs::write(home.file(), r#"{"judge": false}"#).unwrap();
    home.twin();
    home.save(TORN);
    assert_eq!(side_calls(&home.1), (false, true));
}

#[test]
fn where_no_copy_can_be_written_memory_holds_the_last_good_settings() {
    let mut home = Home::new(json!({}));
    fs::create_dir(home.0.path().join("backstop/settings.json.last-good")).unwrap();
    home.save(r#"{"debug": true}"#);
    home.save(TORN);
    assert!(home.1.current().debug);
    assert_eq!(side_calls(&home.twin()), (false, false));
}

#[test]
fn every_valid_key_applies_whatever_else_is_wrong() {
    for (wrong, cause) in [
        (r#""gaet": {"strict": false}"#, "did you mean gate?"),
        (r#""gate": {"failureThreshold": 0}"#, "1 or more"),
        (r#""notifications": {"enabled": false}"#, "unknown key"),
        (
            r#""judge": {"enabeld": true, "dryrun": false}"#,
            "unknown key",
        ),
        (
            r#""auditFile": "/elsewhere""#,
            "auditFile: a file path can only",
        ),
        (
            r#""judge": {"criteriaFile": "x"}"#,
            "judge.criteriaFile: a file path can only",
        ),
    ] {
        let mut home = Home::new(json!({}));
        assert!(home.save(format!(r#"{{{wrong}, "debug": true}}"#)));
        assert_eq!(
            *home.1.current(),
            Settings {
                debug: true,
                ..Settings::default()
            },
            "{wrong}"
        );
        let warning = home.warning();
        assert!(
            warning.starts_with("applying every valid key, because") && warning.contains(cause),
            "{warning}"
        );
    }
}

#[test]
fn while_there_is_a_flaw_each_wrong_or_missing_key_keeps_its_last_good_value() {
    let good = r#"{"breaker": {"maxCuts": 1}, "judge": {"enabled": false, "criteria": ["Rhyme", {"text": "Scan", "enabled": false}]}}"#;
    for (right, wrong) in [
        (": 1", ": 99"),
        ("maxCuts", "maxCust"),
        ("text", "txet"),
        (r#""Scan", "enabled""#, r#""Scan", "enabeld""#),
        (r#""enabled": false, "#, r#""running": false, "#),
        (r#"false, "criteria""#, r#"false}, "criteria": {"criteria""#),
        ("judge", "reviewer"),
    ] {
        let mut home = Home::new(json!({}));
        home.save(good);
        let (mut expected, copy) = (home.1.current().clone(), home.last_good());
        expected.debug = true;
        assert!(
            home.save(
                good.replace(right, wrong)
                    .replacen('{', "{debug: true, ", 1)
            )
        );
        assert_eq!(
            [home.1.current(), home.twin().current()],
            [&expected; 2],
            "{wrong}"
        );
        assert!(home.warning().contains("keeping the earlier value of"));
        assert_eq!(home.last_good(), copy);

        home.save("{}");
        assert_eq!(*home.1.current(), Settings::default());
    }
}

#[test]
fn a_copy_is_forgotten_by_a_start_that_finds_no_file() {
    let mut home = Home::new(json!({}));
    home.save(r#"{"breaker": {"maxCuts": 1}}"#);
    fs::remove_file(home.file()).unwrap();
    home.twin();
    assert_eq!(home.last_good(), None);
    fs::write(home.file(), r#"{"breaker": 7}"#).unwrap();
    assert_eq!(*home.twin().current(), Settings::default());
}

#[test]
fn a_copy_outlasts_a_flawed_file_that_an_editor_renamed_into_place_while_no_dsh_ran() {
    for text in [r#"{"opinion": false}"#, "", TORN] {
        let mut home = Home::new(json!({}));
        home.save(r#"{"secondOpinion": false}"#);
        let copy = with_suffix(&home.file(), "last-good");
        let copy = fs::File::options().write(true).open(copy);
        copy.unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        let draft = with_suffix(&home.file(), "new");
        fs::write(&draft, text).unwrap();
        fs::rename(draft, home.file()).unwrap();
        assert_eq!(side_calls(&home.twin()), (true, false), "{text}");
        assert!(home.last_good().is_some(), "{text}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_to_nothing_is_no_deleted_file() {
    use std::os::unix::fs::symlink;
    let mut home = Home::new(json!({}));
    home.save(r#"{"secondOpinion": false}"#);
    let gone = home.0.path().join("gone");
    fs::remove_file(home.file()).unwrap();
    symlink(&gone, home.file()).unwrap();
    let store = home.twin();
    assert_eq!(side_calls(&store), (true, false));
    let warning = store.warning(Language::Zh).unwrap();
    assert!(
        warning.contains(&format!("{} 不存在", gone.display())),
        "{warning}"
    );

    let folder = home.0.path().join("backstop");
    fs::remove_dir_all(&folder).unwrap();
    symlink(&gone, folder).unwrap();
    assert_eq!(side_calls(&home.twin()), (false, false));
}

#[test]
fn a_copy_outlasts_any_flawed_file_that_a_running_dsh_saw_take_its_place() {
    let mut home = Home::new(json!({}));
    home.save(r#"{"judge": false}"#);
    fs::remove_file(home.file()).unwrap();
    home.save(r#"{"jdg": false}"#);
    assert_eq!(side_calls(&home.twin()), (false, true));
}

#[test]
fn a_mistyped_opt_out_costs_nothing_even_if_the_file_then_tears() {
    for (text, expected) in [
        (r#"{"judge": {"enabled": "flase"}}"#, (false, true)),
        (r#"{"judge": {"enable": false}}"#, (false, true)),
        (r#"{"judge": {"disabled": true}}"#, (false, true)),
        (r#"{"judge": {"mode": "off"}}"#, (false, true)),
        (r#"{"jugde": {"enabled": false}}"#, (false, true)),
        (r#"{"judge": "never"}"#, (false, true)),
        (r#"{"config": {"judge": false}}"#, (false, true)),
        (
            r#"{"gate": {"strict": true, "judge": {"enabled": false}}}"#,
            (false, true),
        ),
        (r#"{"second_opinion": false}"#, (true, false)),
        (r#"{"gate": {"secondOpinion": false}}"#, (true, false)),
        (r#"{"Enabled": false}"#, (false, false)),
    ] {
        let mut home = Home::new(json!({}));
        home.save(text);
        assert_eq!(side_calls(&home.1), expected, "{text}");
        assert!(home.warning().contains("off until the file is mended"));
        home.save(TORN);
        assert_eq!(side_calls(&home.twin()), (false, false), "{text}");
    }
}

#[test]
fn only_our_own_abandoned_temporary_files_are_cleared_away() {
    let home = Home::new(json!({}));
    let an_hour_ago = SystemTime::now() - Duration::from_secs(3600);
    for (name, modified, stays) in [
        (".tmpAb12Cd.backstop-tmp", an_hour_ago, false),
        (".tmpAb12Cd", an_hour_ago, true),
        (".tmpEf34Gh.backstop-tmp", SystemTime::now(), true),
        (".tmp-notes-of-mine", an_hour_ago, true),
        ("settings.json.Ab12Cd.bak", an_hour_ago, true),
    ] {
        let path = home.file().with_file_name(name);
        fs::File::create(&path)
            .unwrap()
            .set_modified(modified)
            .unwrap();
        clear_abandoned(&home.file());
        assert_eq!(path.exists(), stays, "{name}");
    }
}
