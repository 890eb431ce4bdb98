//! What a model call used, also when its provider does not say.

use crate::decision::Cost;
use crate::model::{Answer, Finish};

/// DeepSeek's rule of thumb: 0.3 tokens for an English character, and 0.6 for a Chinese one.
pub fn estimate(text: &str) -> u32 {
    let tenths = text.chars().map(|c| if c.is_ascii() { 3_u64 } else { 6 });
    tenths.sum::<u64>().div_ceil(10) as u32
}

/// Adds one call to `cost`. The count comes at the end of a stream, so one that is cut short has none,
/// but is paid for. A call that failed before any output is not.
pub fn count(cost: &mut Cost, answer: &Answer, prompt_tokens: u32) {
    let written = estimate(&answer.text) + estimate(&answer.reasoning);
    let was_refused = answer.finish == Finish::Error && written == 0;
    let read = if was_refused { 0 } else { prompt_tokens };
    cost.tokens.cached = cost.tokens.cached.saturating_add(answer.tokens.cached);
    for (total, reported, estimated) in [
        (&mut cost.tokens.input, answer.tokens.input, read),
        (&mut cost.tokens.output, answer.tokens.output, written),
    ] {
        cost.estimated |= reported == 0 && estimated > 0;
        *total = total.saturating_add(if reported > 0 { reported } else { estimated });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Tokens;
    use crate::testing::{answered, failed};

    #[test]
    fn only_what_was_paid_for_and_not_reported_is_estimated() {
        let tokens = Tokens {
            input: 90,
            cached: 0,
            output: 7,
        };
        let reported = Answer {
            tokens,
            ..answered("verdict=stuck", Finish::Stop)
        };
        for (answer, expected) in [
            (reported, (90, 7, false)),
            (failed("AUTH", Some(401), "no key"), (0, 0, false)),
            (answered("", Finish::Aborted), (100, 0, true)),
            (answered(&"a".repeat(100), Finish::Error), (100, 30, true)),
            (answered(&"字".repeat(100), Finish::Stop), (100, 60, true)),
        ] {
            let mut cost = Cost::default();
            count(&mut cost, &answer, 100);
            assert_eq!(
                (cost.tokens.input, cost.tokens.output, cost.estimated),
                expected
            );
        }
    }
}
