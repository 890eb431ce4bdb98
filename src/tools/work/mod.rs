//! What an agent's own calls say about the state of its work: its checks, its todo list and its jobs.

pub(super) mod act;
pub mod checks;
pub mod jobs;
mod missing;
mod runner;
mod selection;
mod source;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;

use self::act::Act;
use self::checks::Checks;
use self::jobs::Jobs;
use super::call::Call;
use super::observation::markers::JobNotice;
use super::observation::{FailureSource, Observation, ToolResult};
pub use runner::CheckKind;

#[derive(Default)]
pub struct Work {
    pub checks: Checks,
    pub jobs: Jobs,
    /// The items of the todo list that are not completed.
    pub open_todos: Vec<String>,
    /// Whether a tool has taken a message or a result to whoever asked.
    pub has_reported: bool,
    /// Whether the agent has done no work since then.
    pub has_just_reported: bool,
}

impl Work {
    /// A turn opens that Backstop did not ask for. As in dsh, it starts with no todo list.
    ///
    /// A turn that only brings news of a job carries on the work that started the job.
    pub fn begin_turn(&mut self, is_new_work: bool) {
        self.open_todos.clear();
        if is_new_work {
            (self.checks, self.has_reported, self.has_just_reported) = Default::default();
            self.jobs.stop_expecting();
        }
    }

    /// A call that ran, with the text of its result. A job's notice is left to `hear`, which knows when that job began.
    pub fn observe(&mut self, seen: &Observation, output: &str) {
        if seen.is_notice || seen.failure_source() == Some(FailureSource::Tool) {
            return;
        }
        let call = &seen.call;
        self.has_just_reported &= call.kind.only_talks();
        self.jobs.note_acts(&call.acts);
        if self.jobs.note_start(call, output) {
            return self.checks.note_start(&call.acts);
        }
        if let Some(job) = self.jobs.take_collected(call, output) {
            return self.record_job(job, output, None);
        }
        self.checks.note_poll(self.jobs.acts_polled_by(call));
        // It set no subagent to work, so it went to the agent above.
        self.has_just_reported |= jobs::is_delivery(call, output);
        for act in &call.acts {
            match act {
                Act::Todos(open) => self.open_todos.clone_from(open),
                Act::Report => self.has_just_reported = true,
                _ => {}
            }
        }
        self.has_reported |= self.has_just_reported;
        self.checks.record(seen, output);
    }

    /// A message from dsh or another plugin, which may say that a job has ended.
    pub fn hear(&mut self, message: &str) {
        if let Some(job) = self.jobs.note_announced(message) {
            // A job that was killed, or could not run, has no exit code.
            let notice = JobNotice::new(message);
            let exit_code = notice.as_ref().map_or(1, |notice| notice.exit_code);
            let output = notice.and_then(|notice| notice.output).unwrap_or("");
            self.record_job(job, output, Some(exit_code));
        }
    }

    /// The end of a job counts as the result of the call that started it.
    fn record_job(&mut self, job: Call, output: &str, exit_code: Option<i32>) {
        let result = ToolResult {
            output,
            exit_code,
            ..ToolResult::default()
        };
        self.checks.record(&Observation::new(job, &result), output);
    }
}
