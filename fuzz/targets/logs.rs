//! A session log, plain or packed, through the whole of `dsh-backstop replay`.
#![no_main]

use std::sync::LazyLock;

use dsh_backstop::cli;
use tempfile::TempDir;

static HOME: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

libfuzzer_sys::fuzz_target!(|log: &[u8]| {
    let file = HOME.path().join("session.jsonl");
    std::fs::write(&file, log).unwrap();
    let as_json = log.len().is_multiple_of(2);
    let argv = ["replay", file.to_str().unwrap(), "--json"].map(String::from);
    let exit = cli::run(
        &argv[..2 + usize::from(as_json)],
        HOME.path().to_str(),
        "en",
    );
    assert!(!exit.stdout.contains('\u{1b}') && !exit.stderr.contains('\u{1b}'));
    if as_json && exit.code == 0 {
        serde_json::from_str::<serde_json::Value>(&exit.stdout).unwrap();
    }
});
