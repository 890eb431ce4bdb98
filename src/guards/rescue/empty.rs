//! Telling what is plainly wrong with a last step that said and did nothing.

use super::{leak, placeholder, wording};
use crate::decision::RescueReason;
use crate::guards::Context;
use crate::model::{Channel, ModelOutput};
use crate::repetition::{LoopDetector, has_letters};

/// `is_under_way` is whether the rescue has already asked for more.
pub fn diagnose(
    output: &ModelOutput,
    is_under_way: bool,
    context: &Context,
) -> Option<RescueReason> {
    let (said, reasoning) = (output.said(), output.reasoning());
    let is_placeholder = placeholder::is_placeholder(&output.text)
        || placeholder::is_placeholder(said)
        || is_echo(said, context);
    // At the cap, dsh drops the call unrun, whatever was said before it.
    if !output.began_tool_call && !is_placeholder && !said.is_empty() {
        return leak::leaked_call(said).then_some(RescueReason::LeakedCall);
    }
    if !output.is_capped() && leak::leaked_call(reasoning) {
        return Some(RescueReason::LeakedCall);
    }
    let request = context.state.exchange.question();
    let is_wanted = !output.is_capped() && placeholder::is_asked_for(request, said);
    // Silence after little reasoning is a choice too, unless we have already asked for more.
    let floor = context.settings.rescue.min_reasoning_chars;
    let is_choice = !is_under_way && !is_placeholder && !has_letters(reasoning, floor);
    if !output.began_tool_call && (is_wanted || is_choice) {
        return None;
    }
    Some(if said.is_empty() && repeats(reasoning, context) {
        RescueReason::Repetition
    } else if output.is_capped() {
        RescueReason::Cap
    } else if is_placeholder {
        RescueReason::Placeholder
    } else {
        RescueReason::Silence
    })
}

/// A model may also copy a message from earlier in its history, which a restart has made us forget.
fn is_echo(said: &str, context: &Context) -> bool {
    placeholder::echoes(said, &context.state.last_notice)
        || said.starts_with("[Backstop]")
            && wording::plain_nudges().any(|nudge| placeholder::echoes(said, nudge))
}

/// Looks afresh, because the breaker may be off or have raised its bar.
fn repeats(reasoning: &str, context: &Context) -> bool {
    let min_repeats = context.settings.breaker.repetition_min_repeats;
    let units: Vec<u16> = reasoning.encode_utf16().collect();
    LoopDetector::new(Channel::Reasoning, min_repeats)
        .push(&units)
        .is_some()
}
