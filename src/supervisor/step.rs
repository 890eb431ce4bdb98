//! The start of a step: who sent its messages, and whether they are a new request.

use super::inbound::{Inbound, Sender};
use super::{Supervisor, TurnEnd};
use crate::guards::gate::{CallId, Gate, StepStart};
use crate::settings::Settings;
use crate::tools::observation::Observation;

impl Supervisor {
    /// Whether a message from before this supervisor began is one to `recall`.
    pub fn is_user(&self, sender: Sender) -> bool {
        sender.as_seen_by(self.state.role) == Sender::User
    }

    /// Replies or results went by unseen. They may have answered the gate, ended a job or passed a check.
    pub fn note_missed_work(&mut self) {
        self.guards.gate.resume();
        self.state.work = Default::default();
    }

    /// Catches up on one exchange from before this supervisor began. The oldest comes first.
    pub fn recall(&mut self, question: &str, reply: &str) {
        self.state.spoken.hear(question);
        self.state.exchange.ask(question);
        self.state.exchange.answer(reply);
    }

    /// A step opens with `inbound`. A message of ours goes after those messages.
    pub fn begin_step<'a>(
        &mut self,
        settings: &Settings,
        turn: u32,
        step: u32,
        inbound: &[Inbound<'a>],
    ) -> Option<StepStart> {
        let as_seen_here = |&Inbound { sender, text }: &Inbound<'a>| Inbound {
            sender: sender.as_seen_by(self.state.role),
            text,
        };
        let inbound = &mut Vec::from_iter(inbound.iter().map(as_seen_here));
        if step == 1 {
            self.unknown_prompts.identify(inbound);
        }
        self.turn_end = TurnEnd::Settled;
        self.turn_is_capped &= step > 1;
        if std::mem::take(&mut self.step_ran_a_tool) {
            self.guards.breaker.note_good_step();
            self.guards.rescue.note_good_step();
        }
        self.receive(step == 1, inbound);
        // On dsh 0.2 the result of a slow command arrives as a message.
        for message in inbound
            .iter()
            .filter(|message| message.sender == Sender::Other)
        {
            if let Some(seen) = Observation::of_job_notice(message.text) {
                self.show_result(settings, CallId::default(), &seen, message.text);
            }
        }
        // A trip belongs to the step whose calls caused it.
        let (guards, context) = &mut self.split(settings);
        let start = guards.gate.begin_step(context);
        (self.state.turn, self.state.step) = (turn, step);
        start
    }

    /// After the side call that `begin_step` asked for: whether this step is the model's last word.
    pub fn last_word(&mut self) -> Option<StepStart> {
        self.guards.gate.last_word()
    }

    /// dsh has replaced older history with a summary, or has shortened results.
    pub fn note_compaction(&mut self) {
        self.guards.gate.note_compaction();
    }

    fn receive(&mut self, opens_turn: bool, inbound: &[Inbound]) {
        let (state, guards) = (&mut self.state, &mut self.guards);
        let asking = inbound.iter().filter(|message| message.sender.asks());
        for (index, message) in asking.clone().enumerate() {
            match opens_turn && index == 0 {
                true if message.only_says_go_on() => state.exchange.go_on(message.text),
                true => state.exchange.ask(message.text),
                false => state.exchange.add(message.text),
            }
            if message.sender == Sender::User {
                state.spoken.hear(message.text);
            }
        }
        let is_person =
            |message: &Inbound| matches!(message.sender, Sender::User | Sender::Continue);
        state.is_unattended =
            (state.is_unattended || asking.clone().count() > 0) && !inbound.iter().any(is_person);
        // Reminders that others add along the way are no new work, or no budget would ever run out.
        let is_ours = |message: &Inbound| message.sender == Sender::Backstop;
        let is_new_turn = opens_turn && !inbound.iter().any(is_ours);
        let is_asked = asking.clone().any(|message| !message.only_says_go_on());
        if is_new_turn {
            state.work.begin_turn(is_asked);
        }
        let is_news = |message: &&Inbound| !message.sender.asks() && !is_ours(message);
        for message in inbound.iter().filter(is_news) {
            state.work.hear(message.text);
        }
        if is_new_turn || asking.count() > 0 {
            (guards.breaker, guards.rescue, guards.judge) = Default::default();
        }
        tell_gate(&mut guards.gate, is_new_turn, inbound);
    }
}

/// Only the user's new request makes the gate forget.
fn tell_gate(gate: &mut Gate, is_new_turn: bool, inbound: &[Inbound]) {
    let has = |sender| inbound.iter().any(|message| message.sender == sender);
    let is_new_problem =
        |message: &Inbound| message.sender == Sender::User && !message.only_says_go_on();
    if inbound.iter().any(is_new_problem) {
        *gate = Gate::default();
    } else if has(Sender::User) || has(Sender::Continue) {
        gate.resume();
    } else if has(Sender::Schedule) {
        gate.begin_scheduled_run();
    } else if has(Sender::Goal) {
        gate.begin_round([]);
    } else if is_new_turn {
        // A job's notice counts as a call, whose id is no news.
        let texts = inbound.iter().map(|message| message.text);
        gate.begin_round(texts.map(|text| Observation::of_job_notice(text).map_or(text, |_| "")));
    }
}
