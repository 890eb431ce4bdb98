//! The failed calls that tripped the gate, which stay denied until something changes.

use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::observation::{Observation, Status};

#[derive(Default)]
pub struct Hold(Vec<Observation>);

impl Hold {
    /// A failure that passes by itself is worth another try, as is one that the call waits out.
    pub fn of<'a>(culprits: impl Iterator<Item = &'a Observation>) -> Self {
        let lasts = |seen: &&Observation| {
            seen.status == Status::Failed && !seen.fails_in_passing() && !seen.call.waits
        };
        Self(culprits.filter(lasts).cloned().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How `call` failed, if it is held.
    pub fn find(&self, call: &Call) -> Option<&Observation> {
        self.0
            .iter()
            .find(|held| held.call.identity == call.identity)
    }

    /// Frees each call for which `seen` may have changed something.
    pub fn release(&mut self, seen: &Observation) {
        if seen.status != Status::Succeeded {
            return;
        }
        let call = &seen.call;
        let changes_all =
            call.acts() || call.waits || matches!(call.kind, Kind::Question | Kind::Plan);
        self.0.retain(|held| {
            !changes_all
                && !held
                    .call
                    .target
                    .as_ref()
                    .is_some_and(|file| call.reads(file))
        });
    }
}
