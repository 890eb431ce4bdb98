//! Finds repetition in a stream of text, in linear time and fixed memory.
//!
//! Three rules look each line up in the recent text: verbatim, by its wording with the numbers
//! blanked, and as short sentences. What was seen often adds to a rule's evidence, and new text
//! takes evidence away. `docs/algorithms.md` explains the rules.

mod class;
mod evidence;
mod line;
mod order;
mod phrase;
mod pool;
mod sightings;
mod spelling;
#[cfg(test)]
mod tests;
mod weight;

pub use weight::has_letters;

use serde::{Deserialize, Serialize};

use self::class::LINE_FEED;
use self::evidence::{Evidence, Finding};
use self::line::{PIECE, Reader};
use self::phrase::Phrase;
use self::pool::Pool;
use self::spelling::Spellings;
use crate::model::Channel;
use crate::settings::BreakerSettings;

/// How much repetition counts as a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bar {
    /// A short phrase is never a loop with fewer copies.
    pub min_repeats: u32,
    /// Earlier cuts in this request. Each raises the bar: the repetition may have been asked for.
    pub cuts: u32,
}

impl Bar {
    pub fn new(settings: &BreakerSettings, cuts: u32) -> Self {
        Self {
            min_repeats: settings.repetition_min_repeats,
            cuts,
        }
    }
}

impl Default for Bar {
    fn default() -> Self {
        Self::new(&BreakerSettings::default(), 0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LoopKind {
    /// The same text, over and over.
    Cycle,
    /// The same wording with other numbers or a few other words.
    Drift,
    /// A few short sentences in varying order.
    Pool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Loop {
    pub kind: LoopKind,
    /// Code points seen at the alarm.
    pub at: u64,
    /// Roughly how many code points the repetition ran.
    pub length: u64,
}

#[derive(Debug)]
pub struct LoopDetector {
    channel: Channel,
    bar: Bar,
    /// The unfinished piece. Only whole ones are judged, so it cannot matter how deltas are cut.
    pending: Vec<u16>,
    reader: Reader,
    spellings: Spellings,
    pool: Pool,
    /// Verbatim, and by wording.
    phrases: [Phrase; 2],
    /// One for each `LoopKind`, in its order.
    evidence: [Evidence; 3],
    code_points: u64,
    reported: bool,
}

impl LoopDetector {
    pub fn new(channel: Channel, bar: Bar) -> Self {
        Self {
            channel,
            bar,
            pending: Vec::with_capacity(PIECE),
            reader: Reader::new(),
            spellings: Spellings::default(),
            pool: Pool::new(),
            phrases: Default::default(),
            evidence: Default::default(),
            code_points: 0,
            reported: false,
        }
    }

    /// Takes the next UTF-16 units, cut anywhere, and reports a loop once.
    pub fn push(&mut self, mut delta: &[u16]) -> Option<Loop> {
        while !self.reported && !delta.is_empty() {
            let fits = &delta[..delta.len().min(PIECE - self.pending.len())];
            let line_feed = fits.iter().position(|&unit| unit == LINE_FEED);
            let (taken, rest) = delta.split_at(line_feed.map_or(fits.len(), |at| at + 1));
            self.pending.extend_from_slice(taken);
            delta = rest;
            if line_feed.is_some() || self.pending.len() == PIECE {
                if let Some(found) = self.judge_piece() {
                    self.reported = true;
                    return Some(found);
                }
                self.pending.clear();
            }
        }
        None
    }

    /// Whether some rule has begun to make a case, so that an alarm may be near.
    pub fn is_wary(&self) -> bool {
        self.evidence.iter().any(Evidence::is_mounting)
    }

    fn judge_piece(&mut self) -> Option<Loop> {
        let is_wary = self.is_wary();
        let line = self.reader.read(&self.pending);
        let starts_code_point = |&unit: &u16| u16::from(unit & 0xFC00 != 0xDC00);
        let code_points = line.units.iter().map(starts_code_point).sum::<u16>().into();
        self.code_points += code_points;

        // Copies are counted up to the start of this piece, which may be where they end.
        let too_few = |phrase: &mut Phrase| {
            phrase
                .copies()
                .is_some_and(|copies| copies < self.bar.min_repeats.into())
        };
        let held = is_wary && self.phrases.each_mut().map(too_few).contains(&true);
        self.phrases[0].extend(line.verbatim);
        self.phrases[1].extend(line.wording);

        let (verbatim, wording) = self.spellings.note(&line, self.channel);
        let change = self.pool.note(&line);
        let pool = Finding {
            change,
            has_news: change < 0.0,
        };
        for (evidence, finding) in self.evidence.iter_mut().zip([verbatim, wording, pool]) {
            evidence.add(finding, code_points, held);
        }

        let mut rules =
            self.evidence
                .iter()
                .zip([LoopKind::Cycle, LoopKind::Drift, LoopKind::Pool]);
        let (length, kind) =
            rules.find_map(|(evidence, kind)| Some((evidence.verdict(self.bar.cuts)?, kind)))?;
        // An exact cycle meets every rule, and any of them may be first.
        let is_exact = self.phrases[0].copies().is_some()
            || (kind == LoopKind::Drift && !line.has_digits && self.evidence[0].is_mounting());
        Some(Loop {
            kind: if is_exact { LoopKind::Cycle } else { kind },
            at: self.code_points,
            length,
        })
    }
}
