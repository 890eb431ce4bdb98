//! What every guard is given, and what it can hand back.

use crate::audit::record::{Action, Decision, Details, Guard};
use crate::language::Language;
use crate::model::{Finish, Route};
use crate::settings::{LanguageChoice, Settings};
use crate::thought::tagged_thought;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Off,
    /// Decides and records, and changes nothing.
    DryRun,
    On,
}

/// A message for the agent's model, with the one line that the chat shows for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub summary: String,
    pub text: String,
}

impl Notice {
    pub fn new(summary: &str, text: &str) -> Self {
        Self {
            summary: format!("Backstop: {summary}"),
            text: text.to_owned(),
        }
    }
}

/// An error finish to put in place of the model's stream.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interruption {
    pub code: &'static str,
    pub message: String,
    /// The nudge to retry with. Without one the turn fails, showing `message`.
    pub retry: Option<Notice>,
}

/// All that the model sent in one step.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub text: String,
    pub reasoning: String,
    /// Whether a tool call began. At the output cap dsh drops it unrun.
    pub began_tool_call: bool,
    pub finish: Finish,
}

impl Reply {
    pub fn is_capped(&self) -> bool {
        self.finish == Finish::MaxTokens
    }

    pub fn runs_tools(&self) -> bool {
        self.began_tool_call && !self.is_capped()
    }

    /// The text that is addressed to the user.
    pub fn said(&self) -> &str {
        tagged_thought(&self.text)
            .map_or(&*self.text, |(_, said)| said)
            .trim()
    }

    /// The reasoning, wherever it came.
    pub fn thought(&self) -> &str {
        tagged_thought(&self.text)
            .map_or(&*self.reasoning, |(thought, _)| thought)
            .trim()
    }
}

/// Where a conversation stands, and the decisions that nobody has collected yet.
#[derive(Debug, Default)]
pub struct Situation {
    pub turn: u32,
    pub step: u32,
    pub route: Option<Route>,
    /// The language of the user's latest message.
    pub spoken: Language,
    pub paused: bool,
    pub decisions: Vec<Decision>,
}

/// One conversation under the settings of the moment.
pub struct Scene<'a> {
    pub settings: &'a Settings,
    pub now: &'a mut Situation,
}

impl Settings {
    pub fn mode(&self, guard: Guard) -> Mode {
        let (enabled, dry_run) = match guard {
            Guard::Gate => (self.gate.enabled, self.gate.dry_run),
            Guard::Breaker => (self.breaker.enabled, self.breaker.dry_run),
            Guard::Rescue => (self.rescue.enabled, self.rescue.dry_run),
            Guard::Judge => (self.judge.enabled, self.judge.dry_run),
        };
        match (self.enabled && enabled, dry_run) {
            (false, _) => Mode::Off,
            (true, true) => Mode::DryRun,
            (true, false) => Mode::On,
        }
    }

    /// The configured language, with `auto` standing for `spoken`.
    pub fn language_for(&self, spoken: Language) -> Language {
        match self.language {
            LanguageChoice::Auto => spoken,
            LanguageChoice::Zh => Language::Zh,
            LanguageChoice::En => Language::En,
        }
    }
}

impl Scene<'_> {
    pub fn mode(&self, guard: Guard) -> Mode {
        if self.now.paused {
            Mode::Off
        } else {
            self.settings.mode(guard)
        }
    }

    pub fn language(&self) -> Language {
        self.settings.language_for(self.now.spoken)
    }

    /// A decision at the present step, not yet recorded.
    pub fn draft(&self, guard: Guard, action: Action, reason: &str) -> Decision {
        Decision {
            turn: self.now.turn,
            step: self.now.step,
            guard,
            action,
            reason: reason.to_owned(),
            dry_run: self.mode(guard) != Mode::On,
            model: self.now.route.as_ref().map(|route| route.model.clone()),
            details: Details::default(),
        }
    }

    /// Records a decision. True if it is to be carried out.
    pub fn decide(&mut self, guard: Guard, action: Action, reason: &str, details: Details) -> bool {
        self.record(Decision {
            details,
            ..self.draft(guard, action, reason)
        })
    }

    pub fn record(&mut self, decision: Decision) -> bool {
        let is_binding = !decision.dry_run;
        self.now.decisions.push(decision);
        is_binding
    }
}
