//! The start of a step: who sent its messages, and whether they are a new request.

use super::inbound::{Inbound, Sender};
use super::{Supervisor, TurnEnd};
use crate::guards::gate::{CallId, Gate};
use crate::guards::limits::{self, Usage};
use crate::guards::{Halt, Notice, Pending, Role};
use crate::settings::Settings;
use crate::tools::observation::Observation;

impl Supervisor {
    /// Whether a message from before this supervisor began is one to `recall`.
    pub fn recalls(&self, sender: Sender) -> bool {
        matches!(
            sender.as_seen_by(self.state.role),
            Sender::User | Sender::Goal
        )
    }

    /// Replies or results went by unseen. They may have answered the gate, ended a job or passed a check.
    pub fn note_missed_work(&mut self) {
        self.guards.gate.resume();
        self.state.work = Default::default();
    }

    /// Catches up on one exchange from before this supervisor began. The oldest comes first.
    /// One that may be from a pause only tells the language.
    pub fn recall(
        &mut self,
        Inbound { sender, text }: Inbound,
        reply: &str,
        was_paused: bool,
        is_inherited: bool,
    ) {
        let sender = sender.as_seen_by(self.state.role);
        if sender == Sender::User {
            self.state.spoken.hear(text);
        }
        if !was_paused {
            let (message, exchange) = (Inbound { sender, text }, &mut self.state.exchange);
            exchange.ask(&message.request(), message.only_says_go_on());
            exchange.answer(reply);
            if is_inherited {
                exchange.note_inherited();
            }
        }
    }

    /// A step opens with `inbound`. Gives a review to make first, or meanwhile. Then comes `take_notices`.
    pub fn begin_step<'a>(
        &mut self,
        settings: &Settings,
        turn: u32,
        step: u32,
        inbound: &[Inbound<'a>],
    ) -> Option<Box<Pending>> {
        let as_seen_here = |&Inbound { sender, text }: &Inbound<'a>| Inbound {
            sender: sender.as_seen_by(self.state.role),
            text,
        };
        let inbound = &mut Vec::from_iter(inbound.iter().map(as_seen_here));
        if step == 1 {
            self.unknown_prompts
                .identify(inbound, self.state.halt.is_active());
        }
        self.turn_end = TurnEnd::Settled;
        self.turn_is_capped &= step > 1;
        if std::mem::take(&mut self.step_ran_a_tool) {
            self.guards.breaker.note_good_step();
            self.guards.rescue.note_good_step();
        }
        self.state.halt.begin_step();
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
        // A decision belongs to the step that caused it, unless that was in another turn.
        if step == 1 {
            (self.state.turn, self.state.step) = (turn, step);
        }
        let (guards, context) = &mut self.split(settings);
        if context.state.paused || !settings.enabled {
            context.state.halt = Halt::None;
        } else if !context.state.halt.is_active() {
            limits::begin_step(context);
        }
        let review = guards.gate.begin_step(heard(step == 1, inbound), context);
        (self.state.turn, self.state.step) = (turn, step);
        review
    }

    /// Our messages for the step that is beginning. They go after those that opened it.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.state.notices)
    }

    /// A goal that the agent gives itself is no word of a person, or it could renew its own limits.
    pub fn note_goal_change(&mut self, operation: &str, is_by_agent: bool) {
        match operation {
            _ if is_by_agent => {}
            "create" | "edit" => self.hear_new_request(),
            "resume" => self.hear_person(),
            _ => {}
        }
    }

    /// A person has asked for other work, so the gate forgets what came before.
    fn hear_new_request(&mut self) {
        self.hear_person();
        self.guards.gate = Gate::default();
        self.progress.begin_request();
    }

    /// A person has spoken, or has set or resumed a goal. A subagent's limits are those of its conversation.
    pub fn hear_person(&mut self) {
        self.state.halt = Halt::None;
        self.guards.gate.resume();
        if self.state.role == Role::Root {
            self.state.usage = Usage::default();
        }
    }

    /// dsh has replaced older history with a summary, or has shortened results.
    pub fn note_compaction(&mut self) {
        self.guards.gate.note_compaction();
    }

    fn receive(&mut self, opens_turn: bool, inbound: &[Inbound]) {
        let (state, guards) = (&mut self.state, &mut self.guards);
        let asking = inbound.iter().filter(|message| message.sender.asks());
        for (index, message) in asking.clone().enumerate() {
            if opens_turn && index == 0 {
                state
                    .exchange
                    .ask(&message.request(), message.only_says_go_on());
            } else {
                state.exchange.add(&message.request());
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
        let is_told = |message: &&Inbound| !message.sender.asks() && !is_ours(message);
        for message in inbound.iter().filter(is_told) {
            state.work.hear(message.text);
        }
        if is_new_turn || asking.count() > 0 {
            (guards.breaker, guards.judge) = Default::default();
            guards
                .rescue
                .renew(inbound.iter().any(|it| it.sender.is_person()));
        }
        self.tell_gate(is_new_turn, inbound);
    }

    /// Only a new request makes the gate forget. Each scheduled run may rightly make the calls of the last.
    fn tell_gate(&mut self, is_new_turn: bool, inbound: &[Inbound]) {
        let has = |sender| inbound.iter().any(|message| message.sender == sender);
        let persons = || inbound.iter().filter(|it| it.sender.is_person());
        // dsh stops a goal when a turn fails, so its next round comes only when it is resumed.
        let is_resumed = has(Sender::Goal) && self.state.halt.is_holding();
        if persons().any(|message| !message.only_says_go_on()) {
            self.hear_new_request();
        } else if persons().next().is_some() || is_resumed {
            self.hear_person();
        } else if has(Sender::Goal) || has(Sender::Repeater) {
            self.guards.gate.begin_round(&[]);
        } else if is_new_turn {
            let news = inbound.iter().filter(|it| is_news(it));
            self.guards
                .gate
                .begin_round(&Vec::from_iter(news.map(|it| it.text)));
        }
    }
}

fn is_news(message: &Inbound) -> bool {
    !matches!(message.sender, Sender::Context | Sender::Backstop)
}

/// What a review is shown of the messages that opened a step. Reminders along the way are left out.
fn heard<'a>(opens_turn: bool, inbound: &[Inbound<'a>]) -> &'a str {
    let asking = inbound.iter().rfind(|message| message.sender.asks());
    let opener = inbound
        .iter()
        .find(|message| opens_turn && is_news(message));
    match asking.or(opener) {
        Some(message) if message.sender == Sender::Goal => "(the next automatic round of its goal)",
        message => message.map_or("", |message| message.text),
    }
}
