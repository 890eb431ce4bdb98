//! Finding the numbered items of a criteria file.

use std::sync::LazyLock;

use regex::Regex;

use super::scores::half_width;
use crate::settings::Criterion;

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?x) ^ (?<indent>[\ \t\u{a0}\u{3000}]*)
          (?<marker>
            (?:\#{1,6}\ *)? (?:\*\*|__)?
            (?: [(（\[【第]? (?<number>[0-9０-９]{1,3} | [一二三四五六七八九十]{1,3})
                (?<close>[.．。、)）\]】:：] | 条[.．、:：\ \u{3000}])
              | (?<circled>[①-⑳]) [.．、]? ) )
          (?<rest>.*)",
    )
    .expect("valid pattern")
});

/// The start of a numbered line.
struct Marker<'a> {
    indent: usize,
    /// The marker with its number blanked: `1.` and `2.` have one style, `(1)` another.
    style: String,
    number: Option<u32>,
    rest: &'a str,
}

impl<'a> Marker<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let found = MARKER.captures(line)?;
        let rest = found.name("rest")?.as_str();
        let digits = found.name("number").or(found.name("circled"))?.as_str();
        // "1.5 seconds", "2.1 Scope" and "10:30" number no item.
        let joins = found
            .name("close")
            .is_some_and(|c| ".．:：".contains(c.as_str()));
        if joins && rest.starts_with(char::is_numeric) {
            return None;
        }
        let arabic = digits.chars().map(half_width).collect::<String>().parse();
        let position = |all: &str| {
            (1..)
                .zip(all.chars())
                .find(|&(_, c)| digits.chars().eq([c]))
        };
        let other = position("一二三四五六七八九十").or(position("①②③④⑤⑥⑦⑧⑨⑩"));
        let blank = if arabic.is_ok() { "1" } else { "一" };
        let width = |c| if c == ' ' { 1 } else { 2 };
        Some(Self {
            indent: found["indent"].chars().map(width).sum(),
            style: found["marker"].replace(digits, blank),
            number: arabic.ok().or(other.map(|(number, _)| number)),
            rest,
        })
    }

    /// Numbers may be right-aligned, so one column of indent is no nesting.
    fn looks_like(&self, other: &Self) -> bool {
        self.style == other.style && self.indent.abs_diff(other.indent) < 2
    }

    fn follows(&self, other: &Self) -> bool {
        self.number.is_some() && self.number == other.number.map(|number| number + 1)
    }
}

/// The outermost numbered items, or the whole file as one criterion if it has fewer than two.
pub fn criteria(file: &str) -> Vec<Criterion> {
    let mut items = items(file);
    if items.len() < 2 {
        items = vec![file.trim().trim_start_matches('#').into()];
    }
    let criterion = |item: &String| {
        let text = item.replace("**", "").trim().to_owned();
        Criterion {
            id: String::new(),
            label: text.lines().next().unwrap_or_default().into(),
            enabled: true,
            text,
        }
    };
    items.iter().map(criterion).collect()
}

fn items(file: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    let (mut outer, mut inner): (Option<Marker>, Option<Marker>) = (None, None);
    let (mut fenced, mut in_item) = (false, false);
    for line in file.split(['\r', '\n']).filter(|line| !line.is_empty()) {
        fenced ^= line.trim_start().starts_with("```");
        match Marker::of(line).filter(|_| !fenced) {
            Some(marker) if is_outer(&marker, outer.as_ref(), inner.as_ref()) => {
                items.push(marker.rest.into());
                (outer, inner, in_item) = (Some(marker), None, true);
                continue;
            }
            Some(marker) => inner = Some(marker),
            // A heading ends an item, unless the items are headings themselves.
            None if !fenced && line.starts_with('#') => {
                in_item &= outer.as_ref().is_some_and(|o| o.style.starts_with('#'));
            }
            None => {}
        }
        if let Some(item) = items.last_mut().filter(|_| in_item) {
            item.push('\n');
            item.push_str(line);
        }
    }
    items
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
            "# A\n1. 甲\n2. 乙\n# B\n1. 丙",
        ] {
            let labels: Vec<_> = criteria(file).into_iter().map(|c| c.label).collect();
            assert_eq!(labels, ["甲", "乙", "丙"], "{file}");
        }
    }

    #[test]
    fn an_item_runs_on_to_the_next_item_or_heading() {
        let found = criteria("1. Be brief,\nvery.\n2. Rhyme\n  - always\n# Notes\nby me");
        assert_eq!(found[0].text, "Be brief,\nvery.");
        assert_eq!(found[1].text, "Rhyme\n  - always");
    }

    #[test]
    fn with_fewer_than_two_items_the_file_is_one_criterion() {
        for file in ["Be brief.\n- Rhyme", "Rules:\n1. Be brief."] {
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
