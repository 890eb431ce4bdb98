//! The limits: what a conversation and its subagents may use with no word from a person.

use super::halt::Ending;
use super::{Context, ErrorCode};
use crate::decision::{Action, Details, GateReason};
use crate::language::Language;

const MINUTE_MS: f64 = 60_000.0;

/// What has been used since a person last spoke.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub steps: u32,
    /// Output, and input that was not cached.
    pub tokens: u32,
    /// As of the latest step.
    pub minutes: f64,
    /// When the first step began, moved on by each wait for a person.
    began_ms: Option<u64>,
}

impl Usage {
    pub fn add_tokens(&mut self, tokens: u32) {
        self.tokens = self.tokens.saturating_add(tokens);
    }

    pub fn leave_out_wait(&mut self, wait_ms: u64) {
        self.began_ms = self.began_ms.map(|began| began + wait_ms);
    }
}

/// Counts a step that begins or, at a limit, makes it the model's last word. The guards' own switches do not apply.
pub fn begin_step(context: &mut Context) {
    let (state, limits) = (&mut *context.state, &context.settings.limits);
    if state.paused || !context.settings.enabled {
        return;
    }
    let usage = &mut state.usage;
    let began_ms = *usage.began_ms.get_or_insert(state.now_ms);
    usage.minutes = state.now_ms.saturating_sub(began_ms) as f64 / MINUTE_MS;
    let uses: [(_, f64, f64); 3] = [
        (
            GateReason::StepLimit,
            usage.steps.into(),
            limits.steps.into(),
        ),
        (
            GateReason::TokenLimit,
            usage.tokens.into(),
            limits.tokens.into(),
        ),
        (GateReason::TimeLimit, usage.minutes, limits.minutes),
    ];
    let reached = uses
        .into_iter()
        .find(|&(_, used, limit)| limit > 0.0 && used >= limit);
    let Some((reason, used, limit)) = reached else {
        usage.steps = usage.steps.saturating_add(1);
        return;
    };
    let details = Details {
        count: Some(used as u32),
        ..Details::default()
    };
    let mut halt = context.draft(Action::Halt, reason, details);
    halt.dry_run = false;
    let words = |language| wording(reason, limit, language);
    context.end_turn(halt, ErrorCode::LIMIT, Ending::AfterLastWord, words);
}

fn wording(reason: GateReason, limit: f64, language: Language) -> String {
    let (key, unit) = match reason {
        GateReason::StepLimit => ("steps", "步"),
        GateReason::TokenLimit => ("tokens", "个词元"),
        _ => ("minutes", "分钟"),
    };
    language.pick(
        format!("Backstop ended this turn at the limit of {limit} {key} with no word from a person (limits.{key})."),
        format!("Backstop 已结束本回合：无人发话期间已用满 {limit} {unit}的上限（limits.{key}）。"),
    )
}
