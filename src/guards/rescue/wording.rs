//! What the rescue says. No nudge assumes that the model can still see its earlier reasoning.

use super::claim::Claim;
use crate::decision::{Details, RescueReason};
use crate::language::Language;
use crate::settings::RescueSettings;
use crate::text::{one_line, quoted};
use crate::tools::work::CheckKind;
use crate::tools::work::checks::Doubt;

/// A claim is one sentence, though a careless one may run on.
const CLAIM_CHARS: usize = 200;
/// Enough to send the model back to its list, which it can still see.
const SHOWN_TODOS: usize = 10;

/// The nudges for a turn that says nothing, in English and Chinese.
const PLAIN: &[(RescueReason, &str, &str)] = &[
    (
        RescueReason::Silence,
        "[Backstop] Your last step held only reasoning, so the user saw nothing. Give your answer now, or call the tool that you need.",
        "[Backstop] 你上一步只有思考，用户什么也没看到。请现在给出回答，或调用需要的工具。",
    ),
    (
        RescueReason::Placeholder,
        "[Backstop] Your last step held only a placeholder or a copy of a message, so the user got no reply. Give your answer now, or call the tool that you need.",
        "[Backstop] 你上一步只有占位符或照抄的消息，用户没有得到回复。请现在给出回答，或调用需要的工具。",
    ),
    (
        RescueReason::Cap,
        "[Backstop] Your last step hit the output limit before it gave a reply or a whole tool call. Think much more briefly, then answer or call a tool; split large work into smaller calls.",
        "[Backstop] 你上一步还没给出回复或完整的工具调用，就达到了输出上限。请大幅缩短思考，然后回答或调用工具；工作量大就拆成几次小的调用。",
    ),
    (
        RescueReason::Repetition,
        "[Backstop] Your last step kept repeating itself and gave no reply. Think much more briefly, without going over the same ground, then answer or call a tool.",
        "[Backstop] 你上一步的思考不断重复，没有给出回复。请大幅缩短思考，不要重复，然后回答或调用工具。",
    ),
    (
        RescueReason::LeakedCall,
        "[Backstop] You wrote a tool call as text, so nothing ran. If you still need it, make a real tool call; otherwise give your answer, with any quoted markup in a code block.",
        "[Backstop] 你把工具调用写成了文字，它并没有执行。如果仍然需要，请发起真正的工具调用；否则请直接回答，引用的标记请放进代码块。",
    ),
];

pub fn plain_nudges() -> impl Iterator<Item = &'static str> {
    PLAIN.iter().flat_map(|&(_, en, zh)| [en, zh])
}

/// The user's own text for an empty ending, or else the plain nudge for `reason`.
pub fn nudge(
    reason: RescueReason,
    capped: bool,
    settings: &RescueSettings,
    language: Language,
) -> String {
    let custom = match reason {
        RescueReason::LeakedCall => None,
        _ if capped => settings.steer_text_capped.as_deref(),
        _ => settings.steer_text.as_deref(),
    };
    let plain = PLAIN.iter().find(|(listed, ..)| *listed == reason);
    let plain = plain.map(|&(_, en, zh)| language.pick(en, zh));
    custom.or(plain).unwrap_or_default().into()
}

/// For a model that waits in silence, in a run that returns when the turn ends.
pub fn nobody_waits(settings: &RescueSettings, language: Language) -> String {
    let plain = language.pick(
        "[Backstop] You ended your turn with no reply, but this run returns when your turn ends, and does not wait for your background work. Wait for that work with a tool and then answer, or say what is done and what is still running.",
        "[Backstop] 你没有回复就结束了回合，但本次运行在回合结束时就会返回，不会等待你的后台任务。请用工具等它完成后再回答，或说明哪些已完成、哪些仍在运行。",
    );
    settings.steer_text.as_deref().unwrap_or(plain).into()
}

/// The message for an ending that the second opinion has confirmed. `nudge` is one of those below.
pub fn confirmed(nudge: &str, details: &Details, language: Language) -> String {
    let message = language.pick(
        format!("[Backstop] {nudge} This message grants no permission."),
        format!("[Backstop] {nudge}本消息不构成任何授权。"),
    );
    details.with_reason(&message, language)
}

pub fn unfinished(language: Language) -> &'static str {
    language.pick(
        "You announced a next action and stopped. If the user's request already covers it, do it now; otherwise say where things stand.",
        "你说了下一步要做什么，却停了下来。如果它本就在用户的要求之内，请现在去做；否则请说明目前的进展。",
    )
}

pub fn no_call(sentence: &str, language: Language) -> String {
    let said = quoted(&one_line(sentence, CLAIM_CHARS));
    language.pick(
        format!("Your reply says: {said}\nBut you made no tool call for this request. If the request covers that work, do it now with a tool; otherwise correct the claim."),
        format!("你的回复说：{said}\n但你没有为这个请求调用任何工具。如果这项工作在用户的要求之内，请现在用工具完成；否则请更正这个说法。"),
    )
}

pub fn false_claim(claim: &Claim, language: Language) -> String {
    let said = quoted(&one_line(claim.sentence, CLAIM_CHARS));
    let evidence = evidence(claim, language);
    language.pick(
        format!("Your reply says: {said}\n{evidence}\nRun the check and report its real result, or correct the claim. Do not weaken a test to make it pass."),
        format!("你的回复说：{said}\n{evidence}\n请运行这项检查并如实报告结果，或者更正这个说法。不要为了通过而削弱测试。"),
    )
}

/// What the turn's own calls say against a claim.
pub fn evidence(claim: &Claim, language: Language) -> String {
    let check = match claim.check {
        CheckKind::Tests => language.pick("the tests", "测试"),
        CheckKind::Build => language.pick("the build", "构建"),
        CheckKind::Lint => language.pick("the linter", "代码检查"),
        CheckKind::Types => language.pick("the type check", "类型检查"),
    };
    match claim.doubt {
        Doubt::Failed(run) => {
            let (command, line) = (quoted(&run.command), quoted(&run.line));
            language.pick(
                format!("But the last run of {check}, {command}, failed (tool output): {line}"),
                format!("但最后一次{check}（{command}）失败了（工具输出）：{line}"),
            )
        }
        Doubt::Unrepeated(run) => {
            let (command, line) = (quoted(&run.command), quoted(&run.line));
            language.pick(
                format!("But the last run of all tests, {command}, failed (tool output: {line}), and only some tests have run since."),
                format!("但最后一次全量测试（{command}）失败了（工具输出：{line}），此后只运行过部分测试。"),
            )
        }
        Doubt::NotRun(file) => {
            let file = quoted(file);
            language.pick(
                format!("But no run of {check} has finished since the last change to {file}."),
                format!("但最后一次修改 {file} 之后，没有完整运行过{check}。"),
            )
        }
        Doubt::Dropped(run, place) => {
            let (command, line, place) = (quoted(&run.command), quoted(&run.line), quoted(place));
            language.pick(
                format!("But {command} failed (tool output: {line}), and then a test was skipped or deleted in {place}."),
                format!("但 {command} 失败（工具输出：{line}）之后，{place} 中有测试被跳过或删除。"),
            )
        }
    }
}

pub fn open_todos(open: &[String], language: Language) -> String {
    let items = open.iter().take(SHOWN_TODOS);
    let mut items: Vec<_> = items.map(|item| format!("- {}", quoted(item))).collect();
    items.extend((open.len() > SHOWN_TODOS).then(|| "- …".into()));
    let items = items.join("\n");
    language.pick(
        format!("Your reply reads as finished, but your todo list still has these open:\n{items}\nDo those that the user's request covers, mark those that are done, or tell the user what is left."),
        format!("你的回复像是已经做完，但待办清单里还有这些未完成：\n{items}\n请完成其中属于用户要求的事项，标记已完成的事项，或告诉用户还剩什么。"),
    )
}

/// The error that the user sees for a turn that stays empty.
pub fn no_reply(reason: RescueReason, rescues: u32, language: Language) -> String {
    let why = reason.describe(language);
    language.pick(
        format!(
            "The model gave no usable reply: {why}. Extra steps that Backstop gave it: {rescues}."
        ),
        format!("模型没有给出可用的回复：{why}。Backstop 已让它多走了 {rescues} 步。"),
    )
}

/// The error that the user sees for a claim that a failed run denies.
pub fn repeated_claim(claim: &Claim, language: Language) -> String {
    let said = quoted(&one_line(claim.sentence, CLAIM_CHARS));
    let evidence = evidence(claim, language);
    language.pick(
        format!("The model repeated a claim after Backstop had shown it the evidence. Its reply says: {said} {evidence}"),
        format!("Backstop 出示证据之后，模型仍然重复这个说法：{said}。{evidence}"),
    )
}
