//! What the detector tells the gate when it trips, and how a later report or call compares with it.

use std::sync::Arc;

use crate::decision::GateReason;
use crate::tools::call::Call;
use crate::tools::observation::{FailureSource, Findings, Observation, Status};

/// Evidence has to stay short.
pub const MAX_TRIED: usize = 5;

/// Why the gate trips.
#[derive(Clone, Debug)]
pub struct Stuck {
    pub rule: GateReason,
    /// The steps that came to the same thing since the last report.
    pub count: u32,
    /// A few distinct calls for the evidence, oldest first.
    pub tried: Vec<Call>,
    /// One readable line of what kept failing.
    pub failure: Option<String>,
    /// The very calls that tripped it, oldest first.
    pub culprits: Vec<Observation>,
    /// All calls since the first try that was counted.
    calls: Vec<Arc<Observation>>,
    /// The latest news when it was reported.
    news: u64,
}

impl Stuck {
    /// `calls` are those since the first try that `rule` has counted, oldest first.
    pub(super) fn new(
        rule: GateReason,
        count: u32,
        calls: Vec<Arc<Observation>>,
        news: u64,
    ) -> Self {
        let culprits = match rule {
            GateReason::Repeat | GateReason::Cycle => distinct(&calls, |_| true),
            GateReason::Rereads => {
                distinct(&calls, |seen| matches!(seen.findings, Findings::Lines(_)))
            }
            GateReason::EmptyHanded => {
                distinct(&calls, |seen| matches!(seen.findings, Findings::Nothing))
            }
            _ => Vec::from_iter(calls.last().map(Arc::as_ref)),
        };
        // Against a failure, looking around is no try.
        let has_failed = |seen: &Observation| seen.status == Status::Failed;
        let all_failed = culprits.iter().all(|seen| has_failed(seen));
        let tried = distinct(&calls, |seen| {
            !all_failed || has_failed(seen) || seen.call.acts()
        });
        let tried = &tried[tried.len().saturating_sub(MAX_TRIED)..];
        let failure = culprits.iter().rev().find_map(|seen| seen.failure.as_ref());
        Self {
            rule,
            count,
            tried: tried.iter().map(|seen| seen.call.clone()).collect(),
            failure: failure.map(|failure| failure.line.clone()),
            culprits: culprits.into_iter().cloned().collect(),
            calls,
            news,
        }
    }

    /// Whether the agent is stuck on the same thing as in `earlier`.
    pub fn is_same_problem(&self, earlier: &Self) -> bool {
        let is_alike = |now: &Observation, then: &Observation| match (now.status, then.status) {
            (Status::Failed, Status::Failed) => now.fails_like(then) || is_on_one_file(now, then),
            (Status::Succeeded, Status::Succeeded) => {
                now.key() == then.key() || is_on_one_file(now, then)
            }
            _ => false,
        };
        // With no news between two reports, the agent is where it was, whatever it has called.
        self.news == earlier.news
            || self
                .signs()
                .any(|now| earlier.signs().any(|then| is_alike(now, then)))
    }

    /// Whether `seen` shows that the problem is gone.
    pub fn is_solved_by(&self, seen: &Observation) -> bool {
        let call = &seen.call;
        let is_mended = |failed: &Observation| match failed.failure_source() {
            Some(FailureSource::Tool) => call.retries(&failed.call),
            // With other options or a filter it may run less, or hide the failure.
            _ => {
                call.identity == failed.call.identity
                    || call.command.exact == failed.call.command.exact && !call.command.hides_exit()
            }
        };
        // What also passed while the problem lasted proves nothing.
        let passed_before = |earlier: &Arc<Observation>| {
            earlier.has_passed() && earlier.call.command.subject == call.command.subject
        };
        let last_failed = self
            .culprits
            .iter()
            .rfind(|seen| seen.status == Status::Failed);
        seen.has_passed()
            && last_failed.is_some_and(is_mended)
            && !self.calls.iter().any(passed_before)
    }

    /// The calls that show the problem. Failures that take turns are one problem.
    fn signs(&self) -> impl Iterator<Item = &Observation> {
        let calls = self.calls.iter().map(Arc::as_ref);
        let failed = calls.filter(|seen| self.failure.is_some() && seen.status == Status::Failed);
        self.culprits.iter().chain(failed)
    }
}

/// Whether both read one file, or both change it.
fn is_on_one_file(now: &Observation, then: &Observation) -> bool {
    then.call.target.is_some() && now.call.retries(&then.call)
}

/// The `calls` that are `wanted`, each only at its last place.
fn distinct(
    calls: &[Arc<Observation>],
    wanted: impl Fn(&Observation) -> bool,
) -> Vec<&Observation> {
    let mut kept: Vec<&Observation> = Vec::new();
    for seen in calls.iter().filter(|seen| wanted(seen)) {
        kept.retain(|earlier| earlier.call.identity != seen.call.identity);
        kept.push(seen);
    }
    kept
}
