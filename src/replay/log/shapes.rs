//! The JSON of dsh's events in log versions 0 to 4, as far as replay reads it.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer};
use serde_json::value::RawValue;

use crate::model::{Finish, Route};

/// A string that may hold half a surrogate pair, which JavaScript writes and `String` refuses.
#[derive(Debug, Default)]
pub struct Text<'a>(pub Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(TextVisitor).map(Text)
    }
}

struct TextVisitor;

impl<'de> de::Visitor<'de> for TextVisitor {
    type Value = Cow<'de, str>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
        Ok(encoding_rs::UTF_8.decode_without_bom_handling(bytes).0)
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(Self.visit_borrowed_bytes::<E>(bytes)?.into_owned().into())
    }
}

#[derive(Deserialize)]
pub struct Typed<'a> {
    #[serde(borrow)]
    pub r#type: Cow<'a, str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope<'a, D> {
    #[serde(default)]
    pub seq: u64,
    #[serde(default)]
    pub time: i64,
    pub data: D,
    #[serde(borrow)]
    surface_op: Option<&'a RawValue>,
}

impl<D> Envelope<'_, D> {
    /// Compaction rewrites old messages and results under their own event types.
    pub fn replaces(&self) -> bool {
        self.surface_op.is_some_and(|op| op.get().starts_with('{'))
    }
}

#[derive(Deserialize)]
pub struct Position {
    pub turn: u32,
    #[serde(default)]
    pub step: u32,
}

#[derive(Deserialize)]
pub struct TurnEnd {
    pub reason: Reason<String>,
}

/// Why a turn or a stream ended.
#[derive(Deserialize)]
pub struct Reason<K> {
    pub kind: K,
    #[serde(alias = "failure")]
    pub error: Option<Coded>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Coded {
    pub code: Option<String>,
    pub request_id: Option<String>,
}

#[derive(Deserialize)]
pub struct EndSeed {
    #[serde(default)]
    pub inherited: bool,
}

#[derive(Deserialize)]
pub struct Title<'a> {
    #[serde(borrow)]
    pub title: Text<'a>,
}

#[derive(Deserialize)]
pub struct RequestHeader {
    pub header: RequestConfig,
}

#[derive(Deserialize)]
pub struct RequestConfig {
    pub config: Route,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message<'a> {
    #[serde(borrow, default)]
    pub id: Text<'a>,
    #[serde(borrow)]
    pub content: Vec<Block<'a>>,
    #[serde(default)]
    pub source: MessageSource,
    #[serde(default)]
    pub is_error: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MessageSource {
    pub kind: String,
    pub plugin: Option<String>,
    pub form: Option<String>,
    pub sender_session_id: Option<String>,
    /// The chat's line for a notice.
    pub summary: Option<String>,
    pub call_id: String,
    pub provider: String,
    pub model: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Block<'a> {
    pub r#type: BlockType,
    #[serde(borrow)]
    pub text: Text<'a>,
    /// A `tool-call` block's.
    #[serde(borrow)]
    pub name: Text<'a>,
    #[serde(borrow)]
    pub arguments: Text<'a>,
    /// Before version 4, a `tool-result` block wraps the result.
    #[serde(borrow)]
    pub content: Vec<Block<'a>>,
    pub is_error: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BlockType {
    Text,
    Reasoning,
    ToolCall,
    ToolResult,
    #[default]
    #[serde(other)]
    Other,
}

/// The text blocks, joined as the plugin joins them.
pub fn text_of(content: Vec<Block>) -> String {
    let texts = content
        .into_iter()
        .filter(|block| block.r#type == BlockType::Text);
    texts.map(|block| block.text.0).collect()
}

/// `assistant/message`, or `assistant/attempt`, which has only the stream.
#[derive(Deserialize)]
pub struct Assistant<'a> {
    #[serde(borrow)]
    pub message: Option<Message<'a>>,
    #[serde(default)]
    pub interrupted: bool,
    /// From version 2.
    #[serde(borrow, default)]
    pub stream: Vec<&'a RawValue>,
    pub usage: Option<Usage>,
}

/// The tokens that the limit counts, which leaves out cached input.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    input_tokens: f64,
    cache_write_tokens: f64,
    output_tokens: f64,
}

impl Usage {
    pub fn total(&self) -> u32 {
        (self.input_tokens + self.cache_write_tokens + self.output_tokens) as u32
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolCall<'a> {
    pub call_id: String,
    pub name: String,
    #[serde(borrow)]
    pub arguments: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolResult<'a> {
    #[serde(borrow)]
    pub message: Option<Message<'a>>,
    pub error: Option<Coded>,
    /// The earliest logs of version 0 have these in place of a message.
    pub call_id: String,
    #[serde(borrow)]
    pub content: Vec<Block<'a>>,
    pub is_error: bool,
}

/// The start or the end of a call that `run_code` makes.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Dispatch<'a> {
    #[serde(default)]
    pub root_call_id: Option<String>,
    pub parent_call_id: String,
    pub sub_call_id: String,
    pub name: String,
    #[serde(borrow)]
    pub arguments: &'a RawValue,
    #[serde(default)]
    pub is_error: bool,
    #[serde(borrow, default)]
    pub content: Vec<Block<'a>>,
    pub error: Option<Coded>,
}

/// One chunk, or a packed run of deltas. Before version 2 it is a line, with all this under `data`.
#[derive(Deserialize)]
pub struct Record<'a> {
    #[serde(borrow, default)]
    pub r#type: Cow<'a, str>,
    #[serde(borrow)]
    pub data: Option<Box<Record<'a>>>,
    #[serde(borrow, default, alias = "args")]
    pub texts: Vec<&'a RawValue>,
    #[serde(default)]
    pub index: u32,
    #[serde(borrow)]
    pub name: Option<Text<'a>>,
    #[serde(borrow)]
    pub chunk: Option<Chunk<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Chunk<'a> {
    #[serde(borrow)]
    pub r#type: Cow<'a, str>,
    #[serde(borrow, alias = "argumentsDelta")]
    pub text: Option<&'a RawValue>,
    #[serde(default)]
    pub index: u32,
    #[serde(borrow)]
    pub name: Option<Text<'a>>,
    #[serde(default)]
    pub block_type: BlockType,
    pub reason: Option<Reason<Finish>>,
}

impl Record<'_> {
    pub fn parse(json: &[u8]) -> serde_json::Result<Record<'_>> {
        let mut record: Record = serde_json::from_slice(json)?;
        if let Some(data) = record.data.take() {
            let r#type = record.r#type;
            record = Record { r#type, ..*data };
        }
        Ok(record)
    }
}
