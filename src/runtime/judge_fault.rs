//! Why the judge cannot work, for the user: the cause, the provider's words and where to mend it.

use crate::decision::{Cost, Decision, Guard, JudgeReason, Mode};
use crate::language::Language;
use crate::model::{Finish, Route};
use crate::settings::Settings;
use crate::text::{one_line, quoted};

/// Longer than any real name of a provider, a model or an error.
const NAME_CHARS: usize = 80;
/// A timer may fire a little before its time. A call that ended earlier still was cancelled.
const TIMER_SLACK_MS: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    Route,
    Key,
    Balance,
    RateLimit,
    Timeout,
    Other,
}

impl Cause {
    /// `None` for a cancel, before or during the call, which says nothing about the judge.
    fn of(cost: &Cost, words: &str, timeout_ms: u32) -> Option<Self> {
        if cost.finish == Finish::Aborted || cost.calls == 0 {
            return (cost.duration_ms + TIMER_SLACK_MS >= timeout_ms).then_some(Self::Timeout);
        }
        // Relays report an empty account or an unknown model under any code.
        let words = words.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
        let is_missing = says(&["not exist", "not found", "unknown", "no such", "不存在"]);
        Some(match cost.error.as_deref().unwrap_or_default() {
            _ if says(&["balance", "余额", "欠费"]) => Self::Balance,
            "QUOTA" | "HTTP_402" => Self::Balance,
            "AUTH" | "MISSING_CREDENTIAL" | "INVALID_CREDENTIAL" => Self::Key,
            "NO_ADAPTER" | "UNKNOWN_MODEL" | "HTTP_404" => Self::Route,
            "RATE_LIMIT" => Self::RateLimit,
            _ if is_missing && says(&["model", "模型"]) => Self::Route,
            _ => Self::Other,
        })
    }

    /// What is wrong, and what to do.
    fn wording(self, language: Language) -> [&'static str; 2] {
        match self {
            Self::Route => language.pick(
                [
                    "this provider or model is unknown",
                    "Choose another as judge.model",
                ],
                ["找不到该提供方或模型", "请改选 judge.model"],
            ),
            Self::Key => language.pick(
                [
                    "the API key is missing or was refused",
                    "Correct the key in dsh's model settings, or choose another judge.model",
                ],
                [
                    "API 密钥缺失或被拒绝",
                    "请在 dsh 的模型设置中更正密钥，或改选 judge.model",
                ],
            ),
            Self::Balance => language.pick(
                [
                    "the account has no balance or quota left",
                    "Top it up at the provider, or choose another judge.model",
                ],
                ["账户余额或额度不足", "请到提供方充值，或改选 judge.model"],
            ),
            Self::RateLimit => language.pick(
                [
                    "the provider is limiting requests",
                    "If this lasts, choose another judge.model",
                ],
                ["提供方正在限流", "如果一直如此，请改选 judge.model"],
            ),
            Self::Timeout => language.pick(
                [
                    "it did not answer in time",
                    "Raise judge.timeoutMs, or choose a faster judge.model",
                ],
                [
                    "未能按时回答",
                    "请调大 judge.timeoutMs，或改选更快的 judge.model",
                ],
            ),
            Self::Other => language.pick(
                [
                    "the call failed",
                    "Check the provider in dsh's model settings, or choose another judge.model",
                ],
                [
                    "调用失败",
                    "请在 dsh 的模型设置中检查该提供方，或改选 judge.model",
                ],
            ),
        }
    }
}

struct Fault {
    cause: Cause,
    route: Route,
    /// The host's code and the provider's words, where there are any.
    code: Option<String>,
    words: Option<String>,
    /// `judge.model` at the time. Choosing another is a way to mend the fault.
    chosen: Option<Route>,
}

/// The fault of the judge's latest call, if it had one.
#[derive(Default)]
pub struct JudgeFault(Option<Fault>);

impl JudgeFault {
    /// Takes in any decision. True if it shows a new fault. Other words for the same cause are not new.
    pub fn observe(&mut self, decision: &Decision, settings: &Settings) -> bool {
        let cost = decision
            .details
            .cost
            .as_ref()
            .filter(|_| decision.guard() == Guard::Judge);
        let Some((cost, route)) = cost.and_then(|cost| Some((cost, cost.route.clone()?))) else {
            return false;
        };
        if decision.reason != JudgeReason::Unavailable.into() {
            self.0 = None;
            return false;
        }
        let words = decision
            .details
            .text
            .as_ref()
            .and_then(|text| text.failure.clone());
        let Some(cause) = Cause::of(
            cost,
            words.as_deref().unwrap_or_default(),
            settings.judge.timeout_ms,
        ) else {
            return false;
        };
        let is_new = self
            .current(settings)
            .is_none_or(|known| (known.cause, &known.route) != (cause, &route));
        let has_error = cause != Cause::Timeout;
        self.0 = Some(Fault {
            cause,
            route,
            code: cost.error.clone().filter(|_| has_error),
            words: words.filter(|_| has_error),
            chosen: settings.judge.model.clone(),
        });
        is_new
    }

    fn current(&self, settings: &Settings) -> Option<&Fault> {
        let applies = |fault: &&Fault| {
            fault.chosen == settings.judge.model && settings.mode(Guard::Judge) != Mode::Off
        };
        self.0.as_ref().filter(applies)
    }

    pub fn describe(&self, settings: &Settings, language: Language) -> Option<String> {
        let fault = self.current(settings)?;
        let [cause, remedy] = fault.cause.wording(language);
        let route = one_line(
            &format!("{}/{}", fault.route.provider, fault.route.model),
            2 * NAME_CHARS,
        );
        let code = fault.code.iter().map(|code| one_line(code, NAME_CHARS));
        let said: Vec<_> = code.chain(fault.words.as_deref().map(quoted)).collect();
        let said = match said.join(" ") {
            said if said.is_empty() => said,
            said => language.pick(format!(" ({said})"), format!("（{said}）")),
        };
        Some(language.pick(
            format!(
                "the judge cannot work on {route}, so replies pass unjudged: {cause}{said}. \
                 {remedy}, under Guards in the Backstop panel or in settings.json."
            ),
            format!(
                "评审无法使用 {route}，回复未经评审即放行：{cause}{said}。\
                 {remedy}（在 Backstop 面板的“防护”页或 settings.json 中）。"
            ),
        ))
    }
}
