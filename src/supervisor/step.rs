//! The start of a step: who sent its messages, and whether they are a new request.

use super::inbound::{Inbound, Sender};
use super::{Supervisor, TurnEnd};
use crate::guards::Notice;
use crate::language::Language;
use crate::settings::Settings;

impl Supervisor {
    /// Catches up on a conversation that began before this supervisor did.
    pub fn recall(&mut self, question: &str, reply: &str) {
        self.state.spoken = Language::of(question).unwrap_or_default();
        self.state.exchange.ask(question);
        self.state.exchange.answer(reply);
    }

    /// A step opens with `inbound`. The notice, if any, goes after those messages.
    pub fn begin_step(
        &mut self,
        settings: &Settings,
        turn: u32,
        step: u32,
        inbound: &[Inbound],
    ) -> Option<Notice> {
        self.turn_end = TurnEnd::Settled;
        self.turn_is_capped &= step > 1;
        if std::mem::take(&mut self.step_ran_a_tool) {
            self.guards.breaker.note_good_step();
            self.guards.rescue.note_good_step();
        }
        // The halt came with a message of ours. Without that, or with the user's, it is out of date.
        let has = |sender| inbound.iter().any(|message| message.sender == sender);
        self.halt
            .take_if(|_| !has(Sender::Backstop) || has(Sender::User));
        self.receive(step == 1, inbound);
        // A trip belongs to the step whose calls caused it.
        let (guards, context) = &mut self.split(settings);
        let notice = guards.gate.begin_step(context);
        (self.state.turn, self.state.step) = (turn, step);
        notice
    }

    fn receive(&mut self, opens_turn: bool, inbound: &[Inbound]) {
        let (state, guards) = (&mut self.state, &mut self.guards);
        let has = |sender| inbound.iter().any(|message| message.sender == sender);
        let asks = |message: &&Inbound| message.sender.asks();
        for (index, message) in inbound.iter().filter(asks).enumerate() {
            if opens_turn && index == 0 {
                state.exchange.ask(message.text);
            } else {
                state.exchange.add(message.text);
            }
            if message.sender == Sender::User {
                state.spoken = Language::of(message.text).unwrap_or(state.spoken);
                guards.gate = Default::default();
            }
        }
        // Reminders that others add along the way are no new work, or no budget would ever run out.
        if inbound.iter().any(|message| message.sender.asks())
            || (opens_turn && !has(Sender::Backstop))
        {
            guards.gate.renew();
            (guards.breaker, guards.rescue, guards.judge) = Default::default();
        }
    }
}
