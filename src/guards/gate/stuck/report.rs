//! What the detector tells the gate when it trips.

use std::sync::Arc;

use super::streak::Streak;
use super::symptoms::Symptoms;
use crate::decision::GateReason;
use crate::tools::call::Call;
use crate::tools::observation::findings::Findings;
use crate::tools::observation::{Observation, Status};

/// Evidence has to stay short.
pub const MAX_TRIED: usize = 5;

/// Why the gate trips.
#[derive(Clone, Debug)]
pub struct Stuck {
    pub rule: GateReason,
    /// The steps that came to the same thing since the last report.
    pub count: u32,
    /// How many steps ago the first of them was.
    pub(crate) span: u32,
    /// A few distinct calls for the evidence, oldest first.
    pub tried: Vec<Call>,
    /// One readable line of what kept failing.
    pub failure: Option<String>,
    /// The very calls that tripped it, oldest first.
    pub culprits: Vec<Observation>,
    problem: Symptoms,
}

impl Stuck {
    /// `calls` are those since the first try that `rule` has counted, oldest first.
    pub(super) fn new(
        rule: GateReason,
        steps: Streak,
        calls: &[&Arc<Observation>],
        news: u64,
    ) -> Self {
        let has_failed = |seen: &Observation| seen.status == Status::Failed;
        let last = calls[calls.len().saturating_sub(1)..].to_vec();
        let culprits = match rule {
            GateReason::Repeat | GateReason::Cycle | GateReason::Poll => distinct(calls, |_| true),
            GateReason::Rereads => {
                distinct(calls, |seen| matches!(seen.findings, Findings::Lines(_)))
            }
            GateReason::EmptyHanded => {
                distinct(calls, |seen| matches!(seen.findings, Findings::Nothing))
            }
            _ => last,
        };
        let signs = match rule {
            GateReason::Rotation | GateReason::DeadEnds => calls
                .iter()
                .copied()
                .filter(|seen| has_failed(seen))
                .collect(),
            _ => culprits.clone(),
        };
        // Against a failure, looking around is no try.
        let all_failed = culprits.iter().all(|seen| has_failed(seen));
        let tried = distinct(calls, |seen| {
            !all_failed || has_failed(seen) || seen.call.acts()
        });
        let tried = &tried[tried.len().saturating_sub(MAX_TRIED)..];
        let failure = culprits.iter().rev().find_map(|seen| seen.failure.as_ref());
        Self {
            rule,
            count: steps.count,
            span: (steps.last - steps.first) as u32,
            tried: tried.iter().map(|seen| seen.call.clone()).collect(),
            failure: failure.map(|failure| failure.signature().line.clone()),
            culprits: culprits
                .iter()
                .map(|seen| Observation::clone(seen))
                .collect(),
            problem: Symptoms::new(rule, signs, calls.iter().copied(), news),
        }
    }

    /// Whether the agent is stuck on the same thing as in `earlier`.
    pub fn is_same_problem(&self, earlier: &Self) -> bool {
        self.problem.is_same_as(&earlier.problem)
    }

    /// Whether `seen` is one of its failures once more, with nothing about it changed.
    pub(crate) fn is_met_by(&self, seen: &Observation) -> bool {
        self.problem.is_met_by(seen)
    }

    /// Whether `seen` shows that the problem is gone.
    pub fn is_solved_by(&self, seen: &Observation) -> bool {
        self.problem.is_solved_by(seen)
    }

    /// Whether the agent is only letting time pass, on purpose.
    pub fn is_waiting(&self) -> bool {
        let mut calls = self.culprits.iter().map(|seen| &seen.call);
        self.rule == GateReason::Poll
            && !calls.clone().any(Call::edits)
            && calls.any(|call| call.waits)
    }
}

/// The `calls` that are `wanted`, each only at its last place.
fn distinct<'a>(
    calls: &[&'a Arc<Observation>],
    wanted: impl Fn(&Observation) -> bool,
) -> Vec<&'a Arc<Observation>> {
    let mut kept: Vec<&Arc<Observation>> = Vec::new();
    for seen in calls.iter().filter(|seen| wanted(seen)) {
        kept.retain(|earlier| earlier.call.identity != seen.call.identity);
        kept.push(seen);
    }
    kept
}
