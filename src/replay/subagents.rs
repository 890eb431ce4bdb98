//! The steps of subagents, kept until the conversation whose limits they count for is played.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

pub struct Step {
    /// When it began, in milliseconds.
    pub time: u64,
    pub tokens: u32,
}

/// By the parent's id, and then by the subagent's own.
#[derive(Default)]
pub struct Subagents(Mutex<HashMap<String, HashMap<String, Vec<Step>>>>);

impl Subagents {
    pub fn add(&self, parent: String, session: String, steps: Vec<Step>) {
        let mut by_parent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        by_parent.entry(parent).or_default().insert(session, steps);
    }

    /// Those at any depth below `session`, the earliest last.
    pub fn take_steps_below(&self, session: &str) -> Vec<Step> {
        let mut by_parent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut parents, mut all) = (vec![session.to_owned()], Vec::new());
        while let Some(parent) = parents.pop() {
            for (child, steps) in by_parent.remove(&parent).unwrap_or_default() {
                parents.push(child);
                all.extend(steps);
            }
        }
        all.sort_unstable_by_key(|step| Reverse((step.time, step.tokens)));
        all
    }
}
