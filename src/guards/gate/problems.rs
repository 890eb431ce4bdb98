//! The problems that the gate has tripped on in this request, and how far each has gone.

use super::leash::Leash;
use super::pace::{Ground, OPINION_STEPS, Pace, UNANSWERED_STEPS};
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
    /// The user's request calls for this many tries.
    pub is_requested: bool,
    leash: Leash,
    pace: Pace,
    /// The sightings since the latest trip.
    sightings: u32,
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
        } else if self.leash.needs_opinion(self.trips) && self.is_worth_asking() {
            Escalation::Opinion
        } else {
            Escalation::Nothing
        }
    }

    /// What the user asked for does not end for lack of an opinion.
    fn awaits_a_yes(&self) -> bool {
        self.is_requested && self.leash.was_unanswered()
    }

    /// Waiting never ends a turn. Where only a yes can, a model that did not answer is asked ever more rarely.
    fn is_worth_asking(&self) -> bool {
        !self.stuck.is_waiting() && (!self.awaits_a_yes() || self.trips.is_power_of_two())
    }

    /// Whether the next opinion cannot wait for its trip. After a no there is no hurry.
    fn is_overdue(&self) -> bool {
        let steps = match Leash::is_early(self.trips) {
            true => OPINION_STEPS,
            false if self.leash.was_unanswered() => UNANSWERED_STEPS,
            false => return false,
        };
        let is_failing = self.standing == Standing::Suspect && self.stuck.failure.is_some();
        let may_end = !self.stuck.is_waiting() && !self.awaits_a_yes();
        is_failing && may_end && self.pace.would_pass(steps)
    }

    /// Whether its calls are of a kind that only a yes may end.
    pub fn may_be_wanted(&self) -> bool {
        self.is_requested || !self.fails()
    }

    fn fails(&self) -> bool {
        let mut culprits = self.stuck.culprits.iter();
        culprits.any(|seen| seen.status == Status::Failed)
    }

    /// Whether the turn ends on this opinion. Calls that succeed are ended only by a yes.
    pub fn ends(&mut self, opinion: Option<bool>) -> bool {
        if opinion.is_none() && self.awaits_a_yes() {
            return false;
        }
        let opinion = opinion.or((!self.fails()).then_some(false));
        let ends = self.leash.ends(self.trips, opinion, UNANSWERED_TRIPS);
        if ends {
            // A "continue" then gets a whole trip.
            self.pace = Pace::default();
        }
        ends
    }
}

/// The latest is last.
#[derive(Debug, Default)]
pub struct Problems(Vec<Problem>);

impl Problems {
    /// Counts a trip, for a known problem or a new one, which is then the latest.
    pub fn add_trip(&mut self, stuck: Stuck, ground: &Ground) -> &mut Problem {
        let known = self
            .0
            .iter()
            .rposition(|known| stuck.is_same_problem(&known.stuck));
        let problem = match known.map(|at| self.0.remove(at)) {
            Some(mut known) => {
                known.pace.sight(ground.clock);
                let due = known.is_overdue().then(|| known.leash.length());
                Problem {
                    trips: known.trips.saturating_add(1).max(due.unwrap_or(0)),
                    tries: known.tries.saturating_add(stuck.count),
                    sightings: 0,
                    stuck,
                    ..known
                }
            }
            None => Problem {
                trips: 1,
                tries: stuck.count,
                pace: ground.pace(stuck.span),
                sightings: 0,
                is_requested: false,
                stuck,
                answers: Vec::new(),
                standing: Standing::Suspect,
                leash: Leash::default(),
            },
        };
        self.0
            .drain(..self.0.len().saturating_sub(MAX_PROBLEMS - 1));
        self.0.push(problem);
        let latest = self.0.len() - 1;
        &mut self.0[latest]
    }

    /// Follows a call that made no trip. Gives one all the same for a failure that is overdue.
    pub fn follow(&mut self, seen: &Observation, ground: &Ground) -> Option<Stuck> {
        self.0.iter_mut().rev().find_map(|problem| {
            problem.pace.note(&seen.call);
            if !(problem.stuck.is_met_by(seen) && problem.pace.sight(ground.clock)) {
                return None;
            }
            problem.sightings += 1;
            problem.is_overdue().then(|| {
                let mut stuck = problem.stuck.clone();
                stuck.count = problem.sightings;
                stuck
            })
        })
    }

    /// The work has got further, so the steps so far were not spent going round.
    pub fn note_progress(&mut self) {
        for problem in &mut self.0 {
            problem.pace = Pace::default();
        }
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

    /// An excuse lasts for the whole request, also for a failure that comes and goes. So do requested repeats.
    pub fn forget_solved(&mut self, seen: &Observation) {
        self.0.retain(|problem| {
            problem.standing == Standing::Excused
                || problem.is_requested
                || !problem.stuck.is_solved_by(seen)
        });
    }
}
