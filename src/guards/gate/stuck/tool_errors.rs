//! The rule for tools that keep reporting errors on one problem.

use std::sync::Arc;

use super::streak::Streak;
use super::trend::{Movement, Trend};
use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::observation::{Failure, Observation};

/// Errors that are followed at once.
const MAX_TRAILS: usize = 16;
/// After this many calls about other things, the agent is no longer attacking the problem.
const MAX_GAP: u32 = 12;

/// An error, on one file or from one tool, that has not given way.
#[derive(Debug)]
struct Trail {
    /// The call that last met it, and its step.
    last: Arc<Observation>,
    step: u64,
    count: Count,
    /// The agent has let time pass since then.
    waited: bool,
    gap: u32,
}

#[derive(Debug, Default)]
struct Count {
    errors: Streak,
    trend: Trend,
    /// The file has been read, or looked for, since this error first came.
    reread: bool,
}

#[derive(Debug, Default)]
pub struct ToolErrors {
    /// Latest first.
    trails: Vec<Trail>,
}

impl ToolErrors {
    /// For a tool error, the steps that have failed on its problem with no progress between,
    /// once there are `needed`.
    pub fn record(&mut self, step: u64, seen: &Arc<Observation>, needed: u32) -> Option<Streak> {
        let Some(Failure::Tool(error)) = &seen.failure else {
            self.trails.retain_mut(|trail| trail.outlasts(seen));
            return None;
        };
        let at = self
            .trails
            .iter()
            .position(|trail| seen.fails_like(&trail.last));
        // The parallel calls of a step are one try.
        if at.is_some_and(|at| self.trails[at].step == step) {
            return None;
        }
        let known = at.map(|at| self.trails.remove(at));
        // Asking again after a pause is waiting, and has that leash.
        let only_waits = known.as_ref().is_some_and(|known| {
            (known.waited || seen.call.waits && seen.fails_in_passing())
                && known.last.call.errand() == seen.call.errand()
        });
        let mut count = known.map(|known| known.count).unwrap_or_default();
        let movement = count.trend.record(&error.signature);
        if movement == Movement::Steady {
            count.errors = Streak::default();
        }
        if !only_waits {
            count.errors.add(step);
        }
        let errors = count.errors;
        self.trails.truncate(MAX_TRAILS - 1);
        let last = seen.clone();
        self.trails.insert(
            0,
            Trail {
                last,
                step,
                count,
                waited: false,
                gap: 0,
            },
        );
        errors
            .at_least(needed)
            .filter(|_| movement == Movement::None)
    }
}

impl Trail {
    /// Whether the error still stands after a call that met no tool error.
    fn outlasts(&mut self, seen: &Observation) -> bool {
        let (call, failed) = (&seen.call, &self.last.call);
        if seen.failure.is_none() && (call.acts() && !call.waits || call.retries(failed)) {
            return false;
        }
        // Reading the file is dsh's own advice after a failed edit, as looking for it is after a
        // failed read. Either helps once.
        if self.is_checked_by(call) && !self.count.reread {
            (self.count.reread, self.count.errors) = (true, Streak::default());
        }
        self.waited |= call.waits;
        self.gap += 1;
        self.gap <= MAX_GAP
    }

    fn is_checked_by(&self, call: &Call) -> bool {
        let failed = &self.last.call;
        let lists = matches!(call.kind, Kind::Shell | Kind::List) && failed.kind == Kind::Read;
        let file = failed.target.as_deref();
        file.is_some_and(|file| lists || call.reads(file))
    }
}
