//! A thread for one file, so that a file which does not answer holds up nothing else.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// A hand edit applies within a second, even where one look takes half of that.
const POLL: Duration = Duration::from_millis(300);

/// Gets the jobs that have piled up, which are none at a regular look.
type Work<Job> = Box<dyn FnMut(Vec<Job>) + Send>;

#[derive(Default)]
struct Progress {
    unfinished: usize,
    busy_since: Option<Instant>,
}

struct Shared<Job> {
    work: Mutex<Work<Job>>,
    progress: Mutex<Progress>,
    finished: Condvar,
}

impl<Job> Shared<Job> {
    /// `None` asks only for a look.
    fn run(&self, jobs: Vec<Option<Job>>) {
        let (mut work, count) = (locked(&self.work), jobs.len());
        locked(&self.progress).busy_since = Some(Instant::now());
        work(jobs.into_iter().flatten().collect());
        let mut progress = locked(&self.progress);
        progress.unfinished -= count;
        progress.busy_since = None;
        self.finished.notify_all();
    }

    /// Ends when the sender is dropped and every job is done.
    fn serve(&self, jobs: &Receiver<Option<Job>>) {
        loop {
            match jobs.recv_timeout(POLL) {
                Ok(job) => self.run(std::iter::once(job).chain(jobs.try_iter()).collect()),
                Err(RecvTimeoutError::Timeout) => self.run(Vec::new()),
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }
}

pub struct Lane<Job> {
    /// With none, there is nothing to wait for, and so no thread.
    path: Option<PathBuf>,
    shared: Arc<Shared<Job>>,
    /// While there is none, each job is done on the caller's thread.
    thread: Option<Sender<Option<Job>>>,
}

impl<Job: Send + 'static> Lane<Job> {
    pub fn new(path: Option<PathBuf>, work: impl FnMut(Vec<Job>) + Send + 'static) -> Self {
        let shared = Shared {
            work: Mutex::new(Box::new(work)),
            progress: Mutex::default(),
            finished: Condvar::new(),
        };
        Self {
            path,
            shared: Arc::new(shared),
            thread: None,
        }
    }

    /// The thread keeps no process alive. It ends with `stop`, or when this is dropped.
    pub fn start(&mut self) {
        if self.path.is_some() {
            let ((sender, jobs), shared) = (mpsc::channel(), Arc::clone(&self.shared));
            let builder = thread::Builder::new().name("backstop-disk".into());
            self.thread = builder
                .spawn(move || shared.serve(&jobs))
                .ok()
                .map(|_| sender);
        }
    }

    /// Waits as `wait` does. A thread that has not finished by then stays, so that no later job
    /// holds up its caller.
    pub fn stop(&mut self, patience: Duration) {
        if self.wait(patience) {
            self.thread = None;
        }
    }

    /// Starts `job`, or with `None` only a look.
    pub fn send(&self, job: Option<Job>) {
        locked(&self.shared.progress).unfinished += 1;
        let unsent = match &self.thread {
            Some(thread) => thread.send(job).err().map(|unsent| unsent.0),
            None => Some(job),
        };
        if let Some(job) = unsent {
            self.shared.run(vec![job]);
        }
    }

    /// Whether every job is done within `patience`, of which the work under way has had a part.
    pub fn wait(&self, patience: Duration) -> bool {
        let progress = locked(&self.shared.progress);
        let spent = progress.busy_since.map(|since| since.elapsed());
        let left = patience.saturating_sub(spent.unwrap_or_default());
        let is_busy =
            |progress: &mut Progress| progress.unfinished > 0 || progress.busy_since.is_some();
        let waited = self
            .shared
            .finished
            .wait_timeout_while(progress, left, is_busy);
        waited.is_ok_and(|(_, wait)| !wait.timed_out())
    }

    /// The file, if the work under way has taken `too_long`.
    pub fn stalled(&self, too_long: Duration) -> Option<&Path> {
        let since = locked(&self.shared.progress).busy_since?;
        self.path.as_deref().filter(|_| since.elapsed() >= too_long)
    }
}

/// A panic in one job costs no other.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_does_not_answer_holds_up_no_caller_and_gets_every_job_once_it_does() {
        let ((answer, answered), (done, seen)) = (mpsc::channel::<()>(), mpsc::channel());
        let mut lane = Lane::new(Some("share".into()), move |jobs: Vec<u32>| {
            for job in jobs {
                done.send(job).unwrap();
                let _ = answered.recv();
            }
        });
        lane.start();
        lane.send(Some(1));
        assert_eq!(seen.recv(), Ok(1));
        assert_eq!(lane.stalled(Duration::ZERO), Some(Path::new("share")));
        lane.stop(Duration::ZERO);
        lane.send(Some(2));

        drop(answer);
        assert_eq!(seen.recv(), Ok(2));
    }
}
