//! Reading the user's files and writing ours on a thread of their own, so that no hook waits for
//! the disk.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::pauses::{Names, Pause, PauseFolder};
use crate::audit::file::AuditFile;
use crate::files::replacement::clear_abandoned;
use crate::files::{self, Cause};
use crate::settings::save::{Refusal, Save, Saved};
use crate::settings::store::Store;

/// A hand edit applies within a second, even where one look takes half of that.
const POLL: Duration = Duration::from_millis(300);
/// The longest that `/backstop` waits, so that it can tell of a pause that was not stored.
pub(super) const MOMENT: Duration = Duration::from_millis(15);
/// The longest that a save, an unload or an exit waits for a disk that has stopped answering.
pub(super) const LAST_WAIT: Duration = Duration::from_secs(10);

pub enum Job {
    /// Reads the settings, the criteria file and the pauses.
    Look,
    Append(AuditFile, String),
    Store(Pause),
    /// The result is sent once the new settings have been reported.
    Save(Save, Sender<Result<Saved, Refusal>>),
}

pub enum Report {
    Settings(Box<Store>),
    Criteria(Result<String, Cause>),
    Paused(Names),
    /// One for each line, in order.
    Appended(Result<(), Cause>),
    PauseStored(Result<(), Cause>),
    Looked,
}

#[derive(Clone)]
struct Worker {
    store: Store,
    criteria_file: Option<PathBuf>,
    criteria: Option<Result<String, Cause>>,
    pauses: PauseFolder,
    reports: Sender<Report>,
}

impl Worker {
    /// Ends when the sender is dropped and every job is done.
    fn run(mut self, jobs: &Receiver<Job>) {
        let mut next_poll = Instant::now() + POLL;
        loop {
            match jobs.recv_timeout(next_poll.saturating_duration_since(Instant::now())) {
                Ok(job) => self.work(std::iter::once(job).chain(jobs.try_iter()).collect()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            if Instant::now() >= next_poll {
                self.look();
                next_poll = Instant::now() + POLL;
            }
        }
    }

    /// Jobs that have piled up behind a slow disk take one write for each file, and one look.
    fn work(&mut self, jobs: Vec<Job>) {
        let (mut lines, mut reports, mut must_look) = (Vec::new(), Vec::new(), false);
        for job in jobs {
            match job {
                Job::Append(file, line) => lines.push((file, line)),
                Job::Store(pause) => {
                    must_look = true;
                    let stored = self.pauses.store(&pause);
                    reports.push(Report::PauseStored(stored.map_err(Cause::from)));
                }
                Job::Save(save, result) => {
                    let saved = self.store.save(&save);
                    self.report(Report::Settings(Box::new(self.store.clone())));
                    // The page may have stopped waiting.
                    let _ = result.send(saved);
                    reports.push(Report::Looked);
                }
                Job::Look => {
                    must_look = true;
                    reports.push(Report::Looked);
                }
            }
        }
        reports.extend(append_all(&lines).map(Report::Appended));
        if must_look {
            self.look();
        }
        reports.into_iter().for_each(|report| self.report(report));
    }

    fn look(&mut self) {
        if self.store.refresh() {
            self.report(Report::Settings(Box::new(self.store.clone())));
        }
        if let Some(names) = self.pauses.list() {
            self.report(Report::Paused(names));
        }
        let read = |path| {
            let has_text = |text: &String| !text.trim().is_empty();
            files::when_written(
                self.criteria.as_ref(),
                || files::read_text(path).map_err(Cause::from),
                |text| text.as_ref().is_ok_and(has_text),
            )
        };
        if let Some(text) = self.criteria_file.as_deref().map(read)
            && self.criteria.as_ref() != Some(&text)
        {
            self.criteria = Some(text.clone());
            self.report(Report::Criteria(text));
        }
    }

    fn report(&self, report: Report) {
        // Nobody listens once the plugin is gone.
        let _ = self.reports.send(report);
    }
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

pub struct Disk {
    /// Does each job on the caller's thread while there is no other.
    worker: Worker,
    thread: Option<Sender<Job>>,
    reports: Receiver<Report>,
    unfinished: usize,
}

impl Disk {
    pub fn new(home: &Path, store: Store, criteria_file: Option<PathBuf>) -> Self {
        if let Some(file) = store.path() {
            clear_abandoned(file);
        }
        let (sender, reports) = mpsc::channel();
        let worker = Worker {
            store,
            criteria_file,
            criteria: None,
            pauses: PauseFolder::in_home(home),
            reports: sender,
        };
        Self {
            worker,
            thread: None,
            reports,
            unfinished: 0,
        }
    }

    /// The thread keeps no process alive. It ends with `stop_thread`, or when this is dropped.
    pub fn start_thread(&mut self) {
        let ((sender, jobs), worker) = (mpsc::channel(), self.worker.clone());
        let started = thread::Builder::new()
            .name("backstop-disk".into())
            .spawn(move || worker.run(&jobs));
        self.thread = started.is_ok().then_some(sender);
    }

    pub fn stop_thread(&mut self) {
        self.thread = None;
    }

    /// Waits until every line is written and the files have been read as they are now, or `patience` is over.
    pub fn settle(&mut self, patience: Duration) -> Vec<Report> {
        self.send(Job::Look);
        self.receive(patience)
    }

    /// What has happened meanwhile. Never waits.
    pub fn reports(&mut self) -> Vec<Report> {
        self.receive(Duration::ZERO)
    }

    /// Starts `job`, and waits for no disk.
    pub fn send(&mut self, job: Job) {
        self.unfinished += 1;
        let unsent = match &self.thread {
            Some(thread) => thread.send(job).err().map(|unsent| unsent.0),
            None => Some(job),
        };
        if let Some(job) = unsent {
            self.worker.work(vec![job]);
        }
    }

    /// Waits for unfinished jobs for at most `patience`.
    fn receive(&mut self, patience: Duration) -> Vec<Report> {
        let (deadline, mut reports) = (Instant::now() + patience, Vec::new());
        loop {
            let report = match self.unfinished {
                0 => self.reports.try_recv().ok(),
                _ => self
                    .reports
                    .recv_timeout(deadline.saturating_duration_since(Instant::now()))
                    .ok(),
            };
            match report {
                Some(Report::Appended(_) | Report::PauseStored(_) | Report::Looked) => {
                    self.unfinished -= 1
                }
                Some(_) => {}
                None => return reports,
            }
            reports.extend(report);
        }
    }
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
        let mut disk = Disk::new(home.path(), store, None);
        let mut reports = Vec::new();
        for number in 0..300 {
            if number == 100 {
                disk.start_thread();
            } else if number == 200 {
                reports.extend(disk.settle(LAST_WAIT));
                disk.stop_thread();
            }
            // Nothing waits here, so that the lines pile up as they do behind a slow disk.
            let file = if number % 3 == 0 { &bad } else { &good };
            disk.send(Job::Append(file.clone(), number.to_string()));
        }
        reports.extend(disk.reports());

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
