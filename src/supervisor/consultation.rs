//! A question for a second model, apart from the supervisor so that it can outlast the turn.

use crate::audit::record::{Cost, Decision};
use crate::effort::{ModelInfo, RefusedEfforts};
use crate::judge::hearing::Hearing;
use crate::model::{Answer, Request, Route};
use crate::rescue::confirmation::Confirmation;

pub enum Subject {
    /// Does the reply meet the criteria?
    Reply(Box<Hearing>),
    /// Did the model announce an action and stop?
    Ending(Confirmation),
}

pub struct Consultation {
    pub subject: Subject,
    pub timeout_ms: u32,
    /// Whether the turn waits for it. Otherwise it runs in the background.
    pub blocks: bool,
    /// Whether the budget, when it was opened, allowed acting on its outcome.
    pub(super) has_budget: bool,
    pub(super) draft: Decision,
    pub(super) cost: Cost,
}

impl Consultation {
    pub(super) fn new(
        subject: Subject,
        route: Option<Route>,
        timeout_ms: u32,
        draft: Decision,
        has_budget: bool,
    ) -> Self {
        Self {
            subject,
            timeout_ms,
            blocks: has_budget && !draft.dry_run,
            has_budget,
            draft,
            cost: Cost {
                route,
                ..Cost::default()
            },
        }
    }

    pub fn route(&self) -> Option<&Route> {
        self.cost.route.as_ref()
    }

    /// The next call to make, or `None` once the matter is settled.
    pub fn request(&mut self, info: &ModelInfo, refused: &RefusedEfforts) -> Option<Request> {
        let route = self.cost.route.as_ref()?;
        let request = match &mut self.subject {
            Subject::Reply(hearing) => hearing.request(route, info, refused),
            Subject::Ending(confirmation) => confirmation.request(route, info, refused),
        }?;
        self.cost.calls += 1;
        self.cost.effort.clone_from(&request.effort);
        Some(request)
    }

    pub fn hear(&mut self, answer: &Answer, refused: &mut RefusedEfforts) {
        let Cost {
            route: Some(route),
            finish,
            error,
            tokens,
            ..
        } = &mut self.cost
        else {
            return;
        };
        *finish = answer.finish;
        *error = answer.failure.as_ref().map(|failure| failure.code.clone());
        tokens.input = tokens.input.saturating_add(answer.tokens.input);
        tokens.output = tokens.output.saturating_add(answer.tokens.output);
        match &mut self.subject {
            Subject::Reply(hearing) => hearing.hear(answer, route, refused),
            Subject::Ending(confirmation) => confirmation.hear(answer, route, refused),
        }
    }
}

/// How a consultation went, as only the host can tell.
#[derive(Clone, Debug, Default)]
pub struct Closing {
    pub duration_ms: u32,
    /// The reply that it was about.
    pub message_id: Option<String>,
    /// The turn was cancelled or got other input meanwhile, so nothing may be sent.
    pub overtaken: bool,
}
