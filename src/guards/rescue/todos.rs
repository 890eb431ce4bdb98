//! The filter for a reply that reads as finished, in a turn whose todo list is not.

use std::sync::LazyLock;

use regex::Regex;

use super::prose::{counts_a_part, folded, has, is_question, own_sentences};
use crate::pattern::pattern;

/// A question this near the end is what the reply ends on, with its options after it.
const CLOSING_SENTENCES: usize = 6;

/// Words which say that something is left.
static MORE_IS_LEFT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?<unless> \b(?:nothing|no)\ (?:[a-z]+\ ){0,2}(?:left|remain|pending|to\ do)[a-z\ ]* | [没沒无無]有?(?:剩[下余餘]|未完成) )
        | \b(?: remain(?:s|ing)? | pending | yet | (?:is|are)\ (?:left|open) | still\ (?:to|need|open|fail)[a-z]* | next\ steps? | skipped | stopped
              | blocked | cannot | (?:have|did|could|ca)n't | please\ (?:confirm|review|approve) )\b
        | 剩[下余餘] | [还還][剩差没沒未] | 其[余餘] | 尚未 | 未完成 | [暂暫][时時不未] | 跳[过過] | 下一步 | [无無]法 | 等[你您]",
    )
});

pub fn reads_as_finished(reply: &str) -> bool {
    let sentences = own_sentences(reply);
    let mut closing = sentences.iter().rev().take(CLOSING_SENTENCES);
    !closing.any(|sentence| is_question(sentence)) && !says_what_is_left(reply)
}

pub fn says_what_is_left(reply: &str) -> bool {
    own_sentences(reply)
        .into_iter()
        .map(folded)
        .any(|sentence| has(&sentence, &MORE_IS_LEFT) || counts_a_part(&sentence))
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
    fn an_account_in_other_words_is_left_to_the_second_opinion() {
        let replies = [
            "The fixtures turned out to be unnecessary.",
            "Here is the plan:\n1. Rename\n2. Update",
            "Renamed. Now I'll update the queries.",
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
            "Please review the schema first.",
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
