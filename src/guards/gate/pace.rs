//! Counting the steps that an agent spends going round one failure, so that a longer round ends no later.

use super::stuck::Seen;
use crate::tools::call::Call;
use crate::tools::catalogue::Kind;

/// A failure that keeps coming is put to a second opinion within so many steps.
pub const OPINION_STEPS: u32 = 30;
/// With no opinion to be had, it is ended within so many.
pub const UNANSWERED_STEPS: u32 = 60;
/// More stale steps than this between two sightings are other work, and no round.
const MAX_ROUND: u32 = 8;

/// Tells the stale steps: those that run no new command, look in no new place and edit no new file.
#[derive(Default)]
pub struct Ground {
    covered: Seen,
    /// The step that the lowest bit stands for.
    step: u64,
    /// A bit for each of the latest steps with a call, set if it is stale.
    stale: u64,
    /// The stale steps so far.
    pub clock: u32,
}

impl Ground {
    pub fn record(&mut self, step: u64, call: &Call) {
        if std::mem::replace(&mut self.step, step) != step {
            self.stale = self.stale << 1 | 1;
            self.clock += 1;
        }
        let command = &call.command;
        let ground = match call.kind {
            kind if kind.only_talks() => return,
            _ if call.edits() => !command.place,
            Kind::Shell if !call.acts() && !command.searches => command.place,
            _ => command.subject,
        };
        if self.covered.insert(ground) && self.stale & 1 == 1 {
            self.stale -= 1;
            self.clock -= 1;
        }
    }

    /// The pace of a failure that is seen now, and was first seen `span` steps ago.
    pub fn pace(&self, span: u32) -> Pace {
        let within = 1_u64.checked_shl(span).map_or(u64::MAX, |bit| bit - 1);
        Pace {
            age: (self.stale & within).count_ones(),
            seen_at: Some(self.clock),
            ..Pace::default()
        }
    }
}

/// In stale steps.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    /// From the first sighting to the last.
    age: u32,
    /// Between the last two sightings.
    round: u32,
    /// The clock at the last sighting.
    seen_at: Option<u32>,
    since: Since,
}

/// The most that the agent has done since the last sighting. A round of nothing but waiting does not count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Since {
    #[default]
    Looked,
    Waited,
    Edited,
}

impl Pace {
    /// Whether this sighting closes a round.
    pub fn sight(&mut self, clock: u32) -> bool {
        let round = self.seen_at.replace(clock);
        if round == Some(clock) {
            return false;
        }
        let has_waited = std::mem::take(&mut self.since) == Since::Waited;
        let round = round
            .filter(|_| !has_waited)
            .map(|then| clock.saturating_sub(then));
        self.round = round.filter(|&round| round <= MAX_ROUND).unwrap_or(0);
        self.age = self.age.saturating_add(self.round);
        self.round > 0
    }

    pub fn note(&mut self, call: &Call) {
        if call.edits() {
            self.since = Since::Edited;
        } else if call.waits {
            self.since = self.since.max(Since::Waited);
        }
    }

    /// Whether one more round would leave no step for the last word. One round went before the first sighting.
    pub fn would_pass(self, steps: u32) -> bool {
        self.age.saturating_add(2 * self.round) >= steps
    }
}
