//! Telling the ladder what each step, round and review came to, and carrying out its response.

use super::calls::is_allowed;
use super::hold::Hold;
use super::ladder::Response;
use super::problems::Problem;
use super::questions::Answers;
use super::review::review;
use super::stuck::Stuck;
use super::{Gate, Phase, tool_name, tried, wording};
use crate::decision::{Action, Decision, Details, Excerpts, GateReason, Guard, Mode, Reason};
use crate::guards::halt::Ending;
use crate::guards::{Check, Context, ErrorCode, Pending, Settled};
use crate::language::Language;

/// The review whose answer the gate waits for. An answer to any other has been overtaken.
pub(super) struct OpenReview {
    subject: Subject,
    id: ReviewId,
}

/// The turn, the step and the reason of a review's decision. One step can bring two reviews.
type ReviewId = (u32, u32, Reason);

enum Subject {
    /// The regular review.
    Run,
    Problem(Box<Stuck>),
    IdleRounds,
}

/// What follows from a regular review that said `stuck`.
pub(super) struct Finding {
    response: Response,
    details: Details,
}

impl Gate {
    /// Responds to what the last step came to. Gives a review to make, if one is due.
    pub fn begin_step(&mut self, heard: &str, context: &mut Context) -> Option<Box<Pending>> {
        self.steps += 1;
        let (step, finding) = (std::mem::take(&mut self.step), self.finding.take());
        let mode = context.mode(Guard::Gate);
        if mode != Mode::On || context.state.halt.is_active() {
            self.lift();
        }
        if mode == Mode::Off || context.state.halt.is_active() {
            return None;
        }
        let was_only_denied = step.has_denials() && !step.ran_a_call();
        if self.excerpt.steps() > 0 && !was_only_denied {
            self.ladder.count_step(step.only_waited());
        }
        if step.has_denials() {
            self.follow_denial(step.ran_a_call(), context);
        }
        // A wait is left to the regular review, whatever a rule makes of it.
        let has_waited = step.only_waited();
        let review = match (finding, step.tripped.filter(|_| !has_waited)) {
            _ if context.state.halt.is_active() => None,
            (Some(finding), _) => {
                self.follow_finding(*finding, context);
                None
            }
            (None, stuck) => stuck
                .and_then(|stuck| self.follow_trip(stuck, context))
                .or_else(|| self.regular_review(context)),
        };
        self.excerpt.begin_step(heard);
        review
    }

    /// The check at the end of a turn, for a round that did nothing.
    pub fn check(&mut self, reply: &str, context: &mut Context) -> Check {
        if context.mode(Guard::Gate) == Mode::Off || !self.rounds.end(reply, &mut self.detector) {
            return Check::Pass;
        }
        let suspicion = self
            .rounds
            .suspicion
            .get_or_insert(self.ladder.begin_suspicion());
        // The turn is over, so there is nobody to put questions to.
        if self.ladder.climb(suspicion) != Response::ReviewNow {
            return Check::Pass;
        }
        let draft = context.draft(
            Action::Pass,
            GateReason::IdleRounds,
            counting(suspicion.count),
        );
        Check::Ask(self.ask(Subject::IdleRounds, draft, context))
    }

    /// Records what a review said, and ends the turn if that follows from it.
    pub fn conclude(&mut self, Settled { mut draft, may_act }: Settled, context: &mut Context) {
        let open = self.open_review.take_if(|open| open.id == id_of(&draft));
        // After a cancel the answer is missing through no fault of the model that was asked.
        let Some(OpenReview { subject, .. }) = open.filter(|_| may_act) else {
            context.record(draft);
            return;
        };
        let is_stuck = draft.details.opinion;
        let mut ends_turn = |it| self.ladder.hear_about(&it, is_stuck) == Response::EndTurn;
        match subject {
            Subject::Run => {
                let response = self.ladder.hear_regular(is_stuck);
                let details = Details {
                    cost: None,
                    ..draft.details.clone()
                };
                let finding = Box::new(Finding { response, details });
                self.finding = Some(finding).filter(|_| response != Response::GoOn);
            }
            Subject::Problem(stuck) => {
                if let Some(&mut Problem {
                    suspicion, tries, ..
                }) = self.problems.find(&stuck)
                    && ends_turn(suspicion)
                {
                    draft.action = Action::Halt;
                    let words = |language| wording::halt_stuck(&stuck, tries, language);
                    return self.end_turn(draft, Ending::AfterLastWord, context, words);
                }
            }
            Subject::IdleRounds => {
                if let Some(rounds) = self.rounds.suspicion
                    && ends_turn(rounds)
                {
                    draft.action = Action::Halt;
                    let words = |language| wording::halt_idle(rounds.count, language);
                    return self.end_turn(draft, Ending::AtOnce, context, words);
                }
            }
        }
        context.record(draft);
    }

    /// A call is denied once for having failed, and so are repeated answers. Missing answers are asked for to the end.
    fn follow_denial(&mut self, ran_another_call: bool, context: &mut Context) {
        let Phase::Asking { answers, .. } = &self.phase else {
            return self.lift();
        };
        if let Some(steps) = self.ladder.count_denial(ran_another_call) {
            let missing = answers.missing();
            let halt = context.draft(Action::Halt, GateReason::NoWayForward, counting(steps));
            let words = |language| wording::halt_unanswered(steps, &missing, language);
            self.end_turn(halt, Ending::AtOnce, context, words);
        }
    }

    fn follow_trip(&mut self, stuck: Stuck, context: &mut Context) -> Option<Box<Pending>> {
        let problem = self.problems.add_trip(stuck, &self.ladder);
        if problem.is_excused {
            return None;
        }
        let response = self.ladder.climb(&mut problem.suspicion);
        let (stuck, details) = (Box::new(problem.stuck.clone()), evidence(problem));
        if response == Response::ReviewNow {
            let draft = context.draft(Action::Pass, stuck.rule, details);
            return Some(self.ask(Subject::Problem(stuck), draft, context));
        }
        if response == Response::Questions {
            let trip = context.draft(Action::Trip, stuck.rule, details);
            let notice = context.instruct(trip, wording::trip(problem, context.language()))?;
            let culprits = stuck.culprits.iter();
            self.hold = Hold::of(culprits.filter(|seen| !is_allowed(&seen.call, context)));
            let answers = Answers::new(&notice.text, &problem.answers);
            self.await_answers(Some(stuck), answers);
            context.state.notices.push(notice);
        }
        None
    }

    fn follow_finding(&mut self, Finding { response, details }: Finding, context: &mut Context) {
        if response == Response::EndTurn {
            let halt = context.draft(Action::Halt, GateReason::Review, details);
            let steps = self.excerpt.steps();
            let words = |language| wording::halt_reviewed(steps, language);
            return self.end_turn(halt, Ending::AfterLastWord, context, words);
        }
        let language = context.language();
        let text = wording::review_trip(&details, language);
        let trip = context.draft(Action::Trip, GateReason::Review, details);
        if let Some(notice) = context.instruct(trip, text) {
            self.await_answers(None, Answers::new(&notice.text, &[]));
            context.state.notices.push(notice);
        }
    }

    fn await_answers(&mut self, about: Option<Box<Stuck>>, answers: Answers) {
        // New questions to a model that has not answered the old ones buy it no time.
        if !matches!(self.phase, Phase::Asking { .. }) {
            self.ladder.forget_denials();
        }
        self.phase = Phase::Asking { about, answers };
    }

    fn regular_review(&mut self, context: &Context) -> Option<Box<Pending>> {
        let settings = context.settings;
        let may_ask = settings.second_opinion && self.open_review.is_none();
        (may_ask && self.ladder.begin_review(settings.gate.review_steps)).then(|| {
            let details = counting(self.excerpt.steps());
            let draft = context.draft(Action::Review, GateReason::Review, details);
            let mut pending = self.ask(Subject::Run, draft, context);
            pending.blocks = false;
            pending
        })
    }

    fn ask(&mut self, subject: Subject, draft: Decision, context: &Context) -> Box<Pending> {
        let id = id_of(&draft);
        self.open_review = Some(OpenReview { subject, id });
        Pending::opinion(
            review(&self.excerpt, &self.answers, context),
            draft,
            context,
        )
    }

    /// The error also says what the review said, or why it said nothing.
    fn end_turn(
        &mut self,
        halt: Decision,
        ending: Ending,
        context: &mut Context,
        words: impl Fn(Language) -> String,
    ) {
        self.lift();
        if halt.dry_run {
            // A dry run goes on where the turn would have ended, so it counts afresh.
            (self.ladder, self.problems, self.rounds) = Default::default();
        }
        let details = halt.details.clone();
        let words = |language| details.with_reason(&words(language), language);
        context.end_turn(halt, ErrorCode::STUCK, ending, words);
    }
}

fn id_of(review: &Decision) -> ReviewId {
    (review.turn, review.step, review.reason.clone())
}

fn counting(count: u32) -> Details {
    Details {
        count: Some(count),
        ..Details::default()
    }
}

fn evidence(problem: &Problem) -> Details {
    let stuck = &problem.stuck;
    Details {
        tool: stuck.culprits.last().map(|seen| tool_name(&seen.call)),
        trips: Some(problem.suspicion.count),
        text: Some(Excerpts {
            tried: tried(stuck),
            failure: stuck.failure.clone(),
            ..Excerpts::default()
        }),
        ..counting(problem.tries)
    }
}
