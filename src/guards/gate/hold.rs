//! The failed calls that tripped the gate. Each is denied once, unless something changes first.

use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::observation::{Observation, Status};

#[derive(Default)]
pub struct Hold(Vec<Observation>);

impl Hold {
    /// A transient failure is worth another try, as is one that the call waits out.
    pub fn of<'a>(culprits: impl Iterator<Item = &'a Observation>) -> Self {
        let lasts = |seen: &&Observation| {
            seen.status == Status::Failed && !seen.is_transient() && !seen.call.waits
        };
        Self(culprits.filter(lasts).cloned().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How `call` failed, if it is held.
    pub fn find(&self, call: &Call) -> Option<&Observation> {
        let mut held = self.0.iter();
        held.find(|held| held.call.identity == call.identity)
    }

    /// Frees each call for which `seen` may have changed something.
    pub fn release(&mut self, seen: &Observation) {
        if seen.status != Status::Succeeded {
            return;
        }
        let call = &seen.call;
        if call.acts() || call.waits || matches!(call.kind, Kind::Question | Kind::Plan) {
            self.0.clear();
        }
        self.0.retain(|held| {
            let file = held.call.target.as_ref();
            !file.is_some_and(|file| call.reads(file))
        });
    }
}
