//! What an agent's own calls say about the state of its work: its checks, its todo list and its jobs.

pub(super) mod act;
pub mod checks;
pub mod jobs;
mod missing;
mod runner;
mod selection;
mod shells;
mod source;
mod tally;
#[cfg(test)]
pub(crate) mod testing;

use self::act::Act;
use self::checks::Checks;
use self::jobs::Jobs;
use super::observation::{Failure, Observation};
pub use runner::CheckKind;

#[derive(Default)]
pub struct Work {
    pub checks: Checks,
    pub jobs: Jobs,
    /// The items of the todo list that are not completed.
    pub open_todos: Vec<String>,
    /// Whether a tool has taken a message or a result to whoever asked.
    pub has_reported: bool,
}

impl Work {
    /// A turn opens that Backstop did not ask for. As in dsh, it starts with no todo list.
    ///
    /// A turn that only brings news of a job carries on the work that started the job.
    pub fn begin_turn(&mut self, is_new_work: bool) {
        self.open_todos.clear();
        if is_new_work {
            (self.checks, self.has_reported) = Default::default();
            self.jobs.stop_expecting();
        }
    }

    /// A call that ran, with the text of its result.
    pub fn observe(&mut self, seen: &Observation, output: &str) {
        if let Some(Failure::Tool(_)) = seen.failure {
            return;
        }
        let call = &seen.call;
        let failed = ended_badly(seen);
        if self.jobs.note_start(call, output) {
            return self.checks.note_start(&call.acts);
        }
        if let Some(job) = self.jobs.take_collected(call, output) {
            return self.checks.record(&job, failed, output);
        }
        // It set no subagent to work, so it went to the agent above.
        self.has_reported |= jobs::is_delivery(call, output);
        for act in &call.acts {
            match act {
                Act::Todos(open) => self.open_todos.clone_from(open),
                Act::Report => self.has_reported = true,
                _ => {}
            }
        }
        self.checks.record(call, failed, output);
    }

    /// A message from dsh or another plugin, which may say that a job has ended.
    pub fn hear(&mut self, message: &str) {
        if let Some(job) = self.jobs.take_announced(message) {
            let failed = Observation::of_job_notice(message).is_none_or(|seen| ended_badly(&seen));
            self.checks.record(&job, failed, message);
        }
    }
}

fn ended_badly(seen: &Observation) -> bool {
    matches!(seen.failure, Some(Failure::Exited(_)))
}
