//! The rule for commands that keep failing in the same way.

use super::streak::Streak;
use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::command::Purpose;
use crate::tools::observation::Observation;
use crate::tools::observation::signature::Signature;

/// Failures that are followed at once.
const MAX_TRAILS: usize = 16;
/// After more runs of other things than this, the agent has moved on.
const MAX_OTHER_RUNS: u32 = 3;
/// After more looks around than this, another command that meets the failure is another errand.
const MAX_LOOKS: u32 = 6;

/// One failure that has not gone away.
#[derive(Debug)]
struct Trail {
    /// The call that last met it.
    call: Call,
    signature: Signature,
    /// Steps in a row that met it.
    sightings: Streak,
    /// Times that it came back after giving way to another failure.
    returns: Streak,
    /// It has been looked for once with the changes taken out.
    had_baseline: bool,
    since: Since,
}

/// What has happened since a failure was last seen.
#[derive(Debug, Default)]
struct Since {
    effort: Effort,
    /// The same command has failed in another way.
    gave_way: bool,
    /// The last change threw changes away.
    reverted: bool,
    runs: u32,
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
}

impl SameFailure {
    /// For a failed command, the steps in a row that have ended in its failure, or the times
    /// that it has come back if they are more.
    pub fn record(&mut self, step: u64, seen: &Observation) -> Option<Streak> {
        let call = &seen.call;
        let failure = seen.command_failure();
        let at = failure.and_then(|failure| {
            self.trails
                .iter()
                .position(|trail| trail.is_met_by(call, failure))
        });
        let known = at.map(|at| self.trails.remove(at));
        self.trails.retain_mut(|trail| trail.outlasts(seen));
        let signature = failure?.clone();

        let (mut sightings, mut returns) = known
            .as_ref()
            .map(|known| (known.sightings, known.returns))
            .unwrap_or_default();
        let mut had_baseline = known.as_ref().is_some_and(|known| known.had_baseline);
        match known.map(|known| known.since) {
            // Checking that the failure was there before the changes is no attempt to mend it.
            Some(Since { reverted: true, .. }) if !had_baseline => had_baseline = true,
            // Nor is waiting for a server to come up.
            Some(Since {
                effort: Effort::Waited,
                ..
            }) => {}
            Some(Since {
                effort: Effort::Nothing,
                ..
            }) if call.waits => {}
            Some(Since { gave_way: true, .. }) => {
                sightings = Streak::default();
                sightings.add(step);
                returns.add(step);
            }
            _ => sightings.add(step),
        }
        self.trails.truncate(MAX_TRAILS - 1);
        let (call, since) = (call.clone(), Since::default());
        self.trails.insert(
            0,
            Trail {
                call,
                signature,
                sightings,
                returns,
                had_baseline,
                since,
            },
        );
        Some(if returns.count > sightings.count {
            returns
        } else {
            sightings
        })
    }
}

impl Trail {
    fn is_met_by(&self, call: &Call, failure: &Signature) -> bool {
        if call.identity == self.call.identity {
            failure.repeats(&self.signature) && !failure.passes_more_than(&self.signature)
        } else if call.command.subject == self.call.command.subject {
            failure.retells(&self.signature)
        } else {
            // A broken environment shows up now and then in work that is going well.
            !self.since.ran_clean
                && self.since.looks <= MAX_LOOKS
                && failure.repeats(&self.signature)
        }
    }

    /// Whether the failure still stands after a call that did not meet it.
    fn outlasts(&mut self, seen: &Observation) -> bool {
        let (call, since) = (&seen.call, &mut self.since);
        if call.waits {
            since.effort = since.effort.max(Effort::Waited);
        } else if call.acts() {
            since.effort = Effort::Acted;
            since.reverted = call.command.purpose == Purpose::Undo;
        }
        match (call.kind, call.command.purpose) {
            (Kind::Shell, Purpose::Run) => {
                since.runs += 1;
                since.ran_clean |= seen.failure.is_none();
            }
            (Kind::Shell | Kind::Read | Kind::List | Kind::Search, Purpose::Look) => {
                since.looks = since.looks.saturating_add(1)
            }
            _ => {}
        }
        let same_command = call.command.subject == self.call.command.subject;
        since.gave_way |= same_command;
        let mended = same_command && seen.failure.is_none();
        !mended && since.runs <= MAX_OTHER_RUNS
    }
}
