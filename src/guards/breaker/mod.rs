//! The breaker: cuts a stream that has fallen into repetition, and gets the model going again.
//!
//! An `attempt` raises alarms by the rules in `channel`. Most alarms become a `question` for a
//! second opinion, while the stream flows on.

mod arguments;
mod attempt;
mod channel;
mod question;
mod wording;

pub use self::arguments::Decoder;
pub use self::attempt::Alarm;
use self::attempt::Attempt;
use self::channel::{Leeway, Need};
use super::{Context, ErrorCode, Interruption, Pending};
use crate::decision::{Action, BreakerReason, Decision, Details, Guard, Mode};
use crate::model::Channel;
use crate::repetition::LoopKind;

/// What the host is to do about an alarm.
pub enum Reaction {
    Cut(Interruption),
    /// Make this side call, and let the stream flow on meanwhile.
    Ask(Box<Pending>),
}

#[derive(Default)]
pub struct Breaker {
    /// Cuts in a row.
    cuts: u32,
    /// The length of the repetition that led to the latest cut.
    last_cut: u64,
    attempt: Option<Box<Attempt>>,
}

impl Breaker {
    pub fn cuts(&self) -> u32 {
        self.cuts
    }

    /// A step that runs a tool ends the row of cuts. The review bounds a run that loops between such steps.
    pub fn note_good_step(&mut self) {
        (self.cuts, self.last_cut) = (0, 0);
    }

    /// Starts on a new stream. False if it need not be shown.
    pub fn begin_attempt(&mut self, context: &Context) -> bool {
        let settings = context.settings;
        let min_repeats = settings.breaker.repetition_min_repeats;
        self.attempt = (context.mode(Guard::Breaker) != Mode::Off).then(|| {
            Box::new(Attempt::new(
                min_repeats,
                Leeway::after(self.cuts, self.last_cut),
                settings.second_opinion,
            ))
        });
        self.attempt.is_some()
    }

    pub fn end_attempt(&mut self) {
        self.attempt = None;
    }

    pub fn select_call(&mut self, index: u32, tool: &str) {
        if let Some(attempt) = &mut self.attempt {
            attempt.select_call(index, tool);
        }
    }

    /// Looks at more of the stream. An alarm must then be put to `respond`.
    pub fn read(&mut self, channel: Channel, delta: &[u16]) -> Option<Alarm> {
        self.attempt.as_mut()?.read(channel, delta)
    }

    pub fn is_wary(&self) -> bool {
        self.attempt.as_deref().is_some_and(Attempt::is_wary)
    }

    pub fn respond(&mut self, alarm: &Alarm, context: &mut Context) -> Option<Reaction> {
        if context.mode(Guard::Breaker) == Mode::Off {
            self.end_attempt();
            return None;
        }
        let draft = draft(alarm, context);
        if alarm.need == Need::Opinion {
            let opinion = question::opinion(alarm, context);
            return Some(Reaction::Ask(Pending::opinion(opinion, draft, context)));
        }
        self.cut_for(alarm, draft, context).map(Reaction::Cut)
    }

    /// Records the decision that waited for an opinion. If its attempt is over, it is only recorded.
    pub fn hear(&mut self, asked: Decision, context: &mut Context) -> Option<Interruption> {
        let is_on = context.mode(Guard::Breaker) != Mode::Off;
        let attempt = self.attempt.as_mut().filter(|_| is_on);
        let alarm = match (attempt, asked.details.opinion) {
            (None, _) => None,
            (Some(attempt), Some(true)) if !attempt.has_recovered() => {
                return self.cut(asked, context);
            }
            (Some(attempt), answer) => attempt.hear(answer.is_some()),
        };
        let Some(alarm) = alarm else {
            context.record(asked);
            return None;
        };
        let mut draft = draft(&alarm, context);
        draft.details = Details {
            at: draft.details.at,
            length: draft.details.length,
            ..asked.details
        };
        self.cut_for(&alarm, draft, context)
    }

    /// The time that a loop ran on for lack of an answer does not raise the bar.
    fn cut_for(
        &mut self,
        alarm: &Alarm,
        draft: Decision,
        context: &mut Context,
    ) -> Option<Interruption> {
        let interruption = self.cut(draft, context);
        self.last_cut = alarm.first_length;
        interruption
    }

    /// Records a cut of this attempt, and gives the error for it unless that is a dry run.
    fn cut(&mut self, mut draft: Decision, context: &mut Context) -> Option<Interruption> {
        let attempt = self.attempt.take()?;
        let retries = self.cuts < context.settings.breaker.max_cuts;
        draft.action = if retries { Action::Cut } else { Action::Halt };
        let (details, language) = (&draft.details, context.language());
        self.last_cut = details.length.unwrap_or_default();
        let mut nudge = wording::nudge(details.channel?, details.tool.as_deref(), language);
        if details.opinion == Some(true) {
            nudge = details.with_reason(&nudge, language);
        }
        let message = match retries {
            true => wording::cut(context.user_language()).into(),
            false => wording::halt(self.cuts + 1, context.user_language()),
        };
        let message = details.with_reason(&message, context.user_language());
        let nudge = context.instruct(draft, nudge)?;
        self.cuts += 1;
        // The provider bills it, but its count comes only at the end of a stream.
        context.state.usage.add_tokens(attempt.tokens());
        context.state.usage.estimated = true;
        Some(Interruption {
            mark: nudge.mark.clone(),
            code: ErrorCode::LOOP,
            message,
            retry: retries.then_some(nudge),
        })
    }
}

/// The decision that stands if nothing is cut.
fn draft(alarm: &Alarm, context: &Context) -> Decision {
    let found = alarm.suspect.repetition;
    let reason = match found.kind {
        LoopKind::Cycle => BreakerReason::Cycle,
        LoopKind::Drift => BreakerReason::Drift,
        LoopKind::Pool => BreakerReason::Pool,
        LoopKind::Shape => BreakerReason::Shape,
    };
    let details = Details {
        channel: Some(alarm.channel),
        tool: alarm.tool.clone(),
        at: Some(found.at),
        length: Some(found.length),
        ..Details::default()
    };
    context.draft(Action::Pass, reason, details)
}
