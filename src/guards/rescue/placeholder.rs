//! Text that stands where a reply should be, and is none.

use std::sync::LazyLock;

use regex::Regex;

use super::prose::folded;
use crate::pattern::pattern;
use crate::text::tail;

/// No placeholder and no message of ours is longer than this.
const PLACEHOLDER_BYTES: usize = 8 << 10;
/// A request for silence stands in its last words.
const REQUEST_CHARS: usize = 400;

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

/// U+FFFC stands where the request has the words of the reply.
static ASKS_FOR_SILENCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:(?:do\ not|don't|no\ need\ to)\ (?:answer|reply|respond|say\ anything)|no\ (?:reply|answer|response)\ (?:is\ )?needed)
          (?:\ to\ this(?:\ message)?)?\ ?(?:$|[.,;!])
        | (?:\b(?:reply|answer|say|print|output|with|exactly|only|just)|回[复覆答]|[输輸]出)[\ :：\x22'`“「]*(?:\x{fffc}|nothing(?:$|[.,;!]))
        | (?:不要|不用|不必|[无無]需|[别別]|勿)(?:回[复覆答]?|[说說][话話])我?了?(?:$|[。，！,.!])",
    )
});

/// Whether `text`, all that a step sent as its reply, only fills the place of one.
pub fn is_placeholder(text: &str) -> bool {
    let text = text.trim();
    text.len() <= PLACEHOLDER_BYTES && PLACEHOLDER.is_match(&text.to_ascii_lowercase())
}

/// Whether `said` is `message` again, or the greater part of it, and nothing else.
pub fn echoes(said: &str, message: &str) -> bool {
    let letters = |text: &str| -> String {
        let letters = text.chars().filter(|c| c.is_alphanumeric());
        letters.flat_map(char::to_lowercase).collect()
    };
    if message.is_empty() || said.len() > PLACEHOLDER_BYTES {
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

/// Whether `request` tells the model to say nothing, or to answer with the very words that it `said`.
pub fn is_asked_for(request: &str, said: &str) -> bool {
    let (request, said) = (folded(tail(request, REQUEST_CHARS)), folded(said));
    ASKS_FOR_SILENCE.is_match(&request)
        || !said.is_empty() && ASKS_FOR_SILENCE.is_match(&request.replace(&said, "\u{fffc}"))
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
        assert!(is_asked_for("The port is 8081. Don’t reply.", ""));
        assert!(is_asked_for("记住端口是 8081，不用回复。", ""));
        assert!(!is_asked_for("Do not answer in English.", ""));
        assert!(!is_asked_for("不要回答得太长。", ""));
        assert!(is_asked_for("Reply with \"...\" and no more.", "..."));
        assert!(!is_asked_for("It hangs... Why do I get (empty)?", "..."));
    }
}
