//! The filter for a reply that announces an action and then stops.

use std::sync::LazyLock;

use regex::Regex;

use super::prose::{END_CHARS, folded, has, is_question, sentences};
use crate::markdown::{self, Part};
use crate::pattern::pattern;
use crate::text::tail;

/// The agent may be saying what it is about to do. A Chinese clause that opens so and tells no result counts.
static INTENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?<unless> ^[a-z]+thing\b | let\ me\ (?:summar|recap|explain) | (?:^|，)(?: 我来[总總][结結] | 下面是 | 先前 | (?:接下[来來]|下一步)(?:[你您]|可以|建[议議]) ) )
        | \b(?: let\ me | let's | (?:i|we)(?:'ll|\ will) | (?:i'm|i\ am|we're)\ (?:now\ )?(?:about\ to|[a-z]+ing)
              | (?:i|we)\ (?:[a-z]+\ )?(?:need\ to|have\ to|must) | next\ step\ is )\b
        | ^(?: (?:need|time|going|on)\ to | now,?\ (?:i|to|for)\b | (?:now|next|ok|okay),?\ [a-z]+ing | next, | [a-z]+ing\ .*\ (?:now|next)\W*$ )
        | (?:^|[，,；：]) (?:那|好的?|所以)?
          (?: [让讓待]我 | 我[们們][来來先] | 我(?:[这這]就|[来來去先再将將会會要得]|打算|需要|[现現]在|[马馬]上|接|分|逐) | [现現]在(?:我|[开開]始|[来來去把进進运運执執修验驗检檢需重])
            | 接[下着著] | 下一步 | 下面 | [随隨][后後] | 最[后後]一步 | [马馬]上 | [这這]?就[去先跑] | 正在 | [开開]始 | [继繼][续續] | [准準][备備] | [着著动動]手 | [换換][个個] | 先 | 去 | 得[把先] | [轮輪]到
            | (?:[进進]入)?第.{1,2}(?:步|[阶階]段)[：，是] ) [^，。了已]* (?:$|[，。…])
        | (?:[^结結]一下|看看.{0,4}|再[试試]|[试試]{2})[。…]*$",
    )
});

/// The next move is the user's: an offer, a request or a wait for approval. No step may push past that.
static HANDS_OVER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"\b(?: let\ (?:me|us)\ know | (?:tell|give|send|ping)\ me | go[\ -]ahead | green\ light | feel\ free | happy\ to | say\ the\ word
              | (?:if|once|when|whenever|after|until|unless|before)\ you | your\ (?:go|ok|decision|reply|answer|input|review)
              | approv[a-z]+ | confirmation | permission\ to | please\ (?:[^hw]|help)[a-z]* | (?:i'll|i\ will)\ (?:wait|hold|stop|pause|leave) )\b
        | (?:^|[^申邀])[请請][^求稍] | (?:告[诉訴]|[给給])我 | 需要我 | 我可以 | [随隨][时時] | 如有?需 | 的[话話] | 行不行 | 要不要 | 可不可以
        | (?:如果|若|等|待|需要)[你您] | [你您]的?(?:[确確][认認]|同意|批准|授[权權]) | (?:[确確][认認]|同意|批准)之?[后後]"#,
    )
});

/// An announcement may be followed by one sentence on why.
const CLOSING_SENTENCES: usize = 2;

/// Whether `reply` may have stopped between announcing an action and taking it.
pub fn announces_action(reply: &str) -> bool {
    let ending = tail(reply.trim_end(), END_CHARS);
    // The words before a closing command or list may announce it.
    let [with_lists, prose] = [&[Part::Fence][..], &[Part::Fence, Part::List]]
        .map(|left_out| folded(&markdown::outside(ending, left_out).join("\n")));
    let states_intent = |text: &str| {
        let line = last_lines(text).next().unwrap_or_default();
        let mut closing = sentences(line).rev().take(CLOSING_SENTENCES);
        closing.any(|sentence| has(sentence, &INTENT))
    };
    let hands_over = |text: &str| {
        let mut closing = last_lines(text).take(2).flat_map(sentences);
        closing.any(|sentence| is_question(sentence) || HANDS_OVER.is_match(sentence))
    };
    let is_dangling = ending.trim_end_matches(['*', '_']).ends_with([':', '：'])
        && with_lists.trim_end().ends_with([':', '：']);
    (is_dangling || states_intent(&prose) || with_lists != prose && states_intent(&with_lists))
        && !hands_over(&prose)
        && !hands_over(&with_lists)
}

fn last_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().rev().filter(|line| !line.trim().is_empty())
}

#[cfg(test)]
mod tests;
