//! The rule for changes that are thrown away again and again.

use super::memory::Memory;
use super::streak::Streak;
use crate::tools::call::Change;
use crate::tools::command::Purpose;
use crate::tools::digest;
use crate::tools::observation::{Observation, Status};

/// The files, states and commands that are remembered.
const KEPT: usize = 32;

#[derive(Debug, Default)]
pub struct Undo {
    /// The commands that restore files, and the steps that have run them.
    restores: Memory<Streak, KEPT>,
    /// Each file with a digest of its state.
    files: Memory<u64, KEPT>,
    /// The states that files have had since a run showed something new, and the steps that left them.
    states: Memory<Streak, KEPT>,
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
        // A trial that shows something, as in a mutation test, was not in vain.
        if is_news && call.command.purpose == Purpose::Run {
            self.states = Memory::default();
        }
        let steps = match (call.change, &call.target) {
            _ if seen.status != Status::Succeeded => return None,
            _ if call.command.purpose == Purpose::Undo => self.restores.steps(seen.key()).add(step),
            (Some(change), Some(file)) => self.apply(step, digest::text(file), change)?,
            _ => return None,
        };
        steps.at_least(needed)
    }

    /// The steps that have left the state which `change` brings a file back to. Each replacement adds
    /// the new text's digest and takes away the old one's, so those that cancel out leave no trace.
    fn apply(&mut self, step: u64, file: u64, change: Change) -> Option<Streak> {
        let state = self.files.0.get_or_insert_mut(file, || file);
        let before = *state;
        *state = match change {
            Change::Replace { old, new } => before.wrapping_add(new).wrapping_sub(old),
            Change::Overwrite(content) => digest::pair(file, content),
        };
        (*state != before).then(|| self.states.steps(before).add(step))?;
        Some(*self.states.steps(*state))
    }
}
