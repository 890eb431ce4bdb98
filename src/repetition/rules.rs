//! The three rules, applied to a stream one piece at a time.

use super::class::{LINE_FEED, code_points};
use super::evidence::{Evidence, Finding};
use super::line::{Line, PIECE, Reader};
use super::phrase::Phrase;
use super::pool::Pool;
use super::spelling::{Findings, Spellings};
use super::{Loop, LoopKind};
use crate::model::Channel;

/// What each rule finds: verbatim, by wording, and as short sentences.
const KINDS: [LoopKind; 3] = [LoopKind::Cycle, LoopKind::Drift, LoopKind::Pool];

/// A piece that the rules have looked at.
pub struct Piece<'a> {
    pub line: Line<'a>,
    pub code_points: u64,
    pub spelled: Findings,
}

#[derive(Debug)]
pub struct Rules {
    pub channel: Channel,
    /// A short phrase is never a loop with fewer copies.
    pub min_repeats: u32,
    /// The unfinished piece. Only whole ones are judged, so it cannot matter how deltas are cut.
    pending: Vec<u16>,
    reader: Reader,
    spellings: Spellings,
    pool: Pool,
    /// Verbatim, and by wording.
    phrases: [Phrase; 2],
    /// One for each of `KINDS`.
    evidence: [Evidence; 3],
    last_had_digits: bool,
    pub code_points: u64,
}

impl Rules {
    pub fn new(channel: Channel, min_repeats: u32) -> Self {
        Self {
            channel,
            min_repeats,
            pending: Vec::with_capacity(PIECE),
            reader: Reader::new(),
            spellings: Spellings::default(),
            pool: Pool::new(),
            phrases: Default::default(),
            evidence: Default::default(),
            last_had_digits: false,
            code_points: 0,
        }
    }

    /// Takes units from `delta` up to the end of a piece, and shows that piece to `also`.
    /// False if `delta` ran out first.
    #[inline]
    pub fn advance(&mut self, delta: &mut &[u16], also: impl FnOnce(Piece)) -> bool {
        let fits = &delta[..delta.len().min(PIECE - self.pending.len())];
        let line_feed = first_line_feed(fits);
        let (taken, rest) = delta.split_at(line_feed.map_or(fits.len(), |at| at + 1));
        self.pending.extend_from_slice(taken);
        *delta = rest;
        let is_whole = line_feed.is_some() || self.pending.len() == PIECE;
        if is_whole {
            also(self.judge_piece());
            self.pending.clear();
        }
        is_whole
    }

    pub fn is_wary(&self) -> bool {
        self.evidence.iter().any(Evidence::is_mounting)
    }

    /// Whether the text ends in fewer than `min_repeats` copies of a short phrase.
    pub fn has_too_few_copies(&mut self) -> bool {
        too_few_copies(&mut self.phrases, self.min_repeats)
    }

    /// The repetition, if a rule has this many `letters` of evidence for one.
    pub fn repetition(&self, letters: f32) -> Option<Loop> {
        let mut rules = self.evidence.iter().zip(KINDS);
        let (evidence, kind) = rules.find(|(evidence, _)| evidence.letters >= letters)?;
        // An exact cycle meets every rule, and any of them may be first.
        let is_exact =
            kind == LoopKind::Drift && !self.last_had_digits && self.evidence[0].is_mounting();
        Some(Loop {
            kind: if is_exact { LoopKind::Cycle } else { kind },
            at: self.code_points,
            length: evidence.run,
        })
    }

    /// Whether the text ends in several copies of one short phrase, white space aside.
    pub fn ends_in_copies(&mut self) -> bool {
        self.phrases[0].copies().is_some()
    }

    fn judge_piece(&mut self) -> Piece<'_> {
        let line = self.reader.read(&self.pending);
        let code_points = code_points(line.units);
        self.code_points += code_points;
        self.last_had_digits = line.has_digits;

        let spelled = self.spellings.note(&line, self.channel);
        let change = self.pool.note(&line);
        let has_news = change < 0.0;
        let findings = [
            spelled.verbatim,
            spelled.wording,
            Finding { change, has_news },
        ];
        // Copies are counted up to the start of this piece, which may be where they end.
        let held = self.evidence.iter().any(Evidence::nears_alarm)
            && too_few_copies(&mut self.phrases, self.min_repeats);
        self.phrases[0].extend(line.verbatim);
        self.phrases[1].extend(line.wording);
        for (evidence, finding) in self.evidence.iter_mut().zip(findings) {
            evidence.add(finding, code_points, held);
        }
        Piece {
            line,
            code_points,
            spelled,
        }
    }
}

fn too_few_copies(phrases: &mut [Phrase; 2], min_repeats: u32) -> bool {
    let copies = phrases.each_mut().map(Phrase::copies);
    copies.iter().flatten().any(|&n| n < min_repeats.into())
}

/// Most deltas have none, which a scan with no branch shows sooner than a search does.
fn first_line_feed(units: &[u16]) -> Option<usize> {
    let is_one = |&unit: &u16| unit == LINE_FEED;
    let has_one = units.iter().fold(false, |any, unit| any | is_one(unit));
    has_one.then(|| units.iter().position(is_one))?
}
