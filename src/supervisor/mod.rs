//! One supervisor for each agent: it shows the guards every event, and holds their budgets.
//!
//! The events of a step come in this order: `begin_step`; then `begin_attempt`, `delta`s and
//! `end_attempt`, again for each retry; then `screen` and `observe` for each tool call, or
//! else `stop` (see [`stop`]).

mod command;
pub mod consultation;
mod exchange;
pub mod inbound;
pub mod stop;

use crate::audit::record::{Decision, Guard};
use crate::breaker::Breaker;
use crate::breaker::detector::Loop;
use crate::gate::call::Call;
use crate::gate::observation::Outcome;
use crate::gate::{CallId, Gate};
use crate::guard::{Interruption, Mode, Notice, Reply, Scene, Situation};
use crate::judge::Judge;
use crate::language::Language;
use crate::model::{Channel, Finish, Route};
use crate::rescue::Rescue;
use crate::settings::Settings;
use exchange::Exchange;
use inbound::{Inbound, Sender};
use stop::Ending;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Root,
    /// Its replies go to another agent, so they are not judged.
    Subagent,
}

/// What to do with a model request of the agent's loop.
#[derive(Debug, PartialEq, Eq)]
pub enum Opening {
    /// Send it, and show its deltas to the supervisor.
    Watch,
    /// Send it; only its end matters.
    Pass,
    /// Fail it unsent.
    Halt(Interruption),
}

#[derive(Default)]
pub struct Supervisor {
    role: Role,
    now: Situation,
    exchange: Exchange,
    gate: Gate,
    breaker: Breaker,
    rescue: Rescue,
    judge: Judge,
    ending: Ending,
    /// dsh has seen `max-tokens` in this turn, and will end it at the next tool call.
    turn_is_capped: bool,
}

impl Supervisor {
    pub fn new(role: Role) -> Self {
        Self {
            role,
            ..Self::default()
        }
    }

    /// Catches up on a conversation that began before this supervisor did.
    pub fn recall(&mut self, question: &str, reply: &str) {
        self.now.spoken = Language::of(question).unwrap_or_default();
        self.exchange.ask(question);
        self.exchange.answer(reply);
    }

    /// The decisions since the last call, oldest first.
    pub fn take_decisions(&mut self) -> Vec<Decision> {
        std::mem::take(&mut self.now.decisions)
    }

    /// A step opens with `inbound`. The notice, if any, goes after those messages.
    pub fn begin_step(
        &mut self,
        settings: &Settings,
        turn: u32,
        step: u32,
        inbound: &[Inbound],
    ) -> Option<Notice> {
        self.ending = Ending::default();
        self.turn_is_capped &= step > 1;
        self.receive(step == 1, inbound);
        // A trip belongs to the step whose calls caused it.
        let notice = self.gate.begin_step(&mut Scene {
            settings,
            now: &mut self.now,
        });
        (self.now.turn, self.now.step) = (turn, step);
        notice
    }

    fn receive(&mut self, opens_turn: bool, inbound: &[Inbound]) {
        let has = |sender| inbound.iter().any(|message| message.sender == sender);
        let asks = |message: &&Inbound| matches!(message.sender, Sender::User | Sender::Standing);
        for (index, message) in inbound.iter().filter(asks).enumerate() {
            if opens_turn && index == 0 {
                self.exchange.ask(message.text);
            } else {
                self.exchange.add(message.text);
            }
            if message.sender == Sender::User {
                self.now.spoken = Language::of(message.text).unwrap_or(self.now.spoken);
                self.gate = Gate::default();
            }
        }
        // Reminders that others add along the way are no new work, or no budget would ever run out.
        if has(Sender::User) || has(Sender::Standing) || (opens_turn && !has(Sender::Backstop)) {
            self.gate.renew();
            self.breaker = Breaker::default();
            self.rescue = Rescue::default();
            self.judge = Judge::default();
        }
    }

    pub fn begin_attempt(&mut self, settings: &Settings, route: Option<Route>) -> Opening {
        self.now.route = route;
        let scene = &mut Scene {
            settings,
            now: &mut self.now,
        };
        match self.gate.halt(scene) {
            Some(halt) => Opening::Halt(halt),
            None if self.breaker.begin_attempt(scene) => Opening::Watch,
            None => Opening::Pass,
        }
    }

    /// More of the stream, up to its first tool call. A loop is then put to `cut`.
    pub fn delta(&mut self, channel: Channel, units: &[u16]) -> Option<Loop> {
        self.breaker.find_loop(channel, units)
    }

    /// Whether a loop may be near, so that a host should pass deltas on without delay.
    pub fn is_wary(&self) -> bool {
        self.breaker.is_wary()
    }

    /// An interruption replaces the rest of the stream.
    pub fn cut(
        &mut self,
        settings: &Settings,
        channel: Channel,
        found: &Loop,
    ) -> Option<Interruption> {
        self.breaker.cut(
            channel,
            found,
            &mut Scene {
                settings,
                now: &mut self.now,
            },
        )
    }

    /// The stream has finished. Returns the finish that dsh should see.
    ///
    /// `max-tokens` sticks to a turn and would end it at the rescue's first tool call, so it
    /// becomes `stop` when a rescue will follow and no half-written call would run.
    pub fn end_attempt(&mut self, settings: &Settings, reply: Reply) -> Finish {
        self.breaker.end_attempt();
        let mut finish = reply.finish;
        if matches!(finish, Finish::Error | Finish::Aborted) {
            return finish;
        }
        let scene = &mut Scene {
            settings,
            now: &mut self.now,
        };
        self.gate.hear(reply.said(), scene);
        self.exchange.answer(reply.said());
        let cause = self.rescue.diagnose(&reply, scene);
        let rescues = cause.is_some()
            && scene.mode(Guard::Rescue) == Mode::On
            && self.rescue.has_budget(scene);
        if rescues && reply.is_capped() && !reply.began_tool_call {
            finish = Finish::Stop;
        }
        self.turn_is_capped |= finish == Finish::MaxTokens;
        self.ending = Ending::after(reply, cause);
        finish
    }

    /// Whether `screen` could deny anything, so that a host can skip preparing the call.
    pub fn screens(&self) -> bool {
        self.gate.is_shut()
    }

    /// The reason to deny a call, if there is one.
    pub fn screen(&mut self, settings: &Settings, id: &str, call: &Call) -> Option<String> {
        self.gate.screen(
            id,
            call,
            &mut Scene {
                settings,
                now: &mut self.now,
            },
        )
    }

    pub fn observe(&mut self, settings: &Settings, id: CallId, call: Call, outcome: &Outcome) {
        self.exchange.use_tool(&call.tool);
        let scene = &Scene {
            settings,
            now: &mut self.now,
        };
        if scene.mode(Guard::Gate) != Mode::Off {
            self.gate.observe(id, call, outcome, scene);
        }
    }
}
