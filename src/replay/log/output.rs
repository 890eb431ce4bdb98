//! What the model sent in one attempt.
//!
//! A stored message holds the same text as its chunks and is far quicker to read, so chunks are
//! decoded only for an attempt that left no message, or one that may have lost a tool call to the output
//! cap or a cancel.

use std::borrow::Cow;

use serde_json::value::RawValue;

use super::shapes::{Block, BlockType, Record, Text};
use crate::guards::breaker::Decoder;
use crate::model::ModelOutput;
use crate::model::{Channel, Finish};

/// Output that came in one piece, with nothing of another block between.
#[derive(Debug, Default, PartialEq)]
pub struct Segment {
    pub kind: SegmentKind,
    /// For a tool call, its JSON.
    pub text: String,
    /// The tool's name, if this segment gave it.
    pub tool: String,
}

impl Segment {
    pub fn units(&self) -> Vec<u16> {
        let mut units = vec![0; self.text.len()];
        let length = encoding_rs::mem::convert_str_to_utf16(&self.text, &mut units);
        units.truncate(length);
        units
    }

    /// The text as the breaker counts it: a call's arguments have lost their escapes.
    pub fn decoded(&self) -> Cow<'_, str> {
        match self.kind {
            SegmentKind::Call(_) => {
                let units = Decoder::default().decode(&self.units());
                let mut text = "\0".repeat(3 * units.len());
                let length = encoding_rs::mem::convert_utf16_to_str(&units, &mut text);
                text.truncate(length);
                text.into()
            }
            SegmentKind::Reasoning | SegmentKind::Text => Cow::from(&self.text),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum SegmentKind {
    Reasoning,
    #[default]
    Text,
    /// The tool call at this index of the stream.
    Call(u32),
}

impl SegmentKind {
    pub fn channel(self) -> Channel {
        match self {
            Self::Reasoning => Channel::Reasoning,
            Self::Text => Channel::Text,
            Self::Call(_) => Channel::Arguments,
        }
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Output {
    pub segments: Vec<Segment>,
}

impl Output {
    pub fn of_message(content: Vec<Block>) -> Self {
        let segments = content.into_iter().zip(0..).filter_map(|(block, index)| {
            let (kind, text) = match block.r#type {
                BlockType::Text => (SegmentKind::Text, block.text),
                BlockType::Reasoning => (SegmentKind::Reasoning, block.text),
                BlockType::ToolCall => (SegmentKind::Call(index), block.arguments),
                BlockType::ToolResult | BlockType::Other => return None,
            };
            let (text, tool) = (text.0.into_owned(), block.name.0.into_owned());
            Some(Segment { kind, text, tool })
        });
        Self {
            segments: segments.collect(),
        }
    }

    /// `lines` has one record a line.
    pub fn of_chunks(lines: &[u8]) -> Self {
        let mut output = Self::default();
        for record in lines.split(|&byte| byte == b'\n').flat_map(Record::parse) {
            let (kind, deltas, index, name) = match &record.chunk {
                Some(chunk) if chunk.block_type == BlockType::ToolCall => {
                    ("tool-call-delta", &[][..], chunk.index, &chunk.name)
                }
                Some(chunk) => (
                    &*chunk.r#type,
                    chunk.text.as_slice(),
                    chunk.index,
                    &chunk.name,
                ),
                None => (
                    &*record.r#type,
                    &record.texts[..],
                    record.index,
                    &record.name,
                ),
            };
            let kind = match kind {
                "text-delta" | "text-chunks" => SegmentKind::Text,
                "reasoning-delta" | "reasoning-chunks" => SegmentKind::Reasoning,
                "tool-call-delta" | "tool-call-chunks" => SegmentKind::Call(index),
                _ => continue,
            };
            output.add_escaped(kind, deltas, name.as_ref());
        }
        // Unescaping last makes whole an emoji that was split over two deltas.
        for Segment { text, .. } in &mut output.segments {
            *text = serde_json::from_str::<Text>(&format!("\"{text}\""))
                .unwrap_or_default()
                .0
                .into_owned();
        }
        output
    }

    fn add_escaped(&mut self, kind: SegmentKind, deltas: &[&RawValue], tool: Option<&Text>) {
        let segment = self.segments.pop_if(|last| last.kind == kind);
        let mut segment = segment.unwrap_or(Segment {
            kind,
            ..Segment::default()
        });
        let deltas = deltas.iter().map(|delta| delta.get());
        segment
            .text
            .extend(deltas.filter_map(|delta| delta.strip_prefix('"')?.strip_suffix('"')));
        if let Some(tool) = tool.filter(|tool| !tool.0.is_empty()) {
            segment.tool = tool.0.to_string();
        }
        self.segments.push(segment);
    }

    pub fn has_call(&self) -> bool {
        (self.segments.iter()).any(|segment| matches!(segment.kind, SegmentKind::Call(_)))
    }

    pub fn into_model_output(self, finish: Finish) -> ModelOutput {
        let mut output = ModelOutput {
            finish,
            ..ModelOutput::default()
        };
        for segment in self.segments {
            match segment.kind {
                SegmentKind::Text => output.text.push_str(&segment.text),
                SegmentKind::Reasoning => output.reasoning.push_str(&segment.text),
                SegmentKind::Call(_) => output.began_tool_call = true,
            }
        }
        output
    }
}
