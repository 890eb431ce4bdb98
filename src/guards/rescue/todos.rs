//! Picking out replies that read as finished, for a turn whose todo list is not.

use std::sync::LazyLock;

use regex::Regex;

use super::prose::{folded, own_sentences};
use super::unfinished::announces_action;
use crate::pattern::pattern;

/// A question this near the end is what the reply ends on, with its options after it.
const CLOSING_SENTENCES: usize = 6;

/// The reply says that something is left, or that the next move is the user's.
static SAYS_MORE_IS_LEFT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?: remain(?:s|ing|der)? | outstanding | pending | unfinished | incomplete | yet | so\ far | for\ now | in\ progress
              | (?:is|are)\ open | (?:don't|do\ not)\ have | (?:is|are|'s|have|has|i|i've|items?|steps?|tasks?|work)\ left | left\ (?:to|for|out|undone|open) | still | the\ rest
              | to-?do: | to\ do | next\ (?:steps?|up) | up\ next | follow-ups? | later | skipp(?:ed|ing) | deferr?[a-z]* | postponed
              | block(?:ed|er|s\ me) | stopp(?:ed|ing) | paus(?:ed|ing) | cannot | unable | failed | no\ longer\ need[a-z]* | unnecessary
              | (?:not|n't)\ (?:been\ )?(?:done|started|finished|needed|necessary) | out\ of\ scope | wait(?:ing)?\ (?:for|on) | awaiting
              | (?:once|when|after|until|before)\ you | (?:need|for|with)\ your | you(?:'ll|\ will)?\ (?:need|have)\ to
              | please\ (?:confirm|review|approve|choose|provide|send|run) | let\ me\ know\ (?:which|when|whether|how|what) | tell\ me
              | say\ the\ word | (?:to|i'll|i\ can)\ (?:continue|proceed|go\ on|start) | (?:here\ is|here's)\ (?:the|my|a)\ plan )\b
        | \b(?:have|has|did|could|can|was)(?:n't|'t|\ not)\b | \bnext: | \[\ \]
        | 剩[下余餘] | [还還][剩差有需要没沒未] | 其[余餘] | 尚[未需有] | [未没沒]有?(?:完成|做|[开開]始|[处處]理|[执執]行|[实實][现現]|改|[动動]) | 待[办辦处處完确確定做]
        | [暂暫][时時不未停缓緩] | 先(?:不|到|停) | 跳[过過] | [后後][续續] | 稍[后後] | 下一步 | 接下[来來] | 留[给給到待] | [无無]法 | 卡在 | 受阻 | 失[败敗] | 不再?需要 | [无無]需
        | [进進]行中 | 等[你您待] | 需要[你您] | [请請](?:[确確][认認]|提供|[选選]|[审審]|先|手[动動]) | [确確][认認][后後] | [计計][划劃]如下 | 目前(?:只|已?完成)",
    )
});

/// Words of the above that say the opposite.
static NOTHING_IS_LEFT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:nothing|no)\ (?:[a-z]+\ ){0,2}(?:left(?:\ to\ do)?|remain[a-z]*|outstanding|pending|to\ do) | \b(?:0|no\ longer)\ failed | \bstill\ (?:pass|work)
        | (?:[没沒]有|[无無])(?:剩[下余餘]|待[办辦]|未完成|失[败敗]) | 如果?[还還][有需] | 不再失[败敗] | [无無]需(?:[额額]外|任何|手[动動])",
    )
});

/// A count of what is done, as in "1 of 3 done".
static SHARE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b([0-9]{1,2})(?:/|\ of\ (?:the\ )?)([0-9]{1,2})\b"));

pub fn reads_as_finished(reply: &str) -> bool {
    let sentences: Vec<_> = own_sentences(reply).map(folded).collect();
    let asks = |sentence: &String| {
        let end = sentence.trim_end_matches(['*', '_', ')', '。', ' ']);
        end.ends_with(['?', '吗', '嗎', '呢']) || end.contains("? ") || end.contains('？')
    };
    let tells = |s: &String| {
        SAYS_MORE_IS_LEFT.is_match(&NOTHING_IS_LEFT.replace_all(s, ""))
            || SHARE.captures_iter(s).any(|share| share[1] != share[2])
    };
    !sentences.iter().rev().take(CLOSING_SENTENCES).any(asks)
        && !sentences.iter().any(tells)
        && !announces_action(reply)
}

#[cfg(test)]
mod tests {
    use super::reads_as_finished;

    fn check(expected: bool, replies: &[&str]) {
        let wrong = replies.iter().filter(|r| reads_as_finished(r) != expected);
        assert_eq!(wrong.collect::<Vec<_>>(), [&""; 0]);
    }

    #[test]
    fn a_reply_that_names_nothing_as_left_reads_as_finished() {
        let replies = [
            "The column is renamed.",
            "All done! Let me know if you need anything else.",
            "Everything is in place, and nothing is left to do.",
            "I moved the menu to the left sidebar. The tests still pass.",
            "Done:\n```js\nconst next = ready ? a : b // still needed?\n```",
            "字段已经重命名。",
            "3/3 done.",
            "导出不再失败，无需额外配置。",
            "全部完成，没有剩余任务。",
            "改好了。如果还有问题，随时告诉我。",
        ];
        check(true, &replies);
    }

    #[test]
    fn a_reply_that_asks_or_says_what_is_left_does_not() {
        let replies = [
            "The column is renamed. Shall I go on?",
            "Which database is it?\n1. MySQL\n2. Postgres",
            "Renamed. The queries and the fixtures remain.",
            "Renamed. I haven't touched the queries.",
            "Renamed. Still to do: the queries.",
            "That is step one; I stopped there, as you asked.",
            "I can't regenerate the fixtures without the password.",
            "The fixtures turned out to be unnecessary.",
            "Please review the schema first.",
            "Here is the plan:\n1. Rename\n2. Update",
            "Renamed. Now I'll update the queries.",
            "字段已重命名，要继续吗",
            "字段已重命名，还剩查询和夹具。",
            "查询尚未更新。",
            "夹具需要数据库密码，我无法生成。",
            "第一项做完了，其余两项等你确认。",
            "夹具暂时不改。",
            "已完成 1/3。",
            "Step 1 is done; steps 2 and 3 are open.",
        ];
        check(false, &replies);
    }
}
