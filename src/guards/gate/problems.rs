//! The problems that the gate has tripped on in this request.

use super::ladder::{Ladder, Suspicion};
use super::stuck::Stuck;
use crate::tools::observation::Observation;

/// More than an agent goes back and forth between.
const MAX_PROBLEMS: usize = 16;

#[derive(Debug)]
pub struct Problem {
    /// The latest trip.
    pub stuck: Stuck,
    pub suspicion: Suspicion,
    /// Over all of its trips.
    pub tries: u32,
    /// What the model answered at those trips, with its latest plan last.
    pub answers: Vec<String>,
    /// The user unlocked it, so the rules leave it alone.
    pub is_excused: bool,
}

/// The latest is last.
#[derive(Debug, Default)]
pub struct Problems(Vec<Problem>);

impl Problems {
    /// The known or new problem that `stuck` is a trip on, which is then the latest.
    pub fn add_trip(&mut self, stuck: Stuck, ladder: &Ladder) -> &mut Problem {
        let problem = match self.place_of(&stuck).map(|at| self.0.remove(at)) {
            Some(known) => Problem {
                tries: known.tries.saturating_add(stuck.count),
                stuck,
                ..known
            },
            None => Problem {
                suspicion: ladder.begin_suspicion(),
                tries: stuck.count,
                stuck,
                answers: Vec::new(),
                is_excused: false,
            },
        };
        if self.0.len() == MAX_PROBLEMS {
            self.0.remove(0);
        }
        let latest = self.0.len();
        self.0.push(problem);
        &mut self.0[latest]
    }

    /// The one that `stuck` was a trip on.
    pub fn find(&mut self, stuck: &Stuck) -> Option<&mut Problem> {
        self.place_of(stuck).map(|at| &mut self.0[at])
    }

    pub fn latest(&mut self) -> Option<&mut Problem> {
        self.0.last_mut()
    }

    /// An excuse lasts for the whole request, also for a failure that comes and goes.
    pub fn forget_solved(&mut self, seen: &Observation) {
        self.0
            .retain(|problem| problem.is_excused || !problem.stuck.is_solved_by(seen));
    }

    fn place_of(&self, stuck: &Stuck) -> Option<usize> {
        let mut known = self.0.iter();
        known.rposition(|known| stuck.is_same_problem(&known.stuck))
    }
}
