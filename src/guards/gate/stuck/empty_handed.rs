//! The rule for searches and subagents that come back with nothing, however they are asked.

use std::collections::VecDeque;

use super::streak::Streak;
use crate::tools::call::Call;
use crate::tools::command::Command;
use crate::tools::observation::findings::Findings;
use crate::tools::observation::{Observation, Status};

/// The misses that a new one is compared with.
const MEMORY: usize = 16;
/// What a miss weighs that asks again for what an earlier one asked for.
const REWORDED: u32 = 3;
/// The same search in another place may be a survey.
const ELSEWHERE: u32 = 2;
/// Misses that have nothing in common may be a checklist.
const UNRELATED: u32 = 1;

#[derive(Debug, Default)]
pub struct EmptyHanded {
    /// Latest first.
    misses: VecDeque<Call>,
    steps: Streak,
    weight: u32,
}

impl EmptyHanded {
    /// The steps that found nothing, with no find or change between, once they weigh as much as
    /// `needed` rewordings of one search.
    pub fn record(&mut self, step: u64, seen: &Observation, needed: u32) -> Option<Streak> {
        let call = &seen.call;
        if !matches!(seen.findings, Findings::Nothing) {
            let has_missed = self.misses.iter().any(|miss| miss.tool == call.tool);
            if seen.status == Status::Succeeded && (has_missed || call.edits() || call.waits) {
                *self = Self::default();
            }
            return None;
        }
        if self.steps.last != step {
            let weights = self
                .misses
                .iter()
                .map(|miss| weight(&call.command, &miss.command));
            self.weight = self
                .weight
                .saturating_add(weights.max().unwrap_or(REWORDED));
        }
        self.steps.add(step);
        self.misses.truncate(MEMORY - 1);
        self.misses.push_front(call.clone());
        (self.weight >= needed.saturating_mul(REWORDED)).then_some(self.steps)
    }
}

fn weight(now: &Command, earlier: &Command) -> u32 {
    if !now.query.is_related_to(&earlier.query) {
        UNRELATED
    } else if now.query == earlier.query && now.place != earlier.place {
        ELSEWHERE
    } else {
        REWORDED
    }
}
