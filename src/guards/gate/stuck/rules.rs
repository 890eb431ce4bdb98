//! Every rule, and which of them speaks first.

use std::sync::Arc;

use super::dead_ends::DeadEnds;
use super::looks::Looks;
use super::repeats::Repeats;
use super::same_failure::SameFailure;
use super::streak::Streak;
use super::tool_errors::ToolErrors;
use super::undo::Undo;
use super::{Thresholds, Trip};
use crate::decision::GateReason;
use crate::tools::catalogue::Kind;
use crate::tools::observation::{Observation, Status};

#[derive(Debug, Default)]
pub struct Rules {
    tool_errors: ToolErrors,
    same_failure: SameFailure,
    dead_ends: DeadEnds,
    repeats: Repeats,
    undo: Undo,
    looks: Looks,
    /// Every tool error, for the strict rule.
    all_errors: Streak,
}

impl Rules {
    pub fn record(
        &mut self,
        step: u64,
        seen: &Arc<Observation>,
        is_news: bool,
        thresholds: &Thresholds,
    ) -> Option<Trip> {
        let repeats = self.repeats.record(step, seen, thresholds);
        if thresholds.strict {
            let errors = seen.is_error.then(|| self.all_errors.add(step));
            let errors = errors.and_then(|steps| steps.at_least(thresholds.errors()));
            return trip(GateReason::ToolErrors, errors).or(repeats);
        }
        // The user's answer may have changed anything.
        if seen.call.kind == Kind::Question && seen.status == Status::Succeeded {
            (self.tool_errors, self.same_failure, self.dead_ends) = Default::default();
        }
        let errors = self.tool_errors.record(step, seen, thresholds);
        let sightings = self.same_failure.record(step, seen, is_news, thresholds);
        let dead_ends = self.dead_ends.record(step, seen, thresholds.dead_ends());
        let undo = self
            .undo
            .record(step, seen, is_news, thresholds.successes());
        let looks = self.looks.record(step, seen, is_news, thresholds.looks());
        trip(GateReason::ToolErrors, errors)
            .or(trip(GateReason::SameFailure, sightings))
            .or(trip(GateReason::DeadEnds, dead_ends))
            .or(repeats)
            .or(trip(GateReason::Undo, undo))
            .or(looks)
    }

    /// Forgets which calls have had which results.
    pub fn forget_results(&mut self) {
        self.repeats.forget_results();
        self.looks = Looks::default();
    }
}

fn trip(rule: GateReason, steps: Option<Streak>) -> Option<Trip> {
    steps.map(|steps| (rule, steps))
}
