//! The rules for calls that bring nothing new.

use std::collections::VecDeque;

use super::streak::Streak;
use super::ticking::Ticking;
use super::{GateReason, Limits};
use crate::tools::command::Purpose;
use crate::tools::digest;
use crate::tools::observation::Observation;
use crate::tools::observation::signature::Signature;

/// Different calls that are remembered, and so the longest cycle that is found.
const MEMORY: usize = 32;
/// Unchanged polls in a row. A few are normal while a job starts.
const POLL_LEASH: u32 = 7;
/// Unchanged waits. At half a minute each, this outlasts most quiet builds.
const WAIT_LEASH: u32 = 30;
/// Steps in a row without news that make a cycle. Two are only a second look.
const CYCLE_STEPS: u32 = 3;

/// The different calls of one step.
#[derive(Clone, Copy, Debug, Default)]
struct Batch {
    /// A sum, which their order does not change.
    sum: u64,
    /// One of them polls or waits.
    patient: bool,
    /// The steps in a row that made exactly these calls.
    run: Streak,
}

#[derive(Debug, Default)]
pub struct Repeats {
    /// Calls with their results, and the steps that had them; latest first.
    known: VecDeque<(u64, Streak)>,
    previous: Batch,
    current: Batch,
    /// Steps since the last news or wait.
    idle: Streak,
    /// Waits since the last news.
    waits: Streak,
    /// The last step that brought news.
    news: u64,
    ticking: Ticking,
}

impl Repeats {
    pub fn record(
        &mut self,
        step: u64,
        seen: &Observation,
        limits: &Limits,
    ) -> Option<(GateReason, Streak)> {
        let call = &seen.call;
        let threshold = limits.repeat_threshold.max(2);
        let polls = call.kind.polls();
        // Neither the length of a wait nor the time in an error is news.
        let what = if call.waits || polls {
            call.command.subject
        } else {
            call.identity
        };
        let (exact, gist) = if limits.strict {
            (call.identity, call.identity)
        } else {
            let result = seen
                .command_failure()
                .map_or(seen.result, Signature::digest);
            (
                digest::pair(call.identity, seen.result),
                digest::pair(what, result),
            )
        };
        let (before, sightings) = self.remember(step, gist)?;
        let batch = self.extend_batch(step, exact, call.waits || polls);
        let repeat = batch
            .run
            .at_least(threshold)
            .map(|run| (GateReason::Repeat, run));
        if limits.strict {
            return repeat;
        }

        // A running clock may be all that a healthy job shows, so it gets the long leash.
        let ticks = self.ticking.record(step, what, seen);
        if let Some(ticks) = ticks.at_least(WAIT_LEASH.max(threshold)) {
            return Some((GateReason::Poll, ticks));
        }
        if sightings.count == 1 && !call.kind.only_talks() {
            (self.idle, self.waits, self.news) = (Streak::default(), Streak::default(), step);
        }
        if call.waits {
            self.idle = Streak::default();
            self.waits.add(step);
            return Some((
                GateReason::Poll,
                self.waits.at_least(WAIT_LEASH.max(threshold))?,
            ));
        }
        if self.news != step {
            self.idle.add(step);
        }
        if batch.patient {
            return Some((
                GateReason::Poll,
                self.idle.at_least(POLL_LEASH.max(threshold))?,
            ));
        }
        // Checks that pass again after each edit are no cycle: it must come round without news.
        let came_round = before >= self.idle.first && sightings.count > threshold;
        let cycle = self.idle.at_least(CYCLE_STEPS).filter(|_| came_round);
        // Going back to a clean file once or twice is ordinary care.
        let undo = sightings.at_least(threshold.saturating_add(2));
        let undo = undo.filter(|_| call.command.purpose == Purpose::Undo);
        repeat
            .or(cycle.map(|idle| {
                (
                    GateReason::Cycle,
                    Streak {
                        count: sightings.count,
                        ..idle
                    },
                )
            }))
            .or(undo.map(|sightings| (GateReason::Undo, sightings)))
    }

    /// The step that last had `key`, and all that have. Nothing if this one already had it.
    fn remember(&mut self, step: u64, key: u64) -> Option<(u64, Streak)> {
        let at = self.known.iter().position(|known| known.0 == key);
        let known = at.and_then(|at| self.known.remove(at));
        let mut sightings = known.map(|known| known.1).unwrap_or_default();
        let before = sightings.last;
        sightings.add(step);
        self.known.truncate(MEMORY - 1);
        self.known.push_front((key, sightings));
        (before != step).then_some((before, sightings))
    }

    /// Adds a call to its step. No event marks the end of a step, so it repeats the one before
    /// as soon as it has made all of that one's calls and no others.
    fn extend_batch(&mut self, step: u64, key: u64, patient: bool) -> Batch {
        if self.current.run.last != step {
            self.previous = std::mem::take(&mut self.current);
        }
        let batch = &mut self.current;
        batch.sum = batch.sum.wrapping_add(key);
        batch.patient |= patient;
        batch.run = if batch.sum == self.previous.sum {
            self.previous.run
        } else {
            Streak::default()
        };
        batch.run.add(step);
        *batch
    }
}
