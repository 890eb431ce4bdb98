//! Where Backstop was running, the log outranks the replay: each real intervention counts once.

use crate::decision::{Action, Decision, GateReason, Guard};
use crate::language::Language;
use crate::replay::log::event::Message;
use crate::supervisor::inbound::Sender;
use crate::text::head;

/// A summary may be clipped, and this much of a reason tells it from the others.
const REASON_CHARS: usize = 40;

/// What Backstop did to the latest step.
#[derive(Clone, Copy, Default)]
enum Step {
    #[default]
    LeftAlone,
    OpenedWithNotice,
    Failed,
}

#[derive(Default)]
pub struct Live {
    /// The summaries of Backstop's messages that open this step, until a decision accounts for them.
    notices: Vec<String>,
    /// The gate has acted on this request, so the log holds all that it did.
    gate_was_on: bool,
    step: Step,
}

impl Live {
    pub fn begin_step(&mut self, messages: &[Message]) {
        let from = |sender| {
            messages
                .iter()
                .filter(move |message| message.sender == sender)
        };
        self.gate_was_on &= from(Sender::User).next().is_none();
        let summaries = from(Sender::Backstop).map(|notice| notice.summary.clone());
        self.notices = summaries.collect();
        self.step = if self.has_notice() {
            Step::OpenedWithNotice
        } else {
            Step::LeftAlone
        };
    }

    pub fn note_failed_attempt(&mut self) {
        self.step = Step::Failed;
    }

    /// Why the gate ended the turn, and how many steps before this one it decided to.
    pub fn halt(&self) -> (GateReason, u32) {
        match self.step {
            Step::LeftAlone => (GateReason::IdleRounds, 0),
            Step::OpenedWithNotice => (GateReason::NoWayForward, 0),
            Step::Failed => (GateReason::NoWayForward, 1),
        }
    }

    pub fn has_notice(&self) -> bool {
        !self.notices.is_empty()
    }

    pub fn forget_notices(&mut self) {
        self.notices.clear();
    }

    pub fn note_denial(&mut self) {
        self.gate_was_on = true;
    }

    /// A candidate that was acted on becomes a finding, and a trip that never happened is dropped.
    pub fn reconcile(&mut self, mut decision: Decision) -> Option<Decision> {
        let is_gate = decision.guard() == Guard::Gate;
        // Only the gate speaks after a tool call, which is when it counts trips.
        let follows_calls = is_gate && decision.details.trips.is_some();
        let reasons =
            [Language::En, Language::Zh].map(|language| decision.reason.describe(language));
        let is_about_it = |summary: &String| {
            follows_calls
                || (reasons.iter()).any(|reason| summary.contains(head(reason, REASON_CHARS)))
        };
        let Some(notice) = self.notices.iter().position(is_about_it) else {
            return (!(is_gate && self.gate_was_on)).then_some(decision);
        };
        self.notices.remove(notice);
        self.gate_was_on |= is_gate;
        if decision.action == Action::Pass {
            decision.action = if is_gate { Action::Halt } else { Action::Steer };
        }
        Some(decision)
    }
}
