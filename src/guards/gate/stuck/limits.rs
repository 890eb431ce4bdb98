//! How many tries each rule allows, from the user's two thresholds.

use crate::settings::GateSettings;
use crate::tools::observation::{Failure, Observation, Status};

/// A call that succeeds may be wanted several times, as `git reset HEAD~1` is.
const SUCCESS_REPEATS: u32 = 2;
/// Looks that differ from each other are weaker evidence than one look that is repeated.
const REWORDED_REPEATS: u32 = 4;
/// Failures that differ from each other are weaker evidence than one that is repeated.
const VARIED_FAILURES: u32 = 2;

/// The user's settings for when to trip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub failure_threshold: u32,
    pub repeat_threshold: u32,
    pub strict: bool,
}

impl Limits {
    pub(super) fn failures(&self) -> u32 {
        self.failure_threshold.max(1)
    }

    /// Errors like `seen` on one problem.
    pub(super) fn errors_like(&self, seen: &Observation) -> u32 {
        self.failures().saturating_add(extra_tries(seen))
    }

    /// Sightings of a command's failure. The first only shows the problem.
    pub(super) fn sightings(&self) -> u32 {
        self.failures().saturating_add(1)
    }

    /// Failures that come back in turn, or on other files.
    pub(super) fn varied_failures(&self) -> u32 {
        self.failures().saturating_add(VARIED_FAILURES)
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
            Status::Failed => self.repeats().saturating_add(extra_tries(seen)),
            _ => self.successes(),
        }
    }

    /// Looks that bring nothing new, however they are worded.
    pub(super) fn looks(&self) -> u32 {
        self.repeats().saturating_add(REWORDED_REPEATS)
    }
}

/// Agents mostly recover by themselves from the errors of a tool that only looks. And a result
/// that only reads like an error may be none.
fn extra_tries(seen: &Observation) -> u32 {
    let is_certain = seen.is_error || matches!(seen.failure, Some(Failure::Exited(_)));
    u32::from(seen.call.kind.is_harmless() || !is_certain && !seen.call.kind.writes())
}

impl From<&GateSettings> for Limits {
    fn from(settings: &GateSettings) -> Self {
        Self {
            failure_threshold: settings.failure_threshold,
            repeat_threshold: settings.repeat_threshold,
            strict: settings.strict,
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::from(&GateSettings::default())
    }
}
