//! What followed each intervention, told from the later decisions and from how the turn ended.

mod suspicion;
#[cfg(test)]
mod tests;

use self::suspicion::{Place, Suspicion};
use super::Supervisor;
use crate::decision::{Action, Decision, Followed, GateReason};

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
    suspicion: Suspicion,
    action: Action,
    steps_since: u32,
    /// It was reported as `WentOn`. The gate remembers a problem across turns, and may revise that.
    has_gone_on: bool,
}

impl<Id> Watched<Id> {
    /// What `later` shows to have followed, if it is about the same problem.
    fn answered_by(&self, later: &Decision) -> Option<Followed> {
        let suspicion = Suspicion::of(later);
        if suspicion.guard != self.suspicion.guard {
            return None;
        }
        if later.reason == GateReason::User.into() {
            return Some(Followed::Overruled);
        }
        let continues = suspicion.continues(self.suspicion);
        if later.followed() == Some(Followed::Overruled) {
            return continues.then_some(Followed::Overruled);
        }
        let is_same_problem = match (self.suspicion.place, suspicion.place) {
            (Place::Trips(_), Place::Trips(_)) => continues,
            _ => !self.has_gone_on,
        };
        let is_back = later.action.steps_in() || later.action == Action::GiveUp;
        (is_same_problem && is_back).then_some(Followed::CameBack)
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
    /// The latest of each guard that got a no.
    spared: Vec<Suspicion>,
    settled: Vec<(Id, Followed)>,
}

impl<Id> Default for Follower<Id> {
    fn default() -> Self {
        Self {
            position: (0, 0),
            watched: Vec::new(),
            spared: Vec::new(),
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

    /// Marks a no that is already counted, so that one suspicion is overruled once.
    pub fn decision(&mut self, id: Id, decision: &mut Decision) {
        let answer =
            |(at, watched): (usize, &Watched<Id>)| Some((at, watched.answered_by(decision)?));
        let answered = self.watched.iter().enumerate().rev().find_map(answer);
        if let Some((at, followed)) = answered {
            self.settled.push((self.watched.remove(at).id, followed));
        }
        match decision.followed() {
            Some(Followed::Ended) => {
                self.settle(|watched| Some(watched.cut_short(Followed::Ended)))
            }
            Some(Followed::NotKnown) => self.watch(id, decision),
            Some(Followed::Overruled) => {
                let was_spared = self.spare(Suspicion::of(decision));
                decision.details.same_suspicion = was_spared || answered.is_some();
            }
            _ => {}
        }
    }

    /// Whether the end of a turn would settle anything.
    pub fn is_waiting(&self) -> bool {
        self.watched.iter().any(|watched| !watched.has_gone_on)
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

    /// True if it had a no before.
    fn spare(&mut self, suspicion: Suspicion) -> bool {
        let had_a_no = self.spared.iter().any(|&old| suspicion.continues(old));
        self.spared.retain(|old| old.guard != suspicion.guard);
        self.spared.push(suspicion);
        had_a_no
    }

    fn watch(&mut self, id: Id, decision: &Decision) {
        if self.watched.len() == MAX_WATCHED {
            let oldest = self.watched.remove(0);
            self.settled
                .extend((!oldest.has_gone_on).then_some((oldest.id, Followed::WentOn)));
        }
        self.watched.push(Watched {
            id,
            suspicion: Suspicion::of(decision),
            action: decision.action,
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
