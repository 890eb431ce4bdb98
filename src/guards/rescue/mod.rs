//! The rescue: a turn that says nothing, or only looks finished, gets one more step.

pub mod claim;
mod empty;
mod hollow;
pub mod leak;
mod prose;
mod suspect;
mod todos;
pub mod unfinished;
mod waiting;
mod wording;

use self::suspect::Suspect;
use super::{Budget, Check, Context, ErrorCode, Interruption, Notice, Pending, Settled};
use crate::decision::{Action, Details, Guard, Mode, RescueReason};
use crate::model::ModelOutput;
use crate::side_call::opinion::Opinion;
pub use waiting::waits;

/// Opinions for one request that may come to nothing: one for each ending that needs an opinion.
const MAX_UNCONFIRMED: u32 = 3;

#[derive(Default)]
pub struct Rescue {
    budget: Budget,
    /// What was plainly wrong with the last attempt, if it turns out to end the turn.
    fault: Option<RescueReason>,
    /// The ending that the second opinion has been asked about, and what to say on a yes.
    asked: Option<(RescueReason, String)>,
    /// The endings that get one step for each request, and have had it.
    mentioned: Vec<RescueReason>,
    unconfirmed: u32,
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
        let mode = context.mode(Guard::Rescue);
        let may_end_turn = mode != Mode::Off && !output.runs_tools();
        let diagnose = || empty::diagnose(output, self.used() > 0, context);
        self.fault = may_end_turn.then(diagnose).flatten();
        self.fault.is_some() && mode == Mode::On && self.has_budget(context)
    }

    /// The check for a last step that said and did nothing. A dry run leaves it to the later checks.
    pub fn check_empty(
        &mut self,
        output: &ModelOutput,
        one_shot: bool,
        context: &mut Context,
    ) -> Check {
        let Some(reason) = self.fault else {
            return Check::Pass;
        };
        // Silence is a way to wait, unless the process is about to exit.
        let is_quiet = reason == RescueReason::Silence || reason == RescueReason::Placeholder;
        if is_quiet && !one_shot && context.state.work.jobs.any_is_expected() {
            return Check::End;
        }
        if !self.has_budget(context) {
            return self.give_up(reason, is_quiet, context);
        }
        let settings = &context.settings.rescue;
        let text = wording::nudge(reason, output.is_capped(), settings, context.language());
        let decision = context.draft(Action::Steer, reason, Details::default());
        let Some(notice) = context.instruct(decision, text) else {
            return Check::Pass;
        };
        self.budget.spend();
        Check::Instruct(notice)
    }

    /// Fails the turn, so that neither a script nor a parent agent takes it for a success.
    fn give_up(&self, reason: RescueReason, is_quiet: bool, context: &mut Context) -> Check {
        let ends_turn = !(is_quiet && context.state.work.has_reported);
        let details = Details {
            ends_turn: ends_turn && context.mode(Guard::Rescue) == Mode::On,
            ..Details::default()
        };
        let decision = context.draft(Action::GiveUp, reason, details);
        let mark = decision.mark();
        if !context.record(decision) {
            return Check::Pass;
        }
        if !ends_turn {
            return Check::End;
        }
        let error = Interruption {
            mark,
            code: ErrorCode::NO_REPLY,
            message: wording::failure(reason, self.used(), context.user_language()),
            retry: None,
        };
        Check::Halt(error)
    }

    /// The check for a reply that may be the ending `reason`, which only a model can confirm.
    pub fn check_suspect(
        &mut self,
        reason: RescueReason,
        output: &ModelOutput,
        context: &Context,
    ) -> Check {
        let may_ask = context.mode(Guard::Rescue) != Mode::Off
            && context.settings.second_opinion
            && self.fault.is_none()
            && self.has_budget(context)
            && self.unconfirmed < MAX_UNCONFIRMED
            && !self.mentioned.contains(&reason);
        let find = || Suspect::find(reason, output.said(), context);
        let Some(suspect) = may_ask.then(find).flatten() else {
            return Check::Pass;
        };
        self.asked = Some((reason, suspect.nudge));
        self.unconfirmed += 1;
        let draft = context.draft(Action::Pass, reason, suspect.details);
        Check::Ask(Pending::opinion(suspect.opinion, draft, context))
    }

    /// Records what the second opinion said of an ending, and steers on a yes.
    pub fn conclude(
        &mut self,
        opinion: &Opinion,
        Settled { mut draft, may_act }: Settled,
        context: &mut Context,
    ) -> Option<Notice> {
        if may_act && opinion.answer() == Some(true) {
            draft.action = Action::Steer;
        }
        let steers = draft.action == Action::Steer && !draft.dry_run;
        let Some((reason, nudge)) = self.asked.take_if(|_| steers) else {
            context.record(draft);
            return None;
        };
        self.unconfirmed -= 1;
        self.budget.spend();
        if reason != RescueReason::Unfinished {
            self.mentioned.push(reason);
        }
        context.instruct(draft, nudge)
    }

    fn has_budget(&self, context: &Context) -> bool {
        self.used() < context.settings.rescue.max_continuations
    }
}
