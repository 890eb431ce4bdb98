//! What one conversation's log says of a decision's place: the request, the evidence, and what a
//! branch inherited. The panel reads it when asked, so that none of it is copied to our files.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;

use rayon::ThreadPoolBuilder;
use serde::{Deserialize, Serialize};

use super::log::event::{Event, LoggedCall, LoggedResult, Message};
pub use super::log::fault::Fault;
use super::log::find;
use super::log::header::Header;
use super::log::limits::MAX_LINE_BYTES;
use super::log::output::Output;
use super::read::{self, Listener, Progress};
use crate::audit::history::Inherited;
use crate::model::{Channel, Finish};
use crate::safe_text::{masked, shown};
use crate::supervisor::inbound::Sender;
use crate::text::{head, one_line, tail};

/// Enough to know a request by.
const REQUEST_CHARS: usize = 200;
/// Several copies of a repeated sentence, or the last lines of a reply or of a tool's result.
const EXCERPT_CHARS: usize = 400;
/// Any message of ours, unless it lists very many criteria.
const MESSAGE_CHARS: usize = 4_000;
/// A few tries, with the edits between them.
const MAX_CALLS: usize = 8;

/// Where a decision was made.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct DecisionAddress {
    session: String,
    turn: u32,
    step: u32,
    /// For the breaker: the channel, and the characters that it held at the alarm.
    channel: Option<Channel>,
    at: Option<usize>,
}

#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Evidence {
    request: Option<String>,
    /// The turn's last calls up to that step.
    #[cfg_attr(test, ts(as = "Vec<ShownCall>"))]
    calls: VecDeque<ShownCall>,
    /// What the model wrote just before the alarm, or else last in that step.
    output: Option<String>,
    /// What Backstop told the model as the next step began.
    message: Option<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct ShownCall {
    #[serde(skip)]
    id: String,
    call: String,
    result: Option<String>,
}

/// The request that each turn worked on.
pub fn requests(dsh_home: &Path, session: &str) -> Result<BTreeMap<u32, String>, Fault> {
    listen(dsh_home, session, |_| Requests::default()).map(|requests| requests.by_turn)
}

pub fn evidence(dsh_home: &Path, place: &DecisionAddress) -> Result<Evidence, Fault> {
    let mut search = listen(dsh_home, &place.session, |_| Search {
        place,
        requests: Requests::default(),
        stage: Stage::Before,
        chunks: Vec::new(),
        miss: usize::MAX,
        found: Evidence::default(),
    })?;
    search.end_attempt();
    Ok(search.found)
}

/// What a branch took over from the conversations before it, nearest first.
pub fn inherited(dsh_home: &Path, session: &str) -> Result<Vec<Inherited>, Fault> {
    let of = |session: &str| listen(dsh_home, session, Seed::new).map(Seed::inherited);
    let (mut parts, mut next) = (Vec::<Inherited>::new(), of(session)?);
    while let Some(mut part) =
        next.filter(|next| parts.iter().all(|part| part.session != next.session))
    {
        // A branch of a branch may start within what that one inherited.
        part.last_turn = parts
            .last()
            .map_or(part.last_turn, |child| child.last_turn.min(part.last_turn));
        next = of(&part.session).unwrap_or_default();
        parts.push(part);
    }
    Ok(parts)
}

fn listen<L: Listener>(
    dsh_home: &Path,
    session: &str,
    open: impl Fn(&Header) -> L + Sync,
) -> Result<L, Fault> {
    let log = find::of_session(&super::logs_folder(dsh_home), session).ok_or(Fault::NotFound)?;
    let size = log.size?;
    // rayon's own pool would leave its threads behind in dsh.
    let pool = ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .map_err(|error| Fault::Unreadable(error.to_string()))?;
    let heard = pool.install(|| read::listen(&log.path, size, &Progress::default(), &open));
    heard.map(|(listener, _)| listener)
}

#[derive(Default)]
struct Requests {
    turn: u32,
    latest: Option<String>,
    by_turn: BTreeMap<u32, String>,
}

impl Listener for Requests {
    fn hear(&mut self, event: Event) -> Result<(), Fault> {
        match event {
            Event::StepStart { turn, .. } => self.turn = turn,
            // On dsh 0.2 a subagent can get its task from another agent.
            Event::Inbound(Message { sender, text, .. })
                if sender.asks() || (sender == Sender::Agent && self.latest.is_none()) =>
            {
                let request = self.latest.insert(one_line(&text, REQUEST_CHARS));
                self.by_turn
                    .entry(self.turn)
                    .or_insert_with(|| request.clone());
            }
            // A turn that nobody asked for goes on with the request before it.
            Event::TurnEnd(..) => {
                if let Some(request) = &self.latest {
                    self.by_turn
                        .entry(self.turn)
                        .or_insert_with(|| request.clone());
                }
            }
            _ => {}
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Before,
    InStep,
    /// The step after it has begun, and its messages are coming.
    InNextStep,
    Done,
}

struct Search<'a> {
    place: &'a DecisionAddress,
    requests: Requests,
    stage: Stage,
    /// Of the attempt under way.
    chunks: Vec<u8>,
    /// By how many characters the length of the attempt that gave `output` misses the alarm.
    miss: usize,
    found: Evidence,
}

impl Listener for Search<'_> {
    fn hear(&mut self, event: Event) -> Result<(), Fault> {
        match (self.stage, event) {
            (Stage::Before, event @ Event::StepStart { turn, step, .. }) => {
                if turn != self.requests.turn {
                    self.found.calls.clear();
                }
                if (turn, step) == (self.place.turn, self.place.step) {
                    self.stage = Stage::InStep;
                }
                self.requests.hear(event)?;
            }
            (Stage::InStep, Event::StepStart { .. }) => self.stage = Stage::InNextStep,
            (Stage::Before | Stage::InStep, event @ Event::Inbound(..)) => {
                self.requests.hear(event)?
            }
            (Stage::Before | Stage::InStep, Event::Call(logged)) => {
                let LoggedCall { id, call, .. } = *logged;
                if self.found.calls.len() == MAX_CALLS {
                    self.found.calls.pop_front();
                }
                let call = shown(&format!("{} {}", call.tool, call.preview), EXCERPT_CHARS);
                self.found.calls.push_back(ShownCall {
                    id,
                    call,
                    result: None,
                });
            }
            (Stage::Before | Stage::InStep, Event::Result(LoggedResult { id, output, .. })) => {
                if let Some(call) = self.found.calls.iter_mut().rfind(|call| call.id == id) {
                    call.result = Some(ending(&output));
                }
            }
            (Stage::InStep, Event::Chunks(lines)) if self.chunks.len() < MAX_LINE_BYTES => {
                self.chunks.extend(lines)
            }
            (Stage::InStep, Event::Settle(Some(stored))) => self.consider(stored.output),
            (Stage::InStep, Event::Finish(_) | Event::Settle(None) | Event::StepEnd) => {
                self.end_attempt()
            }
            (
                Stage::InNextStep,
                Event::Inbound(Message {
                    sender: Sender::Backstop,
                    text,
                    ..
                }),
            ) => {
                self.found.message = Some(masked(head(&text, MESSAGE_CHARS)));
                self.stage = Stage::Done;
            }
            (Stage::InNextStep, Event::Chunks(_) | Event::Settle(_) | Event::StepEnd) => {
                self.stage = Stage::Done
            }
            _ => {}
        }
        Ok(())
    }

    fn has_enough(&self) -> bool {
        self.stage == Stage::Done
    }
}

impl Search<'_> {
    fn end_attempt(&mut self) {
        let chunks = std::mem::take(&mut self.chunks);
        self.consider(Output::of_chunks(&chunks));
        match self.stage {
            // The log does not reach that step, so what it holds is of another place.
            Stage::Before => self.found = Evidence::default(),
            _ => self.found.request.clone_from(&self.requests.latest),
        }
    }

    /// A step has an attempt for each cut, and a cut one ends close to its alarm.
    fn consider(&mut self, output: Output) {
        let (text, miss) = match (self.place.channel, self.place.at) {
            (Some(channel), Some(at)) => {
                let segments = output
                    .segments
                    .into_iter()
                    .filter(|segment| segment.kind.channel() == channel);
                let text: String = segments
                    .map(|segment| segment.decoded().into_owned())
                    .collect();
                (ending(head(&text, at)), text.chars().count().abs_diff(at))
            }
            _ => (
                ending(output.into_model_output(Finish::Stop).last_words()),
                0,
            ),
        };
        if !text.is_empty() && miss <= self.miss {
            (self.found.output, self.miss) = (Some(text), miss);
        }
    }
}

/// The end of `text`, without secrets, and marked if more came before.
fn ending(text: &str) -> String {
    // The cut comes after the masking, which needs the words that introduce a secret.
    let text = masked(tail(text.trim(), 2 * EXCERPT_CHARS));
    let end = tail(&text, EXCERPT_CHARS);
    [if end.len() < text.len() { "…" } else { "" }, end].concat()
}

/// Finds the last turn that a branch inherited.
struct Seed {
    parent: Option<String>,
    /// Before log version 2, how many events are inherited. From then on a marker ends them.
    length: u64,
    is_marked: bool,
    /// The first event of the turn under way.
    seq: u64,
    turn: u32,
    last_turn: u32,
}

impl Seed {
    fn new(header: &Header) -> Self {
        Self {
            parent: header.parent_session.clone(),
            length: header.seed_length,
            is_marked: header.is_seeded,
            seq: 0,
            turn: 0,
            last_turn: 0,
        }
    }

    fn inherited(self) -> Option<Inherited> {
        let session = self.parent.filter(|_| self.last_turn > 0)?;
        Some(Inherited {
            session,
            last_turn: self.last_turn,
        })
    }
}

impl Listener for Seed {
    fn hear(&mut self, event: Event) -> Result<(), Fault> {
        match event {
            Event::TurnStart { seq, .. } => self.seq = seq,
            Event::StepStart { turn, .. } if self.seq < self.length => self.last_turn = turn,
            Event::StepStart { turn, .. } => self.turn = turn,
            Event::Restart {
                inherited: true, ..
            } if self.is_marked => self.last_turn = self.turn,
            _ => {}
        }
        Ok(())
    }

    fn has_enough(&self) -> bool {
        !self.is_marked && self.seq >= self.length
    }
}
