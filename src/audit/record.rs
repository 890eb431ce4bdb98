//! One line of the audit file.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::decision::Decision;

/// The format of an audit line.
pub const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Record {
    pub version: u32,
    #[cfg_attr(test, ts(type = "string"))]
    pub time: Timestamp,
    pub session: String,
    #[serde(flatten)]
    pub decision: Decision,
}
