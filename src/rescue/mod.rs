//! The rescue: a turn that ends with nothing said or done gets one more step.

pub mod confirmation;
pub mod leak;
pub mod unfinished;
mod wording;

use serde::Serialize;

use crate::audit::record::{Action, Details, Guard, word};
use crate::breaker::detector::{Bar, LoopDetector};
use crate::guard::{Mode, Notice, Reply, Scene};
use crate::model::Channel;

/// Why a turn's ending will not do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Silence,
    Cap,
    Repetition,
    LeakedCall,
    Unfinished,
}

#[derive(Default)]
pub struct Rescue {
    /// Rescues so far in this request.
    used: u32,
}

impl Rescue {
    pub fn used(&self) -> u32 {
        self.used
    }

    /// What is plainly wrong with `reply` as the last step of a turn.
    pub fn diagnose(&self, reply: &Reply, scene: &Scene) -> Option<Cause> {
        if scene.mode(Guard::Rescue) == Mode::Off || reply.runs_tools() {
            return None;
        }
        if !reply.said().is_empty() {
            return (!reply.is_capped() && leak::leaked_call(reply.said()))
                .then_some(Cause::LeakedCall);
        }
        let thought = reply.thought();
        if !reply.is_capped() && leak::leaked_call(thought) {
            return Some(Cause::LeakedCall);
        }
        // Silence after little thought is a choice, unless we have already asked for more.
        let floor = scene.settings.rescue.min_reasoning_chars as usize;
        if self.used == 0 && thought.chars().take(floor).count() < floor {
            return None;
        }
        if repeats(thought, scene) {
            return Some(Cause::Repetition);
        }
        Some(if reply.is_capped() {
            Cause::Cap
        } else {
            Cause::Silence
        })
    }

    /// Whether `reply` may announce an action and stop, which only a model can confirm.
    pub fn suspects(&self, reply: &Reply, scene: &Scene) -> bool {
        scene.mode(Guard::Rescue) != Mode::Off
            && scene.settings.rescue.unfinished
            && self.has_budget(scene)
            && unfinished::announces_action(reply.said())
    }

    pub fn has_budget(&self, scene: &Scene) -> bool {
        self.used < scene.settings.rescue.max_continuations
    }

    pub fn answer(&mut self, cause: Cause, reply: &Reply, scene: &mut Scene) -> Option<Notice> {
        let has_budget = self.has_budget(scene);
        let action = if has_budget {
            Action::Steer
        } else {
            Action::GiveUp
        };
        let is_binding = scene.decide(Guard::Rescue, action, &word(cause), Details::default());
        (is_binding && has_budget).then(|| self.steer(cause, reply.is_capped(), scene))
    }

    /// Spends one rescue.
    pub fn steer(&mut self, cause: Cause, capped: bool, scene: &Scene) -> Notice {
        self.used += 1;
        wording::nudge(cause, capped, &scene.settings.rescue, scene.language())
    }
}

/// Looks afresh, because the breaker may be off or have raised its bar.
fn repeats(thought: &str, scene: &Scene) -> bool {
    let bar = Bar {
        min_repeats: scene.settings.breaker.repetition_min_repeats,
        cuts: 0,
    };
    let units: Vec<u16> = thought.encode_utf16().collect();
    LoopDetector::new(Channel::Reasoning, bar)
        .push(&units)
        .is_some()
}
