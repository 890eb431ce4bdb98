//! The gate: stops an agent whose work goes nowhere.
//!
//! Rules (`stuck`, `rounds`) and reviews (`review`) say that it may. The `ladder` says what follows,
//! and `responses` carries that out: three `questions`, denied `calls`, or the end of the turn.

mod calls;
mod excerpt;
mod hold;
mod ladder;
mod problems;
pub mod questions;
mod responses;
mod review;
mod rounds;
pub mod stuck;
pub mod wording;

use super::{Context, Halt};
use crate::decision::{Action, Details, GateReason, Guard, Mode};
use crate::text::one_line;
use crate::tools::call::Call;
pub use calls::CallId;
use calls::StepCalls;
use excerpt::Excerpt;
use hold::Hold;
use ladder::Ladder;
use problems::Problems;
use questions::{Answered, Answers, Question};
use responses::{Finding, OpenReview};
use rounds::Rounds;
use stuck::{Stuck, StuckDetector};

/// A tool's name is the model's to make up, so the audit file gets only so much of it.
const TOOL_NAME_CHARS: usize = 64;

#[derive(Default)]
enum Phase {
    #[default]
    Open,
    /// Acting tools are denied until the questions are answered.
    Asking {
        /// The trip that they are about, unless a review brought them.
        about: Option<Box<Stuck>>,
        answers: Answers,
    },
    /// The model gave only the answers of an earlier trip, so one step's acting calls are denied.
    Repeated,
}

#[derive(Default)]
pub struct Gate {
    phase: Phase,
    hold: Hold,
    ladder: Ladder,
    detector: StuckDetector,
    problems: Problems,
    rounds: Rounds,
    excerpt: Excerpt,
    /// The model's latest answers to the questions.
    answers: Vec<String>,
    open_review: Option<OpenReview>,
    /// A `stuck` from the background, which the next step responds to.
    finding: Option<Box<Finding>>,
    steps: u64,
    step: StepCalls,
}

impl Gate {
    /// The questions that are still open, if the gate is waiting for answers.
    pub fn missing(&self) -> Vec<Question> {
        match &self.phase {
            Phase::Asking { answers, .. } => answers.missing(),
            _ => Vec::new(),
        }
    }

    /// Whether any call could be denied now.
    pub fn is_shut(&self) -> bool {
        !matches!(self.phase, Phase::Open) || !self.hold.is_empty()
    }

    /// A goal round or a wake-up, with the `messages` that came with it. The gate remembers everything.
    pub fn begin_round(&mut self, messages: &[&str]) {
        self.rounds.begin(messages, &mut self.detector);
    }

    /// A person said no more than "continue": every denial is lifted, and the trips are remembered.
    pub fn resume(&mut self) {
        self.lift();
        self.rounds.leave();
        self.ladder.hear_person();
        (self.open_review, self.finding) = (None, None);
    }

    /// The model no longer has what it read, so it may have to read it again.
    pub fn note_compaction(&mut self) {
        self.detector.forget_seen_lines();
    }

    /// Lifts the gate for the user, who thereby excuses the latest problem. False if there was none.
    pub fn unlock(&mut self, context: &mut Context) -> bool {
        if let Some(stuck) = self.step.tripped.take() {
            self.problems.add_trip(stuck, &self.ladder);
        }
        let latest = self.problems.latest();
        let was_pending = latest
            .is_some_and(|problem| !std::mem::replace(&mut problem.is_excused, true))
            || self.is_shut();
        if was_pending {
            self.resume();
            context.decide(Action::Unlock, GateReason::User, Details::default());
        }
        was_pending
    }

    /// Lifts the gate because the user pauses Backstop.
    pub fn pause(&mut self, context: &mut Context) {
        if self.is_shut() {
            context.decide(Action::Unlock, GateReason::User, Details::default());
        }
        *self = Self::default();
        context.state.halt = Halt::None;
    }

    pub fn read_reply(&mut self, reply: &str, context: &mut Context) {
        if context.mode(Guard::Gate) == Mode::Off {
            return;
        }
        self.excerpt.add_words(reply);
        let Phase::Asking { about, answers } = &mut self.phase else {
            return;
        };
        match answers.read(reply) {
            Answered::NotYet => {}
            Answered::AsBefore => self.phase = Phase::Repeated,
            Answered::Fully(given) => {
                if let Some(problem) = about.as_ref().and_then(|it| self.problems.find(it)) {
                    problem.answers.clone_from(&given);
                }
                (self.phase, self.answers) = (Phase::Open, given);
                context.decide(Action::Unlock, GateReason::Answered, Details::default());
            }
        }
    }

    fn lift(&mut self) {
        (self.phase, self.hold) = Default::default();
    }
}

fn tool_name(call: &Call) -> String {
    one_line(&call.tool, TOOL_NAME_CHARS)
}

/// A line for each call that was tried.
pub fn tried(stuck: &Stuck) -> Vec<String> {
    let line = |call: &Call| format!("{} {}", tool_name(call), call.preview);
    stuck.tried.iter().map(line).collect()
}
