//! What followed each intervention, told from the later decisions, the work and the end of the turn.

mod concern;
mod progress;
#[cfg(test)]
mod tests;

use self::concern::{Concern, Occasion};
use crate::decision::{Action, Decision, Followed, GateReason, JudgeReason, Reason};
pub use progress::Progress;

/// A stop that comes this many steps after an intervention is no answer to it.
const RECENT_STEPS: u32 = 10;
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
    concern: Concern,
    action: Action,
    reason: Reason,
    /// How things stood when the guard stepped in.
    then: Progress,
    steps_since: u32,
    /// Its turn is over. The gate remembers a problem across turns, and the judge's last verdict may come late.
    is_closed: bool,
}

impl<Id> Watched<Id> {
    /// What `later` shows to have followed, if it is about the same problem.
    fn answered_by(&self, later: &Decision) -> Option<Followed> {
        use GateReason::{Review, StepLimit, TimeLimit, TokenLimit, User};
        let concern = Concern::of(later);
        let continues = concern.continues(self.concern);
        let is_back = later.action.steps_in() || later.action == Action::GiveUp;
        let (followed, is_shown) = match (&self.reason, &later.reason) {
            _ if concern.guard != self.concern.guard => return None,
            (_, Reason::Gate(User)) => (Followed::Overruled, true),
            (Reason::Gate(Review), Reason::Gate(Review)) if is_back => (Followed::CameBack, true),
            (Reason::Gate(Review), Reason::Gate(Review)) => {
                (Followed::WentOn, later.details.opinion == Some(false))
            }
            // A limit says nothing of any problem, nor does a review say which one it saw.
            (Reason::Gate(Review), _)
            | (_, Reason::Gate(Review | StepLimit | TokenLimit | TimeLimit)) => return None,
            (_, Reason::Judge(_)) if later.turn != self.then.position.0 => return None,
            (_, Reason::Judge(JudgeReason::Pass)) => (Followed::WentOn, true),
            (_, Reason::Judge(reason)) => (
                Followed::CameBack,
                *reason == JudgeReason::Fail || later.action.steps_in(),
            ),
            _ if later.followed() == Some(Followed::Overruled) => (Followed::Overruled, continues),
            _ => match (self.concern.occasion, concern.occasion) {
                (Occasion::Trips(_), Occasion::Trips(_)) => {
                    (Followed::CameBack, is_back && continues)
                }
                _ => (Followed::CameBack, is_back && !self.is_closed),
            },
        };
        is_shown.then_some(followed)
    }

    fn by_evidence(&self, now: &Progress) -> Followed {
        if now.shows_gone(&self.reason, &self.then) {
            Followed::WentOn
        } else {
            Followed::NotKnown
        }
    }

    /// The turn was stopped. That is what followed, unless it came much later.
    fn stopped(&self, followed: Followed, now: &Progress) -> Followed {
        if self.steps_since < RECENT_STEPS {
            followed
        } else {
            self.by_evidence(now)
        }
    }
}

/// One conversation's interventions, for as long as more can follow. `Id` is how the host names one.
pub struct Follower<Id> {
    now: Progress,
    /// Oldest first.
    watched: Vec<Watched<Id>>,
    /// The latest of each guard that got a no.
    spared: Vec<Concern>,
    settled: Vec<(Id, Followed)>,
}

impl<Id> Default for Follower<Id> {
    fn default() -> Self {
        Self {
            now: Progress::default(),
            watched: Vec::new(),
            spared: Vec::new(),
            settled: Vec::new(),
        }
    }
}

impl<Id: Copy> Follower<Id> {
    /// The conversation has come this far.
    pub fn reach(&mut self, now: Progress) {
        self.watched.retain(|watched| {
            !watched.is_closed
                || watched.action == Action::Rework
                || watched.then.request == now.request
        });
        if std::mem::replace(&mut self.now, now).position != self.now.position {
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
                self.settle(|watched, now| Some(watched.stopped(Followed::Ended, now)))
            }
            Some(Followed::NotKnown) => self.watch(id, decision),
            Some(Followed::Overruled) => {
                let was_spared = self.spare(Concern::of(decision));
                decision.details.same_suspicion = was_spared || answered.is_some();
            }
            _ => {}
        }
    }

    /// Whether the end of a turn would settle anything.
    pub fn is_waiting(&self) -> bool {
        self.watched.iter().any(|watched| !watched.is_closed)
    }

    pub fn close(&mut self, close: Close) {
        self.settle(|watched, now| match close {
            Close::ByUser => Some(watched.stopped(Followed::Overruled, now)),
            // After the output cap, the step that was asked for comes in a turn of its own.
            Close::Otherwise
                if watched.steps_since == 0
                    && matches!(watched.action, Action::Steer | Action::Rework) =>
            {
                None
            }
            Close::Completed | Close::Otherwise => Some(watched.by_evidence(now)),
        });
    }

    /// What has become known since the last call. Only `WentOn` is ever followed by another word.
    pub fn take(&mut self) -> Vec<(Id, Followed)> {
        std::mem::take(&mut self.settled)
    }

    /// True if it had a no before.
    fn spare(&mut self, concern: Concern) -> bool {
        let had_a_no = self.spared.iter().any(|&old| concern.continues(old));
        self.spared.retain(|old| old.guard != concern.guard);
        self.spared.push(concern);
        had_a_no
    }

    fn watch(&mut self, id: Id, decision: &Decision) {
        if self.watched.len() == MAX_WATCHED {
            let oldest = self.watched.remove(0);
            if !oldest.is_closed && oldest.by_evidence(&self.now) == Followed::WentOn {
                self.settled.push((oldest.id, Followed::WentOn));
            }
        }
        self.watched.push(Watched {
            id,
            concern: Concern::of(decision),
            action: decision.action,
            reason: decision.reason.clone(),
            then: self.now.clone(),
            steps_since: 0,
            is_closed: false,
        });
    }

    /// Settles each open intervention for which `followed` has a word.
    fn settle(&mut self, followed: impl Fn(&Watched<Id>, &Progress) -> Option<Followed>) {
        self.watched.retain_mut(|watched| {
            let Some(followed) = followed(watched, &self.now).filter(|_| !watched.is_closed) else {
                return true;
            };
            self.settled
                .extend((followed != Followed::NotKnown).then_some((watched.id, followed)));
            watched.is_closed = true;
            matches!(followed, Followed::WentOn | Followed::NotKnown)
                && matches!(watched.action, Action::Trip | Action::Rework)
        });
    }
}
