//! Counting automatic rounds that do nothing new and say the same.
//!
//! A round is a turn that a goal or a wake-up opened. A schedule is none: the user set its pace.

use std::sync::LazyLock;

use regex::Regex;

use super::leash::Leash;
use super::stuck::Seen;
use crate::language::is_han;
use crate::pattern::pattern;
use crate::text::head;
use crate::tools::catalogue::Kind;
use crate::tools::digest;
use crate::tools::observation::Observation;

/// With no opinion to be had, the eighth idle round ends.
const UNANSWERED_ROUNDS: u32 = 5;
/// Enough of a text to tell whether it says something new.
const TEXT_CHARS: usize = 2_000;
/// A subagent wakes the agent with its report, and again when it ends.
const WAKE_UPS_FOR_EACH_START: u32 = 2;

/// The id of a job or a subagent: a name with a digit in it after such a word, or a long hexadecimal one.
static ID: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:\b(?:[Jj]ob|[Ss]ubagent|[Aa]gent|[Tt]eammate)|任务|任務|代理)[\x20`\x22:\#]*[A-Za-z_-]*[0-9][0-9A-Za-z_-]*
        |\b[0-9a-f]{8,}(?:-[0-9a-f]{4,})*\b",
    )
});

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
    calls: Seen,
    /// What was said since the last new call.
    words: Seen,
    /// The wake-ups that are to come from the jobs and subagents that it has started.
    awaited: u32,
    idle: u32,
    leash: Leash,
}

impl Rounds {
    /// `news` is the text of the messages that woke the agent, apart from a goal's standing prompt.
    pub fn begin<'a>(&mut self, news: impl IntoIterator<Item = &'a str>) {
        let mut is_new = false;
        for text in news {
            is_new |= self.learn(text, char::is_alphanumeric) || self.awaited > 0;
            self.awaited = self.awaited.saturating_sub(1);
        }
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
        // Each job is read under its own id.
        let call = match seen.call.kind {
            Kind::Job => digest::text(&seen.call.tool),
            _ => seen.call.identity,
        };
        if self.calls.insert(digest::pair(call, result)) || seen.call.waits {
            *self = Self {
                calls: std::mem::take(&mut self.calls),
                awaited: self.awaited,
                ..Self::default()
            };
        }
        // What an idle round starts again is not waited for.
        if seen.is_running && seen.call.acts() && self.round == Round::None {
            self.awaited = self.awaited.saturating_add(WAKE_UPS_FOR_EACH_START);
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
        let text = ID.replace_all(head(text, TEXT_CHARS), " ");
        words(&text, is_letter).fold(false, |any, word| self.words.insert(word) | any)
    }
}

/// The digests of a text's words, whatever their case. Each Han character is one.
fn words(text: &str, is_letter: fn(char) -> bool) -> impl Iterator<Item = u64> {
    let runs = head(text, TEXT_CHARS).split(move |c| !is_letter(c));
    let words = runs.flat_map(|run| run.split_inclusive(is_han));
    words.map(|word| digest::text(&word.to_lowercase()))
}
