//! A loop detector for callers who never say that their stream has ended.
//!
//! Node frees a detector long after its last use, so each new one would need fresh pages for its
//! tables, and those cost a third of the time. So once a few newer detectors exist, an older one gives
//! up its tables and keeps only its text. If its stream does go on, it reads that text again, once.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use encoding_rs::mem::{convert_utf16_to_str, utf16_valid_up_to};

use super::{Loop, LoopDetector};
use crate::model::Channel;

/// Both channels of two streams.
const UNPARKED: usize = 4;
/// Beyond this many units the text is as large as the tables.
const LONGEST_TEXT: usize = 1 << 17;

thread_local! {
    static NEWEST: RefCell<VecDeque<Weak<RefCell<State>>>> = RefCell::default();
}

enum State {
    /// It has all of its text, so it can be parked.
    Young(Box<LoopDetector>, Vec<u16>),
    /// UTF-8 with no room to spare, which for most texts is a third of the memory.
    Parked(Box<str>),
    Kept(Box<LoopDetector>),
}

impl State {
    /// A text with half a character in it has no UTF-8, and stays as it is.
    fn park(&mut self) {
        if let Self::Young(_, text) = self
            && utf16_valid_up_to(text) == text.len()
        {
            let mut utf8 = "\0".repeat(3 * text.len());
            let length = convert_utf16_to_str(text, &mut utf8);
            *self = Self::Parked(utf8[..length].into());
        }
    }
}

pub struct ParkingDetector {
    channel: Channel,
    min_repeats: u32,
    state: Rc<RefCell<State>>,
}

impl ParkingDetector {
    pub fn new(channel: Channel, min_repeats: u32) -> Self {
        let detector = Box::new(LoopDetector::new(channel, min_repeats));
        let state = Rc::new(RefCell::new(State::Young(detector, Vec::new())));
        let oldest = NEWEST.with_borrow_mut(|newest| {
            newest.push_front(Rc::downgrade(&state));
            newest.remove(UNPARKED)?.upgrade()
        });
        if let Some(oldest) = oldest {
            oldest.borrow_mut().park();
        }
        Self {
            channel,
            min_repeats,
            state,
        }
    }

    /// How many more units cannot lead to a report, so that a caller may hold them back.
    pub fn harmless_units(&self) -> usize {
        match &*self.state.borrow() {
            State::Young(detector, _) | State::Kept(detector) => detector.harmless_units(),
            State::Parked(_) => 0,
        }
    }

    /// As `LoopDetector::push`.
    pub fn push(&self, delta: &[u16]) -> Option<Loop> {
        let state = &mut *self.state.borrow_mut();
        match state {
            State::Young(detector, text) if text.len() + delta.len() <= LONGEST_TEXT => {
                text.extend_from_slice(delta);
                return detector.push(delta);
            }
            State::Kept(detector) => return detector.push(delta),
            _ => {}
        }
        let mut detector = match std::mem::replace(state, State::Parked(Box::default())) {
            State::Young(detector, _) | State::Kept(detector) => detector,
            State::Parked(text) => {
                let mut detector = Box::new(LoopDetector::new(self.channel, self.min_repeats));
                detector.push(&Vec::from_iter(text.encode_utf16()));
                detector
            }
        };
        let found = detector.push(delta);
        *state = State::Kept(detector);
        found
    }
}
