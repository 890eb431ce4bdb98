//! Telling which automatic rounds do nothing new and say the same.
//!
//! A round is a turn that a goal or a wake-up opened. A schedule is none: the user set its pace.

use super::ladder::Suspicion;
use super::stuck::StuckDetector;
use crate::text::digest_of_words;
use crate::tools::observation::Observation;

/// A subagent wakes the agent with its report, and again when it ends.
const WAKE_UPS_FOR_EACH_START: u32 = 2;

#[derive(Default)]
pub struct Rounds {
    /// Whether a round is under way, and has brought nothing new so far.
    is_idle: bool,
    /// The wake-ups that are to come from the jobs and subagents that it has started.
    awaited: u32,
    /// The idle rounds since the last new call.
    pub suspicion: Option<Suspicion>,
}

impl Rounds {
    /// `messages` are those that woke the agent, apart from a goal's standing prompt.
    pub fn begin(&mut self, messages: &[&str], memory: &mut StuckDetector) {
        self.is_idle = true;
        for text in messages {
            self.is_idle &= !memory.is_new(digest_of_words(text)) && self.awaited == 0;
            self.awaited = self.awaited.saturating_sub(1);
        }
    }

    /// A turn that is no round.
    pub fn leave(&mut self) {
        self.is_idle = false;
    }

    /// A new call or result ends a run of idle rounds, and so does waiting on purpose.
    pub fn observe(&mut self, seen: &Observation, output: &str, memory: &mut StuckDetector) {
        let kind = seen.call.kind;
        // What dsh reports of itself, such as the goal, counts the rounds.
        let is_new = match kind.searches() || kind.only_talks() {
            true => memory.is_new(digest_of_words(output)),
            false => memory.was_news(),
        };
        if is_new || seen.call.waits {
            (self.is_idle, self.suspicion) = (false, None);
        }
        // What an idle round starts again is not waited for.
        if seen.is_running && seen.call.acts() && is_new {
            self.awaited = self.awaited.saturating_add(WAKE_UPS_FOR_EACH_START);
        }
    }

    /// Whether the turn that ends with `reply` was an idle round.
    pub fn end(&mut self, reply: &str, memory: &mut StuckDetector) -> bool {
        let says_the_same = !memory.is_new(digest_of_words(reply));
        std::mem::take(&mut self.is_idle) && says_the_same
    }
}
