//! The rules for reads, searches and polls that show nothing new.

use super::Trip;
use super::memory::Memory;
use super::streak::Streak;
use crate::decision::GateReason;
use crate::tools::digest;
use crate::tools::observation::{Findings, Observation, Status};

/// Different looks that are counted at once.
const KEPT_LOOKS: usize = 32;
/// Searches for different things may be a checklist, so it takes this many times as many.
const CHECKLIST_FACTOR: u32 = 2;

#[derive(Debug, Default)]
pub struct Looks {
    /// Steps since the last news that showed only known lines.
    rereads: Streak,
    /// The last step that brought news, or waited for some.
    news: u64,
    /// Each look with its result, and the steps that have made it since the agent last did something new.
    same: Memory<Streak, KEPT_LOOKS>,
    /// Steps that found nothing, since a search found something or a file changed.
    misses: Streak,
    /// The same, for each thing that was searched for.
    same_misses: Memory<Streak, KEPT_LOOKS>,
}

impl Looks {
    pub fn record(
        &mut self,
        step: u64,
        seen: &Observation,
        is_news: bool,
        needed: u32,
    ) -> Option<Trip> {
        let call = &seen.call;
        if call.waits || is_news && call.acts() && seen.status == Status::Succeeded {
            (self.same, self.misses, self.same_misses) = Default::default();
        }
        if is_news || call.waits {
            (self.rereads, self.news) = (Streak::default(), step);
        }
        if is_news && call.command.searches {
            (self.misses, self.same_misses) = Default::default();
        }
        match seen.findings {
            Findings::NotSought => None,
            Findings::Nothing => {
                let all = self
                    .misses
                    .add(step)
                    .at_least(needed.saturating_mul(CHECKLIST_FACTOR));
                let same = self
                    .same_misses
                    .steps(digest::text(&call.preview))
                    .add(step);
                Some((GateReason::EmptyHanded, same.at_least(needed).or(all)?))
            }
            Findings::Lines(_) => {
                let same = self.same.steps(seen.key()).add(step);
                let rereads = (self.news != step).then(|| self.rereads.add(step))?;
                // A job is rightly asked after between other looks.
                let same = same.at_least(needed).filter(|_| !call.kind.polls());
                Some((GateReason::Rereads, rereads.at_least(needed).or(same)?))
            }
        }
    }
}
