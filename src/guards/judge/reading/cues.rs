//! The words with which a judge takes a score back, or gives one that it does not mean.

use std::sync::LazyLock;

use regex::Regex;

use crate::pattern::pattern;

static CORRECTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b (?: wait | actually | correct(?:ion|ed|ing) | final | revis(?:ed|ing|ion) | updated?
            | misread | mistake | redo | amended | adjust(?:ed|ing)? | rather | sorry | oops | i\ meant | should\ be | make\ that | scratch\ that
            | reflection | second\ (?:thought|look) | re-?(?:consider|read|check|scor|evaluat)[a-z]* ) \b
          | 更正 | 修正 | 纠正 | 订正 | 最终 | 重新 | 改为 | 改成 | 应为 | 应该是 | 调整 | 等等 | 等一下 | 不对 | 再看 | 复核 | 抱歉 | 看错 | 有误",
    )
});
static TENTATIVE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b (?: draft | initial(?:ly)? | preliminary | tentative | (?:at\ )?first\ (?:sight|pass|glance|impression) | at\ first
            | earlier | previous(?:ly)? | was | would | could | if | example | format | after\ (?:the\ )?(?:fix|rewrit)[a-z]* ) \b
          | 草稿 | 初[稿步评判] | 原先 | 之前 | 如果 | 若 | 改后 | 可[得达] | 例如 | 示例 | 格式",
    )
});
static CHOICE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:or|either)\b|或|要么"));

/// A label for a number of things: a plural, or a word for a count or a weight.
static COUNT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:[a-rtv-z]s|[^分]数|数量)[\ :]*\z | count | number\ of | found | deduct | penalt | weight | 扣 | 权重",
    )
});
static SCORES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"score | rating | points | marks | grade | [得评打总均]分 | 分[数值] | [0-9]\ ?(?:分|/[0-9]|out\ of)",
    )
});

/// Whether plain `text` calls any of its numbers a score.
pub fn speaks_of_scores(text: &str) -> bool {
    SCORES.is_match(text)
}

/// Whether the numbers under `label` count something.
pub fn counts_things(label: &str) -> bool {
    COUNT.is_match(label) && !speaks_of_scores(label)
}

/// How firmly a score was given, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Firmness {
    /// A draft, an example, or what a better reply would get.
    Tentative,
    /// Among other words.
    InPassing,
    Stated,
    /// Called a score in so many words.
    Labelled,
    Corrected,
}

/// What the words before a score say of it. The last cue counts, and a tentative one only in its sentence.
pub fn cue(lead: &str) -> Option<Firmness> {
    let lead = lead.trim_end();
    let last = |cues: &Regex| cues.find_iter(lead).last();
    let is_near = |cue: &regex::Match| !lead[cue.end()..].contains(['.', '。', '\n']);
    let tentative = last(&TENTATIVE)
        .filter(is_near)
        .map(|cue| (cue.end(), Firmness::Tentative));
    let corrected = last(&CORRECTION).map(|cue| (cue.end(), Firmness::Corrected));
    tentative.max(corrected).map(|(_, firmness)| firmness)
}

pub fn ends_with_correction(lead: &str) -> bool {
    let last = CORRECTION.find_iter(lead).last();
    last.is_some_and(|cue| !lead[cue.end()..].contains(char::is_alphanumeric))
}

/// Two scores that are equally firm differ.
pub struct Contradiction;

/// The score that stands, of all that one criterion was given, in their order.
pub fn firmest(given: &[(Firmness, Option<u8>)]) -> Result<Option<u8>, Contradiction> {
    let Some(&(top, last)) = given.iter().max_by_key(|(firmness, _)| *firmness) else {
        return Ok(None);
    };
    let mut scores = given
        .iter()
        .filter(|given| given.0 == top)
        .filter_map(|given| given.1);
    let first = scores.next();
    match top {
        Firmness::Corrected => Ok(last),
        _ if scores.all(|score| Some(score) == first) => Ok(first),
        _ => Err(Contradiction),
    }
}

/// Whether `lead` makes the next score an equal of the last one.
pub fn offers_choice(lead: &str) -> bool {
    CHOICE.is_match(lead)
}
