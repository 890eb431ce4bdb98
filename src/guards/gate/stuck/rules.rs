//! Every rule, and which of them speaks first.

use std::sync::Arc;

use super::Limits;
use super::dead_ends::DeadEnds;
use super::empty_handed::EmptyHanded;
use super::refusals::Refusals;
use super::repeats::Repeats;
use super::rereads::Rereads;
use super::same_failure::SameFailure;
use super::streak::Streak;
use super::tool_errors::ToolErrors;
use super::undo::Undo;
use crate::decision::GateReason;
use crate::tools::catalogue::Kind;
use crate::tools::observation::{Observation, Status};

/// The rule that has tripped, and the steps that it has counted.
type Trip = Option<(GateReason, Streak)>;

#[derive(Debug, Default)]
pub struct Rules {
    failures: Failures,
    repeats: Repeats,
    undo: Undo,
    rereads: Rereads,
    empty_handed: EmptyHanded,
    /// Every tool error, for the strict rule.
    all_errors: Streak,
}

/// The rules that count failures.
#[derive(Debug, Default)]
struct Failures {
    tool_errors: ToolErrors,
    same_failure: SameFailure,
    refusals: Refusals,
    dead_ends: DeadEnds,
}

impl Rules {
    pub fn record(
        &mut self,
        step: u64,
        seen: &Arc<Observation>,
        is_news: bool,
        limits: &Limits,
    ) -> Trip {
        let repeating = self.repeats.record(step, seen, limits);
        if limits.strict {
            let errors = seen.is_error.then(|| self.all_errors.add(step));
            let errors = errors.and(self.all_errors.at_least(limits.failures()));
            return trip(GateReason::ToolErrors, errors).or(repeating);
        }
        let failing = self.failures.record(step, seen, is_news, limits);
        let undo = self.undo.record(step, seen, is_news, limits.successes());
        let rereads = self.rereads.record(step, seen, is_news, limits.looks());
        let empty_handed = self.empty_handed.record(step, seen, limits.looks());
        failing
            .or(repeating)
            .or(trip(GateReason::Undo, undo))
            .or(trip(GateReason::Rereads, rereads))
            .or(trip(GateReason::EmptyHanded, empty_handed))
    }

    /// Whether a failure got further in `step`.
    pub fn saw_progress(&self, step: u64) -> bool {
        self.failures.same_failure.progress == step
    }

    /// Forgets which calls have had which results.
    pub fn forget_results(&mut self) {
        self.repeats.forget_results();
        self.rereads = Rereads::default();
    }
}

impl Failures {
    fn record(
        &mut self,
        step: u64,
        seen: &Arc<Observation>,
        is_news: bool,
        limits: &Limits,
    ) -> Trip {
        if seen.call.kind == Kind::Question && seen.status == Status::Succeeded {
            *self = Self::default();
        }
        let errors = self
            .tool_errors
            .record(step, seen, limits.errors_like(seen));
        let sightings = self
            .same_failure
            .record(step, seen, is_news, limits.sightings());
        let rotation = self.same_failure.rotation(limits.varied_failures());
        let refusals = self.refusals.record(step, seen, limits.varied_failures());
        let dead_ends = self.dead_ends.record(step, seen, limits.dead_ends());
        trip(GateReason::ToolErrors, errors)
            .or(trip(GateReason::SameFailure, sightings))
            .or(trip(GateReason::Rotation, rotation))
            .or(trip(GateReason::Refusals, refusals))
            .or(trip(GateReason::DeadEnds, dead_ends))
    }
}

fn trip(rule: GateReason, steps: Option<Streak>) -> Trip {
    steps.map(|steps| (rule, steps))
}
