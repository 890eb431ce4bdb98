//! Counting automatic rounds that do nothing new and say the same.
//!
//! A round is a turn that a goal or a wake-up opened. A schedule is none: the user set its pace.

use std::collections::HashSet;

use super::leash::Leash;
use crate::language::is_han;
use crate::text::head;
use crate::tools::digest;
use crate::tools::observation::Observation;

/// With no opinion to be had, the eighth idle round ends.
const UNANSWERED_ROUNDS: u32 = 5;
/// Enough of a text to tell whether it says something new.
const TEXT_CHARS: usize = 2_000;
/// Far more calls, or words, than an idle agent goes round.
const MEMORY: usize = 512;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Round {
    /// No round is under way, or it has been counted.
    #[default]
    None,
    NothingNew,
    /// The message that woke the agent had news.
    NewMessage,
}

#[derive(Default)]
pub struct Rounds {
    round: Round,
    /// Calls with their results, from any turn of the request.
    calls: HashSet<u64>,
    /// What was said since the last new call.
    words: HashSet<u64>,
    idle: u32,
    leash: Leash,
}

impl Rounds {
    /// `news` is the text of the messages that woke the agent, apart from a goal's standing prompt.
    pub fn begin<'a>(&mut self, news: impl IntoIterator<Item = &'a str>) {
        let is_new = news
            .into_iter()
            .filter(|text| self.learn(text, char::is_alphanumeric))
            .count()
            > 0;
        self.round = if is_new {
            Round::NewMessage
        } else {
            Round::NothingNew
        };
    }

    /// A turn that is no round.
    pub fn leave(&mut self) {
        self.round = Round::None;
    }

    /// A new call or result ends a run of idle rounds, and so does waiting on purpose.
    pub fn observe(&mut self, seen: &Observation, output: &str) {
        // What dsh reports of itself, such as the goal, counts the rounds.
        let result = if seen.call.kind.searches() || seen.call.kind.only_talks() {
            words(output, char::is_alphabetic).fold(0, digest::pair)
        } else {
            seen.timeless
        };
        if remember(&mut self.calls, digest::pair(seen.call.identity, result)) || seen.call.waits {
            *self = Self {
                calls: std::mem::take(&mut self.calls),
                ..Self::default()
            };
        }
    }

    /// Counts the round that ends with `reply`. Gives the idle rounds so far, if they call for an opinion.
    ///
    /// The first round without a new call counts, and then each that brings no new word. A number is no word.
    pub fn end(&mut self, reply: &str) -> Option<u32> {
        let round = std::mem::take(&mut self.round);
        if round == Round::None {
            return None;
        }
        let is_new = self.learn(reply, char::is_alphabetic) || round == Round::NewMessage;
        if is_new && self.idle > 0 {
            return None;
        }
        self.idle += 1;
        self.leash.needs_opinion(self.idle).then_some(self.idle)
    }

    /// Whether the turn ends on this opinion.
    pub fn ends(&mut self, opinion: Option<bool>) -> bool {
        self.leash.ends(self.idle, opinion, UNANSWERED_ROUNDS)
    }

    /// Whether `text` has a word that was not said before.
    fn learn(&mut self, text: &str, is_letter: fn(char) -> bool) -> bool {
        words(text, is_letter)
            .filter(|&word| remember(&mut self.words, word))
            .count()
            > 0
    }
}

/// Whether `item` is new. A full memory starts again.
fn remember(memory: &mut HashSet<u64>, item: u64) -> bool {
    if memory.len() >= MEMORY && !memory.contains(&item) {
        memory.clear();
    }
    memory.insert(item)
}

/// The digests of a text's words, whatever their case. Each Han character is one.
fn words(text: &str, is_letter: fn(char) -> bool) -> impl Iterator<Item = u64> {
    let runs = head(text, TEXT_CHARS).split(move |c| !is_letter(c));
    let words = runs.flat_map(|run| run.split_inclusive(is_han));
    words.map(|word| digest::text(&word.to_lowercase()))
}
