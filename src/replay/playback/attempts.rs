//! A model's attempt, once the log shows that it is over.

use super::Playback;
use super::ledger::UNMASKED_CHARS;
use super::stream::Stream;
use crate::model::Finish;
use crate::replay::log::event::Stored;
use crate::replay::log::output::Output;
use crate::supervisor::StreamPlan;
use crate::text::tail;

impl Playback<'_> {
    /// A failed attempt leaves no message: only the next one shows that it is over.
    pub(super) fn settle_if_finished(&mut self) {
        if self.finished.is_some() {
            self.settle(None);
        }
    }

    pub(super) fn settle(&mut self, stored: Option<Stored>) {
        let finished = self.finished.take();
        let finish = finished.map(|finished| finished.finish);
        let (output, finish) = match stored {
            None if finish.is_none() && self.chunks.is_empty() => return,
            None => (
                Output::of_chunks(&self.chunks),
                finish.unwrap_or(Finish::Aborted),
            ),
            Some(stored) => {
                self.supervisor.usage().add_tokens(stored.tokens);
                self.ledger.count_tokens(stored.tokens);
                self.with_lost_call(stored, finish.unwrap_or_default())
            }
        };
        self.chunks.clear();

        let plan = self
            .supervisor
            .begin_attempt(self.settings, self.route.clone());
        self.collect();
        let stream = Stream::of(&output);
        if stream.chars() > 0 {
            self.answered = self.position;
            self.ledger.count_output(stream.chars());
            if plan == StreamPlan::Watch {
                self.watch(&stream, finished.is_some_and(|finished| finished.was_cut));
            }
        }
        let reply = output.into_model_output(finish);
        if !reply.runs_tools() {
            tail(reply.last_words(), UNMASKED_CHARS).clone_into(&mut self.last_words);
        }
        self.supervisor.end_attempt(self.settings, reply);
        self.collect();
    }

    /// dsh keeps no half-written call in a message, so only the chunks have it.
    fn with_lost_call(&mut self, stored: Stored, finish: Finish) -> (Output, Finish) {
        self.route = stored.route.or(self.route.take());
        let finish = if stored.interrupted {
            Finish::Aborted
        } else {
            finish
        };
        let is_cut_short = stored.interrupted || finish == Finish::MaxTokens;
        let streamed = is_cut_short.then(|| Output::of_chunks(&self.chunks));
        (
            streamed.filter(Output::has_call).unwrap_or(stored.output),
            finish,
        )
    }
}
