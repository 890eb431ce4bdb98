//! The two detectors on their own, with default settings, for `dsh-backstop/core`.

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::shapes::{self, Arguments, ToolResult};
use crate::decision::word;
use crate::guards::gate::stuck::{self, Thresholds};
use crate::repetition;
use crate::settings::BreakerSettings;
use crate::tools::observation::Observation;

#[napi(object)]
pub struct Loop {
    pub kind: String,
    /// Code points seen at the alarm.
    pub at: f64,
    /// About how many of them repeated.
    pub length: f64,
}

#[napi]
pub struct LoopDetector(repetition::LoopDetector);

#[napi]
impl LoopDetector {
    #[napi(constructor, catch_unwind)]
    pub fn new(channel: String) -> Result<Self> {
        let channel = shapes::variant(&channel)
            .map_err(|error| Error::new(Status::InvalidArg, format!("channel: {error}")))?;
        let min_repeats = BreakerSettings::default().repetition_min_repeats;
        Ok(Self(repetition::LoopDetector::new(channel, min_repeats)))
    }

    /// Reads the first `count` units of `held`, then `text`.
    #[napi(catch_unwind)]
    pub fn push(&mut self, held: &[u16], count: u32, text: Utf16String) -> Option<Loop> {
        let found = self.0.push(&held[..count as usize]);
        let found = found.or_else(|| self.0.push(&text))?;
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
    /// The tries that were counted.
    pub count: u32,
    /// A line for each distinct call among them.
    pub tried: Vec<String>,
    /// What kept failing, if anything did.
    pub failure: Option<String>,
}

#[napi]
#[derive(Default)]
pub struct StuckDetector(stuck::StuckDetector, Thresholds);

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
        let seen = Observation::new(shapes::call(&tool, &args), &result.borrowed());
        let stuck = self.0.record(step.cast_unsigned(), &seen, &self.1)?;
        Some(Stuck {
            rule: word(stuck.rule),
            count: stuck.count,
            tried: crate::guards::gate::tried(&stuck),
            failure: stuck.failure,
        })
    }
}
