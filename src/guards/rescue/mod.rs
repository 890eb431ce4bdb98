//! The rescue: a turn that says nothing, or only looks finished, gets one more step.

pub mod claim;
mod empty;
pub mod leak;
mod placeholder;
mod prose;
mod refuted;
mod suspect;
mod todos;
pub mod unfinished;
mod waiting;
mod wording;

use self::refuted::Refuted;
use self::suspect::{Suspect, SuspectedFault};
use super::halt::Ending;
use super::{Budget, Check, Context, ErrorCode, Interruption, Notice, Pending, Rewrite, Settled};
use crate::decision::{Action, Decision, Details, Guard, Mode, Reason, RescueReason};
use crate::language::Language;
use crate::model::ModelOutput;
pub use waiting::{Awaited, is_awaited, waits};

#[derive(Default)]
pub struct Rescue {
    budget: Budget,
    /// What was plainly wrong with the last attempt, if it turns out to end the turn.
    fault: Option<RescueReason>,
    /// The ending that the turn waits for a second opinion on.
    asked: Option<Suspect>,
    /// What the model has been told of in this request.
    told: Vec<SuspectedFault>,
    /// Of those, the faults that its last reply is known not to have.
    mended: Vec<RescueReason>,
    refuted: Refuted,
}

impl Rescue {
    pub fn used(&self) -> u32 {
        self.budget.used()
    }

    pub fn has_fault(&self) -> bool {
        self.fault.is_some()
    }

    pub fn mended(&self) -> &[RescueReason] {
        &self.mended
    }

    pub fn note_good_step(&mut self) {
        self.budget.note_good_step();
    }

    /// New work begins. A goal's rounds and wake-ups still know which suspicions came to nothing.
    pub fn renew(&mut self, is_from_person: bool) {
        let earlier = std::mem::take(self);
        if !is_from_person {
            self.refuted = earlier.refuted;
        }
    }

    /// Looks at a finished attempt, and hides the output cap if it will be rescued: dsh would end the turn at its
    /// next tool call, and disarm a goal. After a normal stop half a call would run, so that step is tried again.
    pub fn read_output(&mut self, output: &ModelOutput, context: &mut Context) -> Option<Rewrite> {
        let mode = context.mode(Guard::Rescue);
        let may_end_turn = mode != Mode::Off && !output.runs_tools();
        let diagnose = || empty::diagnose(output, self.used() > 0, context);
        self.fault = may_end_turn.then(diagnose).flatten();
        self.mended.clear();
        let reason = self
            .fault
            .filter(|_| output.is_capped() && self.has_budget(context))?;
        if !output.began_tool_call {
            return (mode == Mode::On).then_some(Rewrite::Stop);
        }
        self.fault = None;
        let text = wording::nudge(reason, true, &context.settings.rescue, context.language());
        let draft = context.draft(Action::Steer, reason, Details::default());
        let notice = self.steer(draft, text, context)?;
        Some(Rewrite::Error(Interruption {
            mark: notice.mark.clone(),
            code: ErrorCode::CAP,
            message: notice.summary.clone(),
            retry: Some(notice),
        }))
    }

    /// The check for a last step that said and did nothing. A dry run leaves it to the later checks.
    pub fn check_empty(
        &mut self,
        output: &ModelOutput,
        awaited: Awaited,
        context: &mut Context,
    ) -> Check {
        let Some(reason) = self.fault else {
            return Check::Pass;
        };
        let is_quiet = matches!(reason, RescueReason::Silence | RescueReason::Placeholder);
        if is_quiet && waiting::may_be_silent(awaited, context.state) {
            return Check::End;
        }
        let (work, language) = (&context.state.work, context.language());
        if !self.has_budget(context) {
            let draft = context.draft(Action::GiveUp, reason, Details::default());
            if is_quiet && work.has_reported {
                context.record(draft);
                return Check::End;
            }
            let words = |language| wording::no_reply(reason, self.used(), language);
            fail_turn(draft, ErrorCode::NO_REPLY, context, words);
            return Check::Pass;
        }
        let settings = &context.settings.rescue;
        let text = if is_quiet && work.jobs.any_is_expected() {
            wording::nobody_waits(settings, language)
        } else {
            wording::nudge(reason, output.is_capped(), settings, language)
        };
        let draft = context.draft(Action::Steer, reason, Details::default());
        self.steer(draft, text, context)
            .map_or(Check::Pass, Check::Instruct)
    }

    /// The check for a reply that may be the ending `reason`, which only a model can confirm.
    ///
    /// It also looks when no step is left to send, so that the user learns of a fault that stays.
    pub fn check_suspect(
        &mut self,
        reason: RescueReason,
        output: &ModelOutput,
        context: &Context,
    ) -> Check {
        let may_ask = context.mode(Guard::Rescue) != Mode::Off
            && context.settings.second_opinion
            && context.settings.rescue.max_continuations > 0
            && self.fault.is_none();
        if !may_ask {
            return Check::Pass;
        }
        let reply = output.said();
        let Some((suspect, opinion, details)) = suspect::find(reason, reply, context) else {
            let is_gone =
                |told: &SuspectedFault| told.reason == reason && told.is_gone_from(reply, context);
            self.mended
                .extend(self.told.iter().any(is_gone).then_some(reason));
            return Check::Pass;
        };
        // Earlier steps that the rescue did not send may have run tools before Backstop was loaded.
        let may_have_missed_calls =
            reason == RescueReason::NoCall && context.state.step > 1 + self.used();
        if may_have_missed_calls || !self.refuted.is_due(suspect.suspicion) {
            return Check::Pass;
        }
        self.asked = Some(suspect);
        let draft = context.draft(Action::Pass, reason, details);
        Check::Ask(Pending::opinion(opinion, draft, context))
    }

    /// Acts on what the second opinion said of an ending.
    pub fn conclude(
        &mut self,
        Settled { mut draft, may_act }: Settled,
        context: &mut Context,
    ) -> Option<Notice> {
        let asked = self.asked.take_if(|_| !draft.dry_run);
        if let Reason::Rescue(reason) = draft.reason {
            match draft.details.opinion {
                Some(true) => self.refuted.confirm(reason),
                Some(false) if asked.is_some() => self.mended.push(reason),
                _ => {}
            }
        }
        if may_act && draft.details.opinion == Some(true) {
            draft.action = Action::Steer;
        }
        match asked {
            Some(suspect) if draft.action == Action::Steer => self.step_in(suspect, draft, context),
            _ => {
                context.record(draft);
                None
            }
        }
    }

    /// An unfinished turn is pushed on while there is budget. Of any other fault, the model is told once.
    fn step_in(
        &mut self,
        suspect: Suspect,
        mut draft: Decision,
        context: &mut Context,
    ) -> Option<Notice> {
        let SuspectedFault { reason, check, .. } = suspect.suspicion;
        let was_told = self
            .told
            .iter()
            .any(|told| (told.reason, told.check) == (reason, check));
        if self.has_budget(context) && (!was_told || reason == RescueReason::Unfinished) {
            self.told.extend((!was_told).then_some(suspect.suspicion));
            let text = wording::confirmed(&suspect.nudge, &draft.details, context.language());
            return self.steer(draft, text, context);
        }
        draft.action = Action::GiveUp;
        let Some(error) = suspect.error.filter(|_| was_told) else {
            context.record(draft);
            return None;
        };
        let details = draft.details.clone();
        fail_turn(draft, ErrorCode::FALSE_CLAIM, context, |language| {
            details.with_reason(&error, language)
        });
        None
    }

    fn steer(&mut self, decision: Decision, text: String, context: &mut Context) -> Option<Notice> {
        let notice = context.instruct(decision, text)?;
        self.budget.spend();
        Some(notice)
    }

    fn has_budget(&self, context: &Context) -> bool {
        self.used() < context.settings.rescue.max_continuations
    }
}

/// Fails the turn unless that is a dry run, so that neither a script nor a parent agent takes it for a success.
fn fail_turn(
    mut decision: Decision,
    code: ErrorCode,
    context: &mut Context,
    words: impl Fn(Language) -> String,
) {
    decision.details.ends_turn = !decision.dry_run;
    context.end_turn(decision, code, Ending::AtOnce, words);
}
