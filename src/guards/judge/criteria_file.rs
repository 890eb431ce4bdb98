//! Finding the numbered items of a criteria file.

use std::sync::LazyLock;

use regex::Regex;

use crate::markdown::{self, Part};
use crate::numerals::{self, CHINESE};
use crate::pattern::pattern;
use crate::settings::Criterion;

/// More numbered lines than one item holds. It keeps the time for a huge file linear.
const LOOK_AHEAD: usize = 50;
/// The level of a title without `#`, which is below all others.
const PLAIN_TITLE: usize = usize::MAX;

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^ [\u{{200b}}\u{{feff}}]* (?<indent>[\ \t\u{{a0}}\u{{3000}}]*)
          (?<marker>
            (?:\#{{1,6}}\ * | [-*>|]\ +)? (?:\*\*|__)?
            (?: (?:[(（\[【第] | (?:(?i-u:rule|criterion)|标准|规则|要求)\ ?)?
                (?<number>[0-9０-９]{{1,3}} | {CHINESE})
                (?<close>[.．。、)）\]】:：] | [条点][.．、:：，\ \u{{3000}}] | \u{{fe0f}}?\u{{20e3}}
                  | (?<loose>\ *[-–—|,，]\ * | [\ \t\u{{3000}}]))
              | (?<enclosed>[①-⒛]) [.．、]? ) )"
    ))
});
/// A number that follows other text on its line.
static INLINE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[;；。，\ ]([(（]?[0-9]{1,2}[.．、)）]|[①-⒛])"));
static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?-->"));
/// The whole title of a section whose items are not criteria.
static ASIDE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?: (?i-u:exceptions?|exemptions?|examples?|notes?|scale|changelog)
             | (?:例外|豁免|除外|不扣分)的?(?:情况|情形|条款|规则|项|说明)? | 示例 | 例子 | [正反]例 | 备注 | 评分说明 )$",
    )
});
/// The same among other words, in a line that is clearly a title.
static EXCEPTIONS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u:exceptions|exempt|^except\b|(?:not|n't|never)\ (?:deduct|penali|apply|count))|例外|豁免|除外|不扣分|不适用",
    )
});
/// A title such as "Criteria and exceptions" is over criteria.
static ALSO_CRITERIA: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i-u:(?:and|&|no|without|handling)\ exceptions)|(?:[与和及含无]|没有)例外")
});

/// The start of a numbered line.
#[derive(Clone)]
struct Marker<'a> {
    indent: usize,
    /// The marker with its number blanked: `1.` and `2.` have one style, `(1)` another.
    style: String,
    number: usize,
    /// It may be no marker at all: `1.3句话` and `1.5 seconds` look alike, and so do `2 Rhyme` and `2 days`.
    is_doubtful: bool,
    rest: &'a str,
}

impl<'a> Marker<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let found = MARKER.captures(line)?;
        let rest = &line[found.get_match().end()..];
        let numeral = found.name("number").or(found.name("enclosed"))?.as_str();
        let joins = found
            .name("close")
            .is_some_and(|c| ".．:：".contains(c.as_str()));
        let blank = match numeral.chars().next().map(crate::text::half_width)? {
            '0'..='9' => "1",
            '①'..='⒛' => "①",
            _ => "一",
        };
        let width = |c| if c == ' ' { 1 } else { 2 };
        Some(Self {
            indent: found["indent"].chars().map(width).sum(),
            style: found["marker"].replace(numeral, blank),
            number: numerals::value(numeral)?,
            is_doubtful: found.name("loose").is_some()
                || (joins && rest.starts_with(char::is_numeric)),
            rest,
        })
    }

    /// Numbers may be right-aligned, so one column of indent is no nesting.
    fn is_level_with(&self, other: &Self) -> bool {
        self.indent.abs_diff(other.indent) < 2
    }

    fn looks_like(&self, other: &Self) -> bool {
        self.style == other.style && self.is_level_with(other)
    }

    fn follows(&self, other: &Self) -> bool {
        self.number == other.number + 1
    }

    /// The 1 of `2.1 Scope`, and the text after it.
    fn second_level(&self) -> Option<(usize, &'a str)> {
        let text = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = self.rest[..self.rest.len() - text.len()].parse().ok()?;
        Some((number, text.trim_start_matches(['.', '、'])))
    }
}

struct Line<'a> {
    text: &'a str,
    marker: Option<Marker<'a>>,
    is_code: bool,
    /// It stands between a list and one that counts from 1 again.
    parts_lists: bool,
}

impl Line<'_> {
    /// How deep a title is, if this line is one.
    fn title_level(&self) -> Option<usize> {
        let text = self.text.trim_end();
        let hashes = text.len() - text.trim_start_matches('#').len();
        let is_dressed = text.ends_with([':', '：', '】', ']'])
            || (text.starts_with("**") && text.ends_with("**"));
        let is_title = (is_dressed && self.marker.is_none())
            || ASIDE.is_match(self.words())
            || self.parts_lists && self.names_an_aside();
        match hashes {
            _ if self.is_code || text.starts_with(char::is_whitespace) => None,
            0 => is_title.then_some(PLAIN_TITLE),
            _ => Some(hashes),
        }
    }

    fn words(&self) -> &str {
        let text = self.marker.as_ref().map_or(self.text, |marker| marker.rest);
        let remark = text
            .trim_end()
            .ends_with([')', '）'])
            .then(|| text.rfind(['(', '（']))
            .flatten();
        let text = &text[..remark.filter(|&at| at > 0).unwrap_or(text.len())];
        text.trim_matches(|c: char| !c.is_alphanumeric())
    }

    fn names_an_aside(&self) -> bool {
        let words = self.words();
        ASIDE.is_match(words)
            || (self.marker.is_none()
                && EXCEPTIONS.is_match(words)
                && !ALSO_CRITERIA.is_match(words))
    }
}

/// The outermost numbered items, or the whole file as one criterion if it has fewer than two.
pub fn criteria(file: &str) -> Vec<Criterion> {
    let text = without_comments(file);
    let mut found = items(&text);
    // One item may be a title over the list, or a line that holds all of it.
    if let [only] = &found[..] {
        found = items(only);
    }
    if found.len() < 2 {
        found = items(&INLINE.replace_all(&text, "\n$1"));
    }
    if found.len() < 2 {
        found = vec![file.trim().trim_start_matches('#').into()];
    }
    let criterion = |item: &String| {
        let text = item
            .replace("**", "")
            .trim()
            .trim_end_matches('|')
            .trim_end()
            .to_owned();
        Criterion {
            id: String::new(),
            label: text.lines().next().unwrap_or_default().into(),
            enabled: true,
            text,
        }
    };
    found.iter().map(criterion).collect()
}

/// The lines of the sections of exceptions, without their numbers and bullets.
pub fn exceptions(file: &str) -> Vec<String> {
    let text = without_comments(file);
    let (_, exceptions) = split_asides(lines(&text));
    let words = exceptions.iter().map(|line| {
        let marker = line.marker.as_ref().filter(|marker| !marker.is_doubtful);
        let text = marker
            .map_or(line.text, |marker| marker.rest)
            .replace("**", "");
        text.trim()
            .trim_start_matches(['-', '*', '•', ' '])
            .to_owned()
    });
    words
        .filter(|words| words.contains(char::is_alphanumeric))
        .collect()
}

fn without_comments(file: &str) -> String {
    let text = COMMENT.replace_all(file, "");
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn items(file: &str) -> Vec<String> {
    let (lines, _) = split_asides(lines(file));
    let mut items: Vec<String> = Vec::new();
    let (mut outer, mut inner): (Option<&Marker>, Option<&Marker>) = (None, None);
    let mut in_item = false;
    for (index, line) in lines.iter().enumerate() {
        let later = lines[index + 1..]
            .iter()
            .filter_map(|line| line.marker.as_ref());
        match &line.marker {
            Some(marker)
                if marker.is_doubtful && !fills_the_count(marker, outer, in_item, later) => {}
            Some(marker) if is_outer(marker, outer, inner) => {
                items.push(marker.rest.into());
                (outer, inner, in_item) = (Some(marker), None, true);
                continue;
            }
            Some(marker) => inner = Some(marker),
            // A heading ends an item, unless the items are headings themselves.
            None if !line.is_code && line.text.starts_with('#') => {
                in_item &= outer.is_some_and(|outer| outer.style.starts_with('#'));
            }
            None => {}
        }
        if let Some(item) = items.last_mut().filter(|_| in_item) {
            item.extend(["\n", line.text]);
        }
    }
    items.retain(|item| item.contains(char::is_alphanumeric));
    items
}

fn lines(file: &str) -> Vec<Line<'_>> {
    let fences = markdown::ranges(file, &[Part::Fence]);
    let (mut lines, mut end) = (Vec::new(), 0);
    for text in file.split('\n') {
        end += text.len() + 1;
        let begun = fences.partition_point(|fence| fence.start < end);
        let is_code = fences[..begun]
            .last()
            .is_some_and(|fence| fence.end >= end - 1);
        if !text.trim().is_empty() {
            lines.push(Line {
                text,
                marker: Marker::of(text).filter(|_| !is_code),
                is_code,
                parts_lists: false,
            });
        }
    }
    for at in 2..lines.len() {
        let [before, line, after] = [2, 1, 0].map(|back| lines[at - back].marker.as_ref());
        let restarts = |(before, after): (&Marker, &Marker)| after.number == 1 && before.number > 1;
        lines[at - 1].parts_lists = line.is_none() && before.zip(after).is_some_and(restarts);
    }
    // `2.1` beside `2.2`, or after `1.2`, is the number of an outline.
    let mut markers: Vec<_> = lines
        .iter_mut()
        .filter_map(|line| line.marker.as_mut())
        .collect();
    let mut last: Option<(usize, usize)> = None;
    for index in 0..markers.len() {
        let place = |marker: &Marker| Some((marker.number, marker.second_level()?.0));
        let next = markers.get(index + 1).and_then(|next| place(next));
        let marker = &mut *markers[index];
        last = place(marker).filter(|&(first, second)| {
            next == Some((first, second.saturating_add(1)))
                || last.is_some_and(|last| last.0 == first || (last.0 + 1, 1) == (first, second))
        });
        if let Some((_, rest)) = marker.second_level().filter(|_| last.is_some()) {
            marker.style.push('1');
            (marker.number, marker.is_doubtful, marker.rest) = (0, false, rest);
        }
    }
    lines
}

/// The lines outside the sections of exceptions, examples and notes, and the lines of the exceptions.
fn split_asides(lines: Vec<Line>) -> (Vec<Line>, Vec<Line>) {
    let (mut kept, mut exceptions) = (Vec::new(), Vec::new());
    let mut aside: Option<Aside> = None;
    let mut last_item: Option<Marker> = None;
    for line in lines {
        aside.take_if(|aside| aside.ends_at(&line, last_item.as_ref()));
        if let Some(aside) = &mut aside {
            aside.has_text = true;
            aside.number = line.marker.as_ref().map(|m| m.number).or(aside.number);
            if aside.is_exceptions && !line.text.starts_with('#') {
                exceptions.push(line);
            }
            continue;
        }
        if line.marker.as_ref().is_some_and(|marker| marker.indent < 2) {
            last_item.clone_from(&line.marker);
        }
        let level = line.title_level().filter(|_| line.names_an_aside());
        aside = level.map(|level| Aside {
            level,
            is_exceptions: EXCEPTIONS.is_match(line.words()),
            has_text: false,
            number: None,
        });
        if aside.is_none() {
            kept.push(line);
        }
    }
    (kept, exceptions)
}

struct Aside {
    level: usize,
    is_exceptions: bool,
    has_text: bool,
    /// The last number of its own list.
    number: Option<usize>,
}

impl Aside {
    fn ends_at(&self, line: &Line, last_item: Option<&Marker>) -> bool {
        // Under a title without `#`, the list of criteria may simply go on.
        let resumes = |(marker, last): (&Marker, &Marker)| {
            marker.follows(last) && marker.looks_like(last) && self.number != Some(last.number)
        };
        line.title_level().is_some_and(|level| level <= self.level)
            || (self.level == PLAIN_TITLE
                && self.has_text
                && line.marker.as_ref().zip(last_item).is_some_and(resumes))
    }
}

/// A doubtful marker is one if the count needs its number, and the next clear marker does not have it.
fn fills_the_count<'a>(
    marker: &Marker,
    outer: Option<&Marker>,
    in_item: bool,
    later: impl Iterator<Item = &'a Marker<'a>>,
) -> bool {
    let is_next = outer.is_some_and(|outer| marker.follows(outer) && marker.is_level_with(outer));
    let mut later = later
        .take(LOOK_AHEAD)
        .filter(|later| later.is_level_with(marker));
    let is_taken = later
        .find(|later| !later.is_doubtful || later.follows(marker))
        .is_some_and(|next| next.number == marker.number);
    (is_next || (!in_item && marker.number == 1)) && !is_taken
}

/// People mix `1.`, `2、` and `3)` in one list, so the count decides where the look does not.
fn is_outer(marker: &Marker, outer: Option<&Marker>, inner: Option<&Marker>) -> bool {
    outer.is_none_or(|outer| {
        let nested = inner.is_some_and(|inner| marker.looks_like(inner));
        marker.looks_like(outer) || (marker.follows(outer) && !nested)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::criteria;

    #[test]
    fn the_line_ends_of_windows_are_no_blank_lines() {
        let file = "1 \n2. ~~~\n2.1";
        assert_eq!(
            criteria(&file.replace('\n', "\r\n")).len(),
            criteria(file).len()
        );
    }

    #[test]
    fn numbered_items_are_found_however_they_are_typed() {
        for file in [
            "1. 甲\n2. 乙\n3. 丙",
            "Rules\r\n\r\n1) 甲\r\n2) 乙\r\n3) 丙\r\n",
            "1、甲\r2、乙\r3、丙",
            "（1）甲\n（2）乙\n（3）丙",
            "一、甲\n二、乙\n三、丙",
            "第一条 甲\n第二条 乙\n第三条 丙",
            "１．甲\n２．乙\n３．丙",
            "①甲\n②乙\n③丙",
            "# Style\n## 1. 甲\n1. a\n2. b\n## 2. 乙\n## 3. 丙",
            "**1. 甲**\n**2.** 乙\n3. **丙**",
            "1. 甲\n1. 乙\n1. 丙",
            " 9. 甲\n10. 乙\n11. 丙",
            "1.甲\n2、乙\n  3) 丙",
            "1. 甲\n   1. a\n   2. b\n2. 乙\n\t1. c\n3. 丙",
            "一、甲\n1. a\n2. b\n二、乙\n（一）c\n三、丙",
            "1. 甲\n1.1 a\n2.5 seconds\n2. 乙\n```\n3. code\n```\n3. 丙",
            "1. 甲\n   ~~~\n   2. code\n   ~~~\n2. 乙\n````\n```\n3. code\n```\n````\n3. 丙",
            "# A\n1. 甲\n2. 乙\n# B\n1. 丙",
            "1 甲\n2 乙\n3 丙",
            "1. 甲\n2. 乙\n3. 丙\nExcept when:\n1. a\n2. b",
            "1、甲\n2、乙\n3、丙\n以下情况除外\n1、a\n2、b",
            "1. 甲\n2. 乙\n3. 丙\n**Exceptions** (these come first)\n4. a\n5. b",
            "1. 甲\n\u{200b}2. 乙\n\u{feff}3. 丙",
            "1\t甲\n2\t乙\n3\t丙",
            "1 - 甲\n2 - 乙\n3 - 丙",
            "1，甲\n2，乙\n3，丙",
            "Rule 1: 甲\nRule 2: 乙\nRule 3: 丙",
            "标准一：甲\n标准二：乙\n标准三：丙",
            "- 1. 甲\n- 2. 乙\n- 3. 丙",
            "1️⃣ 甲\n2️⃣ 乙\n3️⃣ 丙",
            "⑴甲\n⑵乙\n⑶丙",
            "九、甲\n十、乙\n十一、丙",
            "| # | 标准 |\n|---|---|\n| 1 | 甲 |\n| 2 | 乙 |\n| 3 | 丙 |",
            "要求：\n1.甲；2.乙；3.丙",
            "# A\n1.1 甲\n1.2 乙\n# B\n2.1 丙",
            "1. 甲\n1.1 a\n1.2 b\n2. 乙\n2.1 c\n2.2 d\n3. 丙",
            "1.0 版\n1. 甲\n2. 乙\n   3.5 seconds\n3. 丙\n10:30 改\n4.",
            "1. 甲\n<!--\n2. old\n-->\n2. 乙\n3. 丙",
            "# 1. Style\n1. 甲\n2. 乙\n3. 丙",
            // Exceptions, examples and notes.
            "## Style\n1. 甲\n2. 乙\n3. 丙\n## Exceptions\n1. a\n2. b",
            "## Exceptions\n1. a\n### More\n1. b\n## Style\n1. 甲\n2. 乙\n3. 丙",
            "1. 甲\n2. 乙\n3. 丙\n## Exceptions\n4. a\n5. b",
            "1. 甲\n2. 乙\n3. 丙\n\n例外：\n1. a\n2. b\n3. c\n4. d",
            "1. 甲\n2. 乙\n3. 丙\n以下情况不扣分：\n4. a",
            "1. 甲\n2. 乙\n3. 丙\n**Do not deduct for**\n1) a",
            "【标准】\n1、甲\n2、乙\n3、丙\n【例外情况】\n1、a",
            "1. 甲\n2. 乙\n3. 丙\nEXCEPTIONS\n----------\n1. a",
            "一、标准\n1. 甲\n2. 乙\n3. 丙\n二、例外\n1. a\n2. b",
            "1. 甲\n例外：\n- a\n2. 乙\n   Exceptions:\n   1. b\n3. 丙",
            "1. 甲\n2. 乙\n3. 丙\n# Examples\n1. a\n# 备注\n1. b",
            "# Criteria and exceptions\n1. 甲\n## Exception handling\n1. 乙\n2. 丙",
        ] {
            let labels: Vec<_> = criteria(file).into_iter().map(|c| c.label).collect();
            assert_eq!(labels, ["甲", "乙", "丙"], "{file}");
        }
    }

    #[test]
    fn an_item_may_open_with_a_digit_or_speak_of_exceptions() {
        for labels in [
            ["3句话内给出结论", "不用套话", "注明来源"],
            ["先给结论", "200字以内", "注明来源"],
            ["3句话", "200字以内", "1个例子"],
            ["1 idea", "2 examples at most", "100% English"],
            ["例外情况要说明", "Name the exceptions:", "Log exceptions"],
        ] {
            for close in [".", ". ", "．", "、", ":"] {
                let lines = (1..)
                    .zip(labels)
                    .map(|(n, label)| format!("{n}{close}{label}\n"));
                let file: String = lines.collect();
                let found: Vec<_> = criteria(&file).into_iter().map(|c| c.label).collect();
                assert_eq!(found, labels, "{file}");
            }
        }
    }

    #[test]
    fn an_item_runs_on_to_the_next_item_or_heading() {
        let found = criteria("1. Be brief,\nvery.\n2. Rhyme\n  - always\n# Notes\nby me");
        assert_eq!(found[0].text, "Be brief,\nvery.");
        assert_eq!(found[1].text, "Rhyme\n  - always");
    }

    #[test]
    fn the_exceptions_are_listed_without_examples_and_notes() {
        for file in [
            "1. A\n2. B\n## Exceptions\n1. 甲\n2. **乙**\n## Examples\n1. c",
            "1、A\r\n2、B\r\n以下情况不扣分：\r\n- 甲\r\n\r\n- 乙",
        ] {
            assert_eq!(super::exceptions(file), ["甲", "乙"], "{file}");
        }
    }

    #[test]
    fn with_fewer_than_two_items_the_file_is_one_criterion() {
        for file in [
            "Be brief.\n- Rhyme",
            "Be brief.\nExceptions:\n1. a\n2. b",
            "Rules:\n1. Be brief.",
        ] {
            let texts: Vec<_> = criteria(file).into_iter().map(|c| c.text).collect();
            assert_eq!(texts, [file]);
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_file_has_a_criterion(file in "[1２一①.、)（#*` \t\r\na]{0,60}") {
            prop_assert!(!criteria(&file).is_empty());
        }
    }
}
