//! Telling whether two decisions are about the same thing.

use crate::decision::{Decision, GateReason, Guard};

#[derive(Clone, Copy)]
pub struct Suspicion {
    pub guard: Guard,
    pub place: Place,
}

#[derive(Clone, Copy)]
pub enum Place {
    /// The gate's trips on one problem, across steps and turns.
    Trips(u32),
    IdleRounds(u32),
    /// A turn and a step: one stream with its retries, or one ending.
    Step(u32, u32),
}

impl Suspicion {
    pub fn of(decision: &Decision) -> Self {
        let place = match (decision.details.trips, decision.details.count) {
            (Some(trips), _) => Place::Trips(trips),
            (_, Some(rounds)) if decision.reason == GateReason::IdleRounds.into() => {
                Place::IdleRounds(rounds)
            }
            _ => Place::Step(decision.turn, decision.step),
        };
        let guard = decision.guard();
        Self { guard, place }
    }

    pub fn continues(self, earlier: Self) -> bool {
        self.guard == earlier.guard
            && match (earlier.place, self.place) {
                (Place::Trips(then), Place::Trips(now))
                | (Place::IdleRounds(then), Place::IdleRounds(now)) => now > then,
                (Place::Step(turn, step), Place::Step(now_turn, now_step)) => {
                    (turn, step) == (now_turn, now_step)
                }
                _ => false,
            }
    }
}
