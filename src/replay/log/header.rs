//! The first line of a log.

use serde::Deserialize;

use super::fault::Fault;
use crate::guards::Role;

pub const NEWEST_VERSION: u64 = 4;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub id: String,
    origin: Option<String>,
    /// The conversation that it is a branch or a subagent of.
    pub parent_session: Option<String>,
    /// Versions 0 and 1: how many events a fork inherited.
    #[serde(default)]
    pub seed_length: u64,
    /// From version 2: it is a fork, and a marker ends what it inherited.
    #[serde(default)]
    pub is_seeded: bool,
}

/// All that a later version can be trusted to keep.
#[derive(Deserialize)]
struct Stamp {
    r#type: String,
    version: u64,
}

impl Header {
    pub fn parse(line: &[u8]) -> Result<Self, Fault> {
        match serde_json::from_slice::<Stamp>(line) {
            Ok(stamp) if stamp.r#type != "session" => Err(Fault::NotALog),
            Ok(stamp) if stamp.version > NEWEST_VERSION => Err(Fault::TooNew(stamp.version)),
            stamp => stamp
                .and_then(|_| serde_json::from_slice(line))
                .map_err(|_| Fault::NotALog),
        }
    }

    pub fn role(&self) -> Role {
        match self.origin.as_deref() {
            Some("subagent") => Role::Subagent,
            _ => Role::Root,
        }
    }
}
