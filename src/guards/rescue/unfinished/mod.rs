//! Picking out replies that announce an action and then stop. A model confirms each candidate.

mod chinese;

use std::sync::LazyLock;

use regex::Regex;

use super::prose::{folded, sentences};
use crate::pattern::pattern;
use crate::text::tail;

/// Enough for the closing words, with a short plan or command after them.
const ENDING_CHARS: usize = 600;

/// The next move is the user's: a question, an offer, a request or a wait.
static HANDS_OVER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"\?[*_)]*(?:\ |$) | ？ | [吗嗎呢][。\ ]*$ | 行不行 | 好不好 | 可不可以 | 要不要
        | \b(?: let\ (?:me|us)\ know | (?:tell|give|send|ping)\ me | go-ahead | green\ light | feel\ free | happy\ to | say\ the\ word | up\ to\ you
              | (?:if|once|when|whenever|after|until|unless|before|should|as\ soon\ as)\ you
              | (?:would|do|can|could)\ you | (?:shall|should|may)\ i | want\ me\ to | ok(?:ay)?\ to
              | please | just\ (?:confirm|say|ask) | (?:reply|say|type)\ (?:with|["“'`]yes)
              | (?:with|for|on|need|have|get)\ your
                \ (?:approval|confirmation|permission|blessing|go|ok|okay|decision|reply|answer|input|review)
              | (?:if|once|when|upon|pending|for|needs?)\ (?:approv[a-z]+|confirmed|confirmation)
              | needs?\ permission | if\ (?:needed|wanted|desired|so|anything|that's\ ok)
              | standing\ by | awaiting | (?:i'll|i\ will)\ (?:wait|hold|stop|pause|leave) )\b
        | (?:^|[^申邀])[请請](?:[^求稍]|$) | (?:告[诉訴]|[发發传傳贴貼][给給]?)我 | 告知 | 需要我 | 我可以 | [随隨][时時]
        | (?:^|[，,。])是否 | 如有?需要? | (?:需要|同意|可以|愿意|没问题|沒問題)的[话話] | 回[复覆]\ ?["“「]
        | (?:如果|若|如|要是|只要|一旦|等|待|需要|由)[你您]
        | [你您]的?(?:确认|確認|同意|批准|授权|授權|回复|回覆|决定|決定|指示|许可|点头)
        | (?:确认|確認|同意|批准|授权|授權)(?:无误)?之?[后後] | 等待?(?:确认|確認|批准|审批|授权)"#,
    )
});

/// The agent says, in English, what it is about to do.
static INTENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?: let\ me | let's | let\ us | (?:i|we)(?:'ll|\ will|\ shall) | next\ step
              | (?:i'm|i\ am|we're|we\ are)\ (?:now\ )?(?:about\ to|[a-z]+ing)
              | (?:i|we)\ (?:now\ |still\ |also\ |just\ |first\ )?(?:(?:need|have|want)\ to|must|should) )\b
        | (?:^|[,;—]\ ?) (?: need\ to | time\ to | going\ to | on\ to | moving\ on
                           | (?:now|next|ok|okay),?\ (?:to|for|up|[a-z]+ing) )\b
        | ^(?:runn|rerunn|read|check|fix|apply|try|retry|start|proceed|continu)ing\b
        | ^(?:now|next|first),?\ (?:i\ |we\ )?(?:(?:re-?)?run|add|apply|check|create|fix|read|update|verify)\b
        | \b[a-z]+ing\ .{0,60}\ (?:now|next)[.…!\ ]*$",
    )
});

/// What looks like an intent but reports a state, advises the user, or only introduces words.
static NO_ACTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?: summari[sz]e | recap | explain | clarify | show\ you | remember | in\ mind
              | (?:should|must)\ (?:note|mention) | you\ (?:can|may|should|need) | (?:will|'ll)\ not
              | (?:is|are)\ [a-z]+ing\ (?:[a-z]+\ )?now | should\ (?:not|have|never) | we\ should
              | (?:'ll|will)\ (?:notify|ping|update\ you|let\ you\ know|keep) | future | from\ now\ on | going\ forward | next\ time
              | (?:'m|am|'re|are)\ (?:watching|monitoring|waiting|assuming|guessing) | (?:since|because|why)\ (?:i'm|we're)
              | ^[a-z]+ing\ [^,;]*\ now\ [a-z]+s )\b",
    )
});

/// Whether `reply` may have stopped between announcing an action and taking it.
pub fn announces_action(reply: &str) -> bool {
    let ending = folded(tail(reply.trim_end(), ENDING_CHARS));
    // Asking for patience hands nothing over.
    let ending = ending.replace("please hold", "").replace("please wait", "");
    let (words, has_block) = before_closing_block(&ending);
    let line = words.lines().next_back().unwrap_or_default();
    let line = line.trim_matches(['*', '_', '#', ' ']);
    let dangling = !has_block && line.ends_with([':', '：']);
    // The announcement may be followed by one sentence on why.
    let mut closing = sentences(line).rev().take(2);
    (dangling || closing.any(states_intent))
        && !HANDS_OVER.is_match(last_paragraphs(&ending, words))
}

fn states_intent(sentence: &str) -> bool {
    INTENT.is_match(sentence) && !NO_ACTION.is_match(sentence)
        || !sentence.is_ascii() && chinese::states_intent(sentence)
}

/// Leaves out a closing command or list, which the words before it may announce.
fn before_closing_block(ending: &str) -> (&str, bool) {
    let fenced = ending
        .strip_suffix("```")
        .and_then(|e| e.rsplit_once("```"));
    let mut words = fenced.map_or(ending, |(words, _)| words).trim_end();
    while let Some((before, _)) = words.rsplit_once('\n').filter(|(_, line)| is_item(line)) {
        words = before.trim_end();
    }
    let has_block = words.len() < ending.len();
    if fenced.is_none() && ending.ends_with([':', '：']) {
        return (ending, false);
    }
    (words, has_block)
}

fn is_item(line: &str) -> bool {
    let line = line.trim_start();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let numbered = unnumbered.len() < line.len() && unnumbered.starts_with(['.', ')', '、']);
    numbered || line.starts_with("- ") || line.starts_with("* ")
}

/// `ending` from the line before the last line of `words`, which may hold the question.
fn last_paragraphs<'a>(ending: &'a str, words: &str) -> &'a str {
    let earlier = words.rsplit_once('\n').map_or("", |(e, _)| e.trim_end());
    &ending[earlier.rfind('\n').unwrap_or(0)..]
}

#[cfg(test)]
mod tests;
