//! Reading the user's files and writing ours, each on a thread of its own, so that no hook waits for
//! the disk and no file waits for another.

mod lane;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use super::pauses::{Names, Pause, PauseFolder};
use crate::audit::file::AuditFile;
use crate::files::replacement::clear_abandoned;
use crate::files::{self, Cause};
use crate::guards::judge::criteria::Rubric;
use crate::language::Language;
use crate::settings::criterion;
use crate::settings::issue::Flaw;
use crate::settings::save::{Refusal, Save, Saved};
use crate::settings::store::Store;
use lane::Lane;

/// The longest that `/backstop` waits, so that it can tell of a pause that was not stored.
const MOMENT: Duration = Duration::from_millis(15);
/// The longest that a load or an unload waits for a file to be read. A working disk is far quicker.
const READ_WAIT: Duration = Duration::from_secs(1);
/// The criteria are not needed before the first reply.
const CRITERIA_WAIT: Duration = Duration::from_millis(100);
/// The longest that a save, an unload or an exit waits for a file to be written.
pub(super) const WRITE_WAIT: Duration = Duration::from_secs(10);
/// Longer than Windows may keep us from a file, and than an editor is given to finish a save.
const STALLED_AFTER: Duration = Duration::from_secs(3);

/// The result is sent once the new settings have been reported.
type SaveJob = (Save, Sender<Result<Saved, Refusal>>);

pub enum Report {
    Settings(Box<Store>),
    /// What is in force until the settings file has answered.
    StandIn(Box<Store>),
    Criteria(Result<String, Flaw>),
    Paused(Names),
    /// One for each line, in order.
    Appended(Result<(), Cause>),
    PauseStored(Result<(), Cause>),
}

pub struct Disk {
    settings: Lane<SaveJob>,
    criteria: Lane<()>,
    pauses: Lane<Pause>,
    audit: Lane<(AuditFile, String)>,
    reports: Receiver<Report>,
}

impl Disk {
    pub fn new(
        store: Store,
        criteria_file: Option<PathBuf>,
        pauses: PauseFolder,
        audit_file: Option<PathBuf>,
    ) -> Self {
        let (sender, reports) = mpsc::channel();
        // Nobody listens once the plugin is gone.
        let report = move |report| drop(sender.send(report));
        Self {
            settings: settings_lane(store, report.clone()),
            criteria: criteria_lane(criteria_file, report.clone()),
            pauses: pauses_lane(pauses, report.clone()),
            audit: Lane::new(audit_file, move |lines| {
                append_all(&lines).map(Report::Appended).for_each(&report)
            }),
            reports,
        }
    }

    /// Until then, each job is done on the caller's thread. Waits briefly for the first look.
    pub fn start(&mut self) {
        self.settings.start();
        self.criteria.start();
        self.pauses.start();
        self.audit.start();
        self.look();
        self.settings.wait(READ_WAIT);
        self.pauses.wait(READ_WAIT);
        self.criteria.wait(CRITERIA_WAIT);
    }

    /// Waits for what is being written.
    pub fn stop(&mut self) {
        self.settings.send(None);
        self.audit.stop(WRITE_WAIT);
        self.pauses.stop(WRITE_WAIT);
        self.settings.stop(READ_WAIT);
        self.criteria.stop(CRITERIA_WAIT);
    }

    /// Has the settings, the criteria file and the pauses read again.
    pub fn look(&self) {
        self.settings.send(None);
        self.criteria.send(None);
        self.pauses.send(None);
    }

    /// Waits until every line is written and the files have been read as they are now.
    pub fn settle(&self) {
        self.look();
        self.settings.wait(WRITE_WAIT);
        self.criteria.wait(WRITE_WAIT);
        self.pauses.wait(WRITE_WAIT);
        self.audit.wait(WRITE_WAIT);
    }

    pub fn save(&self, job: SaveJob) {
        self.settings.send(Some(job));
    }

    pub fn append(&self, file: AuditFile, line: String) {
        self.audit.send(Some((file, line)));
    }

    pub fn store(&self, pause: Pause) {
        self.pauses.send(Some(pause));
    }

    /// A slow disk is left to finish later.
    pub fn wait_briefly_for_pauses(&self) {
        self.pauses.wait(MOMENT);
    }

    /// What has happened meanwhile. Never waits.
    pub fn reports(&self) -> Vec<Report> {
        self.reports.try_iter().collect()
    }

    /// The files that have stopped answering.
    pub fn stalled(&self) -> impl Iterator<Item = &Path> {
        let files = [
            self.settings.stalled(STALLED_AFTER),
            self.criteria.stalled(STALLED_AFTER),
            self.pauses.stalled(STALLED_AFTER),
            self.audit.stalled(STALLED_AFTER),
        ];
        files.into_iter().flatten()
    }
}

fn settings_lane(mut store: Store, report: impl Fn(Report) + Send + 'static) -> Lane<SaveJob> {
    let mut is_first_look = true;
    Lane::new(
        store.path().map(Path::to_owned),
        move |saves: Vec<SaveJob>| {
            if std::mem::take(&mut is_first_look) {
                report(Report::StandIn(Box::new(store.before_an_answer())));
                store.path().into_iter().for_each(clear_abandoned);
            }
            for (save, result) in saves {
                let saved = store.save(&save);
                report(Report::Settings(Box::new(store.clone())));
                // The page may have stopped waiting.
                let _ = result.send(saved);
            }
            if store.refresh() {
                report(Report::Settings(Box::new(store.clone())));
            }
        },
    )
}

fn criteria_lane(file: Option<PathBuf>, report: impl Fn(Report) + Send + 'static) -> Lane<()> {
    let mut known = None;
    Lane::new(file.clone(), move |_| {
        let Some(file) = &file else { return };
        let text = files::when_written(
            known.as_ref(),
            || files::read_text(file).map_err(Cause::from),
            |text| text.as_ref().is_ok_and(|text| !text.trim().is_empty()),
        );
        if known.as_ref() != Some(&text) {
            known = Some(text.clone());
            report(Report::Criteria(
                text.map_err(Flaw::Unreadable).and_then(within_limits),
            ));
        }
    })
}

/// The length comes first, so that a huge file is never parsed.
fn within_limits(text: String) -> Result<String, Flaw> {
    let criteria = || {
        Rubric::choose(&Default::default(), Some(&text), Language::En)
            .criteria
            .len()
    };
    let excess =
        criterion::excess(0, text.chars().count()).or_else(|| criterion::excess(criteria(), 0));
    excess.map_or(Ok(text), Err)
}

fn pauses_lane(mut folder: PauseFolder, report: impl Fn(Report) + Send + 'static) -> Lane<Pause> {
    Lane::new(Some(folder.path().to_owned()), move |pauses: Vec<Pause>| {
        let results = Vec::from_iter(
            pauses
                .iter()
                .map(|pause| folder.store(pause).map_err(Cause::from)),
        );
        folder
            .list()
            .map(Report::Paused)
            .into_iter()
            .for_each(&report);
        results
            .into_iter()
            .map(Report::PauseStored)
            .for_each(&report);
    })
}

/// One write for each file, and one result for each line.
fn append_all(lines: &[(AuditFile, String)]) -> impl Iterator<Item = Result<(), Cause>> {
    let mut written = HashMap::new();
    lines.iter().map(move |(file, _)| {
        let all_at_once = || {
            let own = lines
                .iter()
                .filter(|(other, _)| other.path() == file.path());
            let text = Vec::from_iter(own.map(|(_, line)| line.as_str())).join("\n");
            file.append(&text).map_err(Cause::from)
        };
        written
            .entry(file.path())
            .or_insert_with(all_at_once)
            .clone()
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;
    use crate::settings::Settings;

    #[test]
    fn every_line_is_written_in_order_and_reported_whether_or_not_the_thread_runs() {
        let home = TempDir::new().unwrap();
        let good = AuditFile::new(home.path().join("audit.jsonl"));
        let bad = AuditFile::new(home.path().to_owned());
        let store = Store::new(Settings::default(), home.path());
        let pauses = PauseFolder::in_home(home.path());
        let mut disk = Disk::new(store, None, pauses, Some(good.path().to_owned()));
        for number in 0..300 {
            if number == 100 {
                disk.start();
            } else if number == 200 {
                disk.stop();
            }
            // Nothing waits here, so that the lines pile up as they do behind a slow disk.
            let file = if number % 3 == 0 { &bad } else { &good };
            disk.append(file.clone(), number.to_string());
        }
        let reports = disk.reports();

        let results = reports.iter().filter_map(|report| match report {
            Report::Appended(result) => Some(result.is_ok()),
            _ => None,
        });
        assert!(results.eq((0..300).map(|number| number % 3 != 0)));
        let expected = (0..300)
            .filter(|number| number % 3 != 0)
            .map(|number| format!("{number}\n"));
        assert_eq!(
            fs::read_to_string(good.path()).unwrap(),
            expected.collect::<String>()
        );
    }
}
