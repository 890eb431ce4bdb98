//! The problems that the gate has tripped on in this request, and how far each has gone.

use super::leash::Leash;
use super::stuck::Stuck;
use crate::tools::observation::{Observation, Status};

/// More than an agent goes back and forth between.
const MAX_PROBLEMS: usize = 16;
/// With no opinion to be had, failing calls get as many trips again as it took to ask for one.
const UNANSWERED_TRIPS: u32 = 3;

#[derive(Debug)]
pub struct Problem {
    /// The latest trip.
    pub stuck: Stuck,
    pub trips: u32,
    /// Over all of its trips.
    pub tries: u32,
    /// What the model answered at those trips, with its latest plan last.
    pub answers: Vec<String>,
    pub standing: Standing,
    leash: Leash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Suspect,
    /// A second opinion took it for honest work, so its calls are no longer held.
    Trusted,
    /// The user unlocked it, so the gate leaves it alone.
    Excused,
}

/// What a trip calls for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escalation {
    Questions,
    Opinion,
    Nothing,
}

impl Problem {
    pub fn escalation(&self) -> Escalation {
        if self.standing == Standing::Excused {
            Escalation::Nothing
        } else if Leash::is_early(self.trips) {
            Escalation::Questions
        } else if self.leash.needs_opinion(self.trips) && !self.stuck.is_waiting() {
            Escalation::Opinion
        } else {
            Escalation::Nothing
        }
    }

    /// Whether the turn ends on this opinion. Calls that succeed are ended only by a yes.
    pub fn ends(&mut self, opinion: Option<bool>) -> bool {
        let fails = self
            .stuck
            .culprits
            .iter()
            .any(|seen| seen.status == Status::Failed);
        let opinion = opinion.or((!fails).then_some(false));
        self.leash.ends(self.trips, opinion, UNANSWERED_TRIPS)
    }
}

/// The latest is last.
#[derive(Debug, Default)]
pub struct Problems(Vec<Problem>);

impl Problems {
    /// Counts a trip, for a known problem or a new one, which is then the latest.
    pub fn add_trip(&mut self, stuck: Stuck) -> &Problem {
        let known = self
            .0
            .iter()
            .rposition(|known| stuck.is_same_problem(&known.stuck));
        let problem = match known.map(|at| self.0.remove(at)) {
            Some(known) => Problem {
                trips: known.trips.saturating_add(1),
                tries: known.tries.saturating_add(stuck.count),
                stuck,
                ..known
            },
            None => Problem {
                trips: 1,
                tries: stuck.count,
                stuck,
                answers: Vec::new(),
                standing: Standing::Suspect,
                leash: Leash::default(),
            },
        };
        self.0
            .drain(..self.0.len().saturating_sub(MAX_PROBLEMS - 1));
        self.0.push(problem);
        &self.0[self.0.len() - 1]
    }

    /// The one that `stuck` was a trip on.
    pub fn find(&mut self, stuck: &Stuck) -> Option<&mut Problem> {
        self.0
            .iter_mut()
            .rfind(|known| stuck.is_same_problem(&known.stuck))
    }

    pub fn latest(&mut self) -> Option<&mut Problem> {
        self.0.last_mut()
    }

    /// An excuse lasts for the whole request, also for a failure that comes and goes.
    pub fn forget_solved(&mut self, seen: &Observation) {
        self.0.retain(|problem| {
            problem.standing == Standing::Excused || !problem.stuck.is_solved_by(seen)
        });
    }
}
