//! What the gate says to the model and, when it ends a turn, to the user.

use super::questions::Question;
use super::stuck::Stuck;
use super::tool_name;
use crate::language::Language;
use crate::text::quoted;

/// Every denial opens with one of these.
const DENIED_EN: &str = "Backstop denied this call";
const DENIED_ZH: &str = "Backstop 拦截了这次调用";

/// Whether a tool error is a denial of ours. A log keeps only its words, and Code Mode wraps them.
pub fn is_denial(error: &str) -> bool {
    error.contains(DENIED_EN) || error.contains(DENIED_ZH)
}

pub fn trip(stuck: &Stuck, language: Language) -> String {
    let count = stuck.count;
    let mut lines = vec![match stuck.failure {
        Some(_) => language.pick(
            format!("[Backstop] {count} attempts have brought no progress. You tried:"),
            format!("[Backstop] 已尝试 {count} 次，没有进展。你试过："),
        ),
        None => language.pick(
            format!("[Backstop] {count} calls have brought nothing new. You tried:"),
            format!("[Backstop] 已调用 {count} 次，没有得到新结果。你试过："),
        ),
    }];
    lines.extend(
        stuck
            .tried
            .iter()
            .map(|call| format!("- {} {}", tool_name(call), quoted(&call.preview))),
    );
    lines.extend(stuck.failure.iter().map(|failure| {
        let lead = language.pick(
            "What kept failing (tool output): ",
            "反复出现的失败（工具输出）：",
        );
        format!("{lead}{}", quoted(failure))
    }));
    lines.push(language.pick(
        "Tools that change things are paused until you answer all three in your reply text. You may answer and call a tool in one message.",
        "请先在回复正文里回答下面三问，在此之前会改动东西的工具暂停使用。可以在同一条消息里先回答再调用工具。",
    ).into());
    lines.push(template(
        &[Question::Blocker, Question::RuledOut, Question::BestPath],
        language,
    ));
    lines.join("\n")
}

/// The lines to fill in.
pub fn template(questions: &[Question], language: Language) -> String {
    let line = |question: Question| {
        format!(
            "{}=<{}>",
            question.label(language),
            question.prompt(language)
        )
    };
    let mut lines: Vec<_> = questions.iter().copied().map(line).collect();
    if questions.contains(&Question::RuledOut) {
        let lead = language.pick(
            "If you cannot name anything that it ruled out, write in its place ",
            "如果说不出排除了什么，就把那一项换成 ",
        );
        lines.push(format!("{lead}{}", line(Question::Hypothesis)));
    }
    lines.join("\n")
}

pub fn labels(questions: &[Question], language: Language) -> String {
    let labels: Vec<_> = questions
        .iter()
        .map(|question| question.label(language))
        .collect();
    labels.join(language.pick(", ", "、"))
}

/// The chat shows only the first line of a denial, so that line says it all.
pub fn unanswered(missing: &[Question], language: Language) -> String {
    let (labels, template) = (labels(missing, language), template(missing, language));
    language.pick(
        format!("{DENIED_EN}; still missing: {labels}.\nAnswer in your reply text, not in reasoning:\n{template}"),
        format!("{DENIED_ZH}，还缺：{labels}。\n请写在回复正文里，写在思考里不算：\n{template}"),
    )
}

pub fn unchanged(language: Language) -> String {
    language.pick(
        format!("{DENIED_EN}: it is the one that got you stuck, and nothing has changed since.\nFirst change something, read the file that it failed on, or ask the user."),
        format!("{DENIED_ZH}：让你卡住的正是它，而此后什么都没有变。\n请先做出改动、读一下出错的文件，或者询问用户。"),
    )
}

pub fn halt(steps: u32, missing: &[Question], language: Language) -> String {
    let cause = match labels(missing, language).as_str() {
        "" => language
            .pick(
                "kept repeating the call that got it stuck",
                "一直重复让它卡住的那次调用",
            )
            .into(),
        labels => language.pick(
            format!("kept calling tools without answering the gate's questions ({labels})"),
            format!("一直调用工具，却不回答闸门的问题（{labels}）"),
        ),
    };
    language.pick(
        format!("Backstop ended this turn: for {steps} steps the model {cause}. Send a message to go on."),
        format!("Backstop 已结束本回合：模型在 {steps} 步里{cause}。发送任意消息即可继续。"),
    )
}
