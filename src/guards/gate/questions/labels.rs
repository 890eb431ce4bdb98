//! Finding the questions' labels in a reply, however they are decorated.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Question::{self, BestPath, Blocker, Hypothesis, RuledOut};
use super::in_its_place;
use crate::language::Language;
use crate::text::{half_width, head, tail};

/// In the order of the groups in `WORD`.
const QUESTIONS: [Question; 4] = [Blocker, RuledOut, Hypothesis, BestPath];

static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?x) ((?:当前|當前)?卡[点點] | (?i-u:(?:\b|_)blockers?(?:\b|_)))
             | (已?排除 | (?i-u:(?:\b|_)ruled?\\?[-_\x20]?out(?:\b|_)))
             | (假[设設] | (?i-u:(?:\b|_)hypothesis(?:\b|_)))
             | (性[价價]比 | 最[佳优優](?:路[径徑线線]|方案) | (?i-u:(?:\b|_)best\\?[-_\x20]?(?:value[-_\x20]?path|value|path)(?:\b|_)))",
    )
    .expect("valid pattern")
});

/// What ends a label: a few more words or a gloss, and then a mark that stands before an answer.
static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\A([^\n=＝:：|,，。;；?？]{0,48}?)(?:[=＝:：|?？→\t]|[—–]+|\x20-+>?\x20)")
        .expect("valid pattern")
});

/// The tags of HTML that only format a text. The first group is those that end a line.
static HTML: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(<br ?/?>|</(?:p|li|td|th|dt|dd|h[1-6])>)|</?(?:b|i|u|em|strong|code|p|ul|ol|li|table|tr|td|th|dl|dt|dd|h[1-6])>")
        .expect("valid pattern")
});

/// Where a clause, and so a label with words before it, can begin.
const CLAUSE_ENDS: [char; 13] = [
    '\n', '|', ';', '；', '。', ',', '，', '=', '＝', ':', '：', '?', '？',
];
const FIELD_ENDS: [char; 4] = [',', '，', ';', '\t'];
const BRACKETS: [(&str, &str); 9] = [
    ("<", ">"),
    ("[", "]"),
    ("(", ")"),
    ("{", "}"),
    ("\"", "\""),
    ("「", "」"),
    ("《", "》"),
    ("【", "】"),
    ("（", "）"),
];
/// A question is at most this long.
const CLAUSE_CHARS: usize = 80;
/// Letters that may stand on either side of a label's own word, as in "What was ruled out".
const EXTRA_LETTERS: usize = 20;

/// The text under each label, and the text before the first one.
pub(super) fn split(reply: &str) -> (Vec<(Question, String)>, String) {
    let reply: String = reply.chars().map(narrow).collect();
    let reply = HTML.replace_all(&reply, |tag: &Captures| tag.get(1).map_or("", |_| "\n"));
    let reply = without_echoes(&with_tables_as_lines(&reply));
    let words: Vec<_> = WORD.captures_iter(&reply).collect();
    let mut labels: Vec<(Question, Range<usize>)> = Vec::new();
    for (at, found) in words.iter().enumerate() {
        let word = found.get_match();
        let from = labels.last().map_or(0, |(_, label)| label.end);
        let to = words
            .get(at + 1)
            .map_or(reply.len(), |next| next.get_match().start());
        let group = (1..=QUESTIONS.len()).position(|group| found.get(group).is_some());
        let (before, after) = (&reply[..word.start()], &reply[word.end()..to]);
        if let (Some(group), Some((lead, trail))) =
            (group, extent(before, after, to == reply.len()))
        {
            labels.push((
                QUESTIONS[group],
                from.max(word.start() - lead)..word.end() + trail,
            ));
        }
    }
    let starts = labels
        .iter()
        .map(|(_, label)| label.start)
        .chain([reply.len()]);
    let texts = labels.iter().zip(starts.clone().skip(1));
    let texts = texts.map(|((question, label), end)| (*question, reply[label.end..end].to_owned()));
    (
        texts.collect(),
        reply[..starts.min().unwrap_or(0)].to_owned(),
    )
}

/// The bytes before and after one of the words that belong to its label, if it is one and no mere
/// mention. `after` stops at the next such word, unless it `is_last`.
fn extent(before: &str, after: &str, is_last: bool) -> Option<(usize, usize)> {
    let before = tail(before, CLAUSE_CHARS);
    let clause = before.rsplit(CLAUSE_ENDS).next().unwrap_or_default();
    let lead = clause.rsplit(". ").next().unwrap_or_default();
    let letters = |text: &str| {
        let words = text.trim_start_matches(|c: char| !c.is_alphabetic() || "一二三".contains(c));
        words.chars().filter(|c| c.is_alphabetic()).count()
    };
    let opens_clause = letters(lead) == 0;
    if before.ends_with("</") {
        return Some((2, 0));
    }
    let encloses =
        |&(open, close): &(&str, &str)| before.ends_with(open) && after.starts_with(close);
    if let Some((open, close)) = BRACKETS.into_iter().find(encloses) {
        return Some((open.len(), close.len()));
    }
    if let Some(found) = SEPARATOR.captures(after) {
        let (whole, between) = (found.get_match(), letters(&found[1]));
        let is_short = letters(lead).max(between) <= EXTRA_LETTERS;
        match whole.as_str().ends_with(['?', '？']) {
            true if !opens_clause || is_short => return Some((lead.len(), whole.end())),
            // Words before it may be the end of the answer before, on the same line.
            false if between == 0 && !opens_clause && !before.ends_with(&format!("\n{clause}")) => {
                return Some((0, whole.end()));
            }
            false
                if is_short
                    && (between == 0
                        || !after.starts_with(is_mark)
                        || after.starts_with(['(', '（'])) =>
            {
                return Some((lead.len(), whole.end()));
            }
            _ => {}
        }
    }
    let rest = head(after, CLAUSE_CHARS)
        .split('\n')
        .next()
        .unwrap_or_default();
    let ends_line = is_last && rest.len() == after.len() || after[rest.len()..].starts_with('\n');
    let line = before.rsplit('\n').next().unwrap_or_default();
    let is_heading = line.trim_start().starts_with('#')
        || line.contains("**") && rest.trim_end().ends_with("**");
    if ends_line
        && (opens_clause && letters(rest) == 0
            || is_heading && letters(line).max(letters(rest)) <= EXTRA_LETTERS)
    {
        return Some((line.len(), rest.len()));
    }
    // A full stop, or the end of a bracket or of bold text.
    let marks = after.len() - after.trim_start_matches(is_mark).len();
    (opens_clause && marks > 0).then_some((lead.len(), marks))
}

/// A full-width letter or space as a plain one. Chinese punctuation stays, since answers are quoted.
fn narrow(c: char) -> char {
    match half_width(c) {
        '\u{3000}' => ' ',
        plain if plain.is_alphanumeric() || plain == '_' => plain,
        _ => c,
    }
}

fn is_mark(c: char) -> bool {
    ".。*`>]】)）(（".contains(c)
}

/// A copy of a question becomes its label, so that what follows it is still read as its answer.
fn without_echoes(reply: &str) -> String {
    let mut reply = reply.to_owned();
    for language in [Language::En, Language::Zh] {
        reply = reply.replace(in_its_place(language), "");
        for question in QUESTIONS {
            // Without its first character, which a copy may turn into a capital.
            let mut prompt = question.prompt(language).chars();
            let (first, rest) = (prompt.next().unwrap_or_default(), prompt.as_str());
            for first in [first, first.to_ascii_uppercase()] {
                reply = reply.replace(
                    &format!("{first}{rest}"),
                    &format!("\n{}:", question.label(language)),
                );
            }
        }
    }
    reply
}

/// A table whose heading row holds the labels becomes one line for each column. So does CSV, either way round.
fn with_tables_as_lines(reply: &str) -> String {
    let lines: Vec<_> = reply.lines().collect();
    let cells = |line| str::trim(line).trim_matches('|').split('|');
    let is_rule = |line: &str| {
        line.contains('|') && line.contains('-') && !line.contains(char::is_alphanumeric)
    };
    let (mut text, mut rest) = (String::new(), &lines[..]);
    loop {
        rest = match rest {
            [] => return text,
            [labels, rule, answers, rest @ ..]
                if is_rule(rule)
                    && labels.contains('|')
                    && answers.contains('|')
                    && cells(labels).all(|cell| WORD.is_match(cell)) =>
            {
                text.extend(
                    cells(labels)
                        .zip(cells(answers))
                        .map(|(label, answer)| format!("{label}:{answer}\n")),
                );
                rest
            }
            [labels, answers, rest @ ..] if is_csv_heading(labels) => {
                let pairs = fields(labels).into_iter().zip(fields(answers));
                text.extend(pairs.map(|(label, answer)| format!("{label}:{answer}\n")));
                rest
            }
            [line, rest @ ..] => {
                match line.split_once(FIELD_ENDS) {
                    Some((label, answer)) if is_label(label) => text.extend([label, ":", answer]),
                    _ => text.push_str(line),
                }
                text.push('\n');
                rest
            }
        };
    }
}

/// Whether a field of CSV holds a label and nothing else.
fn is_label(field: &str) -> bool {
    let word = field.trim_matches([' ', '"']);
    WORD.find(word)
        .is_some_and(|found| found.len() == word.len())
}

fn is_csv_heading(line: &str) -> bool {
    line.contains(FIELD_ENDS) && line.split(FIELD_ENDS).all(is_label)
}

/// The fields of a line of CSV. A comma between quotes ends none.
fn fields(line: &str) -> Vec<&str> {
    let mut is_quoted = false;
    let ends_field = |c: char| {
        is_quoted ^= c == '"';
        !is_quoted && FIELD_ENDS.contains(&c)
    };
    line.split(ends_field).collect()
}
