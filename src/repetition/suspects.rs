//! Reports whatever may be a loop, for a caller who can ask a model whether it is one.

use super::evidence::ALARM;
use super::period::{Copies, Period};
use super::phrase::SHORT;
use super::rules::Rules;
use super::shape::Shape;
use super::sightings::HONEST;
use super::{Loop, LoopKind};
use crate::model::Channel;

/// Letters of evidence at which one of the three rules has a suspect.
const DOUBT: f32 = ALARM / 3.0;
/// Code points of exact copies that make a suspect.
const COPIED: u64 = 1_000;
/// Code points of exact copies that make a verbatim loop even of a grid or of padding.
const SURELY_COPIED: u64 = 3_000;
/// Files are full of boilerplate, so in a tool call all but exact copies must run this many code points.
const BOILERPLATE: u64 = 3_000;
/// Code points for which a table, a list or code may keep its shape before it is a suspect.
const SAME_SHAPE: u64 = 20_000;

/// Repetition that is going on at the end of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Suspect {
    pub repetition: Loop,
    /// Whether it is enough for `LoopDetector` to report.
    pub is_reported: bool,
    pub copies: Option<Copies>,
}

impl Suspect {
    /// Whether it is a loop of exact copies, and more of them than a text that quotes itself has.
    pub fn is_verbatim(&self) -> bool {
        self.copies.is_some_and(|copies| {
            copies.count() > u64::from(HONEST) + 1
                && (self.is_reported || copies.repeated >= SURELY_COPIED)
        })
    }
}

#[derive(Debug)]
pub struct SuspectFinder {
    rules: Rules,
    period: Period,
    shape: Shape,
}

impl SuspectFinder {
    /// A short phrase is never a suspect with fewer than `min_repeats` copies.
    pub fn new(channel: Channel, min_repeats: u32) -> Self {
        Self {
            rules: Rules::new(channel, min_repeats),
            period: Period::default(),
            shape: Shape::default(),
        }
    }

    /// Takes units from `delta`, up to the end of the next piece at which there is a suspect.
    /// So a repetition is reported again and again for as long as it goes on.
    pub fn next(&mut self, delta: &mut &[u16]) -> Option<Suspect> {
        while self.rules.advance(delta, |piece| {
            let (line, spelled) = (&piece.line, &piece.spelled);
            let is_familiar = 2.0 * spelled.new_verbatim <= line.verbatim.len() as f32;
            self.period.note(line.units, is_familiar);
            self.shape
                .note(line, spelled.new_wording, piece.code_points);
        }) {
            if let Some(suspect) = self.suspect() {
                return Some(suspect);
            }
        }
        None
    }

    /// Whether a suspect may be near.
    pub fn is_wary(&self) -> bool {
        self.rules.is_wary() || self.period.copies().is_some()
    }

    /// Whether the text ends in fewer than `min_repeats` copies of a short phrase, numbers aside.
    /// It takes too long to find out for every suspect.
    pub fn has_too_few_copies(&mut self) -> bool {
        self.rules.has_too_few_copies()
    }

    /// The last `units` of the text.
    pub fn tail(&self, units: usize) -> String {
        String::from_utf16_lossy(self.period.tail(units))
    }

    /// The repetition that the text ends in now.
    pub fn suspect(&self) -> Option<Suspect> {
        let copies = self.period.copies();
        let short = copies.filter(|copies| copies.period <= SHORT as u64);
        if short.is_some_and(|copies| copies.count() < self.rules.min_repeats.into()) {
            return None;
        }
        let at = self.rules.code_points;
        let of = |kind, length| Loop { kind, at, length };
        let reported = self.rules.repetition(ALARM);
        let doubted = self.rules.repetition(DOUBT);
        let copies = copies.filter(|copies| match reported {
            // A few copies inside a longer repetition of another kind do not stand for it.
            Some(whole) => copies.repeated >= COPIED.min(whole.length / 2),
            // A short phrase that the rules doubt will soon be reported.
            None if short.and(doubted).is_some() => copies.repeated >= SURELY_COPIED,
            None => copies.repeated >= COPIED,
        });
        let exact = copies.map(|copies| of(LoopKind::Cycle, copies.repeated));
        let is_call = self.rules.channel == Channel::Arguments;
        let inexact = reported
            .or(doubted.filter(|_| short.is_none()))
            .filter(|found| !is_call || found.length >= BOILERPLATE);
        let shape = self.shape.length();
        let shape = (shape >= SAME_SHAPE).then(|| of(LoopKind::Shape, shape));
        Some(Suspect {
            repetition: exact.or(inexact).or(shape)?,
            is_reported: reported.is_some(),
            copies,
        })
    }
}
