//! "Scan my history": a replay of the dsh home's logs on threads of its own, which the page asks after.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{panic, thread};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Answer, Call, Refusal, RefusalKind};
use crate::decision::why;
use crate::language::Language;
use crate::replay::report::{Finding, Report};
use crate::replay::{self, GUARDS, Options, Progress};

/// The page names this many bad logs and capped turns, and counts the rest.
const MAX_REMARKS: usize = 10;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct ScanRequest {
    /// Begin anew, unless a scan is under way. Otherwise only say how the last one stands.
    start: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(
    tag = "state",
    rename_all = "lowercase",
    rename_all_fields = "camelCase"
)]
pub enum ScanStatus {
    Idle,
    Running {
        bytes: u64,
        total_bytes: u64,
    },
    Done {
        #[serde(flatten)]
        scanned: Box<Scanned>,
        worst: Vec<Case>,
    },
}

/// A report with its long lists counted, so that it is small however long the history.
#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Scanned {
    folder: String,
    #[cfg_attr(test, ts(type = "string"))]
    started: Timestamp,
    report: Report,
    counts: ScanCounts,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct ScanCounts {
    findings: usize,
    candidates: usize,
    reviews: usize,
    capped: usize,
    skipped: usize,
    damaged: usize,
}

/// One of the worst findings, with its reason in the page's language.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Case {
    #[serde(flatten)]
    finding: Finding,
    why: String,
}

/// The latest scan, which every open page shares.
#[derive(Default)]
pub struct Scanner(Mutex<Option<Arc<Scan>>>);

#[derive(Default)]
struct Scan {
    progress: Progress,
    total_bytes: AtomicU64,
    result: OnceLock<Result<Scanned, String>>,
}

pub fn scan(call: Call, ScanRequest { start }: ScanRequest) -> Answer<ScanStatus> {
    let Call {
        panel,
        engine,
        language,
    } = call;
    let mut latest = panel
        .scanner
        .0
        .lock()
        .unwrap_or_else(PoisonError::into_inner);
    let is_running = latest
        .as_ref()
        .is_some_and(|scan| scan.result.get().is_none());
    if start && !is_running {
        let options = Options::new(engine.settings(), &GUARDS, language);
        *latest = Some(Scan::start(replay::logs_folder(&engine.home), options)?);
    }
    latest
        .as_ref()
        .map_or(Ok(ScanStatus::Idle), |scan| scan.status(language))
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
    fn start(folder: PathBuf, options: Options) -> Answer<Arc<Self>> {
        let scan = Arc::<Self>::default();
        let running = Arc::clone(&scan);
        let work = move || {
            let result = panic::catch_unwind(|| running.run(folder, &options));
            running
                .result
                .get_or_init(|| result.unwrap_or_else(|_| Err("the scan panicked".into())));
        };
        thread::Builder::new()
            .spawn(work)
            .map_err(|error| Refusal::new(RefusalKind::Failed, error))?;
        Ok(scan)
    }

    fn status(&self, language: Language) -> Answer<ScanStatus> {
        let case = |finding: &Finding| Case {
            why: why(&finding.reason, finding.action, &finding.details, language),
            finding: finding.clone(),
        };
        match self.result.get() {
            None => Ok(ScanStatus::Running {
                bytes: self.progress.bytes.load(Ordering::Relaxed),
                total_bytes: self.total_bytes.load(Ordering::Relaxed),
            }),
            Some(Ok(scanned)) => {
                let mut scanned = Box::new(scanned.clone());
                let report = &mut scanned.report;
                for remark in report.skipped.iter_mut().chain(&mut report.damaged) {
                    remark.reword(language);
                }
                let worst = report.worst.iter().map(case).collect();
                Ok(ScanStatus::Done { scanned, worst })
            }
            Some(Err(cause)) => Err(Refusal::new(RefusalKind::Failed, cause)),
        }
    }

    fn run(&self, folder: PathBuf, options: &Options) -> Result<Scanned, String> {
        let (paths, started) = ([folder], Timestamp::now());
        self.total_bytes
            .store(replay::total_bytes(&paths), Ordering::Relaxed);
        let mut report =
            replay::replay(&paths, options, &self.progress).map_err(|error| error.to_string())?;
        if report.found_nothing() {
            report.skipped.clear();
        }
        let counts = ScanCounts {
            findings: std::mem::take(&mut report.findings).len(),
            candidates: std::mem::take(&mut report.candidates).len(),
            reviews: std::mem::take(&mut report.reviews).len(),
            capped: report.capped_turns.len(),
            skipped: report.skipped.len(),
            damaged: report.damaged.len(),
        };
        report.capped_turns.truncate(MAX_REMARKS);
        report.skipped.truncate(MAX_REMARKS);
        report.damaged.truncate(MAX_REMARKS);
        Ok(Scanned {
            folder: paths[0].display().to_string(),
            started,
            report,
            counts,
        })
    }
}
