//! What every guard is given: the settings of the moment, and where the conversation stands.

use super::exchange::Exchange;
use super::limits::Usage;
use super::{Halt, Notice};
use crate::decision::{Action, Decision, Details, Guard, Mode, Reason};
use crate::language::{Language, Spoken};
use crate::model::Route;
use crate::settings::Settings;
use crate::tools::work::Work;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Root,
    /// Its replies go to another agent.
    Subagent,
}

/// Where a conversation stands, and the decisions that nobody has collected yet.
#[derive(Default)]
pub struct State {
    pub role: Role,
    pub turn: u32,
    pub step: u32,
    pub route: Option<Route>,
    pub spoken: Spoken,
    /// The request is a goal round or a schedule, so nobody waits to read its reply.
    pub is_unattended: bool,
    /// The language of dsh's web UI, if that has been open.
    pub ui_language: Option<Language>,
    pub paused: bool,
    pub exchange: Exchange,
    pub work: Work,
    pub usage: Usage,
    /// The time of the present event, on any steady clock.
    pub now_ms: u64,
    pub halt: Halt,
    /// The messages to add to the step that is beginning.
    pub notices: Vec<Notice>,
    /// The last message that a guard gave the model.
    pub last_notice: String,
    pub decisions: Vec<Decision>,
}

pub struct Context<'a> {
    pub settings: &'a Settings,
    pub state: &'a mut State,
}

impl Context<'_> {
    pub fn mode(&self, guard: Guard) -> Mode {
        if self.state.paused {
            Mode::Off
        } else {
            self.settings.mode(guard)
        }
    }

    /// The language of what the model reads.
    pub fn language(&self) -> Language {
        self.settings.language_for(self.state.spoken.language())
    }

    /// The language of what only the user reads.
    pub fn user_language(&self) -> Language {
        self.state.ui_language.unwrap_or_else(|| self.language())
    }

    /// A decision at the present step, not yet recorded.
    pub fn draft(&self, action: Action, reason: impl Into<Reason>, details: Details) -> Decision {
        let reason = reason.into();
        Decision {
            turn: self.state.turn,
            step: self.state.step,
            dry_run: self.mode(reason.guard()) != Mode::On,
            reason,
            action,
            model: self.state.route.as_ref().map(|route| route.model.clone()),
            details,
        }
    }

    /// Records a new decision. True if it is to be carried out.
    pub fn decide(&mut self, action: Action, reason: impl Into<Reason>, details: Details) -> bool {
        self.record(self.draft(action, reason, details))
    }

    /// True if the decision is to be carried out.
    pub fn record(&mut self, mut decision: Decision) -> bool {
        decision.details.mask();
        let is_binding = !decision.dry_run;
        self.state.decisions.push(decision);
        is_binding
    }

    /// Records a decision to tell the model `text`, and gives the message unless that is a dry run.
    pub fn instruct(&mut self, decision: Decision, text: String) -> Option<Notice> {
        let (mark, summary) = (decision.mark(), decision.summary(self.user_language()));
        self.record(decision).then(|| {
            self.state.last_notice.clone_from(&text);
            Notice {
                mark,
                summary,
                text,
            }
        })
    }
}
