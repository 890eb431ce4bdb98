//! Keeping count of one conversation: only its own turns, and only those that were asked for.
//!
//! Where Backstop was running, the log outranks the replay. Once a guard has acted on a request, the
//! log holds all that it did there, and its dry run only supplies the details.

use std::collections::HashSet;

use jiff::Timestamp;

use crate::decision::{Action, Decision, Details, Guard, Reason};
use crate::guards::Role;
use crate::model::Route;
use crate::replay::Options;
use crate::replay::log::act::Act;
use crate::replay::log::header::Header;
use crate::replay::report::{Finding, Report, Turn, TurnResult};
use crate::replay::subagents::{Step, Subagents};
use crate::safe_text::masked;
use crate::text::tail;

/// Enough to recognise a loop, a failure or an ending by.
const EXCERPT_CHARS: usize = 160;
/// An excerpt is masked before it is cut, since a secret is known by the words that introduce it.
pub const UNMASKED_CHARS: usize = 3 * EXCERPT_CHARS;

pub struct Ledger<'a> {
    options: &'a Options,
    session: String,
    file: String,
    title: Option<String>,
    /// A fork's events are its parent's until a marker says that they have ended.
    is_inherited: bool,
    /// Before log version 2, the header says how many they are.
    seed_length: u64,
    /// The turn under way, if it counts.
    turn: Option<OpenTurn>,
    /// The turn that has ended, until the next begins. Its subagents may still reach a limit.
    last_turn: Option<OpenTurn>,
    /// Of a subagent, its own steps of any time. `None` until the first turn that it did not inherit.
    steps: Option<Vec<Step>>,
    is_subagent: bool,
    /// Counts the user's requests.
    request: u32,
    /// Findings and candidates, each with its request.
    cases: Vec<(u32, Finding)>,
    report: Report,
}

#[derive(Default)]
struct OpenTurn {
    number: u32,
    time: Option<Timestamp>,
    steps: u32,
    reviews: u32,
    calls: u64,
    chars: u64,
    first_case: usize,
}

impl<'a> Ledger<'a> {
    pub fn new(options: &'a Options, header: &Header, file: String) -> Self {
        Self {
            options,
            session: header.id.clone(),
            file,
            title: None,
            is_inherited: header.is_seeded,
            seed_length: header.seed_length,
            turn: None,
            last_turn: None,
            steps: None,
            is_subagent: header.role() == Role::Subagent,
            request: 0,
            cases: Vec::new(),
            report: Report::default(),
        }
    }

    /// All so far was inherited. A fork of a fork says so more than once.
    pub fn drop_inherited(&mut self) {
        (self.cases, self.report, self.is_inherited) = Default::default();
        (self.last_turn, self.steps) = (None, None);
    }

    pub fn set_title(&mut self, title: String) {
        self.title = self.options.excerpts.then_some(title);
    }

    pub fn begin_request(&mut self) {
        self.request += 1;
    }

    pub fn begin_turn(&mut self, number: u32, seq: u64, time: i64) {
        let is_own = !self.is_inherited && seq >= self.seed_length;
        let is_recent = (self.options.since).is_none_or(|since| time >= since.as_millisecond());
        if is_own && self.is_subagent {
            self.steps.get_or_insert_default();
        }
        self.last_turn = None;
        self.turn = (is_own && is_recent).then(|| OpenTurn {
            number,
            time: Timestamp::from_millisecond(time).ok().filter(|_| time != 0),
            first_case: self.cases.len(),
            ..OpenTurn::default()
        });
    }

    pub fn end_turn(&mut self, ending: TurnResult, route: Option<&Route>) {
        let Some(turn) = self.turn.take() else { return };
        for (_, finding) in &mut self.cases[turn.first_case..] {
            // Until now it held the calls that came before.
            finding.calls_after = finding.calls_after.map(|before| turn.calls - before);
        }
        let ended = Turn {
            session: self.session.clone(),
            turn: turn.number,
            model: route.map(|route| route.model.clone()),
            time: turn.time,
            file: self.file.clone(),
            steps: turn.steps,
            reviews: turn.reviews,
            output_chars: turn.chars,
        };
        self.report.add_turn(ended, ending);
        self.last_turn = Some(OpenTurn { calls: 0, ..turn });
    }

    pub fn count_step(&mut self, time: u64) {
        if let Some(turn) = &mut self.turn {
            turn.steps += 1;
        }
        if let Some(steps) = &mut self.steps {
            steps.push(Step { time, tokens: 0 });
        }
    }

    pub fn count_tokens(&mut self, tokens: u32) {
        if let Some(step) = self.steps.as_mut().and_then(|steps| steps.last_mut()) {
            step.tokens = step.tokens.saturating_add(tokens);
        }
    }

    pub fn hand_up_steps(&mut self, parent: String, subagents: &Subagents) {
        let steps = self.steps.take().unwrap_or_default();
        subagents.add(parent, self.session.clone(), steps);
    }

    pub fn count_call(&mut self) {
        if let Some(turn) = &mut self.turn {
            turn.calls += 1;
        }
    }

    pub fn count_output(&mut self, chars: u64) {
        if let Some(turn) = &mut self.turn {
            turn.chars += chars;
        }
    }

    /// A decision of the dry run: a finding if it steps in, a candidate if that was for a model to say, or a review.
    pub fn record(&mut self, decision: Decision, chars_after: Option<u64>, excerpt: &str) {
        let Some(turn) = self.turn.as_mut().or(self.last_turn.as_mut()) else {
            return;
        };
        let action = Some(decision.action).filter(|&action| action != Action::Pass);
        let is_review = action == Some(Action::Review);
        if !self.options.reports(decision.guard())
            || !(is_review || action.is_none_or(Action::steps_in))
        {
            return;
        }
        let finding = Finding {
            session: self.session.clone(),
            turn: decision.turn,
            step: decision.step,
            action,
            live: false,
            time: turn.time,
            file: self.file.clone(),
            chars_after,
            calls_after: (decision.guard() == Guard::Gate && !is_review).then_some(turn.calls),
            title: None,
            excerpt: (self.options.excerpts && !is_review)
                .then(|| tail(&masked(excerpt), EXCERPT_CHARS).into()),
            reason: decision.reason,
            model: decision.model,
            details: Details {
                text: None,
                cost: None,
                no_answer: None,
                opinion: None,
                tool: decision.details.tool.filter(|tool| is_name(tool)),
                ..decision.details
            },
        };
        if is_review {
            turn.reviews += 1;
            self.report.reviews.push(finding);
        } else {
            self.cases.push((self.request, finding));
        }
    }

    /// What Backstop did at `position`. It takes the place of the dry run's decision there, if there is one.
    pub fn record_act(
        &mut self,
        act: Act,
        position: (u32, u32),
        route: Option<&Route>,
        excerpt: &str,
    ) {
        if self.turn.is_none() || !self.options.reports(act.guard) {
            return;
        }
        let is_same_guard = |(_, case): &(u32, Finding)| case.reason.guard() == act.guard;
        let latest = self.cases.iter().rposition(is_same_guard);
        let foreseen = latest.filter(|&index| {
            let case = &self.cases[index].1;
            !case.live && (case.turn, case.step) == position
        });
        let index = foreseen.unwrap_or(self.cases.len());
        if foreseen.is_none() {
            // A halt without a mark has the reason of what led up to it.
            let earlier = latest.filter(|_| act.ends_turn());
            let earlier = earlier.map(|index| self.cases[index].1.reason.clone());
            let decision = Decision {
                turn: position.0,
                step: position.1,
                reason: earlier.unwrap_or_else(|| Reason::named(act.guard, "unknown")),
                action: Action::Pass,
                dry_run: false,
                model: route.map(|route| route.model.clone()),
                details: Details::default(),
            };
            self.record(decision, None, excerpt);
        }
        let case = &mut self.cases[index].1;
        (case.live, case.action) = (true, Some(act.action));
        case.details.ends_turn = act.action == Action::GiveUp;
        if let Some(reason) = act.reason {
            case.reason = reason;
        }
    }

    pub fn close(mut self) -> Report {
        let scope = |(request, case): &(u32, Finding)| (*request, case.reason.guard());
        let live = self.cases.iter().filter(|(_, case)| case.live);
        let acted: HashSet<_> = live.map(scope).collect();
        self.cases
            .retain(|case| case.1.live || !acted.contains(&scope(case)));
        for (_, mut case) in self.cases {
            case.title.clone_from(&self.title);
            self.report.add_case(case);
        }
        Report {
            logs: 1,
            sessions: u64::from(self.report.turns > 0),
            guarded_sessions: u64::from(!acted.is_empty()),
            ..self.report
        }
    }
}

/// A model may put a whole command, with its key, where the tool's name belongs.
fn is_name(tool: &str) -> bool {
    tool.chars()
        .all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
}
