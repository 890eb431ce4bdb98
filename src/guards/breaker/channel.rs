//! What the repetition in one channel of one attempt calls for: nothing, a question, or a cut.

use crate::model::Channel;
use crate::repetition::{Loop, Suspect, SuspectFinder};

/// This many code points of exact copies are cut whatever the second opinion says.
const MOST_COPIED: u64 = 50_000;
/// A loop that is not verbatim may be honest work, so with no answer it runs this much further.
const UNANSWERED_DRIFT: u64 = 50_000;
/// Nobody asks for repetitive reasoning, so neither a no nor a raised bar protects more than this.
const MOST_IN_REASONING: u64 = 20_000;
/// Code points between a question and the next about another repetition. It doubles with each
/// question, so that a long text with many small repetitions costs few calls...
const FIRST_GAP: u64 = 250;
/// ...and stops here, so that a late runaway is still asked about.
const LONGEST_GAP: u64 = 16_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Opinion,
    /// No opinion has a say in this cut.
    Cut,
    /// It is cut for lack of an answer.
    CutUnanswered,
}

/// Whether a question can be asked now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opinions {
    Off,
    Ready,
    /// One is open, about this channel.
    Open(Channel),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Heard {
    Nothing,
    No,
    NoAnswer,
}

pub struct WatchedChannel {
    channel: Channel,
    pub finder: SuspectFinder,
    /// A shorter repetition is left alone.
    bar: u64,
    /// The repetition at the latest question.
    asked: Option<Loop>,
    gap: u64,
    heard: Heard,
    /// The repetition when a question was first due, counted from the latest no.
    pub unanswered: Option<Loop>,
}

impl WatchedChannel {
    pub fn new(channel: Channel, min_repeats: u32, bar: u64) -> Self {
        Self {
            channel,
            finder: SuspectFinder::new(channel, min_repeats),
            bar: match channel {
                Channel::Reasoning => bar.min(MOST_IN_REASONING),
                Channel::Text | Channel::Arguments => bar,
            },
            asked: None,
            gap: FIRST_GAP,
            heard: Heard::Nothing,
            unanswered: None,
        }
    }

    /// Whether a first alarm may be near.
    pub fn is_wary(&self) -> bool {
        self.heard != Heard::No && self.finder.is_wary()
    }

    pub fn hear(&mut self, said_no: bool) {
        if said_no {
            (self.heard, self.unanswered) = (Heard::No, None);
        } else {
            self.heard = Heard::NoAnswer;
        }
    }

    /// The cut that `suspect` needs without a yes, if any.
    pub fn cut(&self, suspect: &Suspect, opinions: Opinions) -> Option<Need> {
        let Loop { at, length, .. } = suspect.repetition;
        if suspect
            .copies
            .is_some_and(|copies| copies.repeated >= MOST_COPIED)
        {
            return Some(Need::Cut);
        }
        if length < self.bar {
            return None;
        }
        let heard = self.heard_of(suspect.repetition, opinions);
        if self.channel == Channel::Reasoning {
            let is_spared =
                heard == Heard::No && !suspect.is_verbatim() && length < MOST_IN_REASONING;
            return (suspect.is_reported && !is_spared).then_some(Need::Cut);
        }
        let is_cut = if suspect.is_verbatim() {
            heard == Heard::NoAnswer
        } else {
            // An opinion that is still open by then is no answer either.
            suspect.is_reported
                && length >= UNANSWERED_DRIFT
                && (self.unanswered).is_some_and(|since| at >= since.at + UNANSWERED_DRIFT)
        };
        is_cut.then_some(Need::CutUnanswered)
    }

    /// Whether to ask about `found` now. If so, it counts as asked.
    pub fn asks(&mut self, found: Loop, opinions: Opinions) -> bool {
        let is_due = self.asked.is_none_or(|asked| {
            if continues(found, asked) {
                found.length >= 2 * asked.length
            } else {
                found.at >= asked.at + self.gap
            }
        });
        if found.length < self.bar || !is_due {
            return false;
        }
        self.unanswered.get_or_insert(found);
        if opinions != Opinions::Ready || self.finder.has_too_few_copies() {
            return false;
        }
        (self.heard, self.asked) = (self.heard_of(found, opinions), Some(found));
        self.gap = (2 * self.gap).min(LONGEST_GAP);
        true
    }

    fn heard_of(&self, found: Loop, opinions: Opinions) -> Heard {
        match self.asked {
            _ if opinions == Opinions::Off => Heard::NoAnswer,
            Some(asked) if continues(found, asked) => self.heard,
            _ => Heard::Nothing,
        }
    }
}

/// Whether `found` began before the question about `asked`, and so is the same repetition.
fn continues(found: Loop, asked: Loop) -> bool {
    found.at.saturating_sub(found.length) < asked.at
}
