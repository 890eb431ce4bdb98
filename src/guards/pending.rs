//! A decision that waits for a side call. It is apart from the supervisor, so it can outlast the turn.

use super::Context;
use super::judge::scoring::Scoring;
use crate::decision::{Cost, Decision, JudgeReason, Mode, NoAnswer};
use crate::model::Answer;
use crate::side_call::opinion::{self, Opinion};
use crate::side_call::{Prompt, SideCall, Task};

/// What a guard can ask a model for.
pub enum Topic {
    Opinion(Opinion),
    Scoring(Box<Scoring>),
}

impl Task for Topic {
    fn prompt(&self) -> Option<Prompt> {
        match self {
            Self::Opinion(opinion) => opinion.prompt(),
            Self::Scoring(scoring) => scoring.prompt(),
        }
    }

    fn read(&mut self, answer: &Answer) {
        match self {
            Self::Opinion(opinion) => opinion.read(answer),
            Self::Scoring(scoring) => scoring.read(answer),
        }
    }

    fn pause_ms(&self) -> u32 {
        match self {
            Self::Opinion(opinion) => opinion.pause_ms(),
            Self::Scoring(scoring) => scoring.pause_ms(),
        }
    }
}

pub struct Pending {
    pub call: SideCall<Topic>,
    /// Whether the turn waits for it. Otherwise it runs in the background.
    pub blocks: bool,
    /// Whether the guard's budget, when it asked, allowed acting on the answer.
    has_budget: bool,
    draft: Decision,
}

/// How a side call went, as only the host can tell.
#[derive(Clone, Debug, Default)]
pub struct Completion {
    pub duration_ms: u32,
    /// The reply that it was about.
    pub message_id: Option<String>,
    /// The turn was cancelled or got other input meanwhile, so nothing may be sent.
    pub overtaken: bool,
}

/// A decision whose side call is over, for its guard to finish and record.
pub struct Settled {
    pub draft: Decision,
    /// Whether there is still budget, and a turn, to step in with.
    pub may_act: bool,
}

impl Pending {
    /// `draft` is what stands if the side call finds nothing.
    pub fn new(call: SideCall<Topic>, draft: Decision, has_budget: bool) -> Box<Self> {
        Box::new(Self {
            call,
            blocks: has_budget && !draft.dry_run,
            has_budget,
            draft,
        })
    }

    /// A second opinion, from `opinionModel` or else the conversation's own model. With `secondOpinion`
    /// off it makes no model call, and so comes to no answer.
    pub fn opinion(opinion: Opinion, draft: Decision, context: &Context) -> Box<Self> {
        let settings = context.settings;
        let route = settings
            .opinion_model
            .as_ref()
            .or(context.state.route.as_ref());
        let route = route.filter(|_| settings.second_opinion).cloned();
        let mut call = SideCall::new(Topic::Opinion(opinion), route, settings.opinion_timeout_ms);
        call.silence_ms = opinion::silence_ms(call.timeout_ms);
        call.no_answer = (!settings.second_opinion).then_some(NoAnswer::Off);
        Self::new(call, draft, true)
    }

    pub fn settle(mut self, completion: Completion, context: &Context) -> (Topic, Settled) {
        self.call.abandon();
        let mut draft = self.draft;
        // The user may have switched the guard off while the call ran.
        draft.dry_run |= self.blocks && context.mode(draft.guard()) != Mode::On;
        draft.details.message_id = completion.message_id;
        draft.details.cost = self.call.cost.route.is_some().then_some(Cost {
            duration_ms: completion.duration_ms,
            ..self.call.cost
        });
        let has_answer = match &self.call.task {
            Topic::Opinion(opinion) => {
                draft.details.opinion = opinion.answer();
                if let Some(reason) = opinion.verdict().and_then(|verdict| verdict.reason.clone()) {
                    draft.details.text.get_or_insert_default().reason = Some(reason);
                }
                opinion.answer().is_some()
            }
            Topic::Scoring(scoring) => scoring.verdict().reason != JudgeReason::Unavailable,
        };
        draft.details.no_answer = self.call.no_answer.filter(|_| !has_answer);
        let may_act = self.has_budget && (draft.dry_run || !completion.overtaken);
        (self.call.task, Settled { draft, may_act })
    }
}
