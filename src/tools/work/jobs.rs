//! The background jobs and subagents that an agent has started, until their results are known.

use std::collections::HashSet;

use super::act::Act;
use crate::text::{head, tail};
use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::observation::markers::started;

/// What dsh 0.2 says near the end of a result when a command outlasts its timeout.
const PROMOTED: &str = "; moved to background job ";
/// How the result of stopping a job opens.
const STOPPED: [&str; 2] = ["requested cancellation of job ", "job "];
/// How dsh confirms a subagent that can be sent more work.
const SUBAGENT_STARTED: &str = "started subagent ";
/// How dsh 0.2 confirms a message to any agent, above or below the sender. The id follows.
const DELIVERED: &str = "message delivered to agent ";
/// A message names its job within this many words. A subagent's name may be any word, so the rest is not searched.
const OPENING_WORDS: usize = 4;
/// A subagent's message with one of these among those words is news, and not its end.
const STILL_AT_WORK: [&str; 2] = ["reported", "sent"];
/// A command with one of these words runs until it is stopped, so nobody waits for its end.
#[rustfmt::skip]
const SERVING: &[&str] = &[
    "dev", "start", "serve", "server", "runserver", "watch", "preview", "up", "uvicorn", "gunicorn",
    "flask", "nodemon", "vite", "tail", "bootrun", "app", "main", "index",
];
/// dsh's own words about a job fit in this.
const NOTICE_CHARS: usize = 400;
/// More than an agent runs at once.
const MAX_JOBS: usize = 64;

struct Job {
    id: String,
    call: Call,
    is_expected: bool,
    is_subagent: bool,
    /// The code has changed since it began, or its check was started again.
    is_overtaken: bool,
    /// Its notice has come, but that holds no output.
    has_ended: bool,
}

#[derive(Default)]
pub struct Jobs {
    started: Vec<Job>,
    /// The agents below this one, which a message sets to work again. Any other is the one above.
    subagents: HashSet<String>,
}

impl Jobs {
    pub fn any_runs(&self) -> bool {
        self.started.iter().any(|job| !job.has_ended)
    }

    /// Whether the present work has started something that will end by itself, and wake the agent.
    pub fn any_is_expected(&self) -> bool {
        self.started.iter().any(|job| job.is_expected)
    }

    pub fn any_subagent_is_expected(&self) -> bool {
        self.started
            .iter()
            .any(|job| job.is_expected && job.is_subagent)
    }

    pub(super) fn stop_expecting(&mut self) {
        self.started.retain(|job| !job.has_ended);
        self.started
            .iter_mut()
            .for_each(|job| job.is_expected = false);
    }

    /// True if the result says that the call goes on in the background.
    pub(super) fn note_start(&mut self, call: &Call, output: &str) -> bool {
        let promoted = || Some(tail(output, NOTICE_CHARS).rsplit_once(PROMOTED)?.1);
        let resumed = || {
            output
                .strip_prefix(DELIVERED)
                .filter(|id| self.subagents.contains(id.trim()))
        };
        let is_starter = call.acts() && !call.kind.writes();
        let Some(rest) = is_starter
            .then(|| started(output).or_else(resumed).or_else(promoted))
            .flatten()
        else {
            return false;
        };
        let id = words(rest).next().unwrap_or_default();
        if output.starts_with(SUBAGENT_STARTED) {
            self.subagents.insert(id.to_owned());
        }
        self.take(|known| known == id);
        if self.started.len() == MAX_JOBS {
            let ended = self.started.iter().position(|job| job.has_ended);
            self.started.remove(ended.unwrap_or(0));
        }
        self.started.push(Job {
            id: id.to_owned(),
            call: call.clone(),
            is_expected: !serves(call),
            is_subagent: self.subagents.contains(id),
            is_overtaken: false,
            has_ended: false,
        });
        true
    }

    /// A call has begun after the jobs.
    pub(super) fn note_acts(&mut self, acts: &[Act]) {
        for job in &mut self.started {
            let overtakes = |act: &Act| job.call.acts.iter().any(|own| act.overtakes(own));
            job.is_overtaken |= acts.iter().any(overtakes);
        }
    }

    /// What the job does whose output `call` reads.
    pub(super) fn acts_polled_by(&self, call: &Call) -> &[Act] {
        let is_polled = |job: &&Job| call.kind == Kind::Job && job.id == call.preview;
        let job = self.started.iter().find(is_polled);
        job.map_or(&[], |job| &job.call.acts)
    }

    /// The call that started the job whose end this result shows.
    pub(super) fn take_collected(&mut self, call: &Call, output: &str) -> Option<Call> {
        if STOPPED.iter().any(|start| output.starts_with(start)) && call.kind != Kind::Job {
            self.take(|id| id == call.preview);
            return None;
        }
        if call.kind != Kind::Job {
            return None;
        }
        let (_, status) = tail(output, NOTICE_CHARS).rsplit_once("[status: ")?;
        let has_ended = !status.starts_with("running");
        self.take(|id| has_ended && id == call.preview)
    }

    /// The call that started the job whose end `message` announces.
    pub(super) fn note_announced(&mut self, message: &str) -> Option<Call> {
        let opening = || words(message).take(OPENING_WORDS);
        if opening().any(|word| STILL_AT_WORK.contains(&word)) {
            return None;
        }
        let is_named = |job: &&mut Job| !job.has_ended && opening().any(|word| word == job.id);
        let job = self.started.iter_mut().find(is_named)?;
        (job.has_ended, job.is_expected) = (true, false);
        (!job.is_overtaken).then(|| job.call.clone())
    }

    /// Removes a job, and gives its call unless that was overtaken.
    fn take(&mut self, is_wanted: impl Fn(&str) -> bool) -> Option<Call> {
        let index = self.started.iter().position(|job| is_wanted(&job.id))?;
        let job = self.started.remove(index);
        (!job.is_overtaken).then_some(job.call)
    }
}

/// Whether the result is that of a message to another agent.
pub(super) fn is_delivery(call: &Call, output: &str) -> bool {
    call.kind == Kind::Message && output.starts_with(DELIVERED)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = head(text, NOTICE_CHARS).split([' ', '\n', ']', '"', '`', ',', ':']);
    words.map(|word| word.trim_end_matches('.'))
}

fn serves(call: &Call) -> bool {
    let command = call.preview.to_ascii_lowercase().replace("/dev/", "");
    let mut words = command.split(|c: char| !c.is_ascii_alphanumeric());
    let checks = command.contains("test") || command.contains("build");
    call.kind == Kind::Shell && words.any(|w| w == "watch" || !checks && SERVING.contains(&w))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::tools::work::Work;

    const PROMOTED: &str = "compiling\n[still running after 60000ms; moved to background job bash-1]\n\
        The command keeps running in the background.";

    fn delegated() -> Work {
        Work::default().after("subagent", json!({}), "started subagent a-1")
    }

    #[test]
    fn a_job_is_expected_until_a_notice_or_a_result_shows_its_end() {
        let slow = || Work::default().ran("cargo test", PROMOTED);
        let after = |tool, output| {
            let work = slow().after(tool, json!({"job_id": "bash-1"}), output);
            work.jobs.any_is_expected()
        };
        assert!(after("job_output", "compiling\n[status: running]"));
        assert!(!after("job_output", "[status: completed, exit code: 0]"));
        assert!(!after("job_kill", "requested cancellation of job bash-1"));

        let mut work = slow();
        work.hear("background job bash-10 (bash: ls) finished [status: completed].");
        assert!(work.jobs.any_is_expected());
        work.hear("background job bash-1 (bash: cargo test) finished [status: completed].");
        assert!(!work.jobs.any_runs());
    }

    #[test]
    fn a_subagent_that_reports_is_still_at_work() {
        let mut work = delegated();
        work.hear("Background subagent a-1 reported:Half done.");
        assert!(work.jobs.any_is_expected());
        work.hear("Background subagent a-1 failed before it finished.");
        assert!(!work.jobs.any_runs());
    }

    #[test]
    fn a_message_sets_a_subagent_to_work_again_and_reports_to_any_other_agent() {
        let send = |id| {
            let mut work = delegated();
            work.hear("Background subagent a-1 finished.");
            let work = work.after(
                "send_message",
                json!({}),
                &format!("message delivered to agent {id}"),
            );
            (work.jobs.any_subagent_is_expected(), work.has_just_reported)
        };
        assert_eq!(
            [send("a-1"), send("parent")],
            [(true, false), (false, true)]
        );
    }

    #[test]
    fn a_background_workflow_is_a_job() {
        let started = "workflow \"tidy up\" started in the background as job workflow-1f. Its return value arrives later.";
        let mut work = Work::default().after("workflow", json!({}), started);
        assert!(work.jobs.any_is_expected());
        work.hear("background job workflow-1f (workflow: tidy up) finished [status: completed].");
        assert!(!work.jobs.any_runs());
    }

    #[test]
    fn a_server_and_a_job_of_earlier_work_run_without_being_expected() {
        let mut earlier = delegated();
        earlier.begin_turn(true);
        let server = Work::default().ran("npm run dev", "started background job bash-1");
        for work in [earlier, server] {
            assert!(work.jobs.any_runs() && !work.jobs.any_is_expected());
        }
    }

    #[test]
    fn a_file_that_quotes_the_words_starts_nothing() {
        let work = Work::default().after("read", json!({"file_path": "log"}), PROMOTED);
        assert!(!work.jobs.any_runs());
    }
}
