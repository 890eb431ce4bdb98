//! How many tries each rule allows, from the user's two thresholds.

use crate::settings::GateSettings;
use crate::tools::observation::{FailureSource, Observation, Status};

/// A call that succeeds may be wanted several times, as `git reset HEAD~1` is.
const SUCCESS_REPEATS: u32 = 2;
/// Looks that differ from each other are weaker evidence than one look that is repeated.
const REWORDED_REPEATS: u32 = 4;
/// Trying again is the right answer to a 503 or a lock, or while a server starts.
const TRANSIENT_TRIES: u32 = 4;
/// Failures that nobody has read may all be different ones.
const UNREAD_TRIES: u32 = 2;

/// The user's settings for when to trip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thresholds {
    pub failure_threshold: u32,
    pub repeat_threshold: u32,
    pub strict: bool,
}

impl Thresholds {
    /// Errors of a tool on one problem.
    pub(super) fn errors(&self) -> u32 {
        self.failure_threshold.max(1)
    }

    /// Sightings of a command's failure. The first only shows the problem.
    pub(super) fn sightings(&self) -> u32 {
        self.errors().saturating_add(1)
    }

    /// Failed guesses, which are the weakest evidence of all.
    pub(super) fn dead_ends(&self) -> u32 {
        self.sightings().saturating_mul(2)
    }

    /// Identical calls. A first call is no repeat.
    pub(super) fn repeats(&self) -> u32 {
        self.repeat_threshold.max(2)
    }

    /// Identical calls that succeed.
    pub(super) fn successes(&self) -> u32 {
        self.repeats().saturating_add(SUCCESS_REPEATS)
    }

    /// Calls that are identical to `seen`.
    pub(super) fn repeats_of(&self, seen: &Observation) -> u32 {
        match seen.status {
            _ if self.strict => self.repeats(),
            Status::Failed => self.repeats().saturating_add(doubt(seen) + patience(seen)),
            _ => self.successes(),
        }
    }

    /// Looks that bring nothing new, however they are worded.
    pub(super) fn looks(&self) -> u32 {
        self.repeats().saturating_add(REWORDED_REPEATS)
    }
}

/// One more try for the errors of a tool that only looks, from which agents mostly recover by
/// themselves, and for a result that only reads like an error.
pub(super) fn doubt(seen: &Observation) -> u32 {
    let is_certain = seen.is_error || seen.failure_source() == Some(FailureSource::Exit);
    u32::from(seen.call.kind.is_harmless() || !is_certain && !seen.call.kind.writes())
}

/// More tries for a failure that may go away with nothing changed.
pub(super) fn patience(seen: &Observation) -> u32 {
    // To wait for a job is no reason to expect another result from it.
    let waits = seen.call.waits && !seen.call.kind.polls();
    u32::from(seen.is_transient() || waits) * TRANSIENT_TRIES
}

/// More tries for a job's failure that is known only by its exit code.
pub(super) fn unread(seen: &Observation) -> u32 {
    u32::from(seen.failure_source() == Some(FailureSource::Notice)) * UNREAD_TRIES
}

impl From<&GateSettings> for Thresholds {
    fn from(settings: &GateSettings) -> Self {
        Self {
            failure_threshold: settings.failure_threshold,
            repeat_threshold: settings.repeat_threshold,
            strict: settings.strict,
        }
    }
}

impl Default for Thresholds {
    fn default() -> Self {
        Self::from(&GateSettings::default())
    }
}
