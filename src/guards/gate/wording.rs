//! What the gate says to the model and, when it ends a turn, to the user.

use super::problems::Problem;
use super::questions::{Question, REQUIRED, template};
use super::stuck::Stuck;
use super::tool_name;
use crate::decision::Details;
use crate::language::Language;
use crate::text::quoted;
use crate::tools::observation::Observation;

/// Every denial opens with these words. The chat shows only a denial's first line, so that line says it all.
fn denied(language: Language) -> &'static str {
    language.pick("Backstop denied this call", "Backstop 拦截了这次调用")
}

/// How often the model tried what, and how that failed if it did.
fn evidence(problem: &Problem, language: Language) -> Vec<String> {
    let (stuck, count) = (&problem.stuck, problem.tries);
    let again = language.pick("This is the same problem again. ", "又是同一个问题。");
    let again = if problem.suspicion.count > 1 {
        again
    } else {
        ""
    };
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
    lines.push(questions(language));
    lines.join("\n")
}

pub(super) fn review_trip(review: &Details, language: Language) -> String {
    let lead = language.pick(
        "[Backstop] A review of your latest steps found no progress.",
        "[Backstop] 复查发现你最近的步骤没有进展。",
    );
    [review.with_reason(lead, language), questions(language)].join("\n")
}

fn questions(language: Language) -> String {
    let ask = language.pick(
        "Tools that change things are paused until you answer all three in your reply text. You may answer and call a tool in one message. If you are about to finish, skip the questions and just reply to the user.",
        "请先在回复正文里回答下面三问，在此之前会改动东西的工具暂停使用。可以在同一条消息里先回答再调用工具。如果你正要结束，就不必回答，直接回复用户即可。",
    );
    format!("{ask}\n{}", template(&REQUIRED, language))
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
    let failure = held.failure.as_ref().map(|failure| quoted(&failure.line));
    let failure = failure.unwrap_or_default();
    let read = language.pick(", read the file that it failed on,", "、读一下出错的文件");
    let read = if held.call.target.is_some() { read } else { "" };
    language.pick(
        format!("{denied}: it failed, and nothing has changed since.\nHow it failed (tool output): {failure}\nFirst change something{read} or ask the user."),
        format!("{denied}：它刚刚失败，而此后什么都没有变。\n失败原因（工具输出）：{failure}\n请先做出改动{read}，或者询问用户。"),
    )
}

pub(super) fn no_more_tools(language: Language) -> String {
    let denied = denied(language);
    language.pick(
        format!("{denied}: this turn is ending."),
        format!("{denied}：本回合即将结束。"),
    )
}

pub(super) fn halt_stuck(stuck: &Stuck, count: u32, language: Language) -> String {
    let why = stuck.rule.describe(language);
    let (failure, gap) = (stuck.failure.as_ref(), language.pick(" ", ""));
    let failure = failure.map_or(String::new(), |it| format!("{gap}{}", quoted(it)));
    language.pick(
        format!("Backstop ended this turn after {count} attempts: {why}.{failure}"),
        format!("Backstop 在 {count} 次尝试后结束了本回合：{why}。{failure}"),
    )
}

pub(super) fn halt_reviewed(steps: u32, language: Language) -> String {
    language.pick(
        format!(
            "Backstop ended this turn after {steps} steps: two reviews in a row found no progress."
        ),
        format!("Backstop 在 {steps} 步之后结束了本回合：连续两次复查都认为没有进展。"),
    )
}

pub(super) fn halt_unanswered(steps: u32, missing: &[Question], language: Language) -> String {
    let labels = labels(missing, language);
    language.pick(
        format!("Backstop ended this turn: for {steps} steps the model kept calling tools without answering the gate's questions ({labels})."),
        format!("Backstop 已结束本回合：模型在 {steps} 步里一直调用工具，却不回答闸门的问题（{labels}）。"),
    )
}

pub(super) fn halt_idle(rounds: u32, language: Language) -> String {
    language.pick(
        format!(
            "Backstop ended this turn: {rounds} automatic rounds did nothing new and said the same."
        ),
        format!("Backstop 已结束本回合：{rounds} 个自动轮次毫无新进展，回复也一再重复。"),
    )
}
