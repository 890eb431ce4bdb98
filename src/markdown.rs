//! Telling the prose of a Markdown text from its code, quotations and tables.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

/// A part of a text that is not running prose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// A fenced code block, with its fences. One that never closes runs to the end.
    Fence,
    IndentedCode,
    /// Code between backticks.
    InlineCode,
    Quote,
    List,
    Table,
}

impl Part {
    /// Whether `text` has the sign that this part cannot do without. Looking is far quicker than parsing.
    fn may_be_in(self, text: &str) -> bool {
        match self {
            Self::Fence => text.contains("```") || text.contains("~~~"),
            Self::InlineCode => text.contains('`'),
            Self::Quote => text.contains('>'),
            Self::IndentedCode | Self::List | Self::Table => true,
        }
    }
}

/// A table's rows, with the heading first.
pub struct Table<'a> {
    pub range: Range<usize>,
    pub rows: Vec<Vec<&'a str>>,
}

/// The byte ranges of the outermost parts of these kinds, in order.
pub fn ranges(text: &str, kinds: &[Part]) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    if !kinds.iter().any(|kind| kind.may_be_in(text)) {
        return ranges;
    }
    visit(text, |event, range| {
        let is_nested = ranges.last().is_some_and(|last| range.start < last.end);
        if !is_nested && part(&event).is_some_and(|part| kinds.contains(&part)) {
            ranges.push(range);
        }
    });
    ranges
}

/// The pieces of `text` before, between and after the parts of these kinds. Some may be empty.
pub fn outside<'a>(text: &'a str, kinds: &[Part]) -> Vec<&'a str> {
    let mut from = 0;
    let mut pieces = Vec::new();
    for range in ranges(text, kinds) {
        pieces.push(&text[from..range.start]);
        from = range.end;
    }
    pieces.push(&text[from..]);
    pieces
}

pub fn tables(text: &str) -> Vec<Table<'_>> {
    let mut tables: Vec<Table> = Vec::new();
    visit(text, |event, range| match (event, tables.last_mut()) {
        (Event::Start(Tag::Table(_)), _) => tables.push(Table {
            range,
            rows: Vec::new(),
        }),
        (Event::Start(Tag::TableHead | Tag::TableRow), Some(table)) => table.rows.push(Vec::new()),
        (Event::Start(Tag::TableCell), Some(table)) => {
            if let Some(row) = table.rows.last_mut() {
                row.push(text[range].trim());
            }
        }
        _ => {}
    });
    tables
}

fn visit(text: &str, mut on_event: impl FnMut(Event, Range<usize>)) {
    // A tag such as `<think>` would open a block of HTML, in which no fence counts. The ranges stay the same.
    let untagged = text.replace('<', "?");
    for (event, range) in Parser::new_ext(&untagged, Options::ENABLE_TABLES).into_offset_iter() {
        on_event(event, range);
    }
}

fn part(event: &Event) -> Option<Part> {
    Some(match event {
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => Part::Fence,
        Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => Part::IndentedCode,
        Event::Code(_) => Part::InlineCode,
        Event::Start(Tag::BlockQuote(_)) => Part::Quote,
        Event::Start(Tag::List(_)) => Part::List,
        Event::Start(Tag::Table(_)) => Part::Table,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Part::*;
    use super::*;

    #[test]
    fn a_fence_is_left_out_however_it_is_written() {
        for text in [
            "甲\n```js\ncode\n```\n乙",
            "甲\r\n~~~\r\ncode\r\n~~~\r\n乙",
            "甲\n````md\n```\ncode\n```\n````\n乙",
            "- 甲\n  ```\n  code\n  ```\n乙",
            "<div>\n甲\n```\ncode\n```\n乙",
            "甲\n乙\n```\ncode that never closes",
        ] {
            let prose = outside(text, &[Fence]).concat();
            assert!(prose.contains('甲') && prose.contains('乙'), "{text}");
            assert!(!prose.contains("code"), "{text}");
        }
    }

    #[test]
    fn only_the_outermost_part_is_given() {
        let text = "> a `b`\n\n`c` d";
        assert_eq!(ranges(text, &[Quote, InlineCode]), [0..8, 9..12]);
    }

    #[test]
    fn a_table_is_read_as_cells() {
        let text = "Scores:\n| a | <b> |\n|---|---|\n| 甲 | **9** |\n| 乙 |\n\nDone.";
        let rows = [["a", "<b>"], ["甲", "**9**"], ["乙", ""]];
        assert_eq!(tables(text)[0].rows, rows);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn parts_and_the_rest_make_up_any_text(text in "(```|\\|-\\||[`~>|<\\\\ \t\r\n1.甲-]){0,40}") {
            let kinds = [Fence, IndentedCode, InlineCode, Quote, List, Table];
            let parts: usize = ranges(&text, &kinds).iter().map(Range::len).sum();
            prop_assert_eq!(parts + outside(&text, &kinds).concat().len(), text.len());
            prop_assert!(tables(&text).iter().all(|table| !table.rows.is_empty()));
        }
    }
}
