//! What the repetition in one channel of one attempt calls for: nothing, a question, or a cut.

use crate::model::Channel;
use crate::repetition::{Loop, Suspect, SuspectFinder};

/// Code points of repetition that are left alone after one, two, and more cuts in a row.
const BARS: [u64; 3] = [4_000, 20_000, 100_000];
/// The bar is also twice what was last cut, up to this, so that a runaway ends before the output cap.
const HIGHEST_BAR: u64 = 160_000;
/// This many code points of exact copies are cut whatever the second opinion says...
const MOST_COPIED: u64 = 50_000;
/// ...and in a retry four times what was last cut, up to this, which is about all that a model can write.
const MOST_COPIED_IN_A_RETRY: u64 = 800_000;
/// A loop that is not verbatim may be honest work, so with no answer it runs this much further.
const UNANSWERED_DRIFT: u64 = 50_000;
/// Nobody asks for repetitive reasoning, so neither `moving` nor a retry protects more than this.
const MOST_IN_REASONING: u64 = 20_000;
/// Code points between a question and the next about another repetition. It doubles with each
/// question, so that a long text with many small repetitions costs few calls...
const FIRST_GAP: u64 = 250;
/// ...and stops here, so that a late runaway is still asked about.
const LONGEST_GAP: u64 = 16_000;

/// How much repetition an attempt may have. A cut may have been wrong, and then a retry has to get through.
#[derive(Clone, Copy)]
pub struct Leeway {
    /// A shorter repetition is left alone.
    bar: u64,
    most_copied: u64,
}

impl Leeway {
    /// After `cuts` in a row, of which the last was for a repetition of `last_cut` code points.
    pub fn after(cuts: u32, last_cut: u64) -> Self {
        let least = BARS.iter().take(cuts as usize).next_back();
        least.map_or(
            Self {
                bar: 0,
                most_copied: MOST_COPIED,
            },
            |&least| Self {
                bar: (2 * last_cut).clamp(least, HIGHEST_BAR),
                most_copied: (4 * last_cut).clamp(MOST_COPIED, MOST_COPIED_IN_A_RETRY),
            },
        )
    }
}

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
    Moving,
    NoAnswer,
}

pub struct WatchedChannel {
    channel: Channel,
    pub finder: SuspectFinder,
    leeway: Leeway,
    /// The repetition at the latest question.
    asked: Option<Loop>,
    gap: u64,
    heard: Heard,
    /// The repetition when a question was first due, counted from the latest `moving`.
    pub unanswered: Option<Loop>,
}

impl WatchedChannel {
    pub fn new(channel: Channel, min_repeats: u32, leeway: Leeway) -> Self {
        Self {
            channel,
            finder: SuspectFinder::new(channel, min_repeats),
            leeway: match channel {
                Channel::Reasoning => Leeway {
                    bar: leeway.bar.min(MOST_IN_REASONING),
                    most_copied: MOST_COPIED,
                },
                Channel::Text | Channel::Arguments => leeway,
            },
            asked: None,
            gap: FIRST_GAP,
            heard: Heard::Nothing,
            unanswered: None,
        }
    }

    /// Whether a first alarm may be near.
    pub fn is_wary(&self) -> bool {
        self.heard != Heard::Moving && self.finder.is_wary()
    }

    pub fn hear(&mut self, is_moving: bool) {
        if is_moving {
            (self.heard, self.unanswered) = (Heard::Moving, None);
        } else {
            self.heard = Heard::NoAnswer;
        }
    }

    /// The cut that `suspect` needs without the verdict `stuck`, if any.
    pub fn cut(&self, suspect: &Suspect, opinions: Opinions) -> Option<Need> {
        let Loop { at, length, .. } = suspect.repetition;
        if suspect
            .copies
            .is_some_and(|copies| copies.repeated >= self.leeway.most_copied)
        {
            return Some(Need::Cut);
        }
        if length < self.leeway.bar {
            return None;
        }
        let heard = self.heard_of(suspect.repetition, opinions);
        if self.channel == Channel::Reasoning {
            let is_spared =
                heard == Heard::Moving && !suspect.is_verbatim() && length < MOST_IN_REASONING;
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
        if found.length < self.leeway.bar || !is_due {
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
