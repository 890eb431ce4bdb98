//! A model's attempt, once the log shows that it is over.

use super::Playback;
use super::stream::Stream;
use crate::model::Finish;
use crate::replay::log::event::Stored;
use crate::replay::log::output::Output;
use crate::supervisor::StreamPlan;
use crate::text::tail;

/// Enough to recognise a loop or an ending by.
pub(super) const EXCERPT_CHARS: usize = 120;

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
                // dsh keeps no half-written call in the message.
                if finish == Some(Finish::MaxTokens) || interrupted {
                    let streamed = Output::of_chunks(&self.chunks);
                    if streamed.has_call() {
                        output = streamed;
                    }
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
        if finished.is_some_and(|finished| finished.is_ours) {
            self.ledger.note_backstop();
            self.live.note_failed_attempt();
        }
        let stream = Stream::of(&output);
        self.ledger.count_output(stream.chars());
        if plan == StreamPlan::Watch {
            self.watch(&stream, finished.is_some_and(|finished| finished.was_cut));
        }
        let reply = output.into_model_output(finish);
        if !reply.runs_tools() {
            tail(reply.last_words(), EXCERPT_CHARS).clone_into(&mut self.last_words);
        }
        self.supervisor.end_attempt(self.settings, reply);
        self.collect();
    }
}
