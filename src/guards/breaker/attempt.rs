//! One stream that the breaker watches: its three channels, and the one opinion that may be open.

use std::collections::HashMap;

use super::arguments::{Decoder, with_quotes};
use super::channel::{Leeway, Need, Opinions, WatchedChannel};
use crate::model::Channel;
use crate::repetition::Suspect;
use crate::side_call::tokens;
use crate::text::one_line;

/// UTF-16 units from the start of an output that a second opinion sees: a title, or a file's path.
const START_UNITS: usize = 300;
/// And from its end: several rounds of most loops.
const END_UNITS: usize = 1_500;
/// An output up to this long is shown in one piece, since the two parts would overlap.
const WHOLE_UNITS: usize = START_UNITS + END_UNITS;
/// Holds any real tool's name.
const NAME_CHARS: usize = 64;

/// Repetition that needs a question or a cut.
pub struct Alarm {
    pub(super) need: Need,
    pub(super) channel: Channel,
    /// The tool whose arguments repeat, if the stream has named it.
    pub(super) tool: Option<String>,
    pub(super) suspect: Suspect,
    /// How long the repetition was when it first needed this.
    pub(super) first_length: u64,
    /// None if `end` reaches back to the start.
    pub(super) start: Option<String>,
    pub(super) end: String,
}

/// The reasoning, the reply or one tool call.
#[derive(Default)]
struct Block {
    start: Vec<u16>,
    /// UTF-16 units so far.
    length: usize,
    tool: Option<String>,
    decoder: Decoder,
}

pub struct Attempt {
    min_repeats: u32,
    leeway: Leeway,
    opinions: Opinions,
    /// In the order of `Channel`. All calls share one, so that the same call over and over is a loop too.
    channels: [Option<Box<WatchedChannel>>; 3],
    /// By channel, and for a tool call by its index in the stream.
    blocks: HashMap<(Channel, u32), Block>,
    call: u32,
    /// The channel of the latest delta.
    latest: Channel,
}

impl Attempt {
    pub fn new(min_repeats: u32, leeway: Leeway, may_ask: bool) -> Self {
        Self {
            min_repeats,
            leeway,
            opinions: if may_ask {
                Opinions::Ready
            } else {
                Opinions::Off
            },
            channels: Default::default(),
            blocks: HashMap::new(),
            call: 0,
            latest: Channel::Reasoning,
        }
    }

    /// The arguments that follow are those of this call. An empty `tool` keeps an earlier name.
    pub fn select_call(&mut self, index: u32, tool: &str) {
        self.call = index;
        if !tool.is_empty() {
            self.block(Channel::Arguments).tool = Some(one_line(tool, NAME_CHARS));
        }
    }

    /// A cut makes a question from the same delta needless.
    pub fn read(&mut self, channel: Channel, delta: &[u16]) -> Option<Alarm> {
        self.latest = channel;
        let block = self.block(channel);
        let decoded = (channel == Channel::Arguments).then(|| block.decoder.decode(delta));
        let mut text = decoded.as_deref().unwrap_or(delta);
        let room = START_UNITS - block.start.len();
        block.start.extend_from_slice(&text[..room.min(text.len())]);
        block.length += text.len();

        let mut question = None;
        while let Some(suspect) = self.watched(channel).finder.next(&mut text) {
            match self.alarm(channel, suspect) {
                Some(alarm) if alarm.need == Need::Opinion => question = Some(alarm),
                Some(cut) => return Some(cut),
                None => {}
            }
        }
        question
    }

    pub fn is_wary(&self) -> bool {
        self.channels
            .iter()
            .flatten()
            .any(|watched| watched.is_wary())
    }

    /// Whether the open opinion is about reasoning that the model has since left by itself.
    /// A cut would then save nothing, and throw away the answer.
    pub fn has_recovered(&self) -> bool {
        self.opinions == Opinions::Open(Channel::Reasoning) && self.latest != Channel::Reasoning
    }

    /// The open opinion does not cut. What is repeating now may have to be cut all the same.
    pub fn hear(&mut self, is_moving: bool) -> Option<Alarm> {
        let Opinions::Open(channel) = self.opinions else {
            return None;
        };
        let has_recovered = self.has_recovered();
        self.opinions = Opinions::Ready;
        let watched = self.watched(channel);
        watched.hear(is_moving);
        let suspect = watched.finder.suspect().filter(|_| !has_recovered)?;
        let need = watched.cut(&suspect, Opinions::Ready)?;
        Some(self.describe(need, channel, suspect))
    }

    /// An estimate of the output so far, which takes all of a channel to be like its end.
    pub fn tokens(&self) -> u32 {
        let of_block = |(&(channel, _), block): (&(Channel, u32), &Block)| {
            let watched = self.channels[channel as usize].as_ref()?;
            let end = watched.finder.tail(END_UNITS);
            (block.length as u64 * u64::from(tokens::estimate(&end)))
                .checked_div(end.encode_utf16().count() as u64)
        };
        self.blocks.iter().filter_map(of_block).sum::<u64>() as u32
    }

    fn alarm(&mut self, channel: Channel, suspect: Suspect) -> Option<Alarm> {
        let opinions = self.opinions;
        let watched = self.watched(channel);
        let mut need = watched.cut(&suspect, opinions);
        if need.is_none() && watched.asks(suspect.repetition, opinions) {
            (need, self.opinions) = (Some(Need::Opinion), Opinions::Open(channel));
        }
        Some(self.describe(need?, channel, suspect))
    }

    fn describe(&mut self, need: Need, channel: Channel, suspect: Suspect) -> Alarm {
        let watched = self.watched(channel);
        let first = watched.unanswered.filter(|_| need == Need::CutUnanswered);
        let [end, whole] = [END_UNITS, WHOLE_UNITS].map(|units| watched.finder.tail(units));
        let block = self.block(channel);
        // A large delta makes the block longer than what had been judged at the alarm.
        let is_short = block.length <= WHOLE_UNITS || whole.encode_utf16().count() < WHOLE_UNITS;
        let start = (!is_short).then(|| String::from_utf16_lossy(&block.start));
        let shown = |text: String| match channel {
            Channel::Arguments => with_quotes(&text),
            Channel::Reasoning | Channel::Text => text,
        };
        Alarm {
            need,
            channel,
            tool: block.tool.clone(),
            suspect,
            first_length: first.unwrap_or(suspect.repetition).length,
            start: start.map(shown),
            end: shown(if is_short { whole } else { end }),
        }
    }

    fn watched(&mut self, channel: Channel) -> &mut WatchedChannel {
        let new = || Box::new(WatchedChannel::new(channel, self.min_repeats, self.leeway));
        self.channels[channel as usize].get_or_insert_with(new)
    }

    fn block(&mut self, channel: Channel) -> &mut Block {
        let index = if channel == Channel::Arguments {
            self.call
        } else {
            0
        };
        self.blocks.entry((channel, index)).or_default()
    }
}
