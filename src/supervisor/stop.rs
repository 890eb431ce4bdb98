//! The end of a turn: the rescue has its say, then the judge, and the first instruction is the last.
//!
//! The host calls `stop` until it gives `None`, and `conclude` for each consultation that it gave.

use super::consultation::{Closing, Consultation, Subject};
use super::{Role, Supervisor};
use crate::audit::record::{Action, Cost, Guard, word};
use crate::guard::{Mode, Notice, Reply, Scene};
use crate::judge::Judge;
use crate::judge::hearing::Hearing;
use crate::rescue::Cause;
use crate::rescue::confirmation::Confirmation;
use crate::settings::Settings;

/// The user is waiting on a one-word answer that is seldom needed.
const CONFIRMATION_TIMEOUT_MS: u32 = 10_000;

pub enum Move {
    /// Add one more step to this turn.
    Steer(Notice),
    /// Open a new turn, because this one could not run a tool any more.
    FollowUp(Notice),
    Consult(Box<Consultation>),
}

/// What only the host knows at a stop.
#[derive(Clone, Copy, Default)]
pub struct Stopping<'a> {
    /// The turn was cancelled, or someone else has already given it another step.
    pub overtaken: bool,
    /// The process exits with the turn, so work left in the background would be paid for and lost.
    pub one_shot: bool,
    /// The text of `judge.criteriaFile`, if that is in use and could be read.
    pub criteria_file: Option<&'a str>,
}

/// What is still to be done about the last step.
#[derive(Default)]
pub(super) enum Ending {
    #[default]
    Settled,
    Faulty(Reply, Cause),
    MaybeUnfinished(Reply),
    Unjudged(Reply),
    Decided(Notice),
}

impl Ending {
    pub(super) fn after(reply: Reply, cause: Option<Cause>) -> Self {
        match cause {
            Some(cause) => Self::Faulty(reply, cause),
            None if reply.began_tool_call || reply.is_capped() => Self::Settled,
            None => Self::MaybeUnfinished(reply),
        }
    }
}

impl Supervisor {
    pub fn stop(&mut self, settings: &Settings, stopping: Stopping) -> Option<Move> {
        let scene = &mut Scene {
            settings,
            now: &mut self.now,
        };
        let mut consultation = loop {
            match std::mem::take(&mut self.ending) {
                Ending::Settled => return None,
                _ if stopping.overtaken => return None,
                Ending::Decided(notice) if self.turn_is_capped => {
                    return Some(Move::FollowUp(notice));
                }
                Ending::Decided(notice) => return Some(Move::Steer(notice)),
                Ending::Faulty(reply, cause) => {
                    self.ending = Ending::Decided(self.rescue.answer(cause, &reply, scene)?);
                }
                Ending::MaybeUnfinished(reply) => {
                    let confirmation = (self.exchange.had_tool_work()
                        && self.rescue.suspects(&reply, scene))
                    .then(|| Confirmation::new(self.exchange.question(), reply.said()));
                    self.ending = Ending::Unjudged(reply);
                    if let Some(confirmation) = confirmation {
                        let draft =
                            scene.draft(Guard::Rescue, Action::Pass, &word(Cause::Unfinished));
                        let route = scene.now.route.clone();
                        break Consultation::new(
                            Subject::Ending(confirmation),
                            route,
                            CONFIRMATION_TIMEOUT_MS,
                            draft,
                            true,
                        );
                    }
                }
                Ending::Unjudged(_) if self.role == Role::Subagent => return None,
                Ending::Unjudged(reply) => {
                    let judge = &settings.judge;
                    let rubric = Judge::rubric(&reply, stopping.criteria_file, scene)?;
                    let hearing = Hearing::new(
                        self.exchange.case(),
                        rubric,
                        judge.score_threshold,
                        scene.language(),
                    );
                    let route = judge.model.clone().or_else(|| scene.now.route.clone());
                    let draft = scene.draft(Guard::Judge, Action::Pass, "");
                    break Consultation::new(
                        Subject::Reply(Box::new(hearing)),
                        route,
                        judge.timeout_ms,
                        draft,
                        self.judge.has_budget(scene),
                    );
                }
            }
        };
        consultation.blocks |= stopping.one_shot;
        Some(Move::Consult(Box::new(consultation)))
    }

    /// Records a consultation's outcome. If it calls for an instruction, the next `stop` gives it.
    pub fn conclude(&mut self, settings: &Settings, consultation: Consultation, closing: Closing) {
        let Consultation {
            subject,
            blocks,
            has_budget,
            mut draft,
            cost,
            ..
        } = consultation;
        let scene = &mut Scene {
            settings,
            now: &mut self.now,
        };
        // The user may have switched the guard off while it was consulting.
        draft.dry_run |= blocks && scene.mode(draft.guard) != Mode::On;
        draft.details.message_id = closing.message_id;
        draft.details.cost = Some(Cost {
            duration_ms: closing.duration_ms,
            ..cost
        });
        let may_act = has_budget && (draft.dry_run || !closing.overtaken);
        let notice = match subject {
            Subject::Reply(hearing) => self.judge.rule(hearing.verdict(), draft, may_act, scene),
            Subject::Ending(confirmation) => {
                let steers = may_act && confirmation.confirmed();
                if steers {
                    draft.action = Action::Steer;
                }
                (scene.record(draft) && steers)
                    .then(|| self.rescue.steer(Cause::Unfinished, false, scene))
            }
        };
        if let Some(notice) = notice {
            self.ending = Ending::Decided(notice);
        }
    }
}
