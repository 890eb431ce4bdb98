//! Telling a turn that ends to wait for its own job or subagent, or that has no more to say.

use std::sync::LazyLock;

use regex::Regex;

use super::prose::folded;
use crate::guards::{Role, State};
use crate::pattern::pattern;
use crate::text::tail;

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

/// Whether someone stays for background work that will end by itself, and wake the agent.
pub fn is_awaited(awaited: Awaited, State { work, role, .. }: &State) -> bool {
    match (awaited, role) {
        (Awaited::All, _) => work.jobs.any_is_expected(),
        (Awaited::Nothing, Role::Root) => false,
        _ => work.jobs.any_subagent_is_expected(),
    }
}

/// Silence is a way to wait if someone stays for the answer, and a way to end after a report.
pub fn may_be_silent(awaited: Awaited, state: &State) -> bool {
    let has_reader = awaited == Awaited::All || matches!(state.role, Role::Subagent);
    is_awaited(awaited, state) || has_reader && state.work.has_just_reported
}

/// Whether `reply` says that it waits, and can. A user also stays for a server, or a job of earlier work.
pub fn waits(reply: &str, awaited: Awaited, state: &State) -> bool {
    (is_awaited(awaited, state) || awaited == Awaited::All && state.work.jobs.any_runs())
        && SAYS_IT_WAITS.is_match(&folded(tail(reply, ENDING_CHARS)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::work::Work;

    #[test]
    fn a_turn_waits_only_for_what_someone_stays_for() {
        let job = Work::default().ran("cargo run", "started background job bash-1");
        let subagent =
            Work::default().after("subagent", serde_json::json!({}), "started subagent a-1");
        for (work, expected) in [(job, [true, false, false]), (subagent, [true, true, false])] {
            let state = State {
                work,
                ..State::default()
            };
            let all = [Awaited::All, Awaited::Subagents, Awaited::Nothing];
            assert_eq!(all.map(|awaited| is_awaited(awaited, &state)), expected);
            let says_so = all.map(|awaited| waits("It is still running.", awaited, &state));
            assert_eq!(says_so, expected);
            assert!(!waits("All tests pass.", Awaited::All, &state));
        }
    }
}
