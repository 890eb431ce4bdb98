//! Turns a line into the two spellings in which repetition is looked for.

use std::ops::Range;

use super::class::{Class, LINE_FEED};

/// A longer line is judged in pieces, so an endless one cannot delay the alarm.
pub const PIECE: usize = 96;
/// A buffer of this size takes any `u8` as an index, so its bounds are never checked.
pub const ROOM: usize = 256;
/// A line with this many digits in its first `STAMP_WIDTH` units may have a time stamp or an address.
const STAMP_DIGITS: usize = 6;
const STAMP_WIDTH: usize = 16;
/// A step of a procedure or a numbered answer is at most this long.
const STEP_WIDTH: usize = 48;
/// Han numerals are blanked like digits but not counted, since many are parts of words: 十分, 百度.
const HAN: Range<u16> = 0x4E00..0xA000;
/// What a unit of each class adds to three counts, of one byte each: visible units, ends of sentences, and digits.
const TALLY: [u32; Class::Blank as usize + 1] = {
    let mut tally = [0x00_00_01; _];
    tally[Class::Digit as usize] = 0x01_00_01;
    tally[Class::Stop as usize] = 0x00_01_01;
    tally[Class::LineFeed as usize] = 0x00_01_00;
    tally[Class::Blank as usize] = 0;
    tally
};

/// What the start of a line says about all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    Prose,
    /// An item of a list, with a bullet or an ordinal.
    Item,
    /// A table row, a tag, a JSON or YAML member, a log line or a statement.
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
}

impl Line<'_> {
    /// Whether this is a short line with a number in it, like `Move disk 2 to C` or `Q7: yes`.
    pub fn is_step(&self) -> bool {
        self.has_digits && self.column + self.units.len() <= STEP_WIDTH
    }
}

/// Remembers what one piece means for the next.
#[derive(Debug)]
pub struct Reader {
    verbatim: [u16; ROOM],
    wording: [u16; ROOM],
    column: usize,
    /// `None` until the current line shows something.
    opening: Option<Opening>,
    in_number: bool,
}

impl Reader {
    pub fn new() -> Self {
        Self {
            verbatim: [0; ROOM],
            wording: [0; ROOM],
            column: 0,
            opening: None,
            in_number: false,
        }
    }

    /// Reads up to `PIECE` units, of which only the last may be a line feed.
    pub fn read<'a>(&'a mut self, units: &'a [u16]) -> Line<'a> {
        let mut tally = 0_u32;
        // Every unit is written and only some are kept, so no branch depends on the text.
        for &unit in units {
            self.verbatim[usize::from(tally as u8)] = unit;
            tally += TALLY[Class::of(unit) as usize];
        }
        let [kept, stops, digits, _] = tally.to_le_bytes();
        let kept = usize::from(kept);
        let (wording, mut numbers) = if digits > 0 {
            let (folded, numbers) = self.fold_numbers(units);
            (&self.wording[..folded], numbers)
        } else {
            self.in_number = false;
            (&self.verbatim[..kept], 0)
        };

        let has_digits = numbers > 0;
        let mut verbatim = &self.verbatim[..kept];
        if self.opening.is_none() && kept > 0 {
            self.opening = Some(opening(units, verbatim));
            if let Some(item) = list_item(verbatim) {
                (verbatim, numbers) = (item, numbers.saturating_sub(1));
            }
        }
        let line = Line {
            units,
            verbatim,
            wording,
            numbers,
            has_digits,
            stops,
            column: self.column,
            opening: self.opening.unwrap_or(Opening::Prose),
        };
        let ended = units.last() == Some(&LINE_FEED) && self.opening.take().is_some();
        self.column = if ended {
            0
        } else {
            self.column.saturating_add(units.len())
        };
        line
    }

    /// Spells the wording, and tells its length and how many numbers it holds.
    fn fold_numbers(&mut self, units: &[u16]) -> (usize, u8) {
        let (mut folded, mut numbers, mut in_number) = (0_u8, 0, self.in_number);
        for &unit in units {
            let class = Class::of(unit);
            let digit = class == Class::Digit;
            self.wording[usize::from(folded)] = if digit { u16::from(b'0') } else { unit };
            folded += u8::from((class < Class::LineFeed) & !(digit & in_number));
            numbers += u8::from(digit & !in_number & !HAN.contains(&unit));
            in_number = digit;
        }
        self.in_number = in_number;
        (folded.into(), numbers)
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
        _ if indented && first == u16::from(b'"') => true,
        _ if visible.ends_with(&[b';'.into()]) => true,
        _ => is_stamp(&visible[..visible.len().min(STAMP_WIDTH)]),
    };
    if data {
        Opening::Data
    } else if b"-*+".map(u16::from).contains(&first) || list_item(visible).is_some() {
        Opening::Item
    } else {
        Opening::Prose
    }
}

/// Whether a line opens like `2025-01-02` or `Jan 2 10:15:00`, and not like `Try 1234 * 56`.
fn is_stamp(start: &[u16]) -> bool {
    start.iter().filter(is_digit).count() >= STAMP_DIGITS
        && (is_digit(&&start[0]) || start.contains(&b':'.into()))
}

/// What follows the `12` of `12. `, `12) ` or `12、`.
fn list_item(visible: &[u16]) -> Option<&[u16]> {
    let digits = visible.iter().take_while(is_digit).count();
    match &visible[digits..] {
        item @ [0x29 | 0x2E | 0x3001, next, ..] if digits > 0 && !is_digit(&next) => Some(item),
        _ => None,
    }
}
