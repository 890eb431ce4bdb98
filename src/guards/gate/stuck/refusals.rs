//! The rule for one refusal that meets the agent on file after file.

use super::latest::Latest;
use super::streak::Streak;
use crate::tools::command::Purpose;
use crate::tools::observation::{Observation, Status};

/// Refusals that are followed at once.
const MEMORY: usize = 8;

#[derive(Debug, Default)]
pub struct Refusals {
    steps: Latest<Streak, MEMORY>,
    /// The tool that was refused last, and what for.
    refused: Option<(String, Purpose)>,
}

impl Refusals {
    /// For a refusal, the steps that have met it since a call last got through, once there are `needed`.
    pub fn record(&mut self, step: u64, seen: &Observation, needed: u32) -> Option<Streak> {
        let call = &seen.call;
        let is_alike = |(tool, purpose): &(String, Purpose)| {
            *tool == call.tool && *purpose == call.command.purpose
        };
        if seen.status == Status::Succeeded
            && (call.edits() || self.refused.as_ref().is_some_and(is_alike))
        {
            *self = Self::default();
        }
        let refusal = seen.refusal?;
        self.refused = Some((call.tool.clone(), call.command.purpose));
        self.steps.count(refusal, step).at_least(needed)
    }
}
