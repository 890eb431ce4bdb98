//! What the gate says to the model and, when it ends a turn, to the user.

use super::problems::Problem;
use super::questions::{Question, REQUIRED, template};
use super::{Phase, tool_name};
use crate::language::Language;
use crate::text::quoted;
use crate::tools::observation::Observation;

/// Every denial opens with these words. The chat shows only a denial's first line, so that line says it all.
fn denied(language: Language) -> &'static str {
    language.pick("Backstop denied this call", "Backstop 拦截了这次调用")
}

/// Whether a tool error is a denial of ours. A log keeps only its words, and Code Mode wraps them.
pub fn is_denial(error: &str) -> bool {
    error.contains(denied(Language::En)) || error.contains(denied(Language::Zh))
}

/// How often the model tried what, and how that failed if it did.
fn evidence(problem: &Problem, language: Language) -> Vec<String> {
    let (stuck, count) = (&problem.stuck, problem.tries);
    let again = language.pick("This is the same problem again. ", "又是同一个问题。");
    let again = if problem.trips > 1 { again } else { "" };
    let mut lines = vec![match stuck.failure {
        Some(_) => language.pick(
            format!("[Backstop] {again}{count} attempts have brought no progress. You tried:"),
            format!("[Backstop] {again}已尝试 {count} 次，没有进展。你试过："),
        ),
        None => language.pick(
            format!("[Backstop] {again}{count} calls have brought nothing new. You tried:"),
            format!("[Backstop] {again}已调用 {count} 次，没有得到新结果。你试过："),
        ),
    }];
    let tried = stuck.tried.iter();
    lines.extend(tried.map(|call| format!("- {} {}", tool_name(call), quoted(&call.preview))));
    // Two edits of one file read alike.
    lines.dedup();
    let lead = language.pick(
        "What kept failing (tool output): ",
        "反复出现的失败（工具输出）：",
    );
    lines.extend(
        stuck
            .failure
            .iter()
            .map(|failure| format!("{lead}{}", quoted(failure))),
    );
    lines
}

pub(super) fn trip(problem: &Problem, language: Language) -> String {
    let mut lines = evidence(problem, language);
    lines.extend(problem.answers.last().map(|plan| {
        let plan = quoted(plan);
        language.pick(
            format!("Your earlier plan was {plan}. The same answers will not be taken again: say what is different now."),
            format!("你之前的计划是 {plan}。同样的回答不再有效：请说明现在有什么不同。"),
        )
    }));
    let ask = language.pick(
        "Tools that change things are paused until you answer all three in your reply text. You may answer and call a tool in one message. If you are about to finish, skip the questions and just reply to the user.",
        "请先在回复正文里回答下面三问，在此之前会改动东西的工具暂停使用。可以在同一条消息里先回答再调用工具。如果你正要结束，就不必回答，直接回复用户即可。",
    );
    lines.extend([ask.into(), template(&REQUIRED, language)]);
    lines.join("\n")
}

pub fn labels(questions: &[Question], language: Language) -> String {
    let labels: Vec<_> = questions
        .iter()
        .map(|question| question.label(language))
        .collect();
    labels.join(language.pick(", ", "、"))
}

pub fn unanswered(missing: &[Question], language: Language) -> String {
    let (denied, labels, template) = (
        denied(language),
        labels(missing, language),
        template(missing, language),
    );
    language.pick(
        format!("{denied}; still missing: {labels}.\nAnswer in your reply text, not in reasoning. Three sentences in your own words will also do.\n{template}"),
        format!("{denied}，还缺：{labels}。\n请写在回复正文里，写在思考里不算。用自己的话写三句也可以。\n{template}"),
    )
}

pub(super) fn same_answers(language: Language) -> String {
    let (denied, template) = (denied(language), template(&REQUIRED, language));
    language.pick(
        format!("{denied}: you gave the same answers as last time.\nSay what is different now, or stop and tell the user.\n{template}"),
        format!("{denied}：你的回答与上一次相同。\n请说明现在有什么不同，或者停下来告诉用户。\n{template}"),
    )
}

pub(super) fn unchanged(held: &Observation, language: Language) -> String {
    let denied = denied(language);
    let failure = held
        .failure
        .as_ref()
        .map(|failure| quoted(&failure.signature().line));
    let failure = failure.unwrap_or_default();
    let read = language.pick(", read the file that it failed on,", "、读一下出错的文件");
    let read = if held.call.target.is_some() { read } else { "" };
    language.pick(
        format!("{denied}: it failed, and nothing has changed since.\nHow it failed (tool output): {failure}\nFirst change something{read} or ask the user."),
        format!("{denied}：它刚刚失败，而此后什么都没有变。\n失败原因（工具输出）：{failure}\n请先做出改动{read}，或者询问用户。"),
    )
}

/// The message before the last step, which has no tools, and the chat's line for it.
pub(super) fn last_word(
    problem: &Problem,
    language: Language,
    user_language: Language,
) -> (String, String) {
    let mut lines = evidence(problem, language);
    let ask = language.pick(
        "This turn ends after your next reply, and you have no tools for it. Tell the user what you tried, what is in the way, and what you need from them.",
        "本回合将在你的下一条回复之后结束，这一步不能使用工具。请告诉用户：你试过什么，卡在哪里，需要用户提供什么。",
    );
    lines.push(ask.into());
    let summary = user_language.pick(
        "Still stuck: asked the model to tell you what it needs",
        "仍然卡住：已要求模型说明它需要什么",
    );
    (lines.join("\n"), summary.into())
}

pub(super) fn no_more_tools(language: Language) -> String {
    let denied = denied(language);
    language.pick(
        format!("{denied}: this turn is ending."),
        format!("{denied}：本回合即将结束。"),
    )
}

pub(super) fn halt_stuck(problem: &Problem, language: Language) -> String {
    let (why, count) = (problem.stuck.rule.describe(language), problem.tries);
    let failure = problem
        .stuck
        .failure
        .as_ref()
        .map(|failure| format!(" {}", quoted(failure)));
    let failure = failure.unwrap_or_default();
    language.pick(
        format!("Backstop ended this turn after {count} attempts: {why}.{failure} Send new instructions; or, if this is what you want, /backstop unlock and then \"continue\"."),
        format!("Backstop 在 {count} 次尝试后结束了本回合：{why}。{failure} 请给出新的指示；如果这正是你要的，请先发送 /backstop unlock，再发送“继续”。"),
    )
}

/// `phase` is the one in which the model has run into the gate for `steps` steps.
pub(super) fn halt_denied(steps: u32, phase: &Phase, language: Language) -> String {
    let cause: String = match phase {
        Phase::Asking {
            repeated_itself: true,
            ..
        } => language
            .pick(
                "kept giving the gate the same answers as before",
                "一直用与之前相同的话回答闸门的问题",
            )
            .into(),
        Phase::Asking { answers, .. } => {
            let labels = labels(&answers.missing(), language);
            language.pick(
                format!("kept calling tools without answering the gate's questions ({labels})"),
                format!("一直调用工具，却不回答闸门的问题（{labels}）"),
            )
        }
        _ => language
            .pick(
                "kept repeating the call that got it stuck",
                "一直重复让它卡住的那次调用",
            )
            .into(),
    };
    language.pick(
        format!("Backstop ended this turn: for {steps} steps the model {cause}. Send a message to go on."),
        format!("Backstop 已结束本回合：模型在 {steps} 步里{cause}。发送任意消息即可继续。"),
    )
}

pub(super) fn halt_idle(rounds: u32, language: Language) -> String {
    language.pick(
        format!("Backstop ended this turn: {rounds} automatic rounds did nothing new and said the same. Send new instructions to go on."),
        format!("Backstop 已结束本回合：{rounds} 个自动轮次毫无新进展，回复也一再重复。请给出新的指示后再继续。"),
    )
}
