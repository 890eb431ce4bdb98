//! The limits, which count a conversation and its subagents together.

use super::Playback;
use crate::guards::limits::Usage;

impl Playback<'_> {
    /// Counts the steps that subagents began before `time`. A limit that they reach ends this conversation's turn too.
    pub(super) fn count_subagents_until(&mut self, time: i64) {
        let time = u64::try_from(time).unwrap_or(0);
        while let Some(step) = self.steps_below.pop_if(|step| step.time <= time) {
            self.supervisor.set_time(step.time);
            self.supervisor.count_step_of_subagent(self.settings);
            self.go_on_after_limit();
            self.supervisor.usage().add_tokens(step.tokens);
        }
        self.supervisor.set_time(self.now_ms);
    }

    /// A limit acts even in a dry run. The log goes on, as if the user had said "continue".
    pub(super) fn go_on_after_limit(&mut self) {
        if !self.supervisor.take_notices().is_empty() {
            self.supervisor.hear_person();
            *self.supervisor.usage() = Usage::default();
        }
        self.collect();
    }
}
