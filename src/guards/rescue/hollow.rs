//! Text that stands where a reply should be, and is none.

use std::sync::LazyLock;

use regex::Regex;

use super::prose::folded;
use crate::pattern::pattern;
use crate::text::tail;

/// No placeholder and no message of ours is longer than this.
const HOLLOW_BYTES: usize = 8 << 10;
/// A request for silence stands in its last words.
const REQUEST_CHARS: usize = 400;
/// The words before what a reply is to be.
#[rustfmt::skip]
const ORDERS: &[&str] = &[
    "reply", "answer", "say", "print", "output", "with", "exactly", "only", "just", "回复", "回答", "输出",
];

/// Dots, template tokens, and what relays put in place of empty content. A bare "None" or "空" may
/// be an answer, so one word counts only in brackets.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\A(?: [.。…·⋯*_`\x20\t\r\n\x{a0}\x{200b}-\x{200d}\x{2060}\x{3000}\x{feff}]
              | </?(?:think(?:ing)?|answer|response|empty)\ ?/?> | </s> | <[|｜][a-z_▁]{1,30}[|｜]>
              | [(\[<{（【]\ ?(?: (?:empty|no|blank)[\ _](?:content|response|reply|message|text|output)(?:\ [a-z]+)? | empty | blank | silence
                              | 空 | 空白 | (?:空|[无無]|[没沒]有)(?:[内內]容|回[复覆]|消息|[响響][应應]|[输輸]出) )\.?\ ?[)\]>}）】]
              | empty\ (?:content|response) )+\z",
    )
});

static ASKS_FOR_SILENCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:(?:do\ not|don't|no\ need\ to)\ (?:answer|reply|respond|say\ anything)|no\ (?:reply|answer|response)\ (?:is\ )?needed|say\ nothing)
          (?:\ to\ this(?:\ message)?)?\ ?(?:$|[.,;!])
        | (?:不要|不用|不必|[无無]需|[别別]|勿)(?:回[复覆答]?|[说說][话話])我?了?(?:$|[。，！,.!])",
    )
});

/// Whether `text`, all that a step sent as its reply, only fills the place of one.
pub fn is_placeholder(text: &str) -> bool {
    let text = text.trim();
    text.len() <= HOLLOW_BYTES && PLACEHOLDER.is_match(&folded(text))
}

/// Whether `said` is `message` again, or the greater part of it, and nothing else.
pub fn echoes(said: &str, message: &str) -> bool {
    let letters = |text: &str| -> String {
        let letters = text.chars().filter(|c| c.is_alphanumeric());
        letters.flat_map(char::to_lowercase).collect()
    };
    if said.len() > HOLLOW_BYTES {
        return false;
    }
    let is_signed = said.starts_with("[Backstop]");
    // A weak model garbles its copy, and adds no word of its own to it.
    let copied = letters(message);
    if is_signed
        && said
            .split_whitespace()
            .all(|word| copied.contains(&letters(word)))
    {
        return true;
    }
    let (said, message) = (letters(said), copied);
    !said.is_empty() && message.contains(&said) && (is_signed || 2 * said.len() > message.len())
}

pub fn asks_for_silence(request: &str) -> bool {
    ASKS_FOR_SILENCE.is_match(&folded(tail(request, REQUEST_CHARS)))
}

/// Whether `request` tells the model to answer with these very words.
pub fn asks_for(request: &str, words: &str) -> bool {
    let request = folded(tail(request, REQUEST_CHARS));
    let ends_in_order = |(at, _)| {
        let before = request[..at].trim_end_matches([' ', ':', '：', '"', '\'', '`', '“', '「']);
        ORDERS.iter().any(|order| before.ends_with(order))
    };
    !words.is_empty() && request.match_indices(&folded(words)).any(ends_in_order)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_is_no_reply() {
        for text in [
            "(empty content)",
            "[No response]",
            "*(empty)*",
            "（无内容）",
            "...",
            "……",
            "\u{200b}",
            "<think>",
            "<answer></answer>",
            "</think>\n",
            "<think>\n\n</think>...",
            "<｜end▁of▁sentence｜>",
        ] {
            assert!(is_placeholder(text), "{text}");
        }
    }

    #[test]
    fn a_short_answer_is_a_reply() {
        for text in [
            "",
            "0",
            "No.",
            "None",
            "null",
            "[]",
            "{}",
            "空",
            "好",
            "👍",
            "?",
            "-1",
            "Empty.",
            "No content",
            "<br>",
            "... and done",
        ] {
            assert!(!is_placeholder(text), "{text}");
        }
    }

    #[test]
    fn an_echo_adds_nothing_to_the_message() {
        let message = "[Backstop] The user saw nothing. Give your answer now: port 80.";
        for (said, expected) in [
            (message, true),
            ("> The user saw nothing. Give your answer now", true),
            ("[Backstop] The user saw nothing.", true),
            ("Port 80.", false),
            (
                "[Backstop] The user saw nothing. The user saw nothing.",
                true,
            ),
            ("[Backstop] The user saw nothing. Sorry: it is 8081.", false),
        ] {
            assert_eq!(echoes(said, message), expected, "{said}");
        }
    }

    #[test]
    fn only_a_plain_request_for_silence_is_one() {
        assert!(asks_for_silence("The port is 8081. Don’t reply."));
        assert!(asks_for_silence("记住端口是 8081，不用回复。"));
        assert!(!asks_for_silence("Do not answer in English."));
        assert!(!asks_for_silence("不要回答得太长。"));
        assert!(asks_for("Reply with \"...\" and no more.", "..."));
        assert!(!asks_for("It hangs... Why do I get (empty)?", "..."));
    }
}
