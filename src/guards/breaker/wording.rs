//! What the breaker tells the agent's model and the user.

use crate::language::Language;
use crate::model::Channel;
use crate::text::quoted;

/// The model never sees the attempt that was cut, so the nudge has to say that there was one.
pub fn nudge(channel: Channel, tool: Option<&str>, language: Language) -> String {
    match channel {
        Channel::Reasoning => language.pick(
            "[Backstop] Your last attempt was discarded because its reasoning went round in circles. Think briefly, without going over the same ground, then call a tool or give your answer.",
            "[Backstop] 你上一次的思考一直在原地打转，已被丢弃。请简短思考，不要重复，然后直接调用工具或给出回答。",
        ).into(),
        Channel::Text => language.pick(
            "[Backstop] Your last attempt was discarded because the reply kept repeating itself. Call a tool or answer again without repeating, unless the user asked for the repetition.",
            "[Backstop] 你上一次的回复不断重复，已被丢弃。请直接调用工具或重新回答，不要重复，除非重复正是用户要求的。",
        ).into(),
        Channel::Arguments => {
            let call = call(tool, language);
            language.pick(
                format!("[Backstop] Your last attempt was discarded because the arguments of {call} kept repeating themselves. None of its calls ran. Make the call again without repeating, unless the user asked for the repetition; a short script can generate long, regular content."),
                format!("[Backstop] 你上一次输出的{call}的参数不断重复，已被丢弃，其中的调用都没有执行。请重新调用，不要重复，除非重复正是用户要求的；很长且有规律的内容可以用简短的脚本生成。"),
            )
        }
    }
}

pub fn halt(cuts: u32, language: Language) -> String {
    language.pick(
        format!("Backstop ended this turn: the model's output kept repeating itself (attempts cut: {cuts})."),
        format!("Backstop 已结束本回合：模型的输出一直在重复（已切断 {cuts} 次）。"),
    )
}

pub fn cut(language: Language) -> &'static str {
    language.pick(
        "Backstop cut output that was repeating itself.",
        "Backstop 切断了陷入重复的输出。",
    )
}

/// A tool call, by its tool's name if the stream gave one.
pub fn call(tool: Option<&str>, language: Language) -> String {
    match tool.map(quoted) {
        Some(tool) => language.pick(format!("a call to {tool}"), format!(" {tool} 调用")),
        None => language.pick("a tool call", "工具调用").into(),
    }
}
