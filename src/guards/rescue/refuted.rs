//! Asking ever more seldom about a suspicion that the second opinion does not confirm.
//!
//! A goal may end every round in the same words, and each round would pay for the same answer.

use super::suspect::SuspectedFault;
use crate::decision::RescueReason;

/// The pauses begin after the second ask, and each is this many times as long as the one before.
const GROWTH: u32 = 4;

struct Count {
    suspicion: SuspectedFault,
    asks: u32,
    skips_left: u32,
}

#[derive(Default)]
pub struct Refuted(Vec<Count>);

impl Refuted {
    /// Whether to ask this time. The ask counts as refuted until it is confirmed.
    pub fn is_due(&mut self, suspicion: SuspectedFault) -> bool {
        let Some(count) = self.0.iter_mut().find(|c| c.suspicion == suspicion) else {
            self.0.push(Count {
                suspicion,
                asks: 1,
                skips_left: 0,
            });
            return true;
        };
        if count.skips_left > 0 {
            count.skips_left -= 1;
            return false;
        }
        count.asks += 1;
        count.skips_left = GROWTH.saturating_pow(count.asks - 1);
        true
    }

    pub fn confirm(&mut self, reason: RescueReason) {
        self.0.retain(|count| count.suspicion.reason != reason);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pauses_grow_until_the_suspicion_is_confirmed() {
        let [todos, unfinished] =
            [RescueReason::OpenTodos, RescueReason::Unfinished].map(SuspectedFault::of);
        let mut refuted = Refuted::default();
        let asked = Vec::from_iter((1..=149).filter(|_| refuted.is_due(todos)));
        assert_eq!(asked, [1, 2, 7, 24, 89]);
        assert!(refuted.is_due(unfinished));
        refuted.confirm(RescueReason::OpenTodos);
        assert!(refuted.is_due(todos));
    }
}
