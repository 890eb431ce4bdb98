//! The rule for reads and searches that show no new line.

use super::latest::Latest;
use super::streak::Streak;
use crate::tools::digest;
use crate::tools::observation::findings::Findings;
use crate::tools::observation::{Observation, Status};

/// Different looks that are counted at once.
const MEMORY: usize = 32;

#[derive(Debug, Default)]
pub struct Rereads {
    /// Steps since the last news that showed only known lines.
    steps: Streak,
    /// The last step that brought news, or waited for some.
    news: u64,
    /// Each look with its result, and the steps that have made it since the agent last did something new.
    looks: Latest<Streak, MEMORY>,
}

impl Rereads {
    /// For a look that showed only known lines, the steps that have done so since the last news,
    /// or those that have made this very look, once there are `needed`.
    pub fn record(
        &mut self,
        step: u64,
        seen: &Observation,
        is_news: bool,
        needed: u32,
    ) -> Option<Streak> {
        let call = &seen.call;
        if call.waits || is_news && call.acts() && seen.status == Status::Succeeded {
            self.looks = Latest::default();
        }
        if is_news || call.waits {
            (self.steps, self.news) = (Streak::default(), step);
        }
        let Findings::Lines(_) = seen.findings else {
            return None;
        };
        let look = digest::pair(call.identity, seen.result);
        let same = self.looks.count(look, step);
        (self.news != step).then(|| self.steps.add(step))?;
        self.steps.at_least(needed).or(same.at_least(needed))
    }
}
