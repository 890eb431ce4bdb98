//! The two rules that look lines up in the recent text: verbatim, and by wording.

use super::evidence::Finding;
use super::line::{Line, Opening};
use super::sightings::{Familiarity, Samples, Sightings};
use super::weight::Weight;
use crate::model::Channel;

/// A verbatim stretch is 22 units: long enough that small alphabets still make new ones.
const VERBATIM_SHIFT: u32 = 3;
/// A stretch of wording is 13 units, about three words, so that it survives a changed word nearby.
const WORDING_SHIFT: u32 = 5;
/// Wording recurs by chance, so it counts for less than a verbatim copy.
const WORDING: f32 = 0.8;
/// Letters of evidence that one new stretch takes away.
const RELIEF: f32 = 4.0;
/// Less where drift itself makes new stretches: in wording, and around a changed number.
const DRIFT_RELIEF: f32 = 2.0;
/// A line with this many new stretches says something new; fewer may be lost slots.
const NEWS: f32 = 8.0;
/// A key in data excuses this many letters of the record around it, in each honest copy.
const KEY: f32 = 300.0;
/// Honest reasoning goes over its ground again more than a reply does, though not in a circle.
const REASONING: f32 = 0.55;
/// What an entry of a list or a procedure counts for, unless the entries go round in a circle.
const ENTRY: f32 = 0.1;

/// What one line means to each rule.
pub struct Findings {
    pub verbatim: Finding,
    pub wording: Finding,
    /// How many units of each spelling were not seen before.
    pub new_verbatim: f32,
    pub new_wording: f32,
}

#[derive(Debug, Default)]
pub struct Spellings {
    verbatim: Sightings,
    wording: Sightings,
    samples: Samples,
}

impl Spellings {
    pub fn note(&mut self, line: &Line, channel: Channel) -> Findings {
        let copied = self
            .verbatim
            .note(line.verbatim, VERBATIM_SHIFT, &mut self.samples);
        let worded = self
            .wording
            .note(line.wording, WORDING_SHIFT, &mut self.samples);
        let is_data = line.opening == Opening::Data;
        // Lines of one shape are the point of data, so only their news counts for the wording.
        let echoed = if is_data {
            Familiarity {
                is_repeated: false,
                ..copied
            }
        } else {
            worded
        };
        let renumbered = copied.new > 0.0 && echoed.new == 0.0;

        // Most lines were not seen often, and are never weighed.
        let mut weight = Weight::default();
        if copied.is_repeated || echoed.is_repeated {
            // The changed number may stand just before this line.
            weight = Weight::of(line, line.numbers.max(renumbered.into()));
            let leeway = match channel {
                Channel::Reasoning => REASONING,
                Channel::Text | Channel::Arguments => 1.0,
            };
            if !self.verbatim.order.is_circular() {
                weight.verbatim *= leeway * if line.is_step() { ENTRY } else { 1.0 };
            }
            let is_entry = line.is_step() || line.opening == Opening::Item;
            let is_entry = is_entry && !self.wording.order.is_circular();
            weight.wording *= leeway * WORDING * if is_entry { ENTRY } else { 1.0 };
        }

        let relief = if renumbered { DRIFT_RELIEF } else { RELIEF };
        let mut verbatim = finding(copied, weight.verbatim, relief);
        let is_record = is_data || weight.has_fields;
        if is_record && (verbatim.has_news || copied.honest >= NEWS) {
            verbatim.change = -KEY;
        }
        Findings {
            verbatim,
            wording: finding(echoed, weight.wording, DRIFT_RELIEF),
            new_verbatim: copied.unknown,
            new_wording: worded.unknown,
        }
    }
}

fn finding(seen: Familiarity, weight: f32, relief: f32) -> Finding {
    let repeated = if seen.is_repeated { weight } else { 0.0 };
    Finding {
        change: repeated - relief * seen.new,
        has_news: seen.new >= NEWS || seen.is_mostly_new,
    }
}
