//! The command, run over logs that are written the way each version of dsh writes them.

mod command;
mod files;
mod findings;
mod live;
mod long_runs;
mod store;
pub mod writer;

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use tempfile::TempDir;

use crate::cli::{self, Exit};
use writer::Log;

/// A dsh home of its own.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn with(logs: &[&Log]) -> Self {
        let home = Self::new();
        for log in logs {
            home.store(log);
        }
        home
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path.display().to_string()
    }

    fn store(&self, log: &Log) -> String {
        self.write(&log.name(), log.frames().concat())
    }

    fn path(&self, name: &str) -> PathBuf {
        dunce::canonicalize(self.0.path())
            .unwrap()
            .join(PathBuf::from_iter(name.split('/')))
    }

    fn command(&self, argv: &[&str], locale: &str) -> Exit {
        let argv: Vec<_> = argv.iter().map(|arg| arg.to_string()).collect();
        cli::run(&argv, self.path("").to_str(), locale)
    }

    fn replay(&self, args: &[&str]) -> Exit {
        self.command(&[&["replay"], args].concat(), "en-US")
    }

    fn report(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.replay(&[&["--json"], args].concat()).stdout).unwrap()
    }

    /// Each finding as `session turn.step guard`.
    fn findings(&self, args: &[&str]) -> Vec<String> {
        let brief = |finding: &Value| {
            let [session, guard] = ["session", "guard"].map(|key| finding[key].as_str().unwrap());
            format!("{session} {}.{} {guard}", finding["turn"], finding["step"])
        };
        self.report(args)["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(brief)
            .collect()
    }
}
