//! How the gate ends a turn: when it asks a second opinion first, and what the answer leads to.

use super::problems::Standing;
use super::stuck::Stuck;
use super::{Gate, Phase, StepStart, wording};
use crate::decision::{Action, Decision, Details, GateReason, Guard, Mark, Mode};
use crate::guards::{Check, Context, ErrorCode, Interruption, Notice, Pending, Settled};
use crate::model::ModelOutput;

/// What would end the turn, if a second opinion agrees.
pub(super) enum Doubt {
    /// One more trip on a problem that has had its questions.
    Stuck(Stuck),
    /// The model has answered, and for this many steps has insisted on the call that failed, or on its earlier answers.
    Insisting(u32),
    /// This many idle rounds.
    Idle(u32),
}

/// A turn that is to end with `error`.
pub(super) struct Halting {
    error: Interruption,
    stage: Stage,
}

enum Stage {
    /// The model is to get this message, and one step without tools.
    BeforeLastWord(Notice),
    LastWord,
    /// The next attempt fails unsent.
    Now,
}

impl Halting {
    /// The last word gets one step, also if it calls tools that it was not given.
    pub fn begin_step(&mut self) {
        self.stage = Stage::Now;
    }
}

impl Gate {
    /// The model has run into the gate for `steps` steps.
    pub(super) fn lose_patience(&mut self, steps: u32, context: &mut Context) -> Option<StepStart> {
        let details = counting(steps);
        match &self.phase {
            Phase::Asking { about, .. } if about.is_waiting() => self.lift(),
            Phase::Open
            | Phase::Asking {
                repeated_itself: true,
                ..
            } => {
                return Some(StepStart::Ask(self.ask(
                    Doubt::Insisting(steps),
                    details,
                    context,
                )));
            }
            _ => {
                let message = wording::halt_denied(steps, &self.phase, context.user_language());
                let halt = context.draft(Action::Halt, GateReason::NoWayForward, details);
                self.end_turn(halt, message, Stage::Now, context);
            }
        }
        None
    }

    /// The check for a turn that has had its last word, and for a round that did nothing.
    pub fn check(&mut self, output: &ModelOutput, context: &mut Context) -> Check {
        if context.mode(Guard::Gate) == Mode::Off {
            return Check::Pass;
        }
        if let Phase::Halting(_) = self.phase {
            return self.halt_after_reply();
        }
        let Some(rounds) = self.rounds.end(output.said()) else {
            return Check::Pass;
        };
        Check::Ask(self.ask(Doubt::Idle(rounds), counting(rounds), context))
    }

    pub(super) fn ask(
        &mut self,
        doubt: Doubt,
        details: Details,
        context: &Context,
    ) -> Box<Pending> {
        let (exchange, language) = (&context.state.exchange, context.language());
        let (reason, opinion) = match &doubt {
            Doubt::Stuck(stuck) => (
                stuck.rule,
                self.history.is_stuck(exchange.request(), language),
            ),
            Doubt::Insisting(_) => (
                GateReason::NoWayForward,
                self.history.is_stuck(exchange.request(), language),
            ),
            Doubt::Idle(_) => (
                GateReason::IdleRounds,
                self.history
                    .is_idle(exchange.request(), exchange.reply(), language),
            ),
        };
        self.doubt = Some(doubt);
        Pending::opinion(
            opinion,
            context.draft(Action::Pass, reason, details),
            context,
        )
    }

    /// Records what the second opinion said, and ends the turn if that follows from it.
    pub fn conclude(
        &mut self,
        Settled { mut draft, may_act }: Settled,
        context: &mut Context,
    ) -> Check {
        let (opinion, language) = (draft.details.opinion, context.user_language());
        // After a cancel the opinion is missing through no fault of the model that was asked.
        let doubt = self.doubt.take().filter(|_| may_act);
        let is_round = matches!(doubt, Some(Doubt::Idle(_)));
        let is_wanted = self
            .problems
            .latest()
            .is_some_and(|problem| problem.may_be_wanted());
        let halting = match doubt {
            None => None,
            Some(Doubt::Stuck(stuck)) => self.problems.find(&stuck).and_then(|problem| {
                problem.ends(opinion).then(|| {
                    let mark = Mark {
                        action: Action::Halt,
                        ..draft.mark()
                    };
                    let (text, summary) = wording::last_word(problem, context.language(), language);
                    (
                        wording::halt_stuck(problem, language),
                        Stage::BeforeLastWord(Notice {
                            mark,
                            summary,
                            text,
                        }),
                    )
                })
            }),
            Some(Doubt::Insisting(_)) if opinion == Some(false) => {
                if let Some(problem) = self.problems.latest() {
                    problem.standing = problem.standing.max(Standing::Trusted);
                }
                self.lift();
                None
            }
            Some(Doubt::Insisting(_)) if opinion.is_none() && is_wanted => {
                self.lift();
                None
            }
            Some(Doubt::Insisting(steps)) => Some((
                wording::halt_denied(steps, &self.phase, language),
                Stage::Now,
            )),
            Some(Doubt::Idle(rounds)) => self
                .rounds
                .ends(opinion)
                .then(|| (wording::halt_idle(rounds, language), Stage::Now)),
        };
        let Some((message, stage)) = halting else {
            context.record(draft);
            return Check::Pass;
        };
        draft.action = Action::Halt;
        self.end_turn(draft, message, stage, context);
        if is_round {
            self.halt_after_reply()
        } else {
            Check::Pass
        }
    }

    /// After a side call at the start of a step: whether that step is the model's last word.
    pub fn last_word(&mut self) -> Option<StepStart> {
        let Phase::Halting(Halting {
            error,
            stage: stage @ Stage::BeforeLastWord(_),
        }) = &mut self.phase
        else {
            return None;
        };
        let Stage::BeforeLastWord(notice) = std::mem::replace(stage, Stage::LastWord) else {
            return None;
        };
        Some(StepStart::LastWord(notice, error.clone()))
    }

    /// The error to fail an attempt with, unsent. The next turn starts with the gate open.
    pub fn halt(&mut self) -> Option<Interruption> {
        let is_due = matches!(
            self.phase,
            Phase::Halting(Halting {
                stage: Stage::Now,
                ..
            })
        );
        Some(is_due.then(|| self.take_halting())??.error)
    }

    fn halt_after_reply(&mut self) -> Check {
        self.take_halting()
            .map_or(Check::Pass, |halting| Check::Halt(halting.error))
    }

    fn take_halting(&mut self) -> Option<Halting> {
        let Phase::Halting(halting) = std::mem::take(&mut self.phase) else {
            return None;
        };
        self.lift();
        Some(halting)
    }

    fn end_turn(&mut self, halt: Decision, message: String, stage: Stage, context: &mut Context) {
        let mark = halt.mark();
        if context.record(halt) {
            let error = Interruption {
                mark,
                code: ErrorCode::STUCK,
                message,
                retry: None,
            };
            self.phase = Phase::Halting(Halting { error, stage });
        } else {
            // A dry run goes on where the turn would have ended, so it counts afresh.
            (self.problems, self.rounds) = Default::default();
        }
    }
}

fn counting(count: u32) -> Details {
    Details {
        count: Some(count),
        ..Details::default()
    }
}
