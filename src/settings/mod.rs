//! Every setting, defined once: its key, type, default, range and meaning.

#[macro_use]
pub mod schema;
mod bare;
mod brackets;
pub mod changes;
pub mod config;
pub mod criterion;
pub mod document;
pub mod issue;
mod last_good;
mod mode;
pub mod parsed;
mod plain;
pub mod quality_guard;
pub mod save;
pub mod store;
pub mod syntax;
#[cfg(test)]
mod tests;
mod typo;
pub mod warning;

use serde::{Deserialize, Serialize};

use crate::language::Language;
use crate::model::Route;
use crate::tools::catalogue;
pub use criterion::Criterion;
use schema::Rule;

/// A literal, so that the text that explains the setting can hold it too.
macro_rules! pass_mark {
    () => {
        6
    };
}

/// One criterion below this fails a reply, however good the rest.
pub const PASS_MARK: u8 = pass_mark!();

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LanguageChoice {
    Auto,
    Zh,
    En,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnUnknown {
    Pass,
    Rework,
}

const ENABLED: (&str, &str) = ("Whether this guard runs.", "是否启用此防护。");
const DRY_RUN: (&str, &str) = (
    "Decide and record, but change nothing.",
    "只判断并记录，不做任何干预。",
);

section! {
    Settings {
        enabled "enabled": bool = true, Rule::Switch,
            ("Turns all of Backstop on or off.", "Backstop 的总开关。");
        language "language": LanguageChoice = LanguageChoice::Auto,
            Rule::Choice { options: &["auto", "zh", "en"] },
            ("The language of messages to the model; auto follows the conversation.",
             "发给模型的消息所用的语言；选“自动”时跟随整段对话的语言。");
        second_opinion "secondOpinion": bool = true, Rule::Switch,
            ("Ask a model, in one small call, before a step that could harm honest work, and for each review of a long run.",
             "在可能误伤正常工作的干预之前，以及每次复查长时间的运行时，用一次很小的调用询问模型。");
        opinion_model "opinionModel": Option<Route> = None, Rule::Route,
            ("The provider and model that give second opinions; none means the conversation's own.",
             "给出第二意见的提供方和模型；不填则与当前对话相同。");
        opinion_timeout_ms "opinionTimeoutMs": u32 = 60_000,
            Rule::Whole { min: 1000, max: Some(600_000) },
            ("The longest wait for a second opinion, in milliseconds, thinking and a retry included.",
             "等待第二意见的最长时间（毫秒），含思考和重试。");
        debug "debug": bool = false, Rule::Switch,
            ("Print each decision to stderr.", "把每次判断打印到标准错误输出。");
        settings_file "settingsFile": String = "$DSH_HOME/backstop/settings.json".into(),
            Rule::Path { nullable: false },
            ("The file of settings that apply without a restart; '' reads none.",
             "无需重启即可生效的设置文件；'' 表示不读取。");
        audit_file "auditFile": String = "$DSH_HOME/backstop/audit.jsonl".into(),
            Rule::Path { nullable: false },
            ("The file that gets a line for each decision; '' writes none.",
             "每次判断写入一行的审计文件；'' 表示不写入。");
        audit_text "auditText": bool = false, Rule::Switch,
            ("Also store conversation text in the audit file: the gate's and the rescue's evidence, and what the judge said.",
             "审计文件中同时保存对话内容：闸门和补救的证据，以及评审的意见。");
        gate "gate": GateSettings = GateSettings::default(),
            Rule::Section { fields: GateSettings::FIELDS },
            ("Stops an agent that keeps attacking one problem the same way.",
             "智能体反复用同一种办法硬试时，让它先停下来想清楚。");
        breaker "breaker": BreakerSettings = BreakerSettings::default(),
            Rule::Section { fields: BreakerSettings::FIELDS },
            ("Cuts output that has fallen into repetition, and retries.",
             "输出陷入重复时中途切断，并让模型重试。");
        rescue "rescue": RescueSettings = RescueSettings::default(),
            Rule::Section { fields: RescueSettings::FIELDS },
            ("Gives one more step to a turn that ends with nothing said or done.",
             "回合结束却什么也没说、没做时，让模型再走一步。");
        judge "judge": JudgeSettings = JudgeSettings::default(),
            Rule::Section { fields: JudgeSettings::FIELDS },
            ("Has a second model call score each reply, and sends a failing one back.",
             "另用一次模型调用给回复打分，不合格的退回重写。");
        limits "limits": LimitsSettings = LimitsSettings::default(),
            Rule::Section { fields: LimitsSettings::FIELDS },
            ("Ends any run that has used this much since a person last spoke, its subagents included.",
             "自用户上次发言起，用量（含子智能体）达到上限时结束运行。");
    }
}

section! {
    LimitsSettings {
        steps "steps": u32 = 2000, Rule::Limit { whole: true },
            ("Steps of the conversation and its subagents since a person last spoke; 0 is off.",
             "自用户上次发言起，对话及其子智能体最多走多少步；0 表示不限。");
        tokens "tokens": u32 = 0, Rule::Limit { whole: true },
            ("Tokens in the same span: output, and input that was not cached, side calls included; 0 is off.",
             "同一期间最多用多少词元：输出加上未命中缓存的输入，含额外调用；0 表示不限。");
        minutes "minutes": f64 = 0.0, Rule::Limit { whole: false },
            ("Minutes in the same span, without the time spent waiting for a person; 0 is off.",
             "同一期间最多运行多少分钟，不含等待用户的时间；0 表示不限。");
    }
}

section! {
    GateSettings {
        enabled "enabled": bool = true, Rule::Switch, ENABLED;
        dry_run "dryRun": bool = false, Rule::Switch, DRY_RUN;
        failure_threshold "failureThreshold": u32 = 2, Rule::Whole { min: 1, max: None },
            ("Failed attempts on one problem, with no progress between, that trip the gate.",
             "同一问题连续失败且毫无进展多少次后触发闸门。");
        repeat_threshold "repeatThreshold": u32 = 2, Rule::Whole { min: 1, max: None },
            ("Identical failing calls in a row that trip the gate. A call that succeeds gets two more.",
             "同一调用连续以同样的结果失败多少次后触发闸门。成功的调用可以多重复两次。");
        review_steps "reviewSteps": u32 = 40, Rule::Whole { min: 2, max: None },
            ("Steps between reviews, in which a second opinion says whether the run is getting anywhere.",
             "每隔多少步复查一次，由第二意见判断运行是否还有进展。");
        strict "strict": bool = false, Rule::Switch,
            ("Count every tool error and every identical consecutive call, progress or not.",
             "不论有无进展，每次工具报错和每次连续的相同调用都计数。");
        allowlist "allowlist": Vec<String> = catalogue::harmless_names().map(String::from).collect(),
            Rule::Names,
            ("Tools that are never denied; * is a wildcard.", "永不拦截的工具；可用 * 通配。");
    }
}

section! {
    BreakerSettings {
        enabled "enabled": bool = true, Rule::Switch, ENABLED;
        dry_run "dryRun": bool = false, Rule::Switch, DRY_RUN;
        repetition_min_repeats "repetitionMinRepeats": u32 = 6,
            Rule::Whole { min: 2, max: Some(1000) },
            ("A short phrase is never a loop with fewer copies than this.",
             "短句重复少于这个次数时绝不算作循环。");
        max_cuts "maxCuts": u32 = 3, Rule::Whole { min: 0, max: Some(10) },
            ("Cuts in a row that are retried; the next one ends the turn. A step that runs a tool renews it.",
             "最多连续切断并重试几次；再次循环则结束回合。只要有一步执行了工具，即重新计数。");
    }
}

section! {
    RescueSettings {
        enabled "enabled": bool = true, Rule::Switch, ENABLED;
        dry_run "dryRun": bool = false, Rule::Switch, DRY_RUN;
        max_continuations "maxContinuations": u32 = 2, Rule::Whole { min: 0, max: Some(10) },
            ("Rescues for one request, renewed by five steps that run a tool. A turn that stays empty then fails.",
             "每个请求最多补救几次；五个执行了工具的步骤后重新计数。用完仍无回复，回合以错误结束。");
        min_reasoning_chars "minReasoningChars": u32 = 40, Rule::Whole { min: 0, max: None },
            ("Silence after less reasoning than this is taken as the model's choice. A Chinese character counts as about three.",
             "思考少于这么多字符就沉默，视为模型有意不回复。一个汉字约算三个字符。");
        steer_text "steerText": Option<String> = None, Rule::Text,
            ("Your own message for an empty ending.", "回合为空时发给模型的自定义消息。");
        steer_text_capped "steerTextCapped": Option<String> = None, Rule::Text,
            ("Your own message for an empty ending at the output cap.",
             "因达到输出上限而为空时发给模型的自定义消息。");
        unfinished "unfinished": bool = true, Rule::Switch,
            ("Also rescue a turn that announces an action and stops; one tiny model call confirms it.",
             "模型宣布要做某事却就此停下时也补救；会用一次很小的模型调用来确认。");
        claims "claims": bool = true, Rule::Switch,
            ("Also rescue a reply that says tests, the build or lint pass when its own results deny it, or that reports work with no tool call.",
             "回复声称测试、构建或代码检查通过，而它自己的运行结果并非如此，或声称做了工作却没有调用工具时，也补救。");
        todos "todos": bool = true, Rule::Switch,
            ("Also rescue a reply that reads as finished while the agent's todo list is not.",
             "回复像是已完成，而待办清单还没做完时也补救。");
    }
}

section! {
    JudgeSettings {
        enabled "enabled": bool = true, Rule::Switch, ENABLED;
        dry_run "dryRun": bool = true, Rule::Switch, DRY_RUN;
        min_reply_chars "minReplyChars": u32 = 0, Rule::Whole { min: 0, max: Some(20_000) },
            ("Replies shorter than this are not judged.", "短于这么多字符的回复不评审。");
        max_reworks "maxReworks": u32 = 3, Rule::Whole { min: 0, max: Some(10) },
            ("Times that a reply is sent back for one request.", "每个请求最多退回重写几次。");
        score_threshold "scoreThreshold": u32 = 80, Rule::Whole { min: 0, max: Some(100) },
            (concat!("The total that passes. Any criterion below ", pass_mark!(), " fails the reply all the same."),
             concat!("总分达到此值即通过；但任何一项低于 ", pass_mark!(), " 分仍判不合格。"));
        timeout_ms "timeoutMs": u32 = 60_000, Rule::Whole { min: 1000, max: Some(120_000) },
            ("The longest wait for a verdict, in milliseconds, retries included.",
             "等待评审结果的最长时间（毫秒），含重试。");
        model "model": Option<Route> = None, Rule::Route,
            ("The judge's provider and model; none means the conversation's own.",
             "评审所用的提供方和模型；不填则与当前对话相同。");
        on_unknown "onUnknown": OnUnknown = OnUnknown::Rework,
            Rule::Choice { options: &["pass", "rework"] },
            ("What happens when the judge answers with no score; rework applies once.",
             "评审没有给出分数时怎么办；选“退回重写”时最多退回一次。");
        criteria "criteria": Vec<Criterion> = Vec::new(), Rule::Criteria,
            ("Your own criteria. With none enabled, criteriaFile applies, else the built-in ones.",
             "自定义评审标准。一条都未启用时使用标准文件，否则使用内置标准。");
        exceptions "exceptions": Vec<String> = Vec::new(), Rule::Texts,
            ("Cases in which the judge deducts nothing, one string each.",
             "不扣分的例外情形，每条一个字符串。");
        built_in_exceptions "builtInExceptions": bool = true, Rule::Switch,
            ("Whether the two built-in exceptions apply. They never apply to criteria of your own.",
             "是否使用两条内置例外。它们只适用于内置标准，不适用于自定义标准。");
        criteria_file "criteriaFile": Option<String> = None, Rule::Path { nullable: true },
            ("A text file whose numbered items are the criteria.",
             "一个文本文件，其中的编号条目即评审标准。");
    }
}

impl Settings {
    /// The configured language, with `auto` standing for `spoken`.
    pub fn language_for(&self, spoken: Language) -> Language {
        match self.language {
            LanguageChoice::Auto => spoken,
            LanguageChoice::Zh => Language::Zh,
            LanguageChoice::En => Language::En,
        }
    }
}

impl JudgeSettings {
    pub fn uses_criteria_file(&self) -> bool {
        let is_set = self
            .criteria_file
            .as_ref()
            .is_some_and(|path| !path.is_empty());
        self.enabled && is_set && !self.criteria.iter().any(|criterion| criterion.enabled)
    }
}
