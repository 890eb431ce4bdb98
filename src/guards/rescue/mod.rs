//! The rescue: a turn that ends with nothing said or done gets one more step.

pub mod leak;
pub mod unfinished;
mod wording;

use super::{Budget, Check, Context, Notice, Pending, Settled};
use crate::decision::{Action, Decision, Details, Guard, Mode, RescueReason};
use crate::model::{Channel, ModelOutput};
use crate::repetition::{Bar, LoopDetector};
use crate::side_call::opinion::Opinion;

#[derive(Default)]
pub struct Rescue {
    budget: Budget,
    /// What was plainly wrong with the last attempt, if it turns out to end the turn.
    fault: Option<RescueReason>,
}

impl Rescue {
    pub fn used(&self) -> u32 {
        self.budget.used()
    }

    pub fn note_good_step(&mut self) {
        self.budget.note_good_step();
    }

    /// Looks at a finished attempt. True if the rescue will send one more step after it.
    pub fn read_output(&mut self, output: &ModelOutput, context: &Context) -> bool {
        self.fault = self.diagnose(output, context);
        self.fault.is_some() && context.mode(Guard::Rescue) == Mode::On && self.has_budget(context)
    }

    /// What is plainly wrong with `output` as the last step of a turn.
    fn diagnose(&self, output: &ModelOutput, context: &Context) -> Option<RescueReason> {
        if context.mode(Guard::Rescue) == Mode::Off || output.runs_tools() {
            return None;
        }
        if !output.said().is_empty() {
            return (!output.is_capped() && leak::leaked_call(output.said()))
                .then_some(RescueReason::LeakedCall);
        }
        let reasoning = output.reasoning();
        if !output.is_capped() && leak::leaked_call(reasoning) {
            return Some(RescueReason::LeakedCall);
        }
        // Silence after little reasoning is a choice, unless we have already asked for more.
        let floor = context.settings.rescue.min_reasoning_chars as usize;
        if self.used() == 0 && reasoning.chars().take(floor).count() < floor {
            return None;
        }
        if repeats(reasoning, context) {
            return Some(RescueReason::Repetition);
        }
        Some(if output.is_capped() {
            RescueReason::Cap
        } else {
            RescueReason::Silence
        })
    }

    /// The check for a last step that said and did nothing.
    pub fn check_empty(&mut self, output: &ModelOutput, context: &mut Context) -> Check {
        let Some(reason) = self.fault.take() else {
            return Check::Pass;
        };
        if !self.has_budget(context) {
            context.decide(Action::GiveUp, reason, Details::default());
            return Check::End;
        }
        let decision = context.draft(Action::Steer, reason, Details::default());
        self.steer(decision, reason, output.is_capped(), context)
            .map_or(Check::End, Check::Instruct)
    }

    /// The check for a reply that announces an action and stops, which only a model can confirm.
    pub fn check_unfinished(&self, output: &ModelOutput, context: &Context) -> Check {
        let exchange = &context.state.exchange;
        let is_suspect = exchange.had_tool_work()
            && context.mode(Guard::Rescue) != Mode::Off
            && context.settings.second_opinion
            && context.settings.rescue.unfinished
            && self.has_budget(context)
            && unfinished::announces_action(output.said());
        if !is_suspect {
            return Check::Pass;
        }
        let opinion = unfinished::opinion(exchange.question(), output.said());
        let draft = context.draft(Action::Pass, RescueReason::Unfinished, Details::default());
        Check::Ask(Pending::opinion(opinion, draft, context))
    }

    /// Records what the second opinion said of an ending, and steers on a yes.
    pub fn conclude(
        &mut self,
        opinion: &Opinion,
        Settled { mut draft, may_act }: Settled,
        context: &mut Context,
    ) -> Option<Notice> {
        if !(may_act && opinion.answer() == Some(true)) {
            context.record(draft);
            return None;
        }
        draft.action = Action::Steer;
        self.steer(draft, RescueReason::Unfinished, false, context)
    }

    fn has_budget(&self, context: &Context) -> bool {
        self.used() < context.settings.rescue.max_continuations
    }

    /// Spends one rescue, unless this is a dry run.
    fn steer(
        &mut self,
        decision: Decision,
        reason: RescueReason,
        capped: bool,
        context: &mut Context,
    ) -> Option<Notice> {
        let text = wording::nudge(reason, capped, &context.settings.rescue, context.language());
        let notice = context.instruct(decision, text)?;
        self.budget.spend();
        Some(notice)
    }
}

/// Looks afresh, because the breaker may be off or have raised its bar.
fn repeats(reasoning: &str, context: &Context) -> bool {
    let bar = Bar::new(&context.settings.breaker, 0);
    let units: Vec<u16> = reasoning.encode_utf16().collect();
    LoopDetector::new(Channel::Reasoning, bar)
        .push(&units)
        .is_some()
}
