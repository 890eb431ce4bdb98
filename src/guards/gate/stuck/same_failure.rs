//! The rule for commands that keep failing in the same way, in a row or by turns with other failures.

use std::sync::Arc;

use super::streak::Streak;
use super::thresholds::{Thresholds, patience, unread};
use crate::tools::catalogue::Kind;
use crate::tools::command::Purpose;
use crate::tools::observation::{FailureSource, Observation, Status};

/// Failures that are followed at once, and the commands that are remembered for each.
const MAX_OPEN: usize = 16;
/// After more runs of other things than this the agent has moved on, unless they are all routine.
const MAX_OTHER_RUNS: u32 = 3;
/// After more looks around than this, another command that meets the failure is other work.
const MAX_LOOKS: u32 = 6;

/// One failure that the agent has met.
#[derive(Debug)]
struct OpenFailure {
    /// The call that last met it, and its step.
    last: Arc<Observation>,
    step: u64,
    counts: Counts,
    since: Since,
}

#[derive(Debug, Default)]
struct Counts {
    /// The steps in a row that met it.
    sightings: Streak,
    /// The steps in which it came, or came back, since the last new failure.
    arrivals: Streak,
    /// The subjects of the commands that have met it.
    commands: Vec<u64>,
    /// It has been looked for once with the changes taken out.
    had_baseline: bool,
}

/// What has happened since a failure was last seen.
#[derive(Debug, Default)]
struct Since {
    waited: bool,
    acted: bool,
    edited: bool,
    /// Something was done that may have pushed lines up or down.
    shifted_lines: bool,
    /// The last thing that was done threw changes away.
    reverted: bool,
    /// Its command has passed, or failed in another way.
    gone: bool,
    other_runs: u32,
    ran_something_new: bool,
    ran_clean: bool,
    looks: u32,
}

#[derive(Debug, Default)]
pub struct SameFailure {
    /// Latest first.
    open: Vec<OpenFailure>,
}

impl SameFailure {
    /// For a failed command, the steps that have ended in its failure, once there are enough.
    pub fn record(
        &mut self,
        step: u64,
        seen: &Arc<Observation>,
        is_news: bool,
        thresholds: &Thresholds,
    ) -> Option<Streak> {
        let subject = seen.call.command.subject;
        // Work that goes on from a state in which everything passes is new work.
        if seen.call.edits() && self.open.iter().all(|open| open.since.gone) {
            self.open.clear();
        }
        self.open.retain(|open| !open.is_left_for(seen));
        let at = self.open.iter().position(|open| open.is_met_by(seen));
        // The parallel calls of a step are one try.
        if at.is_some_and(|at| self.open[at].step == step) {
            return None;
        }
        let is_involved = self
            .open
            .iter()
            .any(|open| open.last.call.command.subject == subject);
        let known = at.map(|at| self.open.remove(at));
        self.open
            .retain_mut(|open| open.outlasts(seen, is_involved, is_news));
        seen.failure_source()
            .filter(|&source| source != FailureSource::Tool)?;

        let (mut counts, extra) = match known {
            Some(open) => open.resume(step, seen),
            None => {
                self.open
                    .iter_mut()
                    .for_each(|open| open.counts.arrivals = Streak::default());
                let mut counts = Counts::default();
                counts.arrivals = counts.sightings.add(step);
                (counts, patience(seen))
            }
        };
        if !counts.commands.contains(&subject) && counts.commands.len() < MAX_OPEN {
            counts.commands.push(subject);
        }
        let needed = thresholds.sightings().saturating_add(extra + unread(seen));
        let steps = counts
            .sightings
            .at_least(needed)
            .or(counts.arrivals.at_least(needed));
        let (last, since) = (seen.clone(), Since::default());
        self.open.truncate(MAX_OPEN - 1);
        self.open.insert(
            0,
            OpenFailure {
                last,
                step,
                counts,
                since,
            },
        );
        steps
    }
}

impl OpenFailure {
    /// An error that moves to a line where no edit can have pushed it is the next error.
    fn is_left_for(&self, seen: &Observation) -> bool {
        let lines_are_fixed = self.since.edited && !self.since.shifted_lines && !self.since.gone;
        lines_are_fixed && seen.fails_like(&self.last) && seen.fails_elsewhere_than(&self.last)
    }

    fn is_met_by(&self, seen: &Observation) -> bool {
        let is_same_command = seen.call.command.subject == self.last.call.command.subject;
        // A broken environment shows up now and then in work that is going well.
        let follows_closely = !self.since.ran_clean && self.since.looks <= MAX_LOOKS;
        (is_same_command || follows_closely) && seen.fails_like(&self.last)
    }

    /// The counts once `seen` has met it again, and the tries that it gets beyond the usual number.
    fn resume(self, step: u64, seen: &Observation) -> (Counts, u32) {
        let (mut counts, since, command) = (self.counts, self.since, seen.call.command);
        let is_try = if since.gone {
            counts.sightings = Streak::default();
            counts.arrivals.add(step);
            true
        } else if since.reverted && command.exact == self.last.call.command.exact {
            // Checking that the failure was there before the changes is no attempt to mend it.
            std::mem::replace(&mut counts.had_baseline, true)
        } else {
            // Nor is waiting for a server to come up, or hearing of a job that was started earlier.
            let only_waits = since.waited || seen.call.waits && seen.is_transient();
            since.acted || !only_waits && !seen.is_notice
        };
        if is_try {
            counts.sightings.add(step);
        }
        // Meeting it with one more command, with nothing changed, may only show how far it reaches.
        let probes = !since.acted && !counts.commands.contains(&command.subject);
        let patience = if since.edited { 0 } else { patience(seen) };
        (counts, u32::from(probes) + patience)
    }

    /// Whether the failure is still worth following after a call that did not meet it.
    fn outlasts(&mut self, seen: &Observation, is_involved: bool, is_news: bool) -> bool {
        let (call, since) = (&seen.call, &mut self.since);
        since.waited |= call.waits;
        since.edited |= call.edits();
        since.shifted_lines |= call.edits() && !call.keeps_lines;
        if call.acts() && !call.waits {
            (since.acted, since.reverted) = (true, call.command.purpose == Purpose::Undo);
        }
        match (call.kind, call.command.purpose) {
            _ if seen.is_running => return true,
            // Once a job's output has been read, that tells one failure from another.
            (Kind::Job, _) if self.last.failure_source() == Some(FailureSource::Notice) => {
                return false;
            }
            (Kind::Shell, Purpose::Run) => {
                since.other_runs += u32::from(!is_involved);
                since.ran_something_new |= is_news && !is_involved;
                since.ran_clean |= seen.status == Status::Succeeded;
            }
            (Kind::Shell | Kind::Read | Kind::List | Kind::Search, Purpose::Look) => {
                since.looks = since.looks.saturating_add(1);
            }
            _ => {}
        }
        since.gone |= call.command.subject == self.last.call.command.subject;
        since.other_runs <= MAX_OTHER_RUNS || !since.ran_something_new
    }
}
