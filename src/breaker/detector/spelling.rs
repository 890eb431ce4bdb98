//! The two rules that look lines up in the recent text: verbatim, and by wording.

use super::evidence::Finding;
use super::line::{Line, Opening};
use super::sightings::{Familiarity, Sightings};
use super::weight::Weight;
use crate::model::Channel;

/// A verbatim stretch is 21 units: long enough that small alphabets still make new ones.
const VERBATIM_SHIFT: u32 = 3;
/// A stretch of wording is 16 units, three or four words, so that it survives a changed word nearby.
const WORDING_SHIFT: u32 = 4;
/// Text seen up to this often before is a quotation or a second look, and no evidence.
const HONEST_SIGHTINGS: u16 = 2;
/// Each further sighting adds this share of a line's weight, up to all of it.
const RAMP: f32 = 0.55;
/// Wording recurs by chance, so it counts for less than a verbatim copy.
const WORDING: f32 = 0.8;
/// Letters of evidence that one new stretch takes away.
const RELIEF: f32 = 4.0;
/// A line with this many new stretches says something new; fewer may be lost slots.
const NEWS: u8 = 8;
/// A new key in data excuses this many letters of the record around it.
const NEW_KEY: f32 = 300.0;
/// Honest reasoning goes over its ground again more than a reply does.
const REASONING: f32 = 0.7;

#[derive(Debug, Default)]
pub struct Spellings {
    verbatim: Sightings,
    wording: Sightings,
}

impl Spellings {
    /// What a line means verbatim, and by its wording.
    pub fn note(&mut self, line: &Line, channel: Channel) -> (Finding, Finding) {
        let copied = self.verbatim.note(line.verbatim, VERBATIM_SHIFT);
        let echoed = self.wording.note(line.wording, WORDING_SHIFT);
        // Most lines were not seen often, and are never weighed.
        let weight = if copied.sightings.max(echoed.sightings) > HONEST_SIGHTINGS {
            Weight::of(line, if copied.new > 0 { line.numbers } else { 0 })
        } else {
            Weight::default()
        };
        let scale = if channel == Channel::Reasoning {
            REASONING
        } else {
            1.0
        };
        let mut verbatim = finding(copied, scale * weight.verbatim);
        if verbatim.has_news && (line.opening == Opening::Data || line.fenced) {
            verbatim.change = -NEW_KEY;
        }
        (verbatim, finding(echoed, WORDING * scale * weight.wording))
    }
}

fn finding(seen: Familiarity, weight: f32) -> Finding {
    let share = (RAMP * f32::from(seen.sightings.saturating_sub(HONEST_SIGHTINGS))).min(1.0);
    Finding {
        change: share * weight - RELIEF * f32::from(seen.new),
        has_news: seen.new >= NEWS || seen.sightings == 0,
    }
}
