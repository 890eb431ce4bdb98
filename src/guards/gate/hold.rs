//! The failed calls that tripped the gate, which stay denied until something changes.

use std::collections::VecDeque;

use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::observation::{Observation, Status};

/// More commands than an agent runs in turn to see which of them is flaky.
const MAX_PASSED: usize = 8;

#[derive(Default)]
pub struct Hold {
    held: Vec<Observation>,
    /// The calls that have succeeded since a file last changed, latest first.
    passed: VecDeque<u64>,
}

impl Hold {
    /// A failure that passes by itself is worth another try, as is one that the call waits out.
    /// So is that of a flaky call, which has succeeded with the files as they are.
    pub fn set<'a>(&mut self, culprits: impl Iterator<Item = &'a Observation>) {
        let lasts = |seen: &&Observation| {
            seen.status == Status::Failed
                && !seen.fails_in_passing()
                && !seen.call.waits
                && !self.passed.contains(&seen.call.identity)
        };
        self.held = culprits.filter(lasts).cloned().collect();
    }

    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    /// How `call` failed, if it is held.
    pub fn find(&self, call: &Call) -> Option<&Observation> {
        self.held
            .iter()
            .find(|held| held.call.identity == call.identity)
    }

    /// Frees each call for which `seen` may have changed something.
    pub fn release(&mut self, seen: &Observation) {
        if seen.status != Status::Succeeded {
            return;
        }
        let call = &seen.call;
        if call.edits() {
            self.passed.clear();
        } else if call.acts() && seen.has_passed() && !self.passed.contains(&call.identity) {
            self.passed.truncate(MAX_PASSED - 1);
            self.passed.push_front(call.identity);
        }
        let changes_all =
            call.acts() || call.waits || matches!(call.kind, Kind::Question | Kind::Plan);
        self.held.retain(|held| {
            !changes_all
                && !held
                    .call
                    .target
                    .as_ref()
                    .is_some_and(|file| call.reads(file))
        });
    }
}
