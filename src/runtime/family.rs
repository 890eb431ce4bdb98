//! What a conversation and all of its subagents have in common.

use crate::decision::{Action, Cost, Decision};
use crate::guards::limits::Usage;
use crate::language::Language;
use crate::safe_text::masked;

/// More subagents than ever run at once.
const KEPT_HALTS: usize = 100;

struct SubagentHalt {
    parent: String,
    session: String,
    error: String,
    is_told: bool,
}

#[derive(Default)]
pub struct Family {
    pub usage: Usage,
    /// The latest is last.
    halts: Vec<SubagentHalt>,
    /// What Backstop did and why, in the user's language, and how often.
    deeds: Vec<(String, u32)>,
}

impl Family {
    pub fn note_decision(&mut self, decision: &Decision, language: Language) {
        if let Some(Cost {
            tokens, estimated, ..
        }) = &decision.details.cost
        {
            self.usage
                .add_tokens(tokens.input.saturating_sub(tokens.cached));
            self.usage.add_tokens(tokens.output);
            self.usage.estimated |= estimated;
        }
        if decision.dry_run || !(decision.action.steps_in() || decision.action == Action::GiveUp) {
            return;
        }
        let (what, why) = (decision.what(language), decision.why(language));
        let deed = language.pick(format!("{what}, as {why}"), format!("{what}：{why}"));
        match self.deeds.iter_mut().find(|(known, _)| *known == deed) {
            Some((_, count)) => *count += 1,
            None => self.deeds.push((deed, 1)),
        }
    }

    /// A subagent has been carried on.
    pub fn forget_subagent_halt(&mut self, session: &str) {
        self.halts.retain(|halt| halt.session != session);
    }

    pub fn note_subagent_halt(&mut self, parent: &str, session: &str, error: &str) {
        if self.halts.len() == KEPT_HALTS {
            self.halts.remove(0);
        }
        self.halts.push(SubagentHalt {
            parent: parent.into(),
            session: session.into(),
            error: masked(error),
            is_told: false,
        });
    }

    /// The id and the error of each subagent of `parent` whose halt it has not been told of.
    pub fn take_untold_halts(&mut self, parent: &str) -> Vec<(String, String)> {
        let untold = self.halts.iter_mut().filter_map(|halt| {
            let is_untold = halt.parent == parent && !std::mem::replace(&mut halt.is_told, true);
            is_untold.then(|| (halt.session.clone(), halt.error.clone()))
        });
        untold.collect()
    }

    /// One line on what Backstop did since it was last asked, if anything. `session` is the conversation at the top.
    pub fn take_summary(&mut self, session: &str, language: Language) -> Option<String> {
        let deeds = self.deeds.drain(..).map(|(deed, count)| match count {
            1 => deed,
            _ => language.pick(
                format!("{deed} ({count} times)"),
                format!("{deed}（{count} 次）"),
            ),
        });
        let deeds = Vec::from_iter(deeds).join(language.pick("; ", "；"));
        let halts = String::from_iter(self.halts.iter().map(
            |SubagentHalt { session, error, .. }| {
                language.pick(
                    format!(" Subagent {session} did not finish. {error}"),
                    format!("子智能体 {session} 没有完成。{error}"),
                )
            },
        ));
        (!deeds.is_empty()).then(|| {
            language.pick(
                format!("in session {session}, Backstop {deeds}.{halts}"),
                format!("在会话 {session} 中，Backstop {deeds}。{halts}"),
            )
        })
    }
}
