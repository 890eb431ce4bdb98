//! "Scan my history": a replay of the dsh home's logs on threads of its own, which the page asks after.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{panic, thread};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Refusal};
use crate::language::Language;
use crate::replay::{self, GUARDS, Options, Progress};
use crate::runtime::engine::Engine;

/// The page names this many bad logs, and counts the rest.
const MAX_REMARKS: usize = 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScanRequest {
    /// Begin anew, unless a scan is under way. Otherwise only say how the last one stands.
    start: bool,
}

/// The latest scan, which every open page shares.
#[derive(Default)]
pub struct Scanner(Mutex<Option<Arc<Scan>>>);

#[derive(Default)]
struct Scan {
    progress: Progress,
    total_bytes: AtomicU64,
    outcome: OnceLock<Result<Value, String>>,
}

impl Scanner {
    pub fn call(
        &self,
        engine: &Engine,
        ScanRequest { start }: ScanRequest,
        language: Language,
    ) -> Answer {
        let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if start
            && latest
                .as_ref()
                .is_none_or(|scan| scan.outcome.get().is_some())
        {
            let (folder, options) = (
                replay::logs_folder(&engine.home),
                Options::new(engine.settings(), &GUARDS, language),
            );
            let scan = Arc::<Scan>::default();
            let running = Arc::clone(&scan);
            let work = move || {
                let outcome = panic::catch_unwind(|| running.run(folder, &options));
                running
                    .outcome
                    .get_or_init(|| outcome.unwrap_or_else(|_| Err("the scan panicked".into())));
            };
            thread::Builder::new()
                .spawn(work)
                .map_err(|error| Refusal::new("failed", error))?;
            *latest = Some(scan);
        }
        let Some(scan) = &*latest else {
            return Ok(json!({ "state": "idle" }));
        };
        match scan.outcome.get() {
            None => Ok(
                json!({ "state": "running", "bytes": scan.progress.bytes, "totalBytes": scan.total_bytes }),
            ),
            Some(Ok(result)) => Ok(result.clone()),
            Some(Err(cause)) => Err(Refusal::new("failed", cause)),
        }
    }
}

/// Nobody is left to ask once the plugin is unloaded.
impl Drop for Scanner {
    fn drop(&mut self) {
        if let Ok(Some(scan)) = self.0.get_mut() {
            scan.progress.abandoned.store(true, Ordering::Relaxed);
        }
    }
}

impl Scan {
    /// The report with its long lists counted, so that it is small however long the history.
    fn run(&self, folder: PathBuf, options: &Options) -> Result<Value, String> {
        let paths = [folder];
        self.total_bytes
            .store(replay::total_bytes(&paths), Ordering::Relaxed);
        let mut report =
            replay::replay(&paths, options, &self.progress).map_err(|error| error.to_string())?;
        if report.found_nothing() {
            report.skipped.clear();
        }
        let counts = json!({
            "findings": std::mem::take(&mut report.findings).len(),
            "candidates": std::mem::take(&mut report.candidates).len(),
            "skipped": report.skipped.len(),
            "damaged": report.damaged.len(),
        });
        report.skipped.truncate(MAX_REMARKS);
        report.damaged.truncate(MAX_REMARKS);
        Ok(
            json!({ "state": "done", "folder": paths[0].display().to_string(), "report": report, "counts": counts }),
        )
    }
}
