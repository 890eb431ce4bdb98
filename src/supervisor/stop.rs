//! The end of a turn: the checks look at its last step in order, and the first instruction ends them.
//!
//! The host calls `stop` until it gives `None`, and `conclude` for each side call that it gave.

use super::{Guards, Supervisor};
use crate::decision::RescueReason::{FalseClaim, NoCall, OpenTodos, Unfinished};
use crate::guards::rescue::{Awaited, is_awaited, waits};
use crate::guards::{Check, Context, Interruption, Notice, Pending};
use crate::model::ModelOutput;
use crate::settings::Settings;

type EndOfTurnCheck = fn(&mut Guards, &ModelOutput, Stopping, &mut Context) -> Check;

const CHECKS: &[EndOfTurnCheck] = &[
    |guards, output, _, context| guards.gate.check(output.said(), context),
    |guards, output, stopping, context| {
        guards.rescue.check_empty(output, stopping.awaited, context)
    },
    // A reply that the output cap cut off is never steered: dsh would end the turn at its next tool call.
    // A turn that says that it waits for its own job has not given its reply yet.
    |_, output, stopping, context| {
        if output.is_capped() || waits(output.said(), stopping.awaited, context.state) {
            Check::End
        } else {
            Check::Pass
        }
    },
    |guards, output, _, context| guards.rescue.check_suspect(FalseClaim, output, context),
    // A job that will wake the agent excuses open work, but no false claim.
    |_, _, stopping, context| {
        if is_awaited(stopping.awaited, context.state) {
            Check::End
        } else {
            Check::Pass
        }
    },
    |guards, output, _, context| guards.rescue.check_suspect(NoCall, output, context),
    |guards, output, _, context| guards.rescue.check_suspect(Unfinished, output, context),
    |guards, output, stopping, context| {
        if stopping.is_planning {
            Check::Pass
        } else {
            guards.rescue.check_suspect(OpenTodos, output, context)
        }
    },
    |guards, output, stopping, context| {
        if stopping.skips_judge {
            Check::Pass
        } else {
            guards.judge.check(output, stopping.criteria_file, context)
        }
    },
];

/// What the host is to do next.
pub enum Next {
    /// Add one more step to this turn.
    Steer(Notice),
    /// Open a new turn, because this one could not run a tool any more.
    FollowUp(Notice),
    /// Fail the turn.
    Halt(Interruption),
    /// Make a side call.
    Ask(Box<Pending>),
}

/// What only the host knows at a stop.
#[derive(Clone, Copy, Default)]
pub struct Stopping<'a> {
    /// The turn was cancelled, or someone else has already given it another step.
    pub overtaken: bool,
    /// The process exits with the turn, so work left in the background would be paid for and lost.
    pub one_shot: bool,
    pub awaited: Awaited,
    /// The agent is in plan mode, where a todo list is a plan.
    pub is_planning: bool,
    /// A one-shot run waits for the judge only if the user has set one of its keys.
    pub skips_judge: bool,
    /// The text of `judge.criteriaFile`, if that is in use and could be read.
    pub criteria_file: Option<&'a str>,
}

/// What is still to be done about the last step.
#[derive(Default)]
pub(super) enum TurnEnd {
    #[default]
    Settled,
    /// The checks that have yet to look at it.
    Checking(ModelOutput, &'static [EndOfTurnCheck]),
    Decided(Notice),
}

impl TurnEnd {
    pub(super) fn after(output: ModelOutput) -> Self {
        if output.runs_tools() {
            Self::Settled
        } else {
            Self::Checking(output, CHECKS)
        }
    }
}

impl Supervisor {
    pub fn stop(&mut self, settings: &Settings, stopping: Stopping) -> Option<Next> {
        loop {
            if !stopping.overtaken
                && let Some(error) = self.fail(settings)
            {
                return Some(Next::Halt(error));
            }
            let (output, checks) = match std::mem::take(&mut self.turn_end) {
                TurnEnd::Settled => return None,
                _ if stopping.overtaken => return None,
                TurnEnd::Decided(notice) if self.turn_is_capped => {
                    return Some(Next::FollowUp(notice));
                }
                TurnEnd::Decided(notice) => return Some(Next::Steer(notice)),
                TurnEnd::Checking(output, checks) => (output, checks),
            };
            let (check, later) = checks.split_first()?;
            let (guards, context) = &mut self.split(settings);
            match check(guards, &output, stopping, context) {
                Check::End => return None,
                Check::Pass => self.turn_end = TurnEnd::Checking(output, later),
                Check::Instruct(notice) => self.turn_end = TurnEnd::Decided(notice),
                Check::Ask(mut pending) => {
                    self.turn_end = TurnEnd::Checking(output, later);
                    pending.blocks |= stopping.one_shot;
                    return Some(Next::Ask(pending));
                }
            }
        }
    }
}
