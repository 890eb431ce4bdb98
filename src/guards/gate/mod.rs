//! The gate: stops an agent that keeps attacking one problem the same way.
//!
//! It is gentle first and firm later. Two trips on a problem ask three questions (`questions`,
//! `calls`). Only a second opinion, or the lack of one for long, then ends the turn (`halting`).

mod allowance;
mod calls;
mod halting;
mod hold;
mod leash;
mod opinion;
mod pace;
mod patience;
mod problems;
pub mod questions;
mod rounds;
pub mod stuck;
pub mod wording;

use super::{Context, Interruption, Notice, Pending};
use crate::decision::{Action, Details, Excerpts, GateReason, Guard, Mode};
use crate::text::one_line;
use crate::tools::call::Call;
pub use calls::CallId;
use calls::{StepCalls, is_allowed};
use halting::{Doubt, Halting};
use hold::Hold;
use opinion::History;
use pace::Ground;
use patience::Patience;
use problems::{Escalation, Problem, Problems, Standing};
use questions::{Answers, Question, Reading};
use rounds::Rounds;
use stuck::{Stuck, StuckDetector};

/// A tool's name is the model's to make up, so the audit file gets only so much of it.
const TOOL_NAME_CHARS: usize = 64;

#[derive(Default)]
enum Phase {
    #[default]
    Open,
    /// Acting tools are denied until the questions about this trip are answered.
    Asking {
        about: Box<Stuck>,
        answers: Answers,
        /// The latest reply gave only the answers of an earlier trip.
        repeated_itself: bool,
    },
    Halting(Halting),
}

/// What the gate wants before a step.
pub enum StepStart {
    /// Add this message to it.
    Tell(Notice),
    /// Add this message, give the model no tools, and fail with this error if its call does.
    LastWord(Notice, Interruption),
    /// Make this side call, and then ask `Gate::last_word`.
    Ask(Box<Pending>),
}

#[derive(Default)]
pub struct Gate {
    phase: Phase,
    hold: Hold,
    patience: Patience,
    detector: StuckDetector,
    problems: Problems,
    ground: Ground,
    rounds: Rounds,
    history: History,
    /// What a second opinion is being asked about.
    doubt: Option<Doubt>,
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

    /// A goal round or a wake-up, with any `news` that came with it. The gate remembers everything.
    pub fn begin_round<'a>(&mut self, news: impl IntoIterator<Item = &'a str>) {
        self.patience = Patience::default();
        self.rounds.begin(news);
        // The turn that was to end is over, however that came about.
        if let Phase::Halting(_) = self.phase {
            self.lift();
        }
    }

    /// Each scheduled run may rightly make the calls of the last one. Open questions stay open.
    pub fn begin_scheduled_run(&mut self) {
        let phase = std::mem::take(self).phase;
        if let Phase::Asking { .. } = phase {
            self.phase = phase;
        }
    }

    /// The user said no more than "continue": every denial is lifted, and every count is kept.
    pub fn resume(&mut self) {
        self.lift();
        self.rounds.leave();
    }

    /// The model no longer has what it read, so it may have to read it again.
    pub fn note_compaction(&mut self) {
        self.detector.forget_seen_lines();
    }

    /// Lifts the gate for the user, who thereby excuses the latest problem. False if there was none.
    pub fn unlock(&mut self, context: &mut Context) -> bool {
        if let Some(stuck) = self.step.tripped.take() {
            self.problems.add_trip(stuck, &self.ground);
        }
        let excuse =
            |problem: &mut Problem| std::mem::replace(&mut problem.standing, Standing::Excused);
        let was_pending = self
            .problems
            .latest()
            .map(excuse)
            .is_some_and(|was| was != Standing::Excused);
        let was_pending = was_pending || self.is_shut();
        if was_pending {
            self.lift();
            self.doubt = None;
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
    }

    /// Responds to what the last step came to.
    pub fn begin_step(&mut self, context: &mut Context) -> Option<StepStart> {
        self.steps += 1;
        let step = std::mem::take(&mut self.step);
        let mode = context.mode(Guard::Gate);
        if mode != Mode::On {
            self.lift();
        }
        if let Phase::Halting(halting) = &mut self.phase {
            halting.begin_step();
            return None;
        }
        if step.has_denials()
            && self.is_shut()
            && let Some(steps) = self.patience.spend(step.ran_a_call)
        {
            return self.lose_patience(steps, context);
        }
        let stuck = step.tripped.filter(|_| mode != Mode::Off)?;
        let problem = self.problems.add_trip(stuck, &self.ground);
        let request = context.state.exchange.request();
        problem.is_requested = allowance::covers(request, &problem.stuck, problem.tries);
        match problem.escalation() {
            Escalation::Nothing => None,
            Escalation::Opinion => {
                let (stuck, details) = (problem.stuck.clone(), evidence(problem));
                Some(StepStart::Ask(self.ask(
                    Doubt::Stuck(stuck),
                    details,
                    context,
                )))
            }
            Escalation::Questions => {
                let trip = context.draft(Action::Trip, problem.stuck.rule, evidence(problem));
                let notice = context.instruct(trip, wording::trip(problem, context.language()))?;
                let is_wanted = problem.is_requested || problem.stuck.is_waiting();
                if problem.standing == Standing::Suspect && !is_wanted {
                    self.hold.set(
                        problem
                            .stuck
                            .culprits
                            .iter()
                            .filter(|seen| !is_allowed(&seen.call, context)),
                    );
                }
                self.phase = Phase::Asking {
                    about: Box::new(problem.stuck.clone()),
                    answers: Answers::new(&notice.text, &problem.answers),
                    repeated_itself: false,
                };
                Some(StepStart::Tell(notice))
            }
        }
    }

    pub fn read_reply(&mut self, reply: &str, context: &mut Context) {
        let Phase::Asking {
            about,
            answers,
            repeated_itself,
        } = &mut self.phase
        else {
            return;
        };
        match answers.read(reply) {
            Reading::Complete(given) => {
                if let Some(problem) = self.problems.find(about) {
                    problem.answers.extend(given);
                }
                self.phase = Phase::Open;
                context.decide(Action::Unlock, GateReason::Answered, Details::default());
            }
            reading => *repeated_itself = reading == Reading::SameAgain,
        }
    }

    fn lift(&mut self) {
        (self.phase, self.hold, self.patience) = Default::default();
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

fn evidence(problem: &Problem) -> Details {
    let stuck = &problem.stuck;
    Details {
        tool: stuck.culprits.last().map(|seen| tool_name(&seen.call)),
        count: Some(problem.tries),
        trips: Some(problem.trips),
        text: Some(Excerpts {
            tried: tried(stuck),
            failure: stuck.failure.clone(),
            ..Excerpts::default()
        }),
        ..Details::default()
    }
}
