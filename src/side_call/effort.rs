//! Choosing the reasoning effort of a side call, and learning which efforts a route refuses.

use std::collections::HashMap;

use crate::model::{Answer, Failure, Route};

/// What the host lists for a model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModelInfo {
    pub efforts: Vec<String>,
    pub max_tokens: Option<u32>,
}

impl ModelInfo {
    /// `wanted` output tokens, or as many as the model allows.
    pub fn room(&self, wanted: u32) -> u32 {
        let limit = self.max_tokens.filter(|&limit| limit > 0);
        limit.map_or(wanted, |limit| limit.min(wanted))
    }
}

/// The efforts that each route has refused. It lives as long as the plugin.
#[derive(Debug, Default)]
pub struct RefusedEfforts(HashMap<Route, Vec<String>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// The cheapest effort that still thinks.
    Reasoning,
    Cheapest,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cost {
    Off,
    Minimal,
    Low,
    Medium,
    /// A name of the adapter's own; the order of its list decides among these.
    Unknown,
    High,
    ExtraHigh,
    Max,
}

impl Cost {
    fn of(effort: &str) -> Self {
        match effort.to_ascii_lowercase().as_str() {
            "off" | "none" | "disabled" => Self::Off,
            "minimal" => Self::Minimal,
            "low" => Self::Low,
            "medium" => Self::Medium,
            "high" => Self::High,
            "xhigh" => Self::ExtraHigh,
            "max" => Self::Max,
            _ => Self::Unknown,
        }
    }
}

/// Enough to work through every effort below `high`.
const MAX_REFUSALS: u8 = 4;

/// The effort of one side call, across its model calls.
#[derive(Debug, Default)]
pub(super) struct Effort {
    sent: Option<String>,
    refusals: u8,
}

impl Effort {
    /// The effort to send next. `None` leaves it to the host.
    pub fn choose(
        &mut self,
        need: Need,
        route: &Route,
        info: &ModelInfo,
        refused: &RefusedEfforts,
    ) -> Option<String> {
        let refused = refused.0.get(route).map_or(&[][..], Vec::as_slice);
        let thinks = |effort: &String| Cost::of(effort) != Cost::Off;
        let must_think = need == Need::Reasoning && info.efforts.iter().any(thinks);
        let suitable = || info.efforts.iter().filter(|e| !must_think || thinks(e));
        // After a refusal the host's default beats a dear effort: it is the one that the
        // conversation has shown to work, even on a relay that refuses the parameter itself.
        let ceiling = if suitable().any(|effort| refused.contains(effort)) {
            Cost::Medium
        } else {
            Cost::Max
        };
        self.sent = suitable()
            .filter(|effort| !refused.contains(effort) && Cost::of(effort) <= ceiling)
            .min_by_key(|effort| Cost::of(effort))
            .cloned();
        self.sent.clone()
    }

    /// Remembers a refusal of the effort last chosen, and says whether to make the call again.
    pub fn was_refused(
        &mut self,
        answer: &Answer,
        route: &Route,
        refused: &mut RefusedEfforts,
    ) -> bool {
        let refusal = answer.failure.as_ref().is_some_and(is_about_effort);
        let Some(effort) = self.sent.take().filter(|_| refusal) else {
            return false;
        };
        let known = refused.0.entry(route.clone()).or_default();
        if !known.contains(&effort) {
            known.push(effort);
        }
        self.refusals += 1;
        self.refusals <= MAX_REFUSALS
    }
}

fn is_about_effort(failure: &Failure) -> bool {
    let message = failure.message.to_lowercase();
    let bad_request = match (failure.code.as_str(), failure.status) {
        ("UNSUPPORTED_REASONING_EFFORT", _) => return true,
        ("CONTEXT_WINDOW_EXCEEDED", _) => false,
        (_, Some(status)) => matches!(status, 400 | 422),
        // Some adapters keep the status only in the code or at the start of the message.
        ("INVALID_REQUEST" | "HTTP_400" | "HTTP_422", None) => true,
        (_, None) => message.starts_with("400") || message.starts_with("422"),
    };
    let topics = ["effort", "reasoning", "thinking", "思考", "推理"];
    bad_request && topics.iter().any(|topic| message.contains(topic))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{failed, listing, route};

    const DEEPSEEK: &[&str] = &["off", "low", "high", "max"];

    /// The efforts sent to a route that refuses every one.
    fn sent_until_given_up(need: Need, listed: &[&str]) -> Vec<String> {
        let (mut effort, mut refused) = (Effort::default(), RefusedEfforts::default());
        let refusal = failed("UNSUPPORTED_REASONING_EFFORT", None, "");
        let mut sent = Vec::new();
        loop {
            let choice = effort.choose(need, &route(), &listing(listed), &refused);
            sent.push(choice.unwrap_or("-".into()));
            if !effort.was_refused(&refusal, &route(), &mut refused) {
                return sent;
            }
        }
    }

    #[test]
    fn efforts_are_tried_from_the_cheapest_and_then_left_to_the_host() {
        for (need, listed, expected) in [
            (Need::Reasoning, DEEPSEEK, "low -"),
            (Need::Cheapest, DEEPSEEK, "off low -"),
            (Need::Reasoning, &["max", "high", "off"], "high -"),
            (
                Need::Reasoning,
                &["high", "low", "minimal"],
                "minimal low -",
            ),
            (Need::Reasoning, &["none", "brief", "deep"], "brief -"),
            (Need::Reasoning, &["off"], "off -"),
            (Need::Reasoning, &[], "-"),
        ] {
            assert_eq!(sent_until_given_up(need, listed).join(" "), expected);
        }
    }

    #[test]
    fn refusals_are_bounded_however_long_the_list() {
        let listed = ["off", "none", "disabled", "minimal", "low", "medium"];
        assert_eq!(sent_until_given_up(Need::Cheapest, &listed).len(), 5);
    }

    #[test]
    fn a_refusal_is_remembered_for_its_route_alone() {
        let (mut refused, info) = (RefusedEfforts::default(), listing(DEEPSEEK));
        let mut effort = Effort::default();
        effort.choose(Need::Cheapest, &route(), &info, &refused);
        let refusal = failed("INVALID_REQUEST", Some(400), "Thinking cannot be disabled");
        assert!(effort.was_refused(&refusal, &route(), &mut refused));

        let other = Route {
            model: "other".into(),
            ..route()
        };
        let next = |route: &Route| Effort::default().choose(Need::Cheapest, route, &info, &refused);
        assert_eq!(next(&route()).as_deref(), Some("low"));
        assert_eq!(next(&other).as_deref(), Some("off"));
    }

    #[test]
    fn only_a_bad_request_about_the_effort_is_a_refusal() {
        for (code, status, message, expected) in [
            ("HTTP_422", Some(422), "bad reasoning_effort", true),
            ("INVALID_REQUEST", None, "该模型不支持关闭思考", true),
            ("PI_AI_ERROR", None, "422 unknown effort", true),
            ("INVALID_REQUEST", Some(400), "no such model", false),
            ("CONTEXT_WINDOW_EXCEEDED", Some(400), "reasoning", false),
            ("AUTH", Some(401), "no key for reasoning models", false),
            ("RATE_LIMIT", Some(429), "reasoning quota", false),
            ("SERVER", Some(503), "thinking backend is down", false),
        ] {
            let failure = failed(code, status, message).failure.unwrap();
            assert_eq!(is_about_effort(&failure), expected, "{message}");
        }
    }
}
