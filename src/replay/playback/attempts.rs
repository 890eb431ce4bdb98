//! A model's attempt, once the log shows that it is over.

use super::Playback;
use crate::decision::BreakerReason;
use crate::model::{Channel, Finish};
use crate::repetition::{Loop, LoopKind};
use crate::replay::log::event::Stored;
use crate::replay::log::output::Output;
use crate::supervisor::StreamPlan;
use crate::text::{head, tail};

/// Enough to recognise a loop or an ending by.
const EXCERPT_CHARS: usize = 120;

impl Playback<'_> {
    /// A failed attempt leaves no message: only the next one shows that it is over.
    pub(super) fn settle_if_finished(&mut self) {
        if self.finished.is_some() {
            self.settle(None);
        }
    }

    pub(super) fn settle(&mut self, stored: Option<Stored>) {
        let finished = self.finished.take();
        let (output, finish) = match (stored, finished.map(|finished| finished.finish)) {
            (None, None) if self.chunks.is_empty() => return,
            (None, finish) => (
                Output::of_chunks(&self.chunks),
                finish.unwrap_or(Finish::Aborted),
            ),
            (
                Some(Stored {
                    mut output,
                    route,
                    interrupted,
                }),
                finish,
            ) => {
                self.route = route.or(self.route.take());
                if finish == Some(Finish::MaxTokens)
                    && Output::of_chunks(&self.chunks).before_call.is_some()
                {
                    output.begin_call();
                }
                (
                    output,
                    if interrupted {
                        Finish::Aborted
                    } else {
                        finish.unwrap_or_default()
                    },
                )
            }
        };
        self.chunks.clear();

        let plan = self
            .supervisor
            .begin_attempt(self.settings, self.route.clone());
        self.collect();
        let is_ours = finished.is_some_and(|finished| finished.is_ours);
        if is_ours {
            self.ledger.note_backstop();
        }
        let chars = output
            .runs
            .iter()
            .map(|(_, run)| run.chars().count() as u64)
            .sum();
        self.ledger.count_output(chars);
        if plan == StreamPlan::Watch {
            self.watch(&output, chars, is_ours);
        }
        let reply = output.into_model_output(finish);
        if !reply.runs_tools() {
            let words = Some(reply.said())
                .filter(|said| !said.is_empty())
                .unwrap_or(reply.reasoning());
            tail(words, EXCERPT_CHARS).clone_into(&mut self.last_words);
        }
        self.supervisor.end_attempt(self.settings, reply);
        self.collect();
    }

    /// Streams an attempt past the breaker. Of its `chars`, those after an alarm would have been saved.
    fn watch(&mut self, output: &Output, chars: u64, was_cut: bool) {
        let runs = &output.runs;
        let chars_of = |runs: &[(Channel, String)], only: Option<Channel>| -> u64 {
            let chosen = runs
                .iter()
                .filter(|(channel, _)| only.is_none_or(|only| only == *channel));
            chosen.map(|(_, run)| run.chars().count() as u64).sum()
        };
        for (index, (channel, run)) in runs.iter().enumerate() {
            if output.before_call == Some(index) {
                self.supervisor.begin_tool_call();
            }
            let mut units = vec![0; run.len()];
            let length = encoding_rs::mem::convert_str_to_utf16(run, &mut units);
            let found = self.supervisor.delta(*channel, &units[..length]);
            // The delta that raised a live alarm never reached the log.
            let unseen = (was_cut && index + 1 == runs.len()).then(|| Loop {
                kind: LoopKind::Cycle,
                at: chars_of(runs, Some(*channel)),
                length: 0,
            });
            let Some(alarm) = found.or(unseen) else {
                continue;
            };
            self.supervisor.cut(
                if was_cut { self.acting } else { self.settings },
                *channel,
                &alarm,
            );

            let within = alarm
                .at
                .saturating_sub(chars_of(&runs[..index], Some(*channel)));
            let after = chars.saturating_sub(chars_of(&runs[..index], None) + within);
            for mut decision in self.supervisor.take_decisions() {
                if found.is_none() {
                    (decision.reason, decision.details.length) =
                        (BreakerReason::CutLive.into(), None);
                }
                self.ledger.record(
                    decision,
                    Some(after),
                    tail(head(run, within as usize), EXCERPT_CHARS),
                );
            }
            return;
        }
    }
}
