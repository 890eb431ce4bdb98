//! One supervisor for each agent: it shows the guards every event, in order.
//!
//! A step begins with `begin_step`. Then come its attempts (`stream`), and then either its tool
//! calls (`calls`) or the end of the turn (`stop`).

mod calls;
mod command;
pub mod followed;
mod halt;
pub mod inbound;
mod step;
mod stop;
mod stream;
#[cfg(test)]
mod tests;

use crate::decision::{Decision, Guard};
use crate::guards::breaker::Breaker;
use crate::guards::gate::Gate;
use crate::guards::judge::Judge;
use crate::guards::limits::{self, Usage};
use crate::guards::rescue::Rescue;
use crate::guards::{Completion, Context, Pending, Role, State, Topic};
use crate::language::Language;
use crate::settings::Settings;
pub use command::Command;
use followed::Progress;
use inbound::UnknownPrompts;
use stop::TurnEnd;
pub use stop::{Next, Stopping};
pub use stream::StreamPlan;

#[derive(Default)]
struct Guards {
    gate: Gate,
    breaker: Breaker,
    rescue: Rescue,
    judge: Judge,
}

#[derive(Default)]
pub struct Supervisor {
    state: State,
    guards: Guards,
    turn_end: TurnEnd,
    progress: Progress,
    unknown_prompts: UnknownPrompts,
    /// dsh has seen `max-tokens` in this turn, and will end it at the next tool call.
    turn_is_capped: bool,
    step_ran_a_tool: bool,
    /// When the model or a tool last finished.
    last_active_ms: u64,
}

impl Supervisor {
    pub fn new(role: Role) -> Self {
        let mut supervisor = Self::default();
        supervisor.state.role = role;
        supervisor.state.exchange.keeps_task = role == Role::Subagent;
        supervisor
    }

    pub fn set_ui_language(&mut self, language: Option<Language>) {
        self.state.ui_language = language;
    }

    pub fn set_time(&mut self, now_ms: u64) {
        self.state.now_ms = now_ms;
    }

    /// A conversation and its subagents have one, which their host carries between them.
    pub fn usage(&mut self) -> &mut Usage {
        &mut self.state.usage
    }

    /// For a host that has no supervisor of that subagent at hand. Then comes `take_notices`.
    pub fn count_step_of_subagent(&mut self, settings: &Settings) {
        limits::begin_step(&mut self.split(settings).1);
    }

    /// The decisions since the last call, oldest first.
    pub fn take_decisions(&mut self) -> Vec<Decision> {
        std::mem::take(&mut self.state.decisions)
    }

    /// Hands a finished side call to its guard. If that calls for an instruction, the next `stop` gives it.
    pub fn conclude(&mut self, settings: &Settings, pending: Pending, completion: Completion) {
        let (guards, context) = &mut self.split(settings);
        let (topic, settled) = pending.settle(completion, context);
        let notice = match (topic, settled.draft.guard()) {
            (Topic::Scoring(scoring), _) => guards.judge.conclude(&scoring, settled, context),
            (Topic::Opinion(_), Guard::Gate) => return guards.gate.conclude(settled, context),
            (Topic::Opinion(_), _) => guards.rescue.conclude(settled, context),
        };
        if let Some(notice) = notice {
            self.turn_end = TurnEnd::Decided(notice);
        }
    }

    fn split<'a>(&'a mut self, settings: &'a Settings) -> (&'a mut Guards, Context<'a>) {
        let state = &mut self.state;
        (&mut self.guards, Context { settings, state })
    }
}
