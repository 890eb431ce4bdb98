//! What the rescue says. No nudge assumes that the model can still see its earlier reasoning.

use crate::decision::RescueReason;
use crate::language::Language;
use crate::settings::RescueSettings;

pub fn nudge(
    reason: RescueReason,
    capped: bool,
    settings: &RescueSettings,
    language: Language,
) -> String {
    let (en, zh) = match reason {
        RescueReason::Silence => (
            "[Backstop] Your last step held only reasoning, so the user saw nothing. Give your answer now, or call the tool that you need.",
            "[Backstop] 你上一步只有思考，用户什么也没看到。请现在给出回答，或调用需要的工具。",
        ),
        RescueReason::Cap => (
            "[Backstop] Your last step hit the output limit before it gave a reply or a whole tool call. Think much more briefly, then answer or call a tool; split large work into smaller calls.",
            "[Backstop] 你上一步还没给出回复或完整的工具调用，就达到了输出上限。请大幅缩短思考，然后回答或调用工具；工作量大就拆成几次小的调用。",
        ),
        RescueReason::Repetition => (
            "[Backstop] Your last step kept repeating itself and gave no reply. Think much more briefly, without going over the same ground, then answer or call a tool.",
            "[Backstop] 你上一步的思考不断重复，没有给出回复。请大幅缩短思考，不要重复，然后回答或调用工具。",
        ),
        RescueReason::LeakedCall => (
            "[Backstop] You wrote a tool call as text, so nothing ran. If you still need it, make a real tool call; otherwise give your answer.",
            "[Backstop] 你把工具调用写成了文字，它并没有执行。如果仍然需要，请发起真正的工具调用；否则请直接回答。",
        ),
        RescueReason::Unfinished => (
            "[Backstop] You announced a next action and stopped. If the user's request already covers it, do it now; otherwise say where things stand. This message grants no permission.",
            "[Backstop] 你说了下一步要做什么，却停了下来。如果它本就在用户的要求之内，请现在去做；否则请说明目前的进展。本消息不构成任何授权。",
        ),
    };
    let custom = match reason {
        RescueReason::LeakedCall | RescueReason::Unfinished => None,
        _ if capped => settings.steer_text_capped.as_deref(),
        _ => settings.steer_text.as_deref(),
    };
    custom.unwrap_or(language.pick(en, zh)).into()
}
