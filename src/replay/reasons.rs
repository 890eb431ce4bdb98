//! The guards' fixed words for their reasons, in a person's words.

use crate::language::Language;

/// A word that this table lacks stands for itself.
pub fn describe(reason: &str, is_gate: bool, language: Language) -> &str {
    let (en, zh) = match reason {
        "tool-errors" => (
            "tools kept failing on one problem",
            "工具在同一问题上反复报错",
        ),
        "same-failure" => ("the same failure kept coming back", "同样的失败反复出现"),
        "dead-ends" => ("guess after guess failed", "接连猜测，全都失败"),
        "repeat" => (
            "one call was repeated with one result",
            "同一调用反复得到同一结果",
        ),
        "cycle" if is_gate => (
            "a few calls took turns with nothing new",
            "几个调用来回打转，毫无新结果",
        ),
        "poll" => ("polling showed no change", "反复轮询，毫无变化"),
        "undo" => ("changes were undone again and again", "改动被一再撤销"),
        "cycle" => ("the same text, over and over", "同样的内容不断重复"),
        "drift" => (
            "the same text with other numbers",
            "内容不断重复，只是数字在变",
        ),
        "pool" => ("a few phrases in varying order", "几句话翻来覆去"),
        "cut-live" => (
            "Backstop cut this loop at the time",
            "Backstop 当时已切断这次循环",
        ),
        "silence" => ("it thought, then said nothing", "思考之后什么也没说"),
        "cap" => (
            "it reached the output cap with nothing said",
            "达到输出上限，却什么也没说",
        ),
        "repetition" => (
            "its reasoning looped, and it said nothing",
            "思考陷入重复，最后什么也没说",
        ),
        "leaked-call" => ("a tool call came out as text", "工具调用被写成了文字"),
        other => (other, other),
    };
    language.pick(en, zh)
}
