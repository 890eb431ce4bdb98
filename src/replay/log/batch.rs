//! Lines of any log version, turned into events.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::act::Act;
use super::event::{Event, Finished, LoggedCall, LoggedResult, Message, Stored};
use super::limits::MAX_BAD_LINES;
use super::output::Output;
use super::shapes::{self, Assistant, BlockType, Dispatch, Envelope, Reason, Record, text_of};
use super::skim;
use crate::guards::ErrorCode;
use crate::model::{Finish, Route};
use crate::replay::report::TurnResult;
use crate::supervisor::inbound::Sender;
use crate::tools::call::Call;

/// The events of some whole lines.
#[derive(Default)]
pub struct Batch {
    pub events: Vec<Event>,
    pub bad_lines: u64,
}

impl Batch {
    pub fn parse(lines: &[u8]) -> Self {
        let (mut batch, mut start) = (Self::default(), 0);
        for end in memchr::memchr_iter(b'\n', lines).chain([lines.len()]) {
            let line = lines[start..end].trim_ascii();
            batch.bad_lines += u64::from(!line.is_empty() && batch.add(line).is_err());
            if batch.bad_lines > MAX_BAD_LINES {
                break;
            }
            start = end + 1;
        }
        batch
    }

    fn add(&mut self, line: &[u8]) -> serde_json::Result<()> {
        match &*skim::type_of(line)? {
            b"text-chunks" | b"reasoning-chunks" | b"tool-call-chunks" => self.keep_chunks(line),
            b"assistant/chunk" => match finish_of(line)? {
                Some(finished) => self.events.push(Event::Finish(finished)),
                None => self.keep_chunks(line),
            },
            b"assistant/message" | b"assistant/attempt" => self.add_attempt(line)?,
            b"turn/start" => self.events.extend(open(line)?.map(turn_start)),
            b"turn/end" => self.map(line, turn_end)?,
            b"step/start" => self.events.extend(open(line)?.map(step_start)),
            b"approval/asked" => self.events.extend(time_of(line)?.map(Event::Time)),
            b"approval/decided" => self.events.extend(time_of(line)?.map(Event::Approval)),
            b"step/end" => self.events.push(Event::StepEnd),
            b"compaction/start" | b"compaction/prune" => self.events.push(Event::Compaction),
            b"user/message" => self.map(line, inbound)?,
            // The Continue button, which leaves no message in the log.
            b"agent/retry" => self.events.push(Event::Inbound(Message {
                from: None,
                sender: Sender::Continue,
                text: String::new(),
                act: None,
            })),
            b"tool/call" => self.map(line, |start: shapes::ToolCall| {
                call(start.call_id, None, &start.name, &start.arguments.0)
            })?,
            b"tool/result" => self.add_result(line)?,
            b"tool/code-dispatch-start" | b"tool/ptc-dispatch-start" => {
                self.map(line, nested_call)?
            }
            b"tool/code-dispatch" | b"tool/ptc-dispatch" => self.map(line, nested_result)?,
            b"request/header" => self.map(line, |request: shapes::RequestHeader| {
                Event::Route(request.header.config)
            })?,
            b"session/title" => self.map(line, |shapes::Title { title }| {
                Event::Title(title.0.into_owned())
            })?,
            b"session/end-seed" => self.events.extend(open(line)?.map(restart)),
            _ => {}
        }
        Ok(())
    }

    fn map<'a, D: Deserialize<'a>>(
        &mut self,
        line: &'a [u8],
        event: impl FnOnce(D) -> Event,
    ) -> serde_json::Result<()> {
        let envelope = open(line)?;
        self.events
            .extend(envelope.map(|envelope| event(envelope.data)));
        Ok(())
    }

    fn keep_chunks(&mut self, record: &[u8]) {
        if !matches!(self.events.last(), Some(Event::Chunks(_))) {
            self.events.push(Event::Chunks(Vec::new()));
        }
        if let Some(Event::Chunks(lines)) = self.events.last_mut() {
            lines.extend_from_slice(record);
            lines.push(b'\n');
        }
    }

    /// Gives an embedded stream the order that version 0 has: chunks, finish, message.
    fn add_attempt(&mut self, line: &[u8]) -> serde_json::Result<()> {
        let short = skim::without_chunks(line);
        let is_enough = |assistant: &Assistant| {
            last_finish(assistant).is_ok_and(|end| !needs_chunks(assistant, end))
        };
        let Some(Envelope {
            time,
            data: assistant,
            ..
        }) = open_either(short.as_deref(), is_enough, line)?
        else {
            return Ok(());
        };
        self.events.push(Event::Time(time));
        let finished = last_finish(&assistant)?;
        if needs_chunks(&assistant, finished) {
            for record in &assistant.stream {
                self.keep_chunks(record.get().as_bytes());
            }
        }
        self.events.extend(finished.map(Event::Finish));
        let stored = assistant.message.map(|message| Stored {
            output: Output::of_message(message.content),
            route: message.source.model.map(|model| Route {
                provider: message.source.provider,
                model,
            }),
            interrupted: assistant.interrupted,
            tokens: assistant.usage.map_or(0, |usage| usage.total()),
        });
        self.events.push(Event::Settle(stored));
        Ok(())
    }

    fn add_result(&mut self, line: &[u8]) -> serde_json::Result<()> {
        let short = skim::without_meta(line);
        let is_enough = |result: &shapes::ToolResult| result.message.is_some();
        if let Some(Envelope { time, data, .. }) = open_either(short.as_deref(), is_enough, line)? {
            self.events.extend([Event::Time(time), tool_result(data)]);
        }
        Ok(())
    }
}

/// The event on `line`, unless it only rewrites an earlier one.
fn open<'a, D: Deserialize<'a>>(line: &'a [u8]) -> serde_json::Result<Option<Envelope<'a, D>>> {
    let envelope: Envelope<D> = serde_json::from_slice(line)?;
    Ok((!envelope.replaces()).then_some(envelope))
}

/// The event on `line`, read from its `short` form if that parses and says enough.
fn open_either<'a, D: Deserialize<'a>>(
    short: Option<&'a [u8]>,
    is_enough: impl FnOnce(&D) -> bool,
    line: &'a [u8],
) -> serde_json::Result<Option<Envelope<'a, D>>> {
    match short.and_then(|short| open(short).ok()?) {
        Some(envelope) if is_enough(&envelope.data) => Ok(Some(envelope)),
        _ => open(line),
    }
}

fn time_of(line: &[u8]) -> serde_json::Result<Option<i64>> {
    Ok(open::<IgnoredAny>(line)?.map(|envelope| envelope.time))
}

fn needs_chunks(assistant: &Assistant, finished: Option<Finished>) -> bool {
    let is_capped = finished.is_some_and(|finished| finished.finish == Finish::MaxTokens);
    is_capped || assistant.interrupted || assistant.message.is_none()
}

fn last_finish(assistant: &Assistant) -> serde_json::Result<Option<Finished>> {
    assistant
        .stream
        .last()
        .map_or(Ok(None), |last| finish_of(last.get().as_bytes()))
}

fn finish_of(record: &[u8]) -> serde_json::Result<Option<Finished>> {
    if !skim::may_be_finish(record) {
        return Ok(None);
    }
    let reason = Record::parse(record)?.chunk.and_then(|chunk| chunk.reason);
    Ok(reason.map(|reason| Finished {
        finish: reason.kind,
        was_cut: code_of(&reason) == Some(&ErrorCode::LOOP.spelled()),
    }))
}

fn code_of<K>(reason: &Reason<K>) -> Option<&str> {
    reason.error.as_ref()?.code.as_deref()
}

fn restart(end: Envelope<shapes::EndSeed>) -> Event {
    Event::Restart {
        inherited: end.data.inherited,
        time: end.time,
    }
}

fn turn_start(start: Envelope<shapes::Position>) -> Event {
    Event::TurnStart {
        turn: start.data.turn,
        seq: start.seq,
        time: start.time,
    }
}

fn step_start(start: Envelope<shapes::Position>) -> Event {
    let shapes::Position { turn, step } = start.data;
    Event::StepStart {
        turn,
        step,
        time: start.time,
    }
}

fn turn_end(shapes::TurnEnd { reason }: shapes::TurnEnd) -> Event {
    let Some(code) = code_of(&reason).filter(|code| code.starts_with(ErrorCode::PREFIX)) else {
        return Event::TurnEnd(TurnResult::of(&reason.kind), None);
    };
    let request_id = (reason.error.as_ref()).and_then(|error| error.request_id.as_deref());
    let act = Act::of_error(request_id.unwrap_or_default(), code);
    Event::TurnEnd(TurnResult::Halted, act)
}

fn inbound(message: shapes::Message) -> Event {
    let source = message.source;
    let sender = Sender::of(
        &source.kind,
        source.plugin.as_deref(),
        source.form.as_deref(),
    );
    let act = || Act::of_message(&message.id.0, &source.summary.unwrap_or_default());
    Event::Inbound(Message {
        sender,
        from: source.sender_session_id,
        text: text_of(message.content),
        act: (sender == Sender::Backstop).then(act).flatten(),
    })
}

fn call(id: String, parent: Option<String>, tool: &str, arguments: &str) -> Event {
    let call = Call::from_json(tool, arguments);
    Event::Call(Box::new(LoggedCall { id, parent, call }))
}

fn nested_call(start: Dispatch) -> Event {
    let (parent, arguments) = (
        start.root_call_id.unwrap_or(start.parent_call_id),
        start.arguments.get(),
    );
    call(start.sub_call_id, Some(parent), &start.name, arguments)
}

fn nested_result(end: Dispatch) -> Event {
    Event::Result(LoggedResult {
        id: end.sub_call_id,
        output: text_of(end.content),
        is_error: end.is_error,
        code: end.error.and_then(|error| error.code),
    })
}

fn tool_result(result: shapes::ToolResult) -> Event {
    let (id, mut content, mut is_error) = match result.message {
        Some(message) => (message.source.call_id, message.content, message.is_error),
        None => (result.call_id, result.content, result.is_error),
    };
    if let Some(wrapper) = content.pop_if(|block| block.r#type == BlockType::ToolResult) {
        (content, is_error) = (wrapper.content, wrapper.is_error);
    }
    Event::Result(LoggedResult {
        id,
        output: text_of(content),
        is_error,
        code: result.error.and_then(|error| error.code),
    })
}
