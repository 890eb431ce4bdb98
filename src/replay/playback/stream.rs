//! Streaming a logged attempt past the breaker.

use std::borrow::Cow;

use super::Playback;
use super::ledger::UNMASKED_CHARS;
use crate::decision::{Action, BreakerReason, Decision, Details};
use crate::guards::breaker::Reaction;
use crate::guards::{Completion, Pending};
use crate::model::{Answer, Channel};
use crate::replay::log::output::{Output, Segment, SegmentKind};
use crate::side_call::Task;
use crate::text::{head, tail};

/// UTF-16 units in a delta. An opinion is settled between two deltas, as it would be live.
const DELTA: usize = 4_096;

/// An attempt's segments, with their lengths.
pub(super) struct Stream<'a>(Vec<Part<'a>>);

struct Part<'a> {
    segment: &'a Segment,
    decoded: Cow<'a, str>,
    chars: u64,
}

impl<'a> Stream<'a> {
    pub fn of(output: &'a Output) -> Self {
        let part = |segment: &'a Segment| {
            let decoded = segment.decoded();
            let chars = decoded.chars().count() as u64;
            Part {
                segment,
                decoded,
                chars,
            }
        };
        Self(output.segments.iter().map(part).collect())
    }

    pub fn chars(&self) -> u64 {
        self.0.iter().map(|part| part.chars).sum()
    }

    /// The characters that came after an alarm, and the text just before it.
    fn around(&self, alarm: &Details) -> (u64, String) {
        let (mut left, mut after) = (alarm.at.unwrap_or_default(), self.chars());
        for part in &self.0 {
            if Some(part.segment.kind.channel()) == alarm.channel {
                if left <= part.chars {
                    let before = head(&part.decoded, left as usize);
                    return (after - left, tail(before, UNMASKED_CHARS).into());
                }
                left -= part.chars;
            }
            after -= part.chars;
        }
        (0, String::new())
    }

    /// An alarm at the very end.
    fn end(&self) -> Option<Details> {
        let last = self.0.last()?.segment;
        let channel = last.kind.channel();
        let parts = self
            .0
            .iter()
            .filter(|part| part.segment.kind.channel() == channel);
        Some(Details {
            channel: Some(channel),
            tool: Some(last.tool.clone()).filter(|tool| !tool.is_empty()),
            at: Some(parts.map(|part| part.chars).sum()),
            ..Details::default()
        })
    }
}

impl Playback<'_> {
    /// An attempt gives at most one record: its cut, or else its first question.
    pub(super) fn watch(&mut self, stream: &Stream, was_cut: bool) {
        // The delta that raised a live alarm may not have reached the log.
        let decision = self.first_decision(stream).or_else(|| {
            was_cut.then(|| Decision {
                turn: self.position.0,
                step: self.position.1,
                reason: BreakerReason::CutLive.into(),
                action: Action::Pass,
                dry_run: true,
                model: self.route.as_ref().map(|route| route.model.clone()),
                details: stream.end().unwrap_or_default(),
            })
        });
        if let Some(decision) = decision {
            let (after, excerpt) = stream.around(&decision.details);
            // What follows a live alarm was paid for with Backstop running, so it is no saving.
            self.ledger
                .record(decision, Some(if was_cut { 0 } else { after }), &excerpt);
        }
    }

    fn first_decision(&mut self, stream: &Stream) -> Option<Decision> {
        for Part { segment, .. } in &stream.0 {
            if let SegmentKind::Call(index) = segment.kind {
                self.supervisor.select_call(index, &segment.tool);
            }
            let channel = segment.kind.channel();
            for delta in segment.units().chunks(DELTA) {
                let alarm = self.supervisor.delta(channel, delta);
                let response =
                    alarm.and_then(|alarm| self.supervisor.respond(self.settings, &alarm));
                if let Some(Reaction::Ask(unasked)) = response {
                    self.pass_over(*unasked, channel);
                }
            }
        }
        let mut decisions = self.supervisor.take_decisions();
        (decisions.pop_if(|last| last.action.steps_in())).or_else(|| decisions.into_iter().next())
    }

    /// A reply or a call may be what the user asked for, so only what `moving` would not save is a
    /// finding. Nobody asks for a loop in reasoning, so there the detector's own report stands.
    fn pass_over(&mut self, mut unasked: Pending, channel: Channel) {
        if channel != Channel::Reasoning {
            let text = "verdict=moving".into();
            unasked.call.task.read(&Answer {
                text,
                ..Answer::default()
            });
        }
        self.supervisor
            .hear(self.settings, unasked, Completion::default());
    }
}
