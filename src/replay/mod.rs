//! What the guards would have done in past conversations.
//!
//! dsh's logs go through the supervisor that the plugin runs, with every guard in a dry run.
//! Nothing is written and no model is called.
//!
//! `read` takes each `log` through `playback` into a `report`.

mod log;
pub mod place;
mod playback;
mod read;
pub mod report;
mod subagents;
#[cfg(test)]
pub(crate) mod tests;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::decision::{Guard, Mode};
use crate::language::Language;
use crate::settings::Settings;
use log::fault::Fault;
use log::find::Log;
pub use log::find::absolute;
use log::{find, store};
pub use read::Progress;
use report::{Remark, Report};
use subagents::Subagents;

/// The judge is missing because only a model can score a reply.
pub const GUARDS: [Guard; 3] = [Guard::Gate, Guard::Breaker, Guard::Rescue];

pub struct Options {
    settings: Settings,
    pub language: Language,
    /// Only turns that began at or after this count.
    pub since: Option<Timestamp>,
    /// Whether findings carry conversation text.
    pub excerpts: bool,
}

impl Options {
    /// The thresholds of `settings`, with just `guards` running, whatever their switches say.
    pub fn new(settings: &Settings, guards: &[Guard], language: Language) -> Self {
        let mut settings = settings.clone();
        settings.enabled = true;
        for &guard in Guard::ALL {
            let runs = guards.contains(&guard);
            settings.set_mode(guard, if runs { Mode::DryRun } else { Mode::Off });
        }
        Self {
            settings,
            language,
            since: None,
            excerpts: false,
        }
    }

    /// Whether what `guard` did at the time is wanted. For the judge it is, unless some guards were picked.
    fn reports(&self, guard: Guard) -> bool {
        let runs = |guard| self.settings.mode(guard) != Mode::Off;
        runs(guard) || GUARDS.into_iter().all(runs)
    }
}

/// Where dsh keeps its logs.
pub fn logs_folder(dsh_home: &Path) -> PathBuf {
    dsh_home.join("sessions")
}

/// What `Progress::bytes` will come to.
pub fn total_bytes(paths: &[PathBuf]) -> u64 {
    find::find(paths).flat_map(|log| log.size).sum()
}

/// Replays the logs in `paths` on all cores.
pub fn replay(
    paths: &[PathBuf],
    options: &Options,
    progress: &Progress,
) -> Result<Report, ThreadPoolBuildError> {
    // A pool of our own leaves no thread behind in dsh.
    let (pool, subagents) = (ThreadPoolBuilder::new().build()?, Subagents::default());
    let read = |log| read::read(log, options, &subagents, progress);
    // Subagents go first, since their steps count for the limits of the conversation at the top.
    let tops = Mutex::new(Vec::new());
    let below = on_all_cores(&pool, find::find(paths), progress, |log| {
        if read::is_subagent(&log.path) {
            return read(log);
        }
        tops.lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(log);
        Report::default()
    });
    let tops = tops.into_inner().unwrap_or_else(PoisonError::into_inner);
    let mut report = below.merge(on_all_cores(&pool, tops.into_iter(), progress, read));
    for store in store::newer_than_logs(paths) {
        let remark = Remark::new(&store, &Fault::NewerStore, options.language);
        report.skipped.push(remark);
    }
    Ok(report.ranked())
}

/// One log for each thread at a time, which bounds memory.
fn on_all_cores(
    pool: &ThreadPool,
    logs: impl Iterator<Item = Log> + Send,
    progress: &Progress,
    read: impl Fn(Log) -> Report + Sync,
) -> Report {
    let queue = Mutex::new(logs);
    let next = || {
        let log = queue.lock().ok()?.next();
        log.filter(|_| !progress.abandoned.load(Ordering::Relaxed))
    };
    let reports = pool.broadcast(|_| {
        let reports = std::iter::from_fn(next).map(&read);
        reports.fold(Report::default(), Report::merge)
    });
    reports.into_iter().fold(Report::default(), Report::merge)
}
