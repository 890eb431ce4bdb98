//! Measures for how long a table, a list or code has kept its shape.
//!
//! A line keeps the shape if its wording was seen before, numbers aside, or if it is one more row
//! with as many fields as the last.

use super::class::LINE_FEED;
use super::line::{Line, Opening};

/// Text keeps its shape while less than this share of it is new.
const TOLERATED: f32 = 0.15;
/// This many new units beyond the tolerated share end the shape.
const BREAK: f32 = 400.0;
/// What parts the fields of a table, a list of strings or an assignment, and how many of it make a row.
const SEPARATORS: [(u8, usize); 5] = [(b'|', 2), (b',', 2), (b'\t', 2), (b'"', 2), (b'=', 1)];
/// What a unit adds to the counts of the separators, of one byte each. The last entry stands for all beyond ASCII.
static TALLY: [u64; 128] = {
    let (mut tally, mut index) = ([0; _], 0);
    while index < SEPARATORS.len() {
        tally[SEPARATORS[index].0 as usize] = 1 << (8 * index);
        index += 1;
    }
    tally
};

#[derive(Debug, Default)]
pub struct Shape {
    /// New units beyond the tolerated share.
    news: f32,
    /// Code points since the wording was last new.
    same_wording: u64,
    /// How many of each separator are in the unfinished line, and in the one before it.
    separators: [[usize; SEPARATORS.len()]; 2],
    /// Code points since a line was last unlike the one before.
    same_rows: u64,
    /// Code points of the unfinished line.
    unfinished: u64,
}

impl Shape {
    /// `new_units` of the line's wording were not seen before.
    pub fn note(&mut self, line: &Line, new_units: f32, code_points: u64) {
        self.news += new_units - TOLERATED * line.wording.len() as f32;
        self.news = self.news.max(0.0);
        self.same_wording += code_points;
        if self.news > BREAK {
            (self.news, self.same_wording) = (0.0, 0);
        }
        self.note_row(line, code_points);
    }

    /// Code points for which the shape has held.
    pub fn length(&self) -> u64 {
        self.same_wording.max(self.same_rows)
    }

    fn note_row(&mut self, line: &Line, code_points: u64) {
        let [current, previous] = &mut self.separators;
        let tally = |&unit: &u16| TALLY[usize::from(unit).min(TALLY.len() - 1)];
        let found = line.units.iter().map(tally).sum::<u64>().to_le_bytes();
        for (count, found) in current.iter_mut().zip(found) {
            *count += usize::from(found);
        }
        self.unfinished += code_points;
        let is_blank = line.verbatim.is_empty() && line.opening == Opening::Prose;
        if line.units.last() != Some(&LINE_FEED) || is_blank {
            return;
        }
        let mut counts = current.iter().zip(&*previous).zip(SEPARATORS);
        let is_row = line.opening == Opening::Item
            || counts.any(|((now, before), (_, fewest))| now == before && *now >= fewest);
        let length = std::mem::take(&mut self.unfinished);
        self.same_rows = if is_row { self.same_rows + length } else { 0 };
        *previous = std::mem::take(current);
    }
}
