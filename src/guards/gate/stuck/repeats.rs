//! The rules for calls that are made again with the same result: in a row, or a few in turn.

use super::memory::Memory;
use super::streak::Streak;
use super::{Thresholds, Trip};
use crate::decision::GateReason;
use crate::tools::catalogue::Kind;
use crate::tools::digest;
use crate::tools::observation::Observation;

/// Different calls that are remembered, and so the longest cycle that is found.
const KEPT_CALLS: usize = 32;
/// Steps in a row without a new call or result that make a cycle. Two are only a second look.
const CYCLE_STEPS: u32 = 3;

/// The different calls of one step.
#[derive(Clone, Copy, Debug, Default)]
struct Batch {
    /// A sum, which their order does not change.
    sum: u64,
    /// The steps in a row that made exactly these calls.
    steps: Streak,
}

#[derive(Debug, Default)]
pub struct Repeats {
    /// Calls with their results, and the steps that had them.
    known: Memory<Streak, KEPT_CALLS>,
    previous: Batch,
    current: Batch,
    /// Steps since the last new call or result, or the last wait.
    idle: Streak,
    /// The last step that had one of those.
    busy: u64,
    /// The file that the last calls have all worked on, and the steps among them that were repeats.
    on_file: (Option<String>, Streak),
}

impl Repeats {
    pub fn record(
        &mut self,
        step: u64,
        seen: &Observation,
        thresholds: &Thresholds,
    ) -> Option<Trip> {
        let call = &seen.call;
        let (exact, key) = match thresholds.strict {
            true => (call.identity, call.identity),
            false => (digest::pair(call.identity, seen.result), seen.key()),
        };
        let known = self.known.steps(key);
        let (before, sightings) = (known.last, known.add(step));
        if before == step || seen.is_notice {
            return None;
        }
        let needed = thresholds.repeats_of(seen);
        let in_a_row = self.extend_batch(step, exact);
        let repeat = in_a_row.at_least(needed);
        if thresholds.strict {
            return Some((GateReason::Repeat, repeat?));
        }

        if call.waits || sightings.count == 1 && call.kind != Kind::Todos {
            (self.idle, self.busy) = (Streak::default(), step);
        } else if self.busy != step {
            self.idle.add(step);
        }
        // A step that waits, or asks after a job, is rightly the same as the last.
        if call.waits || call.kind.polls() {
            self.previous = Batch::default();
            return None;
        }
        // The repeats that a call is allowed do not start again with each small change to it.
        if call.target != self.on_file.0 {
            self.on_file = (call.target.clone(), Streak::default());
        }
        if call.target.is_some() && in_a_row.count > 1 {
            self.on_file.1.add(step);
        }
        let on_file = self.on_file.1.at_least(needed.max(thresholds.successes()));
        // Checks that pass again after each edit are no cycle: it must come round without news.
        let rounds = needed.max(thresholds.repeats().saturating_add(1));
        let came_round = before >= self.idle.first && sightings.count >= rounds;
        let cycle = self.idle.at_least(CYCLE_STEPS).filter(|_| came_round);
        let repeat = repeat.or(on_file).map(|steps| (GateReason::Repeat, steps));
        repeat.or(cycle.map(|steps| (GateReason::Cycle, steps)))
    }

    /// Losing a result is a reason to make a call once more, and none to make it in every step.
    pub fn forget_results(&mut self) {
        *self = Self {
            previous: self.previous,
            current: self.current,
            ..Self::default()
        };
    }

    /// Adds a call to its step. No event marks the end of a step, so it repeats the one before
    /// as soon as it has made all of that one's calls and no others.
    fn extend_batch(&mut self, step: u64, key: u64) -> Streak {
        if self.current.steps.last != step {
            self.previous = std::mem::take(&mut self.current);
        }
        let batch = &mut self.current;
        batch.sum = batch.sum.wrapping_add(key);
        batch.steps = match batch.sum == self.previous.sum {
            true => self.previous.steps,
            false => Streak::default(),
        };
        batch.steps.add(step)
    }
}
