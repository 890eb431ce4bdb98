//! A SQLite store beside the logs.

use std::fs::File;
use std::time::{Duration, SystemTime};

use super::Home;
use super::writer::Log;

const STORE: &str = "sessions/.segments/sessions.sqlite";
const HOUR: Duration = Duration::from_secs(3600);

fn later() -> SystemTime {
    SystemTime::now() + HOUR
}

fn write_at(home: &Home, name: &str, time: SystemTime) -> String {
    let path = home.write(name, "SQLite format 3");
    let file = File::options().write(true).open(&path).unwrap();
    file.set_modified(time).unwrap();
    path
}

#[test]
fn a_store_that_is_newer_than_the_logs_is_named_and_the_logs_still_count() {
    for name in [STORE, "sessions/sessions.db", "sessions.sqlite"] {
        let home = Home::with(&[&Log::troubled("a", 4)]);
        let store = write_at(&home, name, later());
        let exit = home.replay(&[]);
        assert_eq!(exit.code, 0);
        assert!(exit.stdout.contains("Read 1 conversation"));
        let warning = format!("{store}: this SQLite store is newer");
        assert!(exit.stderr.contains(&warning), "{}", exit.stderr);
        assert_eq!(home.report(&[])["skipped"][0]["reason"], "sqlite-store");
    }
}

#[test]
fn the_store_is_found_once_from_the_home_and_from_a_single_log() {
    let home = Home::new();
    let log = home.store(&Log::troubled("a", 4));
    let store = write_at(&home, STORE, later());
    let whole = home.path("").display().to_string();
    for paths in [&[log.as_str()][..], &[&whole], &[&log, &whole]] {
        assert_eq!(home.replay(paths).stderr.matches(&store).count(), 1);
    }
}

#[test]
fn an_older_store_is_named_only_once_its_write_ahead_log_is_newer() {
    let home = Home::with(&[&Log::troubled("a", 4)]);
    let store = write_at(&home, STORE, SystemTime::now() - HOUR);
    assert_eq!(home.replay(&[]).stderr, "");

    write_at(&home, &format!("{STORE}-wal"), later());
    assert!(home.replay(&[]).stderr.contains(&store));
}
