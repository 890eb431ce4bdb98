//! What an agent is stuck on, so that a later report or a later call can be held against it.

use std::sync::Arc;

use crate::decision::GateReason;
use crate::tools::observation::findings::Findings;
use crate::tools::observation::{Failure, Observation, Status};

#[derive(Clone, Debug)]
pub struct Symptoms {
    rule: GateReason,
    /// The calls that show it.
    signs: Box<[Arc<Observation>]>,
    /// The subjects of the calls that succeeded while it lasted. Their success proves nothing.
    passed: Box<[u64]>,
    /// The latest news when it was reported.
    news: u64,
}

impl Symptoms {
    pub fn new<'a>(
        rule: GateReason,
        signs: impl IntoIterator<Item = &'a Arc<Observation>>,
        meanwhile: impl Iterator<Item = &'a Arc<Observation>>,
        news: u64,
    ) -> Self {
        let passed = meanwhile.filter(|seen| seen.has_passed());
        Self {
            rule,
            signs: signs.into_iter().cloned().collect(),
            passed: passed.map(|seen| seen.call.command.subject).collect(),
            news,
        }
    }

    pub fn is_same_as(&self, earlier: &Self) -> bool {
        let is_alike = |now: &Observation, then: &Observation| match (&now.failure, &then.failure) {
            (Some(Failure::Tool(_)), Some(Failure::Tool(_))) if now.call.target.is_some() => {
                now.call
                    .target
                    .as_deref()
                    .is_some_and(|file| then.call.works_on(file))
                    || now.fails_like(then)
            }
            (Some(_), Some(_)) => now.fails_like(then),
            (None, None) => self.is_idle_like(earlier, now, then),
            _ => false,
        };
        let is_refused_alike = |now: &Observation, then: &Observation| {
            [self.rule, earlier.rule].contains(&GateReason::Refusals)
                && now.refusal.is_some()
                && now.refusal == then.refusal
        };
        let mut pairs = self
            .signs
            .iter()
            .flat_map(|now| earlier.signs.iter().map(move |then| (now, then)));
        // With no news between two reports, the agent is where it was, whatever it has called.
        self.news == earlier.news
            || pairs.any(|(now, then)| is_alike(now, then) || is_refused_alike(now, then))
    }

    /// Whether two calls that did not fail get nowhere in the same way.
    fn is_idle_like(&self, earlier: &Self, now: &Observation, then: &Observation) -> bool {
        let (ours, theirs) = (&now.call, &then.call);
        let either = |rule| self.rule == rule || earlier.rule == rule;
        match (&now.findings, &then.findings) {
            (Findings::Nothing, Findings::Nothing) => {
                ours.command.query.is_related_to(&theirs.command.query)
            }
            (Findings::Lines(_), Findings::Lines(_)) if either(GateReason::Rereads) => {
                ours.command.place == theirs.command.place
            }
            _ if either(GateReason::Undo) && ours.change.is_some() && theirs.change.is_some() => {
                ours.target == theirs.target
            }
            _ => ours.command.subject == theirs.command.subject && now.outcome() == then.outcome(),
        }
    }

    pub fn is_met_by(&self, seen: &Observation) -> bool {
        let mut signs = self.signs.iter();
        signs.any(|sign| seen.fails_like(sign) && seen.outcome() == sign.outcome())
    }

    pub fn is_solved_by(&self, seen: &Observation) -> bool {
        let call = &seen.call;
        let is_mended = |sign: &Observation| match sign.failure {
            None => false,
            Some(Failure::Tool(_)) => call.retries(&sign.call),
            // With other options or a filter it may run less, or hide the failure.
            Some(_) => {
                call.identity == sign.call.identity
                    || call.command.exact == sign.call.command.exact && !call.command.hides_exit
            }
        };
        let last_failed = self
            .signs
            .iter()
            .rfind(|sign| sign.status == Status::Failed);
        seen.has_passed()
            && !self.passed.contains(&call.command.subject)
            && last_failed.is_some_and(|sign| is_mended(sign))
    }
}
