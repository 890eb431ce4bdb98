//! Which language a conversation is in. Users paste logs and mention names, so only their own words count.

use std::sync::LazyLock;

use regex::Regex;

use super::{Language, is_han};
use crate::markdown::{self, Part};
use crate::pattern::pattern;
use crate::text::{head, tail};

/// The start and the end of a message hold the user's own words. The middle of a long one is pasted.
const EDGE_CHARS: usize = 1_000;
/// "I see" and "run it" are what speakers of either language type.
const MIN_ENGLISH_WORDS: usize = 4;
/// Most names of people and places are shorter.
const MIN_SENTENCE_CHARS: usize = 5;
/// Messages in a row that turn the conversation, when none of them is clearly addressed to the agent.
const MESSAGES_TO_SWITCH: u8 = 3;

/// Quotations are what a message is about, not what it is written in.
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#""[^"\n]*" | “[^”\n]*” | 「[^」\n]*」 | (?m:^>.*) | (?-u:\B)'[^'\n]*'(?-u:\B)"#)
});
/// A line that a program wrote. Chinese that is typed after it still counts.
static OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s*(?:[\[$\#{<]|at\ |[0-9]{2,4}[-:/][0-9]) | [{};]\s*$ | [A-Za-z]\.[a-z]+:[0-9] | ^\S+:\s
        | (?-u:\b)(?:ERR|ERROR|WARN|WARNING|INFO|DEBUG|FAIL|FAILED|FATAL|Traceback)(?-u:\b) | (?:Error|Exception):
        | ^\s*(?i-u:cannot|can't\ (?:find|resolve)|could\ not|unable\ to|failed\ to|no\ such|unexpected|uncaught)",
    )
});
static CHINESE_OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\s*(?:\[|[0-9]{2,4}[-:/][0-9]|(?:错误|警告|异常|信息)[:：]|//|\#)")
});
/// English that is said to someone. Programs also say "you" and "please", so those are not enough.
static ADDRESSED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u: \b(?:(?-i:I)|i\ (?:want|need|think|have|am)|my|me|let's|let\ us|(?:can|could|would|will)\ you|in\ english)(?:[\ ',.?!]|$)
          | (?:^|[.!?,]\ ) (?:(?:please|now|ok|okay|also|then|and|so|next|thanks),?\ )*
            (?: what|why|how|where|which|who|is|are|does|should|can\ we
              | fix|add|write|explain|make\ (?:it|an?|the|this)|show|tell|list|give|change|rename|refactor|implement|create|summari[sz]e
              | translate|describe|review|answer|reply|switch|continue|keep|(?:run|update|remove)\ (?:the|all) ) [\ '] )",
    )
});
/// English has few sentences without one of these, and a command has none.
static ENGLISH_GRAMMAR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u:\b(?:the|an|to|of|in|on|for|with|from|by|as|and|is|are|was|does|it|this|that|says?|named|called)\b)",
    )
});
/// Chinese that is said to someone. No name holds these.
static CHINESE_GRAMMAR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "[的了吗呢吧么啥咋请帮我你把这那是不再] | 一[下个些] | 继续 | 如何 | 为何 | 谢谢 | 中文 | 修[复改] | 运行 | 检查 | 解释 | 列出",
    )
});
static HAN_RUN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[\u{3400}-\u{9FFF}][\u{3400}-\u{9FFF}，、]*"));

impl Language {
    /// The language that `message` is written in, or `None` when it does not tell.
    pub fn of(message: &str) -> Option<Self> {
        Evidence::of(message).map(|evidence| evidence.language)
    }
}

/// The language of a conversation as a whole.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spoken {
    language: Option<Language>,
    /// Messages in a row that were in the other language.
    others: u8,
}

impl Spoken {
    pub fn language(self) -> Language {
        self.language.unwrap_or_default()
    }

    /// Takes in a message from the user.
    pub fn hear(&mut self, message: &str) {
        let Some(Evidence { language, weight }) = Evidence::of(message) else {
            return;
        };
        self.others += u8::from(weight == Weight::Sentence);
        let is_settled = self.language.is_none_or(|known| known == language);
        if is_settled || weight == Weight::Addressed || self.others == MESSAGES_TO_SWITCH {
            (self.language, self.others) = (Some(language), 0);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    /// A name, a command or "go on". It only decides where nothing else is known.
    Fragment,
    /// It may have been pasted.
    Sentence,
    /// The user is talking to the agent.
    Addressed,
}

struct Evidence {
    language: Language,
    weight: Weight,
}

impl Evidence {
    fn of(message: &str) -> Option<Self> {
        let unfenced = markdown::outside(message, &[Part::Fence, Part::InlineCode]).concat();
        let start = head(&unfenced, EDGE_CHARS);
        let end = tail(&unfenced[start.len()..], EDGE_CHARS);
        let edges = format!("{start}\n{end}");
        let text = QUOTED.replace_all(&edges, "");
        let count = |is: fn(char) -> bool| text.chars().filter(|&c| is(c)).count();
        // About half of a Japanese text is hiragana. Its writer reads English more easily than Chinese.
        if count(is_hiragana) * 3 > count(is_han) && count(is_han) > 0 {
            return Some(Self {
                language: Language::En,
                weight: Weight::Addressed,
            });
        }
        let lines: Vec<_> = text
            .lines()
            .filter(|line| !line.trim().is_empty())
            .collect();
        let chinese = lines.iter().filter_map(|line| chinese_weight(line)).max();
        // Amid pasted text, even "I" is someone else.
        let is_edge = |index: usize| index == 0 || index + 1 == lines.len();
        let english = lines.iter().enumerate().filter_map(|(index, line)| {
            let most = if is_edge(index) {
                Weight::Addressed
            } else {
                Weight::Sentence
            };
            Some(english_weight(line)?.min(most))
        });
        // Chinese users paste English all the time, and English users seldom paste Chinese.
        let (language, weight) = match (chinese, english.max()) {
            (None, english) => (Language::En, english?),
            (Some(Weight::Fragment), Some(Weight::Addressed)) => (Language::En, Weight::Addressed),
            (Some(chinese), _) => (Language::Zh, chinese),
        };
        Some(Self { language, weight })
    }
}

/// Words of letters alone, and so no path, option or identifier.
fn english_words(line: &str) -> usize {
    let is_word = |word: &&str| {
        let word = word.trim_end_matches(['.', ',', '?', '!', ':']);
        !word.is_empty()
            && word
                .chars()
                .all(|c| (c.is_alphabetic() && !is_han(c)) || c == '\'' || c == '’')
    };
    line.split_whitespace().filter(is_word).count()
}

fn english_weight(line: &str) -> Option<Weight> {
    let words = english_words(line);
    (words > 1 && !OUTPUT.is_match(line)).then(|| match words {
        MIN_ENGLISH_WORDS.. if ADDRESSED.is_match(line) => Weight::Addressed,
        _ if line.to_lowercase().contains("english") => Weight::Addressed,
        MIN_ENGLISH_WORDS.. if ENGLISH_GRAMMAR.is_match(line) => Weight::Sentence,
        _ => Weight::Fragment,
    })
}

fn chinese_weight(line: &str) -> Option<Weight> {
    let is_english = english_words(line) > 1
        && english_weight(&HAN_RUN.replace_all(line, " x ")) >= Some(Weight::Sentence);
    // Within an English sentence, Chinese is a name or a quotation.
    let is_own = |run: &regex::Match| {
        let (before, after) = (&line[..run.start()], &line[run.end()..]);
        let last_word = before.split_whitespace().next_back().unwrap_or_default();
        let is_within = english_words(before) > 0 && english_words(after) > 0;
        !(is_english && (is_within || ENGLISH_GRAMMAR.is_match(last_word)))
    };
    let own: String = HAN_RUN
        .find_iter(line)
        .filter(is_own)
        .map(|run| run.as_str())
        .collect();
    let chars = own.chars().count();
    match chars {
        0 => None,
        _ if CHINESE_OUTPUT.is_match(line) => Some(Weight::Fragment),
        _ if CHINESE_GRAMMAR.is_match(&own) => Some(Weight::Addressed),
        _ if is_english || chars <= english_words(line) && !OUTPUT.is_match(line) => {
            line.starts_with(is_han).then_some(Weight::Fragment)
        }
        MIN_SENTENCE_CHARS.. => Some(Weight::Sentence),
        _ => Some(Weight::Fragment),
    }
}

fn is_hiragana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{3096}')
}

#[cfg(test)]
mod tests {
    use super::Language::{self, En, Zh};
    use super::Spoken;

    const CHINESE: &str = "帮我看看测试为什么失败";
    const ENGLISH: &str = "Why do the tests fail?";

    fn after(messages: &[&str]) -> Language {
        let mut spoken = Spoken::default();
        messages.iter().for_each(|message| spoken.hear(message));
        spoken.language()
    }

    #[test]
    fn a_message_is_in_the_language_of_the_users_own_words() {
        for (message, expected) in [
            ("继续", Some(Zh)),
            ("写诗", Some(Zh)),
            (
                "TypeError: x is not a function at main.js:3 为什么",
                Some(Zh),
            ),
            ("The system cannot find the path specified 怎么办", Some(Zh)),
            ("帮我 fix the bug in the login page", Some(Zh)),
            ("部署 nginx and redis", Some(Zh)),
            ("why is \"你好\" garbled?", Some(En)),
            ("Ask 张伟 about the build", Some(En)),
            ("fix this:\n```\n// 注释\n```", Some(En)),
            ("テストを直してください", Some(En)),
            ("Error: connect ECONNREFUSED to the server", None),
            ("ok", None),
            ("", None),
        ] {
            assert_eq!(Language::of(message), expected, "{message}");
        }
    }

    #[test]
    fn pasted_english_and_short_answers_leave_a_conversation_chinese() {
        for message in [
            "ok",
            "ok go on",
            "yes please",
            "thank you",
            "git push origin main --force",
            "npm ERR! Could not resolve the dependency tree",
            "TypeError: Cannot read properties of undefined (reading 'id')",
            "The system cannot find the path specified.",
            "Please make sure you have the correct access rights",
            "Cannot connect to the Docker daemon. Is the docker daemon running?",
            "Traceback (most recent call last):\n  File \"a.py\", line 3, in <module>\n    for i in the_list:\nKeyError: 3",
            "for i in range of items",
            "2027-01-02 10:00:01 the worker is not responding",
        ] {
            assert_eq!(after(&[CHINESE, message]), Zh, "{message}");
            assert_eq!(after(&[CHINESE, message, "ok", message]), Zh, "{message}");
        }
    }

    #[test]
    fn a_chinese_name_or_quotation_leaves_a_conversation_english() {
        for message in [
            "张伟",
            "Add 张伟",
            "张伟 wrote this patch",
            "Please add 欧阳娜娜 and 李明 to the authors",
            "The customer is 北京字节跳动科技有限公司",
            "Change the label to 请输入密码",
            "What does 不知道 mean?",
            "Why does it print this?\n错误：找不到指定的文件",
            "open docs/使用说明.md",
        ] {
            assert_eq!(after(&[ENGLISH, message]), En, "{message}");
        }
    }

    #[test]
    fn a_user_who_switches_language_is_followed() {
        for message in [
            "Please answer in English",
            "English please",
            "Now add a test for the parser.",
            "Thanks. Can you also update the docs?",
            ENGLISH,
        ] {
            assert_eq!(
                after(&[CHINESE, CHINESE, CHINESE, message]),
                En,
                "{message}"
            );
        }
        for message in ["继续", "请用中文回答", "把 README 也更新一下", CHINESE] {
            assert_eq!(after(&[ENGLISH, ENGLISH, message]), Zh, "{message}");
        }
        let plain = "The button is still too small.";
        assert_eq!(after(&[CHINESE, plain, plain, plain]), En);
        assert_eq!(after(&[CHINESE, plain, plain, "好的", plain]), Zh);
    }

    #[test]
    fn the_words_around_a_long_paste_count() {
        let log = "the worker is not responding\n".repeat(40_000);
        assert_eq!(after(&[ENGLISH, &format!("{log}这是怎么回事")]), Zh);
        assert_eq!(
            after(&[CHINESE, &format!("Explain this log to me\n{log}")]),
            En
        );
        assert_eq!(after(&[CHINESE, &log]), Zh);
    }
}
