//! A turn that a guard has ended: its error, and what a parent is told of a subagent's.

use super::Supervisor;
use crate::decision::{Action, Details, GateReason};
use crate::guards::{Halt, Interruption, Notice};
use crate::settings::Settings;

impl Supervisor {
    /// Why the conversation is stopped, if it is.
    pub fn halted_for(&self) -> Option<&str> {
        match &self.state.halt {
            Halt::Holding(error) => Some(&error.message),
            _ => None,
        }
    }

    /// A model call has failed for good. If it was the last word, this gives the error that says why the turn ends.
    pub fn fail_last_word(&mut self, settings: &Settings) -> Option<Interruption> {
        self.state
            .halt
            .is_last_word()
            .then(|| self.fail(settings))?
    }

    /// dsh tells a parent only that its subagent failed. Each of `halts` is a subagent's id, with its error.
    pub fn tell_of_subagents(&mut self, settings: &Settings, halts: &[(String, String)]) {
        let (_, context) = &mut self.split(settings);
        let language = context.language();
        let lines = halts.iter().map(|(id, error)| {
            language.pick(
                format!("[Backstop] Subagent {id} did not finish its task. {error}\n"),
                format!("[Backstop] 子智能体 {id} 没有完成任务。{error}\n"),
            )
        });
        let advice = language.pick(
            "Do not report that work as done, and do not start it again unchanged. Take another way, or tell the user.",
            "不要把这项工作说成已完成，也不要原样重来。请换一种办法，或者告诉用户。",
        );
        let about = context.draft(Action::Pass, GateReason::SubagentHalted, Details::default());
        let summary = about.reason.describe(context.user_language());
        // First, since a last word may follow.
        context.state.notices.insert(
            0,
            Notice {
                mark: about.mark(),
                summary: summary.into(),
                text: String::from_iter(lines) + advice,
            },
        );
    }

    /// The error to fail the turn with now, if it is being ended.
    pub(super) fn fail(&mut self, settings: &Settings) -> Option<Interruption> {
        if !self.state.halt.is_active() {
            return None;
        }
        let language = self.split(settings).1.user_language();
        self.state.halt.fail(language)
    }

    /// An interruption with no retry ends the turn, and holds from then on.
    pub(super) fn hold_if_final(&mut self, interruption: &Interruption) {
        if interruption.retry.is_none() {
            self.state.halt = Halt::Holding(interruption.clone());
        }
    }
}
