//! Telling a turn that ends to wait for its own job or subagent, or that has no more to say.

use std::sync::LazyLock;

use regex::Regex;

use super::prose::folded;
use crate::guards::{Role, State};
use crate::pattern::pattern;
use crate::text::tail;
use crate::tools::work::jobs::Jobs;

/// A reply says at its end that it waits.
const ENDING_CHARS: usize = 400;

static SAYS_IT_WAITS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?: wait(?:ing)? | still\ (?:running|working) | report\ back | notifi(?:ed|cation)
              | (?:when|once|until|as\ soon\ as)\ [^.,]{0,40}(?:finish(?:es)?|completes?|done|ends|ready|reports|up) )\b
        | 等待 | 稍[等候] | 等[^，。]{0,16}(?:完|[结結][束果]|好|返回|通知|就[绪緒]) | [还還仍]在(?:[运運执執]行|跑) | (?:完成|[结結]束|跑完)之?[后後]",
    )
});

/// The background work that the user, or the program in their place, stays for after the turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Awaited {
    #[default]
    All,
    /// A headless run of dsh 0.2.
    Subagents,
    /// The SDK, and a headless run of dsh 0.1.
    Nothing,
}

/// Silence is a way to wait if someone stays for the answer, and a way to end after a report.
pub fn may_be_silent(awaited: Awaited, State { work, role, .. }: &State) -> bool {
    let jobs = &work.jobs;
    match (awaited, role) {
        (Awaited::All, _) => work.has_just_reported || jobs.any_is_expected(),
        (_, Role::Subagent) => work.has_just_reported || jobs.any_subagent_is_expected(),
        (Awaited::Subagents, Role::Root) => jobs.any_subagent_is_expected(),
        (Awaited::Nothing, Role::Root) => false,
    }
}

/// A server never ends, and a job of earlier work may be forgotten, so for those the reply has to say so.
pub fn waits(reply: &str, jobs: &Jobs) -> bool {
    jobs.any_is_expected()
        || jobs.any_runs() && SAYS_IT_WAITS.is_match(&folded(tail(reply, ENDING_CHARS)))
}
