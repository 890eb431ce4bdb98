//! One attempt of the model: `begin_attempt`, its `delta`s, and `end_attempt` or a cut.

use super::{Supervisor, TurnEnd};
use crate::guards::breaker::{Alarm, Reaction};
use crate::guards::rescue::leak::leaked_call;
use crate::guards::{Completion, Interruption, Pending, Rewrite};
use crate::model::{Channel, Finish, ModelOutput, Route};
use crate::settings::Settings;

/// What to do with a model call of the agent's loop.
#[derive(Debug, PartialEq, Eq)]
pub enum StreamPlan {
    /// Send it, and show its deltas to the supervisor.
    Watch,
    /// Send it; only its end matters.
    Pass,
    /// Fail it unsent.
    Halt(Interruption),
}

impl Supervisor {
    pub fn begin_attempt(&mut self, settings: &Settings, route: Option<Route>) -> StreamPlan {
        self.state.route = route;
        if !self.state.halt.is_last_word()
            && let Some(error) = self.fail(settings)
        {
            return StreamPlan::Halt(error);
        }
        let (guards, context) = &mut self.split(settings);
        match guards.breaker.begin_attempt(context) {
            true => StreamPlan::Watch,
            false => StreamPlan::Pass,
        }
    }

    /// More of the stream: for a tool call, its JSON as it comes. An alarm is then put to `respond`.
    pub fn delta(&mut self, channel: Channel, units: &[u16]) -> Option<Alarm> {
        self.guards.breaker.read(channel, units)
    }

    /// The arguments that follow are those of the call at `index` in the stream.
    pub fn select_call(&mut self, index: u32, tool: &str) {
        self.guards.breaker.select_call(index, tool);
    }

    /// Whether a loop may be near, so that a host should pass deltas on without delay.
    pub fn is_wary(&self) -> bool {
        self.guards.breaker.is_wary()
    }

    /// An interruption replaces the rest of the stream, and the end of a side call is put to `hear`.
    pub fn respond(&mut self, settings: &Settings, alarm: &Alarm) -> Option<Reaction> {
        let (guards, context) = &mut self.split(settings);
        let reaction = guards.breaker.respond(alarm, context)?;
        if let Reaction::Cut(cut) = &reaction {
            self.hold_if_final(cut);
        }
        Some(reaction)
    }

    /// Takes back the side call of an alarm, at its end or at the end of the attempt, whichever is first.
    pub fn hear(
        &mut self,
        settings: &Settings,
        pending: Pending,
        completion: Completion,
    ) -> Option<Interruption> {
        let (guards, context) = &mut self.split(settings);
        let (_, settled) = pending.settle(completion, context);
        let cut = guards.breaker.hear(settled.draft, context)?;
        self.hold_if_final(&cut);
        Some(cut)
    }

    /// The stream has finished. Gives what dsh should see in place of its finish, if that differs.
    pub fn end_attempt(&mut self, settings: &Settings, output: ModelOutput) -> Option<Rewrite> {
        self.last_active_ms = self.state.now_ms;
        let (guards, context) = &mut self.split(settings);
        guards.breaker.end_attempt();
        if matches!(output.finish, Finish::Error | Finish::Aborted) {
            return None;
        }
        if context.state.halt.is_last_word() && leaked_call(output.said()) {
            return self.fail(settings).map(Rewrite::Error);
        }
        guards.gate.read_reply(output.said(), context);
        context.state.exchange.answer(output.said());
        let is_ending = context.state.halt.is_active();
        let rewrite = if is_ending {
            None
        } else {
            guards.rescue.read_output(&output, context)
        };
        let is_usable = !output.said().is_empty() && !guards.rescue.has_fault();
        if output.runs_tools() || is_usable && !output.is_capped() {
            self.progress.note_whole_output();
        }
        self.turn_is_capped |= output.is_capped() && rewrite.is_none();
        self.turn_end = TurnEnd::after(output);
        rewrite
    }
}
