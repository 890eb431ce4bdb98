//! The three questions, and how their answers are read from a reply.

use std::sync::LazyLock;

use regex::Regex;

use crate::language::Language;
use crate::text::head;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Blocker,
    RuledOut,
    /// Stands in for `RuledOut`.
    Hypothesis,
    BestPath,
}

use Question::{BestPath, Blocker, Hypothesis, RuledOut};

/// In the order of the groups in `LABEL`.
const QUESTIONS: [Question; 4] = [Blocker, RuledOut, Hypothesis, BestPath];

impl Question {
    pub fn label(self, language: Language) -> &'static str {
        match self {
            Blocker => language.pick("blocker", "卡点"),
            RuledOut => language.pick("ruled_out", "排除"),
            Hypothesis => language.pick("hypothesis", "假设"),
            BestPath => language.pick("best_path", "性价比"),
        }
    }

    pub fn prompt(self, language: Language) -> &'static str {
        match self {
            Blocker => language.pick(
                "is this blocker still the most important problem, and why?",
                "这个卡点还是当前最重要的问题吗？为什么？",
            ),
            RuledOut => language.pick(
                "what did the last negative result actually rule out?",
                "上一次失败的结果究竟排除了什么？",
            ),
            Hypothesis => language.pick(
                "a guess that one test could prove wrong",
                "一个做一次实验就能证伪的猜想",
            ),
            BestPath => language.pick(
                "which path is the best value now, not necessarily the cheapest?",
                "现在走哪条路性价比最高？不一定是最省事的那条",
            ),
        }
    }
}

/// A label, a gloss in brackets, closing markdown, then a separator or the end of a heading.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?xm)
        (?: ((?:当前|當前)?卡[点點] | (?i-u:blocker))
          | (已?排除(?:[项項]|了(?:什[么麼])?)? | (?i-u:ruled\\?[-_\x20]?out))
          | (假[设設] | (?i-u:hypothesis))
          | (性[价價]比(?:最高)?的?(?:路[径徑线線]?|方案|做法)? | (?i-u:best(?:[-_\x20]value)?\\?[-_\x20]?path)) )
        [*_`"】\]\x20\t\u{3000}]*
        (?: [(（] [^)）\n]{0,24} [)）] [*_`\x20]* )?
        (?<separator> [=＝:：|] | \r?$ )"#,
    )
    .expect("valid pattern")
});

/// Ways of saying nothing, as `bare` leaves them.
const NOTHING: &str = "none no nothing nothingyet noneyet nothingsofar nothingwasruledout na nil null \
    tbd todo unknown unsure notsure noidea idk idontknow xxx answer youranswer sameasabove seeabove \
    无 無 没 沒 没有 沒有 暂无 暫無 还没有 還沒有 什么都没有 没有排除 什么都没排除 不知道 不清楚 \
    不确定 不確定 未知 略 待定 同上 空 你的回答";

/// An answer shows within this many characters that it is one.
const ANSWER_CHARS: usize = 200;

/// Which questions have been answered so far, over any number of messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Answers([bool; QUESTIONS.len()]);

impl Answers {
    pub fn read(&mut self, reply: &str) {
        let mut labels = LABEL.captures_iter(reply).filter_map(|found| {
            let (whole, separator) = (found.get(0)?, found.name("separator")?);
            let question =
                QUESTIONS[(1..=QUESTIONS.len()).position(|group| found.get(group).is_some())?];
            is_label(&reply[..whole.start()], separator.as_str()).then(|| (question, whole.range()))
        });
        let mut next = labels.next();
        while let Some((question, label)) = next {
            next = labels.next();
            let end = next
                .as_ref()
                .map_or(reply.len(), |(_, following)| following.start);
            self.0[question as usize] |=
                is_answer(question, &reply[label.clone()], &reply[label.end..end]);
        }
    }

    pub fn missing(self) -> Vec<Question> {
        let has = |question: Question| self.0[question as usize];
        [Blocker, RuledOut, BestPath]
            .into_iter()
            .filter(|&question| !(has(question) || question == RuledOut && has(Hypothesis)))
            .collect()
    }
}

/// Without `=` or a colon, the word has to be a whole heading or table cell.
fn is_label(before: &str, separator: &str) -> bool {
    let mut line = before.chars().rev().take_while(|&c| c != '\n');
    match separator {
        "=" | "＝" | ":" | "：" => !line.next().is_some_and(|c| c.is_ascii_alphabetic()),
        _ => !line
            .take_while(|&c| c != '|')
            .take(ANSWER_CHARS)
            .any(char::is_alphabetic),
    }
}

fn is_answer(question: Question, label: &str, after_label: &str) -> bool {
    // A heading may have a blank line under it. After `=` the next paragraph is other talk.
    let blank_lines = after_label
        .lines()
        .take_while(|line| line.trim().is_empty());
    if label.ends_with(['=', '＝']) && blank_lines.count() > 1 {
        return false;
    }
    // The answer may start on the next line, but an ellipsis on this one is the answer.
    let start =
        after_label.trim_start_matches(|c: char| c.is_whitespace() || "*_`\":：".contains(c));
    let value = bare(head(start, ANSWER_CHARS).lines().next().unwrap_or_default());
    // A copy of the question may leave out its last clause.
    let own_words = [Language::En, Language::Zh]
        .into_iter()
        .map(|language| question.prompt(language))
        .flat_map(|prompt| [prompt, prompt.split([',', '？']).next().unwrap_or(prompt)])
        .find_map(|copy| value.strip_prefix(&bare(copy)))
        .unwrap_or(&value);
    // What trails an answer on one line may only lead to the next one.
    let words = own_words.trim_end_matches(|c: char| c.is_numeric() || "二三".contains(c));
    let words = words.strip_suffix("and").unwrap_or(words);
    if words.is_empty() {
        return own_words.chars().count() > 2;
    }
    // "No" does answer whether the blocker is still the most important problem.
    (question == Blocker && words == "no") || !NOTHING.split(' ').any(|nothing| nothing == words)
}

/// Letters and digits only, in lower case.
fn bare(text: &str) -> String {
    text.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::guards::gate::wording::template;

    fn missing(reply: &str) -> Vec<Question> {
        let mut answers = Answers::default();
        answers.read(reply);
        answers.missing()
    }

    #[test]
    fn answers_count_however_they_are_written() {
        for reply in [
            "卡点=端口被占用 排除=不是配置问题 性价比=换一个端口",
            "卡點：連接埠被佔用；假設：舊行程還在；性價比：先查行程",
            "卡点＝是，已排除＝权限问题，性价比＝读日志",
            "当前卡点：端口\n排除了什么：配置\n性价比最高的路径：查进程",
            "Blocker: the port\nRuled out: a bad command\nBest-value path: ask",
            "blocker=no ruled_out=the cache best_path=skip it",
            "1. **Blocker**: yes, the build\r\n2. **Ruled out:** a typo\r\n3. `best_path` = read the log",
            "- best\\_path: bisect\n- hypothesis: the lock is stale\n- BLOCKER: 404",
            "### Blocker\n\nThe port.\n\n### Ruled-out\nDNS.\n\n### Best path\nAsk.",
            "| blocker | the port |\n| ruled_out | DNS |\n| best_path | ask |",
            "**卡点（blocker）：**\n- 端口\n\n**排除（ruled_out）：**\n- 配置\n\n【性价比】：换端口",
            r#"{"blocker": "the port", "ruled_out": "DNS", "best_path": "ask"}"#,
            "blocker=<the port> ruled_out=none hypothesis=<a stale lock> best_path=<ask>",
            "blocker=<is this blocker still the most important problem, and why?> Yes.\nruled_out=DNS\nbest_path=ask",
        ] {
            assert_eq!(missing(reply), [], "{reply}");
        }
    }

    #[test]
    fn empty_answers_and_mere_mentions_do_not_count() {
        for reply in [
            "卡点=… 排除=… 性价比=…",
            "卡点=无 排除=没有。 性价比=不知道",
            "blocker=none, ruled_out=N/A, best_path=...\n\nLet me run it again.",
            "1. blocker= 2. ruled_out= 3. best_path=",
            "1. blocker: none 2. ruled_out: nothing 3. best_path: TBD",
            "**blocker:**\n**ruled_out:**\n**best_path:**",
            "blocker=<your answer>\nruled_out=<your answer>\nbest_path=<your answer>",
            "I found the blocker\nand what I ruled out\nleaves the best path\nas it was.",
            "adblocker=on",
            "blocker=none, ruled_out=none, and best_path=\n\nLet me run it again.",
            "一、卡点：无 二、已排除：无 三、性价比：无",
            "blocker=<is this blocker still the most important problem?>\n性价比=现在走哪条路性价比最高？",
        ] {
            assert_eq!(missing(reply), [Blocker, RuledOut, BestPath], "{reply}");
        }
    }

    #[test]
    fn a_copy_of_the_template_does_not_count() {
        let all = Answers::default().missing();
        for language in [Language::En, Language::Zh] {
            assert_eq!(missing(&template(&all, language)), all);
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn exactly_the_questions_left_out_are_missing(
            given in prop::sample::subsequence(vec![Blocker, RuledOut, BestPath], 0..=3).prop_shuffle(),
            language in prop::sample::select(vec![Language::En, Language::Zh]),
            bullet in "(|- |1\\. |> |## )", bold in "(|\\*\\*|`)", separator in " ?[=＝:：] ?",
            answer in "(端口|port) [a-z好😀 ]{0,20}", between in "( |；|\n|\r\n\r\n)",
        ) {
            let lines: Vec<_> = given.iter()
                .map(|question| format!("{bullet}{bold}{}{bold}{separator}{answer}", question.label(language)))
                .collect();
            let mut expected = Answers::default().missing();
            expected.retain(|question| !given.contains(question));
            prop_assert_eq!(missing(&lines.join(&between)), expected);
        }

        #[test]
        fn no_talk_around_the_answers_hides_one(talk in "(blocker|排除|[=：|(\n]|\\PC){0,40}") {
            let answers = "blocker=the port\nruled_out=DNS\nbest_path=ask";
            prop_assert_eq!(missing(&format!("{talk}\n{answers}\n{talk}")), []);
        }
    }
}
