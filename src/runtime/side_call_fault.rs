//! Why the judge or the second opinion cannot work, for the user: the cause, the provider's words and
//! where to mend it.

use crate::decision::{Decision, Guard, JudgeReason, Mode, NoAnswer};
use crate::language::Language;
use crate::model::Route;
use crate::safe_text::quotation;
use crate::settings::Settings;
use crate::text::one_line;

/// Longer than any real name of a provider, a model or an error.
const NAME_CHARS: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    Judge,
    Opinion,
}

impl Caller {
    pub fn of(decision: &Decision) -> Self {
        match decision.guard() {
            Guard::Judge => Self::Judge,
            _ => Self::Opinion,
        }
    }

    fn is_on(self, settings: &Settings) -> bool {
        match self {
            Self::Judge => settings.mode(Guard::Judge) != Mode::Off,
            Self::Opinion => settings.enabled && settings.second_opinion,
        }
    }

    fn chosen_model(self, settings: &Settings) -> &Option<Route> {
        match self {
            Self::Judge => &settings.judge.model,
            Self::Opinion => &settings.opinion_model,
        }
    }

    fn consequence(self, route: &str, language: Language) -> String {
        match self {
            Self::Judge => language.pick(
                format!("the judge cannot work on {route}, so replies pass unjudged"),
                format!("评审无法使用 {route}，回复未经评审即放行"),
            ),
            Self::Opinion => language.pick(
                format!(
                    "the second opinion cannot work on {route}, so the guards go by counts alone"
                ),
                format!("第二意见无法使用 {route}，各项防护只能按次数判断"),
            ),
        }
    }

    fn remedy(self, cause: NoAnswer, language: Language) -> String {
        let (model, timeout) = match self {
            Self::Judge => ("judge.model", "judge.timeoutMs"),
            Self::Opinion => ("opinionModel", "opinionTimeoutMs"),
        };
        match cause {
            NoAnswer::Off | NoAnswer::UnknownModel | NoAnswer::Cap | NoAnswer::Unreadable => {
                language.pick(
                    format!("Choose another as {model}"),
                    format!("请改选 {model}"),
                )
            }
            NoAnswer::Key => language.pick(
                format!("Correct the key in dsh's model settings, or choose another {model}"),
                format!("请在 dsh 的模型设置中更正密钥，或改选 {model}"),
            ),
            NoAnswer::Balance => language.pick(
                format!("Top it up at the provider, or choose another {model}"),
                format!("请到提供方充值，或改选 {model}"),
            ),
            NoAnswer::RateLimit => language.pick(
                format!("If this lasts, choose another {model}"),
                format!("如果一直如此，请改选 {model}"),
            ),
            NoAnswer::Timeout => language.pick(
                format!("Raise {timeout}, or choose a faster {model}"),
                format!("请调大 {timeout}，或改选更快的 {model}"),
            ),
            NoAnswer::Failed => language.pick(
                format!("Check the provider in dsh's model settings, or choose another {model}"),
                format!("请在 dsh 的模型设置中检查该提供方，或改选 {model}"),
            ),
        }
    }
}

struct Fault {
    cause: NoAnswer,
    route: Route,
    /// The host's code and the provider's words, where there are any.
    code: Option<String>,
    words: Option<String>,
    /// The model's setting at the time. Choosing another is a way to mend the fault.
    chosen: Option<Route>,
}

/// The fault of each caller's latest call, if it had one.
#[derive(Default)]
pub struct SideCallFaults([Option<Fault>; 2]);

impl SideCallFaults {
    /// Takes in any decision. True if it shows a new fault. Other words for the same cause are not new.
    pub fn observe(&mut self, decision: &Decision, settings: &Settings) -> bool {
        let (caller, details) = (Caller::of(decision), &decision.details);
        let cost = details.cost.as_ref();
        let Some((cost, route)) = cost.and_then(|cost| Some((cost, cost.route.clone()?))) else {
            return false;
        };
        let has_answered = match caller {
            Caller::Judge => decision.reason != JudgeReason::Unavailable.into(),
            Caller::Opinion => details.opinion.is_some(),
        };
        if has_answered {
            self.0[caller as usize] = None;
            return false;
        }
        // A cancel has no cause, and says nothing about the model.
        let Some(cause) = details.no_answer else {
            return false;
        };
        let is_new = (self.current(caller, settings))
            .is_none_or(|known| (known.cause, &known.route) != (cause, &route));
        let has_error = cause != NoAnswer::Timeout;
        self.0[caller as usize] = Some(Fault {
            cause,
            route,
            code: cost.error.clone().filter(|_| has_error),
            words: cost.error_words.clone().filter(|_| has_error),
            chosen: caller.chosen_model(settings).clone(),
        });
        is_new
    }

    fn current(&self, caller: Caller, settings: &Settings) -> Option<&Fault> {
        let fault = self.0[caller as usize].as_ref()?;
        (&fault.chosen == caller.chosen_model(settings) && caller.is_on(settings)).then_some(fault)
    }

    pub fn describe(
        &self,
        caller: Caller,
        settings: &Settings,
        language: Language,
    ) -> Option<String> {
        let fault = self.current(caller, settings)?;
        let route = format!("{}/{}", fault.route.provider, fault.route.model);
        let consequence = caller.consequence(&one_line(&route, 2 * NAME_CHARS), language);
        let (cause, remedy) = (
            fault.cause.describe(language),
            caller.remedy(fault.cause, language),
        );
        let code = fault.code.iter().map(|code| one_line(code, NAME_CHARS));
        let said: Vec<_> = code.chain(fault.words.as_deref().map(quotation)).collect();
        let said = match said.join(" ") {
            said if said.is_empty() => said,
            said => language.pick(format!(" ({said})"), format!("（{said}）")),
        };
        Some(language.pick(
            format!("{consequence}: {cause}{said}. {remedy}, under Guards in the Backstop panel or in settings.json."),
            format!("{consequence}：{cause}{said}。{remedy}（在 Backstop 面板的“防护”页或 settings.json 中）。"),
        ))
    }
}
