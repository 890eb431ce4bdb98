//! What the model sent in one attempt.
//!
//! A stored message holds the same text as its chunks and is far quicker to read, so chunks are
//! decoded only for an attempt that left no message, or one that lost a tool call to the output cap.

use serde_json::value::RawValue;

use super::shapes::{Block, BlockType, Record, Text};
use crate::model::ModelOutput;
use crate::model::{Channel, Finish};

#[derive(Debug, Default, PartialEq)]
pub struct Output {
    pub runs: Vec<(Channel, String)>,
    /// How many of the runs came before the first tool call, if one began.
    pub before_call: Option<usize>,
}

impl Output {
    pub fn of_message(content: Vec<Block>) -> Self {
        let mut output = Self::default();
        for Block { r#type, text, .. } in content {
            match r#type {
                BlockType::Text => output.runs.push((Channel::Text, text.0.into_owned())),
                BlockType::Reasoning => output.runs.push((Channel::Reasoning, text.0.into_owned())),
                BlockType::ToolCall => output.begin_call(),
                BlockType::ToolResult | BlockType::Other => {}
            }
        }
        output
    }

    /// `lines` has one record a line.
    pub fn of_chunks(lines: &[u8]) -> Self {
        let mut output = Self::default();
        for record in lines.split(|&byte| byte == b'\n').flat_map(Record::parse) {
            let (kind, deltas) = match &record.chunk {
                Some(chunk) if chunk.block_type == BlockType::ToolCall => {
                    ("tool-call-delta", &[][..])
                }
                Some(chunk) => (&*chunk.r#type, chunk.text.as_slice()),
                None => (&*record.r#type, &record.texts[..]),
            };
            match kind {
                "text-delta" | "text-chunks" => output.add_escaped(Channel::Text, deltas),
                "reasoning-delta" | "reasoning-chunks" => {
                    output.add_escaped(Channel::Reasoning, deltas)
                }
                "tool-call-delta" | "tool-call-chunks" => output.begin_call(),
                _ => {}
            }
        }
        // Unescaping last makes whole an emoji that was split over two deltas.
        for (_, run) in &mut output.runs {
            *run = serde_json::from_str::<Text>(&format!("\"{run}\""))
                .unwrap_or_default()
                .0
                .into_owned();
        }
        output
    }

    fn add_escaped(&mut self, channel: Channel, deltas: &[&RawValue]) {
        let deltas = deltas
            .iter()
            .filter_map(|delta| delta.get().strip_prefix('"')?.strip_suffix('"'));
        let follows_call = self.before_call == Some(self.runs.len());
        match self.runs.last_mut() {
            Some((last, run)) if *last == channel && !follows_call => run.extend(deltas),
            _ => self.runs.push((channel, deltas.collect())),
        }
    }

    pub fn begin_call(&mut self) {
        self.before_call.get_or_insert(self.runs.len());
    }

    pub fn into_model_output(self, finish: Finish) -> ModelOutput {
        let mut output = ModelOutput {
            began_tool_call: self.before_call.is_some(),
            finish,
            ..ModelOutput::default()
        };
        for (channel, run) in self.runs {
            match channel {
                Channel::Text => output.text.push_str(&run),
                Channel::Reasoning => output.reasoning.push_str(&run),
            }
        }
        output
    }
}
