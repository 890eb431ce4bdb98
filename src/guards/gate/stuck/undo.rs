//! The rule for changes that are thrown away again and again.

use super::latest::Latest;
use super::streak::Streak;
use crate::tools::call::Change;
use crate::tools::command::Purpose;
use crate::tools::digest;
use crate::tools::observation::{Observation, Status};

/// The states of files, and the commands that restore them, that are remembered.
const MEMORY: usize = 32;
/// Trials that each show something new, as in a mutation test, take this many times as many.
const TRIAL_FACTOR: u32 = 2;

/// The times that the agent has gone back to one state.
#[derive(Clone, Copy, Debug, Default)]
struct Returns {
    all: Streak,
    /// Those since a run last showed something new.
    fruitless: Streak,
}

#[derive(Debug, Default)]
pub struct Undo {
    /// Each file with a digest of its state.
    files: Latest<u64, MEMORY>,
    /// The states that files have had, and the commands that have restored them.
    states: Latest<Returns, MEMORY>,
}

impl Undo {
    /// The steps that have gone back to where `seen` goes back to, once there are `needed`.
    pub fn record(
        &mut self,
        step: u64,
        seen: &Observation,
        is_news: bool,
        needed: u32,
    ) -> Option<Streak> {
        let call = &seen.call;
        if is_news && call.command.purpose == Purpose::Run {
            for returns in self.states.values_mut() {
                returns.fruitless = Streak::default();
            }
        }
        let by_command = call.command.purpose == Purpose::Undo;
        let state = match (call.change, &call.target) {
            _ if seen.status != Status::Succeeded => return None,
            _ if by_command => digest::pair(call.identity, seen.result),
            (Some(change), Some(file)) => self.apply(digest::text(file), change)?,
            _ => return None,
        };
        let known = self.states.take(state);
        let mut returns = known.unwrap_or_default();
        if known.is_some() || by_command {
            returns.all.add(step);
            returns.fruitless.add(step);
        }
        self.states.put(state, returns);
        let trials =
            returns
                .all
                .at_least(needed.saturating_mul(if by_command { 1 } else { TRIAL_FACTOR }));
        trials.or(returns.fruitless.at_least(needed))
    }

    /// The state that `change` leaves a file in, if it is another than before. Each replacement adds
    /// the new text's digest and takes away the old one's, so those that cancel out leave no trace.
    fn apply(&mut self, file: u64, change: Change) -> Option<u64> {
        let before = self.files.take(file).unwrap_or_else(|| {
            self.states.put(file, Returns::default());
            file
        });
        let after = match change {
            Change::Replace { old, new } => before.wrapping_add(new).wrapping_sub(old),
            Change::Overwrite(content) => digest::pair(file, content),
        };
        self.files.put(file, after);
        (after != before).then_some(after)
    }
}
