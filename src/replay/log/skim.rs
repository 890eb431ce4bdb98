//! Shortcuts past the bulk of a log, for lines that are laid out as dsh writes them.
//!
//! A bare quote cannot stand inside a JSON string, so no text of a conversation matches these
//! patterns. A line with another layout matches none, or is cut into something that does not parse,
//! and is then parsed whole.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use super::shapes::Typed;

/// dsh writes the type first, so most lines are passed over or put aside without being parsed.
pub fn type_of(line: &[u8]) -> serde_json::Result<Cow<'_, [u8]>> {
    let rest = line
        .strip_prefix(br#"{"type":""#)
        .filter(|_| line.ends_with(b"}"));
    match rest.and_then(|rest| Some(&rest[..memchr::memchr(b'"', rest)?])) {
        Some(name) => Ok(name.into()),
        None => {
            serde_json::from_slice(line).map(|typed: Typed| typed.r#type.as_bytes().to_vec().into())
        }
    }
}

pub fn may_be_finish(record: &[u8]) -> bool {
    static FINISH: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""finish""#));
    FINISH.find(record).is_some()
}

/// A message with its embedded stream cut down to the last record.
pub fn without_chunks(line: &[u8]) -> Option<Vec<u8>> {
    static STREAM: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#","stream":["#));
    let (before, stream) = line.split_at(STREAM.find(line)? + STREAM.needle().len());
    let last = memmem::rfind(stream, br#"{"type":"chunk","#)?;
    Some([before, &stream[last..]].concat())
}

/// A new tool result without the copy of it that is kept for display, which ends its `data`.
pub fn without_meta(line: &[u8]) -> Option<Vec<u8>> {
    static META: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#"},"meta":"#));
    let (before, meta) = line.split_at(META.find(line)? + 1);
    let after = &meta[memmem::rfind(meta, br#"},"s"#)?..];
    memmem::rfind(after, br#""surfaceOp":"append""#).map(|_| [before, after].concat())
}
