//! What followed each intervention, told from the later decisions and from how the turn ended.

use super::Supervisor;
use crate::decision::{Action, Decision, Followed, GateReason, Reason};

/// With this many steps after it, the work has gone on, whatever stops the turn later.
const STEPS_TO_GO_ON: u32 = 10;
/// More problems than one request has at a time. Beyond it the oldest is settled and forgotten.
const MAX_WATCHED: usize = 32;

/// What ends the wait for what follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Close {
    Completed,
    /// The user pressed stop, or paused Backstop.
    ByUser,
    /// An error, the output cap or a hook.
    Otherwise,
}

impl Close {
    /// Reads dsh's reason for the end of a turn, and the cause of a cancel.
    pub fn of_turn(kind: &str, cause: Option<&str>) -> Self {
        match (kind, cause) {
            ("completed", _) => Self::Completed,
            ("aborted", Some("user")) => Self::ByUser,
            _ => Self::Otherwise,
        }
    }
}

struct Watched<Id> {
    id: Id,
    reason: Reason,
    action: Action,
    trips: Option<u32>,
    steps_since: u32,
    /// It was reported as `WentOn`. The gate remembers a problem across turns, and may revise that.
    has_gone_on: bool,
}

impl<Id> Watched<Id> {
    /// What `later` shows to have followed, if it is about the same problem.
    fn answered_by(&self, later: &Decision) -> Option<Followed> {
        if later.guard() != self.reason.guard() {
            return None;
        }
        if later.reason == GateReason::User.into() {
            return Some(Followed::Overruled);
        }
        let is_same_problem = match (self.trips, later.details.trips) {
            (Some(earlier), Some(later)) => later > earlier,
            _ => !self.has_gone_on,
        };
        if !is_same_problem {
            None
        } else if later.action.steps_in() || later.action == Action::GiveUp {
            Some(Followed::CameBack)
        } else {
            let is_same_rule = later.reason == self.reason || later.details.trips.is_some();
            (is_same_rule && later.details.opinion == Some(false)).then_some(Followed::Overruled)
        }
    }

    /// `recent` stands unless the work has long gone on.
    fn cut_short(&self, recent: Followed) -> Followed {
        if self.steps_since >= STEPS_TO_GO_ON {
            Followed::WentOn
        } else {
            recent
        }
    }
}

/// One conversation's interventions, for as long as more can follow. `Id` is how the host names one.
pub struct Follower<Id> {
    position: (u32, u32),
    /// Oldest first.
    watched: Vec<Watched<Id>>,
    settled: Vec<(Id, Followed)>,
}

impl<Id> Default for Follower<Id> {
    fn default() -> Self {
        Self {
            position: (0, 0),
            watched: Vec::new(),
            settled: Vec::new(),
        }
    }
}

impl<Id: Copy> Follower<Id> {
    /// The conversation is at this turn and step.
    pub fn reach(&mut self, position: (u32, u32)) {
        if std::mem::replace(&mut self.position, position) != position {
            self.watched
                .iter_mut()
                .for_each(|watched| watched.steps_since += 1);
        }
    }

    pub fn decision(&mut self, id: Id, decision: &Decision) {
        let answer =
            |(at, watched): (usize, &Watched<Id>)| Some((at, watched.answered_by(decision)?));
        if let Some((at, followed)) = self.watched.iter().enumerate().rev().find_map(answer) {
            self.settled.push((self.watched.remove(at).id, followed));
        }
        match decision.followed() {
            Some(Followed::Ended) => {
                self.settle(|watched| Some(watched.cut_short(Followed::Ended)))
            }
            Some(Followed::NotKnown) => self.watch(id, decision),
            _ => {}
        }
    }

    pub fn close(&mut self, close: Close) {
        self.settle(|watched| match close {
            Close::Completed => Some(Followed::WentOn),
            Close::ByUser => Some(watched.cut_short(Followed::Overruled)),
            // After the output cap, the step that was asked for comes in a turn of its own.
            Close::Otherwise
                if watched.steps_since == 0
                    && matches!(watched.action, Action::Steer | Action::Rework) =>
            {
                None
            }
            Close::Otherwise => Some(watched.cut_short(Followed::NotKnown)),
        });
    }

    /// What has become known since the last call. Only `WentOn` is ever followed by another word.
    pub fn take(&mut self) -> Vec<(Id, Followed)> {
        std::mem::take(&mut self.settled)
    }

    fn watch(&mut self, id: Id, decision: &Decision) {
        if self.watched.len() == MAX_WATCHED {
            let oldest = self.watched.remove(0);
            self.settled
                .extend((!oldest.has_gone_on).then_some((oldest.id, Followed::WentOn)));
        }
        self.watched.push(Watched {
            id,
            reason: decision.reason.clone(),
            action: decision.action,
            trips: decision.details.trips,
            steps_since: 0,
            has_gone_on: false,
        });
    }

    /// Settles each open intervention for which `followed` has a word.
    fn settle(&mut self, followed: impl Fn(&Watched<Id>) -> Option<Followed>) {
        self.watched.retain_mut(|watched| {
            let Some(followed) = followed(watched).filter(|_| !watched.has_gone_on) else {
                return true;
            };
            self.settled
                .extend((followed != Followed::NotKnown).then_some((watched.id, followed)));
            watched.has_gone_on = followed == Followed::WentOn;
            watched.has_gone_on && watched.action == Action::Trip
        });
    }
}

impl Supervisor {
    /// The present turn and step.
    pub fn position(&self) -> (u32, u32) {
        (self.state.turn, self.state.step)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::Followed::{CameBack, Ended, Overruled, WentOn};
    use super::*;

    fn decision(event: &str) -> Decision {
        let words: Vec<_> = event.split(' ').collect();
        let has = |word| words.contains(&word);
        serde_json::from_value(json!({
            "turn": 1, "step": 1, "guard": words[0], "action": words[1], "reason": words[2],
            "dryRun": has("dry"), "opinion": has("no").then_some(false),
            "trips": words.iter().find_map(|word| word.parse::<u32>().ok()),
        }))
        .unwrap()
    }

    /// What followed the decisions among `events`, each named by its place in the list.
    fn play(events: &[&str]) -> Vec<(usize, Followed)> {
        let mut follower = Follower::default();
        for (id, &event) in events.iter().enumerate() {
            match event {
                "step" => follower.reach((1, id as u32)),
                "completed" => follower.close(Close::Completed),
                "stop" => follower.close(Close::ByUser),
                "error" => follower.close(Close::Otherwise),
                _ => follower.decision(id, &decision(event)),
            }
        }
        follower.take()
    }

    const CUT: &str = "breaker cut cycle";
    const TRIP: &str = "gate trip repeat 1";
    const STEER: &str = "rescue steer cap";

    #[test]
    fn each_way_of_going_on_has_its_word() {
        for (events, expected) in [
            (&[CUT, "completed"][..], &[(0, WentOn)][..]),
            (
                &[CUT, "breaker cut drift", "completed"],
                &[(0, CameBack), (1, WentOn)],
            ),
            (
                &[TRIP, CUT, "breaker halt cycle", "error"],
                &[(1, CameBack), (0, Ended)],
            ),
            (
                &[
                    "judge rework fail",
                    "step",
                    "judge give-up fail",
                    "completed",
                ],
                &[(0, CameBack)],
            ),
            (
                &[
                    TRIP,
                    "gate deny unanswered",
                    "gate unlock answered",
                    "completed",
                ],
                &[(0, WentOn)],
            ),
            (&[TRIP, "gate unlock user", "completed"], &[(0, Overruled)]),
            (
                &[TRIP, "gate pass cycle 2 no", "completed"],
                &[(0, Overruled)],
            ),
            (&[CUT, "step", "stop"], &[(0, Overruled)]),
            (&[CUT, "error", "completed"], &[]),
            (&["breaker cut cycle dry", "completed"], &[]),
        ] {
            assert_eq!(play(events), expected, "{events:?}");
        }
    }

    #[test]
    fn another_problem_is_not_the_same_one_coming_back() {
        assert_eq!(play(&[TRIP, TRIP, "completed"]), [(0, WentOn), (1, WentOn)]);
        assert_eq!(play(&[CUT, "completed", CUT]), [(0, WentOn)]);
        assert_eq!(
            play(&[STEER, "step", "rescue pass unfinished no", "completed"]),
            [(0, WentOn)]
        );
    }

    #[test]
    fn the_gate_can_revise_what_an_earlier_turn_said() {
        assert_eq!(
            play(&[TRIP, "completed", "gate trip repeat 2"]),
            [(0, WentOn), (0, CameBack)]
        );
        assert_eq!(
            play(&[TRIP, "completed", "gate unlock user"]),
            [(0, WentOn), (0, Overruled)]
        );
        assert_eq!(
            play(&[TRIP, "completed", "stop", "gate halt no-way-forward"]),
            [(0, WentOn)]
        );
    }

    #[test]
    fn a_stop_long_after_overrules_nothing() {
        let events = [&[CUT][..], &["step"; STEPS_TO_GO_ON as usize], &["stop"]].concat();
        assert_eq!(play(&events), [(0, WentOn)]);
    }

    #[test]
    fn a_rescue_that_needs_a_new_turn_is_followed_into_it() {
        assert_eq!(play(&[STEER, "error", "step", "completed"]), [(0, WentOn)]);
        assert_eq!(play(&[STEER, "step", "error", "step", "completed"]), []);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn without_errors_each_intervention_gets_one_last_word(
            mut events in prop::collection::vec(prop::sample::select(&[
                CUT, TRIP, TRIP, TRIP, STEER, "gate trip repeat 2", "gate unlock user", "breaker halt cycle",
                "breaker pass cycle no", "step", "completed", "stop",
            ][..]), 0..300),
        ) {
            events.push("completed");
            let settled = play(&events);
            for (id, event) in events.iter().enumerate() {
                let words: Vec<_> = settled.iter().filter(|(of, _)| *of == id).map(|(_, word)| *word).collect();
                if event.contains(' ') && decision(event).followed() == Some(Followed::NotKnown) {
                    prop_assert!(matches!(words[..], [_] | [WentOn, CameBack | Overruled]), "{id} {words:?}");
                } else {
                    prop_assert!(words.is_empty());
                }
            }
        }
    }
}
