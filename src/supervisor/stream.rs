//! One attempt of the model: `begin_attempt`, its `delta`s, and `end_attempt` or a `cut`.

use super::{Supervisor, TurnEnd};
use crate::guards::Interruption;
use crate::model::{Channel, Finish, ModelOutput, Route};
use crate::repetition::Loop;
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
        if let Some(halt) = self.halt.take() {
            return StreamPlan::Halt(halt);
        }
        let (guards, context) = &mut self.split(settings);
        match guards.gate.halt() {
            Some(halt) => StreamPlan::Halt(halt),
            None if guards.breaker.begin_attempt(context) => StreamPlan::Watch,
            None => StreamPlan::Pass,
        }
    }

    /// More of the stream. A loop is then put to `cut`.
    pub fn delta(&mut self, channel: Channel, units: &[u16]) -> Option<Loop> {
        self.guards.breaker.find_loop(channel, units)
    }

    /// A stream is never cut once a tool call has begun in it.
    pub fn begin_tool_call(&mut self) {
        self.guards.breaker.end_attempt();
    }

    /// Whether a loop may be near, so that a host should pass deltas on without delay.
    pub fn is_wary(&self) -> bool {
        self.guards.breaker.is_wary()
    }

    /// An interruption replaces the rest of the stream.
    pub fn cut(
        &mut self,
        settings: &Settings,
        channel: Channel,
        found: &Loop,
    ) -> Option<Interruption> {
        let (guards, context) = &mut self.split(settings);
        guards.breaker.cut(channel, found, context)
    }

    /// The stream has finished. Returns the finish that dsh should see.
    ///
    /// `max-tokens` stays with a turn and would end it at the rescue's first tool call, so it
    /// becomes `stop` when a rescue will follow and no half-written call would run.
    pub fn end_attempt(&mut self, settings: &Settings, output: ModelOutput) -> Finish {
        let (guards, context) = &mut self.split(settings);
        guards.breaker.end_attempt();
        let mut finish = output.finish;
        if matches!(finish, Finish::Error | Finish::Aborted) {
            return finish;
        }
        guards.gate.read_reply(output.said(), context);
        context.state.exchange.answer(output.said());
        let will_rescue = guards.rescue.read_output(&output, context);
        if will_rescue && output.is_capped() && !output.began_tool_call {
            finish = Finish::Stop;
        }
        self.turn_is_capped |= finish == Finish::MaxTokens;
        self.turn_end = TurnEnd::after(output);
        finish
    }
}
