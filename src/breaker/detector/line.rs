//! Turns a line into the two spellings in which repetition is looked for.

use super::class::{Class, LINE_FEED};

/// A longer line is judged in pieces, so an endless one cannot delay the alarm.
pub const PIECE: usize = 96;
/// A line with this many digits in its first `STAMP_WIDTH` units has a time stamp or an address.
const STAMP_DIGITS: usize = 6;
const STAMP_WIDTH: usize = 16;
const FENCE: [u16; 3] = [b'`' as u16; 3];

/// What the start of a line says about all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    Prose,
    /// A table row, a tag, a JSON or YAML member, a log line or an indented statement.
    Data,
}

/// A line, or a piece of a long one.
#[derive(Debug)]
pub struct Line<'a> {
    pub units: &'a [u16],
    /// Without white space, and without the ordinal of a numbered list.
    pub verbatim: &'a [u16],
    /// Without white space, and with every number as one `0`.
    pub wording: &'a [u16],
    /// How many numbers `verbatim` holds.
    pub numbers: u8,
    pub has_digits: bool,
    /// How many sentences end in it, at most.
    pub stops: u8,
    /// Units between the end of the last visible line and this piece.
    pub column: usize,
    pub opening: Opening,
    pub fenced: bool,
}

/// Remembers what one piece means for the next.
#[derive(Debug)]
pub struct Reader {
    verbatim: [u16; PIECE],
    wording: [u16; PIECE],
    column: usize,
    /// `None` until the current line shows something.
    opening: Option<Opening>,
    in_number: bool,
    fenced: bool,
}

impl Reader {
    pub fn new() -> Self {
        Self {
            verbatim: [0; PIECE],
            wording: [0; PIECE],
            column: 0,
            opening: None,
            in_number: false,
            fenced: false,
        }
    }

    /// Reads up to `PIECE` units, of which only the last may be a line feed.
    pub fn read<'a>(&'a mut self, units: &'a [u16]) -> Line<'a> {
        let (mut kept, mut folded, mut numbers, mut in_number) = (0, 0, 0, self.in_number);
        let mut stops = 0;
        // Every unit is written and only some are kept, so no branch depends on the text.
        for &unit in units {
            let class = Class::of(unit);
            let (digit, visible) = (class == Class::Digit, class < Class::LineFeed);
            stops += u8::from(matches!(class, Class::Stop | Class::LineFeed));
            self.verbatim[kept] = unit;
            self.wording[folded] = if digit { u16::from(b'0') } else { unit };
            kept += usize::from(visible);
            folded += usize::from(visible & !(digit & in_number));
            numbers += u8::from(digit & !in_number);
            in_number = digit;
        }
        self.in_number = in_number;

        let has_digits = numbers > 0;
        let mut verbatim = &self.verbatim[..kept];
        if self.opening.is_none() && kept > 0 {
            self.fenced ^= verbatim.starts_with(&FENCE);
            self.opening = Some(opening(units, verbatim));
            if let Some(item) = list_item(verbatim) {
                (verbatim, numbers) = (item, numbers.saturating_sub(1));
            }
        }
        let line = Line {
            units,
            verbatim,
            wording: &self.wording[..folded],
            numbers,
            has_digits,
            stops,
            column: self.column,
            opening: self.opening.unwrap_or(Opening::Prose),
            fenced: self.fenced,
        };
        let ended = units.last() == Some(&LINE_FEED) && self.opening.take().is_some();
        self.column = if ended {
            0
        } else {
            self.column.saturating_add(units.len())
        };
        line
    }
}

fn is_digit(unit: &&u16) -> bool {
    Class::of(**unit) == Class::Digit
}

fn opening(units: &[u16], visible: &[u16]) -> Opening {
    let (first, indented) = (visible[0], visible[0] != units[0]);
    let data = match Class::of(first) {
        Class::Code => true,
        Class::Letter if indented => true,
        _ if is_yaml_item(units) => true,
        _ if indented && first == u16::from(b'"') => true,
        _ => visible.iter().take(STAMP_WIDTH).filter(is_digit).count() >= STAMP_DIGITS,
    };
    if data { Opening::Data } else { Opening::Prose }
}

/// Whether a line opens like `- name: `.
fn is_yaml_item(units: &[u16]) -> bool {
    let [0x2D, 0x20, item @ ..] = units else {
        return false;
    };
    let key = item
        .iter()
        .take_while(|&&unit| Class::of(unit) == Class::Letter)
        .count();
    item[key..].starts_with(&[0x3A, 0x20])
}

/// What follows the `12` of `12. `, `12) ` or `12、`.
fn list_item(visible: &[u16]) -> Option<&[u16]> {
    let digits = visible.iter().take_while(is_digit).count();
    match &visible[digits..] {
        item @ [0x29 | 0x2E | 0x3001, next, ..] if digits > 0 && !is_digit(&next) => Some(item),
        _ => None,
    }
}
