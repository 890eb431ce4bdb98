//! One line of the audit file.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::decision::Decision;

/// The format of an audit line.
pub const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    pub time: Timestamp,
    pub session: String,
    #[serde(flatten)]
    pub decision: Decision,
}
