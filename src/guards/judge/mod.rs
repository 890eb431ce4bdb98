//! The judge: a second model scores the reply, and a failing one goes back.

pub mod criteria;
pub mod criteria_file;
pub mod prompt;
mod scorecard;
pub mod scoring;
pub mod verdict;

use super::{Check, Context, Notice, Pending, Role, Settled, Topic};
use crate::decision::{Action, Details, Excerpts, Guard, JudgeReason, Mode};
use crate::model::ModelOutput;
use crate::settings::OnUnknown;
use crate::side_call::SideCall;
use criteria::Rubric;
use scoring::Scoring;

#[derive(Default)]
pub struct Judge {
    /// Replies sent back so far in this request.
    reworks: u32,
    sent_back_unscored: bool,
}

impl Judge {
    pub fn reworks(&self) -> u32 {
        self.reworks
    }

    /// The check that has a reply scored. `criteria_file` is that file's text, if it could be read.
    ///
    /// While a criteria file cannot be read nothing is judged, since the built-in criteria are the
    /// ones that the user replaced.
    pub fn check(
        &self,
        output: &ModelOutput,
        criteria_file: Option<&str>,
        context: &Context,
    ) -> Check {
        let (settings, language) = (&context.settings.judge, context.language());
        let floor = settings.min_reply_chars.max(1) as usize;
        let mode = context.mode(Guard::Judge);
        if context.state.role == Role::Subagent
            || mode == Mode::Off
            || context.state.exchange.is_withheld()
            || (mode == Mode::DryRun && context.state.is_unattended)
            || output.said().chars().take(floor).count() < floor
            || settings.uses_criteria_file() && criteria_file.is_none()
        {
            return Check::Pass;
        }
        let rubric = Rubric::choose(settings, criteria_file, language);
        let case = context.state.exchange.case();
        let scoring = Scoring::new(case, rubric, settings.score_threshold, language);
        let route = settings.model.as_ref().or(context.state.route.as_ref());
        let call = SideCall::new(
            Topic::Scoring(Box::new(scoring)),
            route.cloned(),
            settings.timeout_ms,
        );
        let draft = context.draft(Action::Pass, JudgeReason::Unavailable, Details::default());
        Check::Ask(Pending::new(
            call,
            draft,
            self.reworks < settings.max_reworks,
        ))
    }

    /// Records the verdict, and sends the reply back if it may and should.
    pub fn conclude(
        &mut self,
        scoring: &Scoring,
        Settled { mut draft, may_act }: Settled,
        context: &mut Context,
    ) -> Option<Notice> {
        let verdict = scoring.verdict();
        let is_unknown = verdict.reason == JudgeReason::Unknown;
        let objects = verdict.reason == JudgeReason::Fail
            || (is_unknown && context.settings.judge.on_unknown == OnUnknown::Rework);
        let may_rework = may_act && !(is_unknown && self.sent_back_unscored);
        draft.action = match (objects, may_rework) {
            (false, _) => Action::Pass,
            (true, true) => Action::Rework,
            (true, false) => Action::GiveUp,
        };
        let rework = (draft.action == Action::Rework).then(|| verdict.rework(context.language()));
        draft.reason = verdict.reason.into();
        draft.details.total = verdict.total;
        draft.details.scores = verdict.scores;
        let cost = draft.details.cost.as_ref();
        let failure = cost.and_then(|cost| cost.error_words.clone());
        let text = Excerpts {
            fix: verdict.fix,
            failure: failure.filter(|_| verdict.reason == JudgeReason::Unavailable),
            ..Excerpts::default()
        };
        draft.details.text = (text != Excerpts::default()).then_some(text);
        let Some(rework) = rework else {
            context.record(draft);
            return None;
        };
        let notice = context.instruct(draft, rework)?;
        self.reworks += 1;
        self.sent_back_unscored |= is_unknown;
        Some(notice)
    }
}
