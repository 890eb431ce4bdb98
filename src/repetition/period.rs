//! Finds out whether the text ends in exact copies of one passage, whatever that is made of.
//!
//! Now and then it searches the recent text for the longest match with the end. The distance to that
//! match is the period, and each later piece is only compared with the text one period before it.

use super::class::code_points;

/// The longest period that can be found, in UTF-16 units.
const LONGEST: usize = 20_480;
/// Pairs of how many units lie between two searches, and how far back those look.
/// A search that looks further is made less often, so each unit costs the same few comparisons.
const SEARCHES: [(usize, usize); 3] = [(2_048, LONGEST), (512, 4_096), (128, 1_024)];
/// A search is made only if at least this part of the text since the last one is familiar.
const FAMILIAR_PART: usize = 16;
/// A match must be at least this many units long.
const PROBE: usize = 16;
/// Enough to compare two of the longest periods.
const HISTORY: usize = 2 * LONGEST;
/// Most texts are shorter, and so are never moved to make room.
const USUAL: usize = 4_096;

/// Exact copies of one passage at the end of the text, in code points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Copies {
    pub period: u64,
    /// All that follows the first copy.
    pub repeated: u64,
}

impl Copies {
    /// Whole copies, the first included.
    pub fn count(self) -> u64 {
        1 + self.repeated / self.period
    }
}

/// The last `length` units equal those that stand `distance` units before them.
#[derive(Clone, Copy, Debug)]
struct Match {
    distance: usize,
    length: usize,
    /// Code points in `distance` units.
    period: u64,
}

#[derive(Debug, Default)]
pub struct Period {
    recent: Vec<u16>,
    position: usize,
    /// Units since the text was last new.
    familiar: usize,
    current: Option<Match>,
}

impl Period {
    /// New text is no copy, so only text that `is_familiar` is searched for.
    pub fn note(&mut self, units: &[u16], is_familiar: bool) {
        if self.recent.len() > 2 * HISTORY {
            self.recent.drain(..self.recent.len() - HISTORY);
        }
        if self.recent.is_empty() {
            self.recent.reserve(USUAL);
        }
        self.recent.extend_from_slice(units);
        self.current = self.current.and_then(|found| {
            let length = found.length + units.len();
            let earlier = &self.recent[..self.recent.len() - found.distance];
            earlier
                .ends_with(units)
                .then_some(Match { length, ..found })
        });
        let before = self.position;
        self.position += units.len();
        self.familiar = usize::from(is_familiar) * (self.familiar + units.len());
        let is_due = |&(every, _): &(usize, usize)| {
            self.familiar >= every / FAMILIAR_PART && before / every != self.position / every
        };
        if let Some((_, reach)) = SEARCHES.into_iter().find(is_due) {
            self.search(reach);
        }
    }

    /// The copies at the end of the text, if there are at least two.
    pub fn copies(&self) -> Option<Copies> {
        let found = self
            .current
            .filter(|found| found.length >= found.distance)?;
        Some(Copies {
            period: found.period,
            repeated: found.length as u64 * found.period / found.distance as u64,
        })
    }

    /// The last `units` of the text, or as many as there are.
    pub fn tail(&self, units: usize) -> &[u16] {
        &self.recent[self.recent.len().saturating_sub(units)..]
    }

    /// Looks for a longer match than the current one, at a distance of up to `reach`.
    fn search(&mut self, reach: usize) {
        let (text, end) = (&self.recent[..], self.recent.len());
        let mut longest = self.current.map_or(0, |found| found.length);
        if longest >= reach {
            return;
        }
        // A longer match must also hold the unit at which the current one fails, so that is the probe.
        let mut nearest = 1;
        while let Some(probe_at) = end.checked_sub(PROBE.max(longest + 1))
            && let Some(distance) = distance_to_copy(text, probe_at, nearest, reach)
        {
            let pairs = text.iter().rev().zip(text[..end - distance].iter().rev());
            let length = pairs.take_while(|(late, early)| late == early).count();
            if length > longest && length >= PROBE {
                longest = length;
                self.current = Some(Match {
                    distance,
                    length,
                    period: code_points(&text[end - distance..]).max(1),
                });
            }
            nearest = distance + 1;
        }
    }
}

/// How far before `at` its `PROBE` units last stood, from `nearest` to `furthest`.
fn distance_to_copy(text: &[u16], at: usize, nearest: usize, furthest: usize) -> Option<usize> {
    const BLOCK: usize = 32;
    let probe = &text[at..at + PROBE];
    let (first, mut end) = (at.saturating_sub(furthest), (at + 1).checked_sub(nearest)?);
    while end > first {
        let start = end.saturating_sub(BLOCK).max(first);
        // Comparing three units at each place, with no branch, rules out most blocks at once.
        let column = |offset: usize| text[start + offset..end + offset].iter();
        let places = column(0).zip(column(PROBE / 2)).zip(column(PROBE - 1));
        let may_hold = places.fold(false, |any, ((&a, &b), &c)| {
            any | ((a == probe[0]) & (b == probe[PROBE / 2]) & (c == probe[PROBE - 1]))
        });
        let is_copy = |&place: &usize| text[place] == probe[0] && text[place..].starts_with(probe);
        if may_hold && let Some(place) = (start..end).rfind(is_copy) {
            return Some(at - place);
        }
        end = start;
    }
    None
}
