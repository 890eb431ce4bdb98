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
pub struct Run {
    pub source: Source,
    /// For a tool call, its JSON.
    pub text: String,
    /// The tool's name, if this run gave it.
    pub tool: String,
}

impl Run {
    pub fn units(&self) -> Vec<u16> {
        let mut units = vec![0; self.text.len()];
        let length = encoding_rs::mem::convert_str_to_utf16(&self.text, &mut units);
        units.truncate(length);
        units
    }

    /// The text as the breaker counts it: a call's arguments have lost their escapes.
    pub fn decoded(&self) -> Cow<'_, str> {
        match self.source {
            Source::Call(_) => {
                String::from_utf16_lossy(&Decoder::default().decode(&self.units())).into()
            }
            Source::Reasoning | Source::Text => Cow::from(&self.text),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Source {
    Reasoning,
    #[default]
    Text,
    /// The tool call at this index of the stream.
    Call(u32),
}

impl Source {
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
    pub runs: Vec<Run>,
}

impl Output {
    pub fn of_message(content: Vec<Block>) -> Self {
        let runs = content.into_iter().zip(0..).filter_map(|(block, index)| {
            let (source, text) = match block.r#type {
                BlockType::Text => (Source::Text, block.text),
                BlockType::Reasoning => (Source::Reasoning, block.text),
                BlockType::ToolCall => (Source::Call(index), block.arguments),
                BlockType::ToolResult | BlockType::Other => return None,
            };
            let (text, tool) = (text.0.into_owned(), block.name.0.into_owned());
            Some(Run { source, text, tool })
        });
        Self {
            runs: runs.collect(),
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
            let source = match kind {
                "text-delta" | "text-chunks" => Source::Text,
                "reasoning-delta" | "reasoning-chunks" => Source::Reasoning,
                "tool-call-delta" | "tool-call-chunks" => Source::Call(index),
                _ => continue,
            };
            output.add_escaped(source, deltas, name.as_ref());
        }
        // Unescaping last makes whole an emoji that was split over two deltas.
        for Run { text, .. } in &mut output.runs {
            *text = serde_json::from_str::<Text>(&format!("\"{text}\""))
                .unwrap_or_default()
                .0
                .into_owned();
        }
        output
    }

    fn add_escaped(&mut self, source: Source, deltas: &[&RawValue], tool: Option<&Text>) {
        let run = self.runs.pop_if(|last| last.source == source);
        let mut run = run.unwrap_or(Run {
            source,
            ..Run::default()
        });
        let deltas = deltas.iter().map(|delta| delta.get());
        run.text
            .extend(deltas.filter_map(|delta| delta.strip_prefix('"')?.strip_suffix('"')));
        if let Some(tool) = tool.filter(|tool| !tool.0.is_empty()) {
            run.tool = tool.0.to_string();
        }
        self.runs.push(run);
    }

    pub fn has_call(&self) -> bool {
        (self.runs.iter()).any(|run| matches!(run.source, Source::Call(_)))
    }

    pub fn into_model_output(self, finish: Finish) -> ModelOutput {
        let mut output = ModelOutput {
            finish,
            ..ModelOutput::default()
        };
        for run in self.runs {
            match run.source {
                Source::Text => output.text.push_str(&run.text),
                Source::Reasoning => output.reasoning.push_str(&run.text),
                Source::Call(_) => output.began_tool_call = true,
            }
        }
        output
    }
}
