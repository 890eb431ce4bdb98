//! The judge: a second model scores the reply, and a failing one goes back.

pub mod criteria;
mod criteria_file;
pub mod hearing;
pub mod prompt;
mod reading;
mod scores;
pub mod verdict;

use crate::audit::record::{Action, Decision, Excerpts, Guard, word};
use crate::guard::{Mode, Notice, Reply, Scene};
use crate::settings::OnUnknown;
use criteria::Rubric;
use verdict::{Outcome, Verdict};

#[derive(Default)]
pub struct Judge {
    /// Replies sent back so far in this request.
    reworks: u32,
    sent_back_unscored: bool,
}

impl Judge {
    pub fn reworks(&self) -> u32 {
        self.reworks
    }

    /// The criteria to judge `reply` by, if it is to be judged.
    ///
    /// While the criteria file cannot be read nothing is judged, since the built-in criteria are the
    /// ones that the user replaced.
    pub fn rubric(reply: &Reply, criteria_file: Option<&str>, scene: &Scene) -> Option<Rubric> {
        let settings = &scene.settings.judge;
        let floor = settings.min_reply_chars.max(1) as usize;
        if scene.mode(Guard::Judge) == Mode::Off || reply.said().chars().take(floor).count() < floor
        {
            return None;
        }
        if settings.uses_criteria_file() && criteria_file.is_none() {
            return None;
        }
        Some(Rubric::choose(
            &settings.criteria,
            criteria_file,
            &settings.exceptions,
            scene.language(),
        ))
    }

    pub fn has_budget(&self, scene: &Scene) -> bool {
        self.reworks < scene.settings.judge.max_reworks
    }

    /// Records `verdict` in `draft`, and sends the reply back if `may_rework` and it should be.
    pub fn rule(
        &mut self,
        verdict: Verdict,
        mut draft: Decision,
        may_rework: bool,
        scene: &mut Scene,
    ) -> Option<Notice> {
        let is_unknown = verdict.outcome == Outcome::Unknown;
        let objects = verdict.outcome == Outcome::Fail
            || (is_unknown && scene.settings.judge.on_unknown == OnUnknown::Rework);
        let may_rework = may_rework && !(is_unknown && self.sent_back_unscored);
        draft.action = match (objects, may_rework) {
            (false, _) => Action::Pass,
            (true, true) => Action::Rework,
            (true, false) => Action::GiveUp,
        };
        let notice = (draft.action == Action::Rework && !draft.dry_run).then(|| {
            self.reworks += 1;
            self.sent_back_unscored |= is_unknown;
            Notice::new(
                &summary(verdict.total, scene),
                &verdict.rework(scene.language()),
            )
        });
        draft.reason = word(verdict.outcome);
        draft.details.total = verdict.total;
        draft.details.scores = verdict.scores;
        draft.details.text = verdict.fix.map(|fix| Excerpts {
            fix: Some(fix),
            ..Excerpts::default()
        });
        scene.record(draft);
        notice
    }
}

fn summary(total: Option<u32>, scene: &Scene) -> String {
    let language = scene.language();
    match total {
        Some(total) => language.pick(
            format!("the reply scored {total} and was sent back"),
            format!("回复得 {total} 分，已退回重写"),
        ),
        None => language
            .pick("the reply was sent back", "回复已退回重写")
            .into(),
    }
}
