//! The limits: what a conversation and its subagents may use with no word from a person.

use serde::Serialize;

use super::halt::Ending;
use super::{Context, ErrorCode};
use crate::decision::{Action, Details, GateReason, word};
use crate::language::Language;
use crate::settings::Settings;

const MINUTE_MS: f64 = 60_000.0;

worded! {
    pub enum Limit {
        Steps = ("steps", "步"),
        Tokens = ("tokens", "词元"),
        Minutes = ("minutes", "分钟"),
    }
}

/// What is used of one limit.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Use {
    pub limit: Limit,
    pub used: f64,
    /// 0 if the limit is off.
    pub max: f64,
    pub estimated: bool,
}

/// What has been used since a person last spoke.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub steps: u32,
    /// Output, and input that was not cached.
    pub tokens: u32,
    /// Some of those tokens are estimated.
    pub estimated: bool,
    /// As of the latest step.
    pub minutes: f64,
    /// When the first step began, moved on by each wait for a person.
    began_ms: Option<u64>,
    /// The start and the end of the latest wait for a person, with those that it overlapped.
    waited_ms: (u64, u64),
}

impl Usage {
    pub fn uses(&self, Settings { limits, .. }: &Settings) -> [Use; 3] {
        [
            (Limit::Steps, self.steps.into(), limits.steps.into()),
            (Limit::Tokens, self.tokens.into(), limits.tokens.into()),
            (Limit::Minutes, self.minutes, limits.minutes),
        ]
        .map(|(limit, used, max)| Use {
            limit,
            used,
            max,
            estimated: self.estimated && limit == Limit::Tokens,
        })
    }

    pub fn add_tokens(&mut self, tokens: u32) {
        self.tokens = self.tokens.saturating_add(tokens);
    }

    /// A wait for a person has ended. Time in which several agents waited is left out only once.
    pub fn leave_out_wait(&mut self, wait_ms: u64, now_ms: u64) {
        let (from, (earlier_from, earlier_to)) = (now_ms.saturating_sub(wait_ms), self.waited_ms);
        let overlap = earlier_to.saturating_sub(from.max(earlier_from));
        let is_joined = from <= earlier_to;
        self.waited_ms = (
            if is_joined {
                from.min(earlier_from)
            } else {
                from
            },
            now_ms,
        );
        let moved_on = |began: u64| now_ms.min(began + wait_ms.saturating_sub(overlap));
        self.began_ms = self.began_ms.map(moved_on);
    }
}

/// Counts a step that begins or, at a limit, makes it the model's last word. The guards' own switches do not apply.
pub fn begin_step(context: &mut Context) {
    let (state, settings) = (&mut *context.state, context.settings);
    if state.paused || !settings.enabled {
        return;
    }
    let usage = &mut state.usage;
    let began_ms = *usage.began_ms.get_or_insert(state.now_ms);
    usage.minutes = state.now_ms.saturating_sub(began_ms) as f64 / MINUTE_MS;
    let is_reached = |Use { used, max, .. }: &Use| *max > 0.0 && used >= max;
    let Some(Use {
        limit, used, max, ..
    }) = usage.uses(settings).into_iter().find(is_reached)
    else {
        usage.steps = usage.steps.saturating_add(1);
        return;
    };
    let details = Details {
        count: Some(used as u32),
        ..Details::default()
    };
    let reason = match limit {
        Limit::Steps => GateReason::StepLimit,
        Limit::Tokens => GateReason::TokenLimit,
        Limit::Minutes => GateReason::TimeLimit,
    };
    let mut halt = context.draft(Action::Halt, reason, details);
    halt.dry_run = false;
    let words = |language| wording(limit, max, language);
    context.end_turn(halt, ErrorCode::LIMIT, Ending::AfterLastWord, words);
}

fn wording(limit: Limit, max: f64, language: Language) -> String {
    let (key, unit) = (word(limit), limit.describe(language));
    language.pick(
        format!("Backstop ended this turn at the limit of {max} {unit} with no word from a person (limits.{key})."),
        format!("Backstop 已结束本回合：无人发话期间已用满 {max} {unit}的上限（limits.{key}）。"),
    )
}
