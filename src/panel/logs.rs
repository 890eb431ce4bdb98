//! The endpoints that read a conversation's own log.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Answer, Call, Later};
use crate::language::Language;
use crate::replay::place::{self, DecisionAddress, Evidence, Fault};

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct RequestsRequest {
    session: String,
}

/// What a log holds, or why it cannot be read.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FromLog<T> {
    found: Option<T>,
    fault: Option<String>,
}

impl<T> FromLog<T> {
    fn new(read: Result<T, Fault>, language: Language) -> Self {
        let fault = read.as_ref().err().map(|fault| match fault {
            Fault::NotFound => language
                .pick(
                    "The conversation was deleted, or dsh keeps it somewhere other than in a log file.",
                    "该对话已被删除，或 dsh 没有把它保存为日志文件。",
                )
                .into(),
            fault => fault.describe(language),
        });
        Self {
            found: read.ok(),
            fault,
        }
    }
}

pub fn evidence(call: Call, place: DecisionAddress) -> Answer<Later<FromLog<Evidence>>> {
    let (home, language) = (call.engine.home.clone(), call.language);
    Ok(Later::new(move || {
        FromLog::new(place::evidence(&home, &place), language)
    }))
}

pub fn requests(
    call: Call,
    RequestsRequest { session }: RequestsRequest,
) -> Answer<Later<FromLog<BTreeMap<u32, String>>>> {
    let (home, language) = (call.engine.home.clone(), call.language);
    Ok(Later::new(move || {
        FromLog::new(place::requests(&home, &session), language)
    }))
}
