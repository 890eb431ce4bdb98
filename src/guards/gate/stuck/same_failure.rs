//! The rules for commands that keep failing in the same way, or in a few ways by turns.

use std::sync::Arc;

use super::streak::Streak;
use super::trend::{Movement, Trend};
use crate::tools::catalogue::Kind;
use crate::tools::command::Purpose;
use crate::tools::observation::{Observation, Status};

/// Failures that are followed at once.
const MAX_TRAILS: usize = 16;
/// After more runs of other things than this the agent has moved on, unless they are all routine.
const MAX_OTHER_RUNS: u32 = 3;
/// After more looks around than this, another command that meets the failure is another errand.
const MAX_LOOKS: u32 = 6;
/// A failure whose values change shows that the changes reach it, so it gets more sightings.
const VARIED_SIGHTINGS: u32 = 2;
/// A formatter may push a line this much further than an edit's own lines do.
const PUSHED_LINES: u32 = 3;

/// One failure that the agent has met.
#[derive(Debug)]
struct Trail {
    /// The call that last met it, and its step.
    last: Arc<Observation>,
    step: u64,
    /// The failed steps up to the one that first met it.
    first_met: Streak,
    count: Count,
    since: Since,
}

/// What has been counted against a failure since it came, or came back.
#[derive(Debug, Default)]
struct Count {
    /// Steps in a row that met it.
    sightings: Streak,
    /// Sightings that it gets beyond the usual number.
    grace: u32,
    trend: Trend,
    /// The furthest line of its file that it has been on.
    line: Option<u32>,
    /// The subjects of the commands that have met it.
    commands: Vec<u64>,
    /// It has been looked for once with the changes taken out.
    had_baseline: bool,
}

/// What has happened since a failure was last seen.
#[derive(Debug, Default)]
struct Since {
    effort: Effort,
    /// The most lines that can have been added above it.
    new_lines: u32,
    /// Its command has passed, or failed in another way.
    gone: bool,
    /// Some command has failed in another way.
    other_failure: bool,
    /// The last change threw changes away.
    reverted: bool,
    runs: u32,
    ran_something_new: bool,
    ran_clean: bool,
    looks: u32,
}

/// The most that was done about a failure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Effort {
    #[default]
    Nothing,
    Waited,
    Acted,
}

#[derive(Debug, Default)]
pub struct SameFailure {
    /// Latest first.
    trails: Vec<Trail>,
    /// The steps in which a command failed.
    failed: Streak,
    rotation: Rotation,
    /// The last step in which a failure got further.
    pub progress: u64,
}

/// The failures that came back after giving way to another, since the last new one.
#[derive(Debug, Default)]
struct Rotation {
    returns: Streak,
    /// The failed steps up to the one that first met any of them.
    start: Option<Streak>,
}

impl SameFailure {
    /// For a failed command, the steps in a row that have ended in its failure, once there are `needed`.
    pub fn record(
        &mut self,
        step: u64,
        seen: &Arc<Observation>,
        is_news: bool,
        needed: u32,
    ) -> Option<Streak> {
        let call = &seen.call;
        // Work that goes on from a state in which everything passes is new work.
        if call.edits() && self.trails.iter().all(|trail| trail.since.gone) {
            *self = Self::default();
        }
        let at = self.trails.iter().position(|trail| trail.is_met_by(seen));
        // The parallel calls of a step are one try.
        if at.is_some_and(|at| self.trails[at].step == step) {
            return None;
        }
        let known = at.map(|at| self.trails.remove(at));
        let mut subjects = self
            .trails
            .iter()
            .chain(&known)
            .map(|trail| trail.last.call.command.subject);
        let is_involved = subjects.any(|subject| subject == call.command.subject);
        self.trails
            .retain_mut(|trail| trail.outlasts(seen, is_involved, is_news));
        let failure = seen.command_failure()?;
        self.failed.add(step);
        let first_met = known.as_ref().map_or(self.failed, |trail| trail.first_met);

        // Meeting it with one more command, with nothing changed, may only show how far it reaches.
        let probes = known.as_ref().is_some_and(|trail| {
            trail.since.effort != Effort::Acted
                && !trail.count.commands.contains(&call.command.subject)
        });
        let line = failure.sites.line;
        let has_moved_on = known.as_ref().is_some_and(|trail| trail.is_left_for(line));
        let (mut count, is_try) = match known {
            Some(trail) if !trail.since.gone => trail.resume(seen),
            Some(trail) if trail.since.other_failure => {
                self.rotation.returns.add(step);
                let starts = self.rotation.start.into_iter().chain([first_met]);
                self.rotation.start = starts.min_by_key(|start| start.count);
                (Count::default(), true)
            }
            _ => {
                self.rotation = Rotation::default();
                (Count::default(), true)
            }
        };
        let movement = count.trend.record(failure);
        count.line = count.line.max(line);
        if movement == Movement::Steady || has_moved_on {
            (count.sightings, self.rotation) = Default::default();
            self.progress = step;
        }
        if is_try {
            count.sightings.add(step);
        }
        if !count.commands.contains(&call.command.subject) && count.commands.len() < MAX_TRAILS {
            count.commands.push(call.command.subject);
        }
        let grace = count.grace.max(probes.into());
        let sightings = count.sightings.at_least(needed.saturating_add(grace));
        let (last, since) = (seen.clone(), Since::default());
        self.trails.truncate(MAX_TRAILS - 1);
        self.trails.insert(
            0,
            Trail {
                last,
                step,
                first_met,
                count,
                since,
            },
        );
        sightings.filter(|_| movement == Movement::None)
    }

    /// The failed steps since a few failures began to take turns, once they have come back `needed` times.
    pub fn rotation(&self, needed: u32) -> Option<Streak> {
        self.rotation.returns.at_least(needed)?;
        Some(self.failed.since(self.rotation.start?))
    }
}

impl Trail {
    fn is_met_by(&self, seen: &Observation) -> bool {
        let is_same_command = seen.call.command.subject == self.last.call.command.subject;
        // A broken environment shows up now and then in work that is going well.
        let follows_closely = !self.since.ran_clean && self.since.looks <= MAX_LOOKS;
        (is_same_command || follows_closely) && seen.fails_like(&self.last)
    }

    /// Whether `line` is further down than the edits can have pushed the failure, so that it is the next one.
    fn is_left_for(&self, line: Option<u32>) -> bool {
        let pushed = self.since.new_lines.saturating_add(PUSHED_LINES);
        let reach = self.count.line.map(|known| known.saturating_add(pushed));
        self.since.new_lines > 0 && line.zip(reach).is_some_and(|(line, reach)| line > reach)
    }

    /// The count to go on with, and whether `seen` was a try at mending the failure.
    fn resume(mut self, seen: &Observation) -> (Count, bool) {
        let failures = seen.command_failure().zip(self.last.command_failure());
        if failures.is_some_and(|(now, then)| now.varies(then)) {
            self.count.grace = VARIED_SIGHTINGS;
        }
        let is_rerun = seen.call.command.exact == self.last.call.command.exact;
        let is_try = match self.since.effort {
            // Checking that the failure was there before the changes is no attempt to mend it.
            _ if self.since.reverted && is_rerun => {
                std::mem::replace(&mut self.count.had_baseline, true)
            }
            // Nor is waiting for a server to come up.
            Effort::Waited => false,
            Effort::Nothing => !seen.call.waits,
            Effort::Acted => true,
        };
        (self.count, is_try)
    }

    /// Whether the failure is still worth following after a call that did not meet it.
    fn outlasts(&mut self, seen: &Observation, is_involved: bool, is_news: bool) -> bool {
        let (call, since) = (&seen.call, &mut self.since);
        if call.waits {
            since.effort = since.effort.max(Effort::Waited);
        } else if call.acts() {
            since.effort = Effort::Acted;
            since.reverted = call.command.purpose == Purpose::Undo;
        }
        if call.edits() {
            let added = call.text.new_lines.unwrap_or(u32::MAX);
            since.new_lines = since.new_lines.saturating_add(added);
        }
        if seen.is_running {
            return true;
        }
        match (call.kind, call.command.purpose) {
            (Kind::Shell, Purpose::Run) => {
                since.runs += u32::from(!is_involved);
                since.ran_something_new |= is_news && !is_involved;
                since.ran_clean |= seen.status == Status::Succeeded;
            }
            (Kind::Shell | Kind::Read | Kind::List | Kind::Search, Purpose::Look) => {
                since.looks = since.looks.saturating_add(1)
            }
            _ => {}
        }
        since.gone |= call.command.subject == self.last.call.command.subject;
        since.other_failure |= seen.command_failure().is_some();
        since.runs <= MAX_OTHER_RUNS || !since.ran_something_new
    }
}
