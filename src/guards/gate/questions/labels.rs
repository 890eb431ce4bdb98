//! Finding the questions' labels in a reply, in their usual decorations.

use std::sync::LazyLock;

use regex::Regex;

use super::Question::{self, BestPath, Blocker, Hypothesis, RuledOut};
use crate::markdown;
use crate::pattern::pattern;

/// In the order of the groups in `WORDS`.
const QUESTIONS: [Question; 4] = [Blocker, RuledOut, Hypothesis, BestPath];
const WORDS: &str = r"(?:
      ((?:当前|當前)?卡[点點] | (?i-u:(?:\b|_)blockers?))
    | (已?排除 | (?i-u:(?:\b|_)ruled?\\?[-_\ ]?out))
    | (假[设設] | (?i-u:(?:\b|_)hypothesis))
    | (性[价價]比 | 最[佳优優](?:路[径徑线線]|方案) | (?i-u:(?:\b|_)best\\?[-_\ ]?(?:value(?:[-_\ ]?path)?|path))) )";

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(WORDS));
/// What makes a word a label: the end of a tag, of a bracket or of bold text, or a few more words and
/// a separator. At the end of a line it may be a heading.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"{WORDS} (?: [>\]】] | \.?\*\* | [^\n|=＝:：,，.。;；?？]{{0,24}}? (?:[=＝:：|—–]|\ ->?\ ) | (?<heading>\ *\r?$) )"
    ))
});

pub(super) fn has_several_words(reply: &str) -> bool {
    WORD.find_iter(reply).nth(1).is_some()
}

/// The pieces of `line` around the questions' words.
pub(super) fn between_words(line: &str) -> impl Iterator<Item = &str> {
    WORD.split(line)
}

/// The text under each label, and the text before the first one.
pub(super) fn split(reply: &str) -> (Vec<(Question, String)>, String) {
    let reply = with_columns_as_lines(reply);
    let labels = LABEL.captures_iter(&reply).filter_map(|found| {
        let label = found.get_match().range();
        let lead = reply[..label.start].rsplit('\n').next()?;
        let is_heading = lead.starts_with('#') || !lead.contains(char::is_alphabetic);
        let is_mention = lead.ends_with("</") || found.name("heading").is_some() && !is_heading;
        let group = (1..=QUESTIONS.len()).position(|group| found.get(group).is_some())?;
        (!is_mention).then_some((QUESTIONS[group], label))
    });
    let (mut texts, mut end) = (Vec::new(), reply.len());
    for (question, label) in labels.collect::<Vec<_>>().into_iter().rev() {
        let text = reply[label.end..end].split("</").next().unwrap_or_default();
        texts.push((question, text.to_owned()));
        end = label.start;
    }
    texts.reverse();
    (texts, reply[..end].to_owned())
}

/// A table whose heading row holds the labels becomes one line for each cell.
fn with_columns_as_lines(reply: &str) -> String {
    let mut text = reply.to_owned();
    for table in markdown::tables(reply).iter().rev() {
        if let [labels, rows @ ..] = &table.rows[..]
            && labels.iter().all(|cell| WORD.is_match(cell))
        {
            let cells = rows.iter().flat_map(|row| labels.iter().zip(row));
            let lines = cells.map(|(label, answer)| format!("{label}: {answer}\n"));
            text.replace_range(table.range.clone(), &lines.collect::<String>());
        }
    }
    text
}
