//! Telling whether two decisions are about the same thing.

use crate::decision::{Decision, GateReason, Guard};

#[derive(Clone, Copy)]
pub struct Concern {
    pub guard: Guard,
    pub occasion: Occasion,
}

#[derive(Clone, Copy)]
pub enum Occasion {
    /// The gate's trips on one problem, across steps and turns.
    Trips(u32),
    IdleRounds(u32),
    /// A turn and a step: one stream with its retries, or one ending.
    Step(u32, u32),
}

impl Concern {
    pub fn of(decision: &Decision) -> Self {
        let occasion = match (decision.details.trips, decision.details.count) {
            (Some(trips), _) => Occasion::Trips(trips),
            (_, Some(rounds)) if decision.reason == GateReason::IdleRounds.into() => {
                Occasion::IdleRounds(rounds)
            }
            _ => Occasion::Step(decision.turn, decision.step),
        };
        let guard = decision.guard();
        Self { guard, occasion }
    }

    pub fn continues(self, earlier: Self) -> bool {
        self.guard == earlier.guard
            && match (earlier.occasion, self.occasion) {
                (Occasion::Trips(then), Occasion::Trips(now))
                | (Occasion::IdleRounds(then), Occasion::IdleRounds(now)) => now > then,
                (Occasion::Step(turn, step), Occasion::Step(now_turn, now_step)) => {
                    (turn, step) == (now_turn, now_step)
                }
                _ => false,
            }
    }
}
