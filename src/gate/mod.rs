//! The gate: stops an agent that keeps attacking one problem the same way.

pub mod call;
mod digest;
mod hold;
pub mod observation;
pub mod questions;
pub mod stuck;
pub mod wording;

use wildmatch::WildMatch;

use crate::audit::record::{Action, Details, Excerpts, Guard, word};
use crate::guard::{Interruption, Mode, Notice, Scene};
use crate::settings::HARMLESS_TOOLS;
use crate::text::one_line;
use call::Call;
use hold::{Hold, Patience, StepTally};
use observation::{Observation, Outcome, Status};
use questions::{Answers, Question};
use stuck::{Limits, Stuck, StuckDetector};

/// Code Mode's only tool. It always passes; the calls that it makes are gated.
const RUN_CODE: &str = "run_code";
/// A tool's name is the model's to make up, so the audit file gets only so much of it.
const TOOL_NAME_CHARS: usize = 64;

/// How the host names a call, and the `run_code` call that made it, if one did.
#[derive(Clone, Copy)]
pub struct CallId<'a> {
    pub id: &'a str,
    pub parent: Option<&'a str>,
}

#[derive(Default)]
enum Phase {
    #[default]
    Open,
    /// The rest of this step was written before the model saw the failure, so it still runs.
    Tripped(Stuck),
    Asking(Answers),
}

#[derive(Default)]
struct Step {
    tally: StepTally,
    denied: Vec<String>,
    /// For each call made by `run_code`: its parent, and whether it succeeded.
    nested: Vec<(String, bool)>,
}

#[derive(Default)]
pub struct Gate {
    detector: StuckDetector,
    phase: Phase,
    hold: Hold,
    patience: Patience,
    steps: u64,
    step: Step,
}

impl Gate {
    /// The questions that are still open, if the gate is waiting for answers.
    pub fn missing(&self) -> Vec<Question> {
        match self.phase {
            Phase::Asking(answers) => answers.missing(),
            _ => Vec::new(),
        }
    }

    /// Whether any call could be denied now.
    pub fn is_shut(&self) -> bool {
        match self.phase {
            Phase::Open => !self.hold.is_empty(),
            Phase::Tripped(_) => false,
            Phase::Asking(_) => true,
        }
    }

    /// New work that is not the user's: the gate stays as it is, with its patience restored.
    pub fn renew(&mut self) {
        self.patience = Patience::default();
        self.step = Step::default();
    }

    /// Lifts the gate for the user. False if there was nothing to lift.
    pub fn unlock(&mut self, scene: &mut Scene) -> bool {
        let was_pending = self.is_shut() || matches!(self.phase, Phase::Tripped(_));
        if was_pending {
            self.lift();
            scene.decide(Guard::Gate, Action::Unlock, "user", Details::default());
        }
        was_pending
    }

    /// Closes the books on the last step, and asks the questions if it tripped the gate.
    pub fn begin_step(&mut self, scene: &mut Scene) -> Option<Notice> {
        self.steps += 1;
        let tally = std::mem::take(&mut self.step).tally;
        if self.is_shut() {
            self.patience.spend(tally);
        }
        if matches!(self.phase, Phase::Open) && tally.moved {
            // A call that is never denied is held only to count its repeats, and those have stopped.
            self.hold.retain(|call| !is_allowed(call, scene));
        }
        let notice = match &self.phase {
            Phase::Tripped(stuck) if scene.mode(Guard::Gate) != Mode::Off => {
                let notice = wording::trip(stuck, scene.language());
                scene.decide(
                    Guard::Gate,
                    Action::Trip,
                    &word(stuck.rule),
                    evidence(stuck),
                );
                self.phase = Phase::Asking(Answers::default());
                Some(notice)
            }
            _ => None,
        };
        if scene.mode(Guard::Gate) != Mode::On || !self.is_shut() {
            self.lift();
            return None;
        }
        notice
    }

    /// Ends a turn that the gate cannot get moving. The next one starts with the gate open.
    pub fn halt(&mut self, scene: &mut Scene) -> Option<Interruption> {
        let steps = self.patience.exhausted_by()?;
        let message = wording::halt(steps, &self.missing(), scene.language());
        *self = Self::default();
        let details = Details {
            count: Some(steps),
            ..Details::default()
        };
        scene
            .decide(Guard::Gate, Action::Halt, "no-way-forward", details)
            .then_some(Interruption {
                code: "BACKSTOP_STUCK",
                message,
                retry: None,
            })
    }

    pub fn hear(&mut self, reply: &str, scene: &mut Scene) {
        let Phase::Asking(answers) = &mut self.phase else {
            return;
        };
        answers.read(reply);
        if answers.missing().is_empty() {
            self.phase = Phase::Open;
            scene.decide(Guard::Gate, Action::Unlock, "answered", Details::default());
        }
    }

    /// The reason to deny `call`, if there is one.
    pub fn screen(&mut self, id: &str, call: &Call, scene: &mut Scene) -> Option<String> {
        if !self.is_shut() || scene.mode(Guard::Gate) != Mode::On || is_allowed(call, scene) {
            return None;
        }
        let (reason, message) = match self.phase {
            Phase::Asking(answers) => (
                "unanswered",
                wording::unanswered(&answers.missing(), scene.language()),
            ),
            _ if self.hold.holds(call) => ("unchanged", wording::unchanged(scene.language())),
            _ => return None,
        };
        self.step.denied.push(id.to_owned());
        self.step.tally.denied = true;
        let details = Details {
            tool: Some(tool_name(call)),
            ..Details::default()
        };
        scene.decide(Guard::Gate, Action::Deny, reason, details);
        Some(message)
    }

    pub fn observe(&mut self, id: CallId, call: Call, outcome: &Outcome, scene: &Scene) {
        if let Some(parent) = id.parent {
            self.step
                .nested
                .push((parent.to_owned(), !outcome.is_error));
        }
        if self.step.denied.iter().any(|denied| denied == id.id) || self.only_relays(id, outcome) {
            return;
        }
        let seen = Observation::new(call, outcome);
        if seen.status == Status::Void {
            return;
        }
        let repeats = self.hold.repeats(&seen);
        if repeats && self.is_shut() {
            self.step.tally.repeated = true;
            return;
        }
        let acts = !is_allowed(&seen.call, scene) && !is_harmless(&seen.call);
        self.step.tally.moved = true;
        self.hold.release(&seen, acts);
        if acts {
            self.patience = Patience::default();
        }
        if matches!(self.phase, Phase::Tripped(_)) {
            return;
        }
        let settings = &scene.settings.gate;
        let limits = Limits {
            failure_threshold: settings.failure_threshold,
            repeat_threshold: settings.repeat_threshold,
            strict: settings.strict,
        };
        if let Some(stuck) = self.detector.record(self.steps, &seen, &limits) {
            self.hold.add(stuck.culprits.clone());
            if matches!(self.phase, Phase::Open) {
                self.phase = Phase::Tripped(stuck);
            }
        }
    }

    /// Whether a `run_code` result only passes on what its nested calls came to.
    fn only_relays(&self, id: CallId, outcome: &Outcome) -> bool {
        let mut nested = self
            .step
            .nested
            .iter()
            .filter(|(parent, _)| parent == id.id);
        nested.any(|&(_, succeeded)| !outcome.is_error || !succeeded)
    }

    fn lift(&mut self) {
        self.phase = Phase::Open;
        self.hold = Hold::default();
        self.patience = Patience::default();
    }
}

fn is_allowed(call: &Call, scene: &Scene) -> bool {
    call.tool == RUN_CODE || is_listed(call, &scene.settings.gate.allowlist)
}

fn is_harmless(call: &Call) -> bool {
    is_listed(call, HARMLESS_TOOLS)
}

/// The editor's `view` is listed wherever `read` is.
fn is_listed(call: &Call, patterns: &[impl AsRef<str>]) -> bool {
    let is_view = call.only_looks && call.tool == "str_replace_editor";
    patterns.iter().map(AsRef::as_ref).any(|pattern| {
        let matches = |tool: &str| match pattern.split_once('*') {
            None => pattern == tool,
            Some((prefix, _)) => tool.starts_with(prefix) && WildMatch::new(pattern).matches(tool),
        };
        matches(&call.tool) || (is_view && matches("read"))
    })
}

fn tool_name(call: &Call) -> String {
    one_line(&call.tool, TOOL_NAME_CHARS)
}

/// A line for each call that was tried.
pub fn tried(stuck: &Stuck) -> Vec<String> {
    stuck
        .tried
        .iter()
        .map(|call| format!("{} {}", tool_name(call), call.preview))
        .collect()
}

fn evidence(stuck: &Stuck) -> Details {
    Details {
        tool: stuck.culprits.last().map(|seen| tool_name(&seen.call)),
        count: Some(stuck.count),
        text: Some(Excerpts {
            tried: tried(stuck),
            failure: stuck.failure.clone(),
            fix: None,
        }),
        ..Details::default()
    }
}
