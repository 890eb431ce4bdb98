//! The ladder: the one place that measures how long work has gone nowhere, and says what follows.
//!
//! It knows nothing of calls or words. `docs/maintainers/ladder.md` has it as a table.

/// Twice may be chance. The third time is worth a review that the step waits for.
const FIRST_REVIEW_AT: u32 = 3;
/// With no answer to be had, a problem ends the turn after this many steps.
const UNANSWERED_STEPS: u32 = 100;
/// A problem that was not met for this many steps has not lasted: it has come back.
const BREAK_STEPS: u32 = 50;
/// Steps in which every call was denied for lack of the three answers.
const FUTILE_STEPS: u32 = 6;
/// Steps with any such denial, so that a read beside each denied call is no way round.
const DENIED_STEPS: u32 = 24;
/// No reader can tell a quiet build from a dead one, so this many waits count as one step.
const WAITS_IN_A_STEP: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Response {
    GoOn,
    Questions,
    /// Ask for a review, and wait for it.
    ReviewNow,
    EndTurn,
}

/// What the latest answer to a review was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Rung {
    #[default]
    Clear,
    /// It was `stuck`, and the agent has had the questions for it.
    Warned,
    /// The review after that gave no answer. If the next gives none either, the warning is too old to count.
    Unconfirmed,
}

/// The times on it are readings of `clock`.
#[derive(Debug, Default)]
pub struct Ladder {
    rung: Rung,
    /// The steps of this request, in waits.
    clock: u32,
    /// The last review, or the last word of a person.
    reviewed_at: u32,
    /// The last `moving`, or the last word of a person.
    trusted_at: u32,
    denied_steps: u32,
    futile_steps: u32,
}

/// How far one problem, or one run of idle rounds, has climbed.
#[derive(Clone, Copy, Debug)]
pub struct Suspicion {
    /// Its trips, or its rounds.
    pub count: u32,
    next_review_at_count: u32,
    began_at: u32,
    met_at: u32,
}

impl Ladder {
    pub fn count_step(&mut self, only_waited: bool) {
        let length = if only_waited { 1 } else { WAITS_IN_A_STEP };
        self.clock = self.clock.saturating_add(length);
    }

    /// A person's "continue" is as good as a `moving`.
    pub fn hear_person(&mut self) {
        self.reviewed_at = self.clock;
        self.note_verdict(Some(false));
        self.forget_denials();
    }

    pub fn begin_suspicion(&self) -> Suspicion {
        Suspicion {
            count: 0,
            next_review_at_count: FIRST_REVIEW_AT,
            began_at: self.clock,
            met_at: self.clock,
        }
    }

    /// One more trip on a problem, or one more idle round.
    pub fn climb(&mut self, suspicion: &mut Suspicion) -> Response {
        suspicion.count = suspicion.count.saturating_add(1);
        if self.steps_since(suspicion.met_at) >= BREAK_STEPS {
            suspicion.began_at = self.clock;
        }
        suspicion.met_at = self.clock;
        if suspicion.count < FIRST_REVIEW_AT {
            Response::Questions
        } else if suspicion.count >= suspicion.next_review_at_count || self.has_lasted(suspicion) {
            suspicion.next_review_at_count = suspicion.count.saturating_mul(2);
            self.reviewed_at = self.clock;
            Response::ReviewNow
        } else {
            Response::GoOn
        }
    }

    /// The answer, if any, to the review that `climb` asked for.
    pub fn hear_about(&mut self, suspicion: &Suspicion, is_stuck: Option<bool>) -> Response {
        self.note_verdict(is_stuck);
        match is_stuck.unwrap_or_else(|| self.has_lasted(suspicion)) {
            true => Response::EndTurn,
            false => Response::GoOn,
        }
    }

    /// Whether a regular review is to be made now. After a `stuck` the next comes in half the time.
    pub fn begin_review(&mut self, interval: u32) -> bool {
        let steps = match self.rung {
            Rung::Clear => interval,
            Rung::Warned | Rung::Unconfirmed => interval.div_ceil(2),
        };
        let is_due = self.steps_since(self.reviewed_at) >= steps;
        if is_due {
            self.reviewed_at = self.clock;
        }
        is_due
    }

    /// The answer, if any, to a regular review.
    pub fn hear_regular(&mut self, is_stuck: Option<bool>) -> Response {
        let was = self.rung;
        self.note_verdict(is_stuck);
        match (is_stuck, was) {
            (Some(true), Rung::Clear) => Response::Questions,
            (Some(true), _) => Response::EndTurn,
            _ => Response::GoOn,
        }
    }

    /// Counts a step with a denial while the questions are open. Gives the steps that end the turn, if they do.
    pub fn count_denial(&mut self, ran_another_call: bool) -> Option<u32> {
        self.futile_steps += u32::from(!ran_another_call);
        self.denied_steps += 1;
        if self.futile_steps >= FUTILE_STEPS {
            Some(self.futile_steps)
        } else {
            (self.denied_steps >= DENIED_STEPS).then_some(self.denied_steps)
        }
    }

    pub fn forget_denials(&mut self) {
        (self.denied_steps, self.futile_steps) = (0, 0);
    }

    fn note_verdict(&mut self, is_stuck: Option<bool>) {
        match is_stuck {
            // The agent gets its steps to recover, however late the answer came.
            Some(true) => (self.rung, self.reviewed_at) = (Rung::Warned, self.clock),
            Some(false) => (self.rung, self.trusted_at) = (Rung::Clear, self.clock),
            None if self.rung == Rung::Warned => self.rung = Rung::Unconfirmed,
            None => self.rung = Rung::Clear,
        }
    }

    fn has_lasted(&self, suspicion: &Suspicion) -> bool {
        self.steps_since(suspicion.began_at.max(self.trusted_at)) >= UNANSWERED_STEPS
    }

    fn steps_since(&self, time: u32) -> u32 {
        (self.clock - time) / WAITS_IN_A_STEP
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const INTERVAL: u32 = 40;

    /// The step at which the turn ends, with a trip in every `period` steps, and the trips that got a review.
    fn trips(period: u32, mut verdicts: impl FnMut() -> Option<bool>) -> (Option<u32>, Vec<u32>) {
        let (mut ladder, mut reviewed) = (Ladder::default(), Vec::new());
        let mut suspicion = None;
        let end = (1..=400).find(|step| {
            ladder.count_step(false);
            if step % period != 0 {
                return false;
            }
            let suspicion = suspicion.get_or_insert(ladder.begin_suspicion());
            ladder.climb(suspicion) == Response::ReviewNow && {
                reviewed.push(suspicion.count);
                ladder.hear_about(suspicion, verdicts()) == Response::EndTurn
            }
        });
        (end, reviewed)
    }

    /// The step at which regular reviews end a run that no rule knows.
    fn reviews(steps: &[bool], mut verdict: impl FnMut(usize) -> Option<bool>) -> Option<usize> {
        let mut ladder = Ladder::default();
        (1..=steps.len()).find(|&step| {
            ladder.count_step(steps[step - 1]);
            ladder.begin_review(INTERVAL) && ladder.hear_regular(verdict(step)) == Response::EndTurn
        })
    }

    #[test]
    fn moving_doubles_the_wait_and_is_not_final() {
        let mut verdicts = [false, false, true].into_iter();
        assert_eq!(trips(4, || verdicts.next()), (Some(48), vec![3, 6, 12]));
    }

    #[test]
    fn with_no_answer_a_problem_ends_a_hundred_steps_after_its_first_trip() {
        assert_eq!(trips(4, || None), (Some(104), vec![3, 6, 12, 24, 26]));
        assert_eq!(trips(4, || Some(false)).0, None);
        assert_eq!(trips(BREAK_STEPS, || None).0, None);
    }

    #[test]
    fn a_warning_outlasts_one_missing_answer_and_not_two() {
        let ends = [80, 120].map(|again| {
            reviews(&[false; 400], |step| {
                (step == 40 || step == again).then_some(true)
            })
        });
        assert_eq!(ends, [Some(80), None]);
    }

    #[test]
    fn a_run_that_only_waits_gets_four_times_as_long() {
        let ends = [false, true].map(|waits| reviews(&[waits; 400], |_| Some(true)));
        assert_eq!(ends, [Some(60), Some(240)]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_runaway_ends_within_sixty_steps_of_its_onset(onset in 0..300_usize) {
            let end = reviews(&[false; 400], |step| Some(step > onset));
            prop_assert!(end.is_some_and(|end| end > onset && end <= onset + 60));
        }

        #[test]
        fn one_stuck_in_a_row_ends_nothing(
            steps in prop::collection::vec(any::<bool>(), 600),
            answers in prop::collection::vec(any::<Option<bool>>(), 30),
        ) {
            let (mut answers, mut was_stuck) = (answers.into_iter(), false);
            let end = reviews(&steps, |_| {
                let is_stuck = answers.next()?? && !was_stuck;
                was_stuck = is_stuck;
                Some(is_stuck)
            });
            prop_assert_eq!(end, None);
        }
    }
}
