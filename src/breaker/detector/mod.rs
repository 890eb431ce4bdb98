//! Finds repetition in a stream of text, in linear time and fixed memory.

use serde::{Deserialize, Serialize};

use crate::model::Channel;

/// Evidence at which a first attempt is cut.
const ALARM: u32 = 600;
/// The most repetition that any number of cuts allows.
const CEILING: u32 = 19_000;
const SLOTS: usize = 4096;

/// How much repetition counts as a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bar {
    /// A short phrase is never a loop with fewer copies.
    pub min_repeats: u32,
    /// Earlier cuts in this request. Each raises the bar: the repetition may have been asked for.
    pub cuts: u32,
}

impl Default for Bar {
    fn default() -> Self {
        Self {
            min_repeats: 6,
            cuts: 0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LoopKind {
    /// The same text, over and over.
    Cycle,
    /// The same text with other numbers.
    Drift,
    /// A few phrases in varying order or wording.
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
    seen: Vec<(u16, u8)>,
    hash: u64,
    evidence: u32,
    alarm: u32,
    at: u64,
    since: u64,
}

impl LoopDetector {
    pub fn new(_channel: Channel, bar: Bar) -> Self {
        let raised = ALARM.saturating_mul(4_u32.saturating_pow(bar.cuts));
        let alarm = raised.max(bar.min_repeats.saturating_mul(20)).min(CEILING);
        Self {
            seen: vec![(0, 0); SLOTS],
            hash: 0,
            evidence: 0,
            alarm,
            at: 0,
            since: 0,
        }
    }

    /// Takes the next UTF-16 units, cut anywhere, and reports a loop once.
    pub fn push(&mut self, delta: &[u16]) -> Option<Loop> {
        if self.evidence >= 4 * self.alarm {
            return None;
        }
        for &unit in delta {
            self.at += u64::from(!(0xDC00..0xE000).contains(&unit));
            self.hash = (self.hash << 4).wrapping_add(u64::from(unit));
            let mixed = self.hash.wrapping_mul(0x9E37_79B9_7F4A_7C15);
            let (tag, count) = &mut self.seen[(mixed >> 52) as usize];
            if *tag == (mixed >> 36) as u16 {
                *count = (*count + 1).min(4);
                self.evidence += u32::from(*count);
            } else {
                (*tag, *count) = ((mixed >> 36) as u16, 0);
                self.evidence = self.evidence.saturating_sub(16);
            }
            if self.evidence == 0 {
                self.since = self.at;
            } else if self.evidence >= 4 * self.alarm {
                return Some(Loop {
                    kind: LoopKind::Cycle,
                    at: self.at,
                    length: self.at - self.since,
                });
            }
        }
        None
    }
}

#[test]
fn a_repeated_word_is_reported_once() {
    let units: Vec<u16> = "做。 ".repeat(400).encode_utf16().collect();
    let mut detector = LoopDetector::new(Channel::Text, Bar::default());
    assert!(detector.push(&units).is_some());
    assert_eq!(detector.push(&units), None);
}
