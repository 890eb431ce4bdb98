//! The rule for tools that keep reporting one error.

use std::sync::Arc;

use super::streak::Streak;
use super::thresholds::{Thresholds, doubt, patience};
use crate::tools::catalogue::Kind;
use crate::tools::observation::{FailureSource, Observation};

/// Errors that are followed at once.
const MAX_OPEN: usize = 16;
/// One refusal on several files is weaker evidence than one error on one file.
const OTHER_FILE_TRIES: u32 = 2;

/// An error that has not given way.
#[derive(Debug)]
struct OpenError {
    /// The call that last met it, and its step.
    last: Arc<Observation>,
    step: u64,
    tries: Streak,
    /// It has come on more than one file.
    has_spread: bool,
    /// The file has been read, or looked for, since it first came.
    was_reread: bool,
    /// The agent has let time pass since it last came.
    has_waited: bool,
}

#[derive(Debug, Default)]
pub struct ToolErrors {
    /// Latest first.
    open: Vec<OpenError>,
}

impl ToolErrors {
    /// For a tool error, the steps that have met it with no progress between, once there are enough.
    pub fn record(
        &mut self,
        step: u64,
        seen: &Arc<Observation>,
        thresholds: &Thresholds,
    ) -> Option<Streak> {
        if seen.failure_source() != Some(FailureSource::Tool) {
            self.open.retain_mut(|error| error.outlasts(seen));
            return None;
        }
        let at = self
            .open
            .iter()
            .position(|error| seen.fails_like(&error.last));
        // The parallel calls of a step are one try.
        if at.is_some_and(|at| self.open[at].step == step) {
            return None;
        }
        let known = at.map(|at| self.open.remove(at));
        let mut error = known.unwrap_or_else(|| OpenError::new(seen));
        // Asking again after a pause is waiting.
        if !std::mem::take(&mut error.has_waited) {
            error.tries.add(step);
        }
        if !seen.call.has_target_of(&error.last.call) {
            (error.has_spread, error.was_reread) = (true, false);
        }
        (error.last, error.step) = (seen.clone(), step);
        let extra = doubt(seen) + patience(seen) + u32::from(error.has_spread) * OTHER_FILE_TRIES;
        let tries = error
            .tries
            .at_least(thresholds.errors().saturating_add(extra));
        self.open.truncate(MAX_OPEN - 1);
        self.open.insert(0, error);
        tries
    }
}

impl OpenError {
    fn new(seen: &Arc<Observation>) -> Self {
        Self {
            last: seen.clone(),
            step: 0,
            tries: Streak::default(),
            has_spread: false,
            was_reread: false,
            has_waited: false,
        }
    }

    /// Whether the error still stands after a call that met no tool error.
    fn outlasts(&mut self, seen: &Observation) -> bool {
        let (call, failed) = (&seen.call, &self.last.call);
        // Reading the file is dsh's own advice after a failed edit, as looking for it is after a
        // failed read. Either helps once.
        let lists = matches!(call.kind, Kind::Shell | Kind::List) && failed.kind == Kind::Read;
        let checks = failed
            .target
            .as_deref()
            .is_some_and(|file| lists || call.reads(file));
        if checks && !self.was_reread {
            (self.was_reread, self.tries) = (true, Streak::default());
        }
        self.has_waited |= call.waits;
        seen.failure.is_some() || !(call.acts() && !call.waits || call.retries(failed))
    }
}
