//! The two detectors on their own, with default settings, for `dsh-backstop/core`.

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::shapes::{self, Arguments, ToolResult};
use crate::audit::record::word;
use crate::breaker::detector::{self, Bar};
use crate::gate::observation::Observation;
use crate::gate::stuck::{self, Limits};

#[napi(object)]
pub struct Loop {
    pub kind: String,
    /// Code points seen at the alarm.
    pub at: f64,
    /// About how many of them repeated.
    pub length: f64,
}

#[napi]
pub struct LoopDetector(detector::LoopDetector);

#[napi]
impl LoopDetector {
    #[napi(constructor, catch_unwind)]
    pub fn new(channel: String) -> Result<Self> {
        let channel = shapes::variant(&channel)
            .map_err(|error| Error::new(Status::InvalidArg, format!("channel: {error}")))?;
        Ok(Self(detector::LoopDetector::new(channel, Bar::default())))
    }

    #[napi(catch_unwind)]
    pub fn push(&mut self, text: Utf16String) -> Option<Loop> {
        let found = self.0.push(&text)?;
        Some(Loop {
            kind: word(found.kind),
            at: found.at as f64,
            length: found.length as f64,
        })
    }
}

#[napi(object)]
pub struct Stuck {
    pub rule: String,
    /// The attempts that were counted.
    pub count: u32,
    /// A line for each distinct call among them.
    pub tried: Vec<String>,
    /// What kept failing, if anything did.
    pub failure: Option<String>,
}

#[napi]
#[derive(Default)]
pub struct StuckDetector(stuck::StuckDetector);

#[napi]
impl StuckDetector {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi(catch_unwind)]
    pub fn record(
        &mut self,
        step: i64,
        tool: String,
        args: Arguments,
        result: ToolResult,
    ) -> Option<Stuck> {
        let seen = Observation::new(shapes::call(&tool, &args), &result.outcome());
        let stuck = self
            .0
            .record(step.cast_unsigned(), &seen, &Limits::default())?;
        Some(Stuck {
            rule: word(stuck.rule),
            count: stuck.count,
            tried: crate::gate::tried(&stuck),
            failure: stuck.failure,
        })
    }
}
