//! The rules for calls that bring nothing new.

use super::Limits;
use super::latest::Latest;
use super::streak::Streak;
use super::ticking::Ticking;
use crate::decision::GateReason;
use crate::tools::digest;
use crate::tools::observation::Observation;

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
    /// The repeats that it takes for the least patient of them.
    needed: u32,
    /// The steps in a row that made exactly these calls.
    run: Streak,
}

#[derive(Debug, Default)]
pub struct Repeats {
    /// Calls with their results, and the steps that had them.
    known: Latest<Streak, MEMORY>,
    previous: Batch,
    current: Batch,
    /// Steps since the last news or wait.
    idle: Streak,
    /// Waits since the last news.
    waits: Streak,
    /// The last step that brought news.
    news: u64,
    ticking: Ticking,
    /// The file that the last calls have all worked on, and the steps among them that were repeats.
    on_file: (Option<String>, Streak),
}

impl Repeats {
    pub fn record(
        &mut self,
        step: u64,
        seen: &Observation,
        limits: &Limits,
    ) -> Option<(GateReason, Streak)> {
        let call = &seen.call;
        let threshold = limits.repeats();
        let polls = call.kind.polls();
        // Neither the length of a wait nor the time in an error is news.
        let what = call.errand();
        let (exact, gist) = if limits.strict {
            (call.identity, call.identity)
        } else {
            let result = seen
                .failure
                .as_ref()
                .map_or(seen.result, |failure| failure.signature().digest());
            (
                digest::pair(call.identity, seen.result),
                digest::pair(what, result),
            )
        };
        let (before, sightings) = self.remember(step, gist)?;
        let needed = limits.repeats_of(seen);
        let batch = self.extend_batch(step, exact, call.waits || polls, needed);
        let repeat = batch
            .run
            .at_least(batch.needed)
            .map(|run| (GateReason::Repeat, run));
        if limits.strict {
            return repeat;
        }

        // The repeats that a call is allowed do not start again with each small change to it.
        if call.target != self.on_file.0 {
            self.on_file = (call.target.clone(), Streak::default());
        }
        if call.target.is_some() && batch.run.count > 1 {
            self.on_file.1.add(step);
        }
        let repeat = repeat.or(self
            .on_file
            .1
            .at_least(limits.successes())
            .map(|steps| (GateReason::Repeat, steps)));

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
        let came_round =
            before >= self.idle.first && sightings.count >= needed.max(threshold.saturating_add(1));
        let cycle = self.idle.at_least(CYCLE_STEPS).filter(|_| came_round);
        repeat.or(cycle.map(|idle| (GateReason::Cycle, idle)))
    }

    /// Losing a result is a reason to make a call once more, and none to make it in every step.
    pub fn forget_results(&mut self) {
        *self = Self {
            previous: self.previous,
            current: self.current,
            ..Self::default()
        };
    }

    /// The step that last had `key`, and all that have. Nothing if this one already had it.
    fn remember(&mut self, step: u64, key: u64) -> Option<(u64, Streak)> {
        let mut sightings = self.known.take(key).unwrap_or_default();
        let before = sightings.last;
        sightings.add(step);
        self.known.put(key, sightings);
        (before != step).then_some((before, sightings))
    }

    /// Adds a call to its step. No event marks the end of a step, so it repeats the one before
    /// as soon as it has made all of that one's calls and no others.
    fn extend_batch(&mut self, step: u64, key: u64, patient: bool, needed: u32) -> Batch {
        if self.current.run.last != step {
            self.previous = std::mem::take(&mut self.current);
        }
        let batch = &mut self.current;
        batch.sum = batch.sum.wrapping_add(key);
        batch.patient |= patient;
        batch.needed = if batch.run.count == 0 {
            needed
        } else {
            batch.needed.min(needed)
        };
        batch.run = if batch.sum == self.previous.sum {
            self.previous.run
        } else {
            Streak::default()
        };
        batch.run.add(step);
        *batch
    }
}
