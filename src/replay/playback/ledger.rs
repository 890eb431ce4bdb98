//! Keeping count of one conversation: only its own turns, and only those that were asked for.

use jiff::Timestamp;

use crate::decision::{Action, Decision, Guard};
use crate::model::Route;
use crate::replay::Options;
use crate::replay::log::header::Header;
use crate::replay::report::{CappedTurn, Finding, Report, TurnResult};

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
    turn: Option<Turn>,
    report: Report,
}

struct Turn {
    number: u32,
    time: Option<Timestamp>,
    calls: u64,
    chars: u64,
    first_finding: usize,
    first_candidate: usize,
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
            report: Report::default(),
        }
    }

    /// All so far was inherited. A fork of a fork says so more than once.
    pub fn drop_inherited(&mut self) {
        self.report = Report::default();
        self.is_inherited = false;
    }

    pub fn set_title(&mut self, title: String) {
        self.title = self.options.excerpts.then_some(title);
    }

    pub fn begin_turn(&mut self, number: u32, seq: u64, time: i64) {
        let is_own = !self.is_inherited && seq >= self.seed_length;
        let is_recent = self
            .options
            .since
            .is_none_or(|since| time >= since.as_millisecond());
        self.turn = (is_own && is_recent).then(|| Turn {
            number,
            time: Timestamp::from_millisecond(time).ok().filter(|_| time != 0),
            calls: 0,
            chars: 0,
            first_finding: self.report.findings.len(),
            first_candidate: self.report.candidates.len(),
        });
    }

    pub fn end_turn(&mut self, ending: TurnResult, route: Option<&Route>) {
        let Some(turn) = self.turn.take() else { return };
        self.report.turns += 1;
        *self.report.endings.entry(ending).or_default() += 1;
        self.report
            .model(route.map(|route| route.model.as_str()))
            .turns += 1;
        self.report.output_chars += turn.chars;
        let findings = &mut self.report.findings[turn.first_finding..];
        if ending == TurnResult::MaxTokens && findings.is_empty() {
            self.report.capped_turns.push(CappedTurn {
                session: self.session.clone(),
                turn: turn.number,
                model: route.map(|route| route.model.clone()),
                time: turn.time,
                file: self.file.clone(),
                output_chars: turn.chars,
            });
        }
        for finding in findings
            .iter_mut()
            .chain(&mut self.report.candidates[turn.first_candidate..])
        {
            // Until now it held the calls that came before.
            finding.calls_after = finding.calls_after.map(|before| turn.calls - before);
        }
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

    /// Backstop was running, and changed the course of this conversation.
    pub fn note_backstop(&mut self) {
        if self.turn.is_some() {
            self.report.guarded_sessions = 1;
        }
    }

    pub fn has_gate_halt(&self) -> bool {
        let is_one = |finding: &Finding| {
            finding.reason.guard() == Guard::Gate && finding.action == Some(Action::Halt)
        };
        (self.turn.iter()).any(|turn| {
            self.report.findings[turn.first_finding..]
                .iter()
                .any(is_one)
        })
    }

    /// A finding if the guard would have stepped in, and a candidate if that was for a model to say.
    pub fn record(&mut self, decision: Decision, chars_after: Option<u64>, excerpt: &str) {
        let action = decision.action;
        let Some(finding) = self.finding(decision, excerpt) else {
            return;
        };
        let finding = Finding {
            chars_after,
            ..finding
        };
        if action.steps_in() {
            self.report.add(finding);
        } else if action == Action::Pass {
            self.report.chars_after_candidates += chars_after.unwrap_or(0);
            self.report.candidates.push(finding);
        }
    }

    fn finding(&self, decision: Decision, excerpt: &str) -> Option<Finding> {
        let turn = self.turn.as_ref()?;
        let Decision {
            turn: number,
            step,
            action,
            reason,
            model,
            mut details,
            ..
        } = decision;
        (details.text, details.cost, details.opinion) = (None, None, None);
        let calls_after = (reason.guard() == Guard::Gate).then_some(turn.calls);
        Some(Finding {
            session: self.session.clone(),
            turn: number,
            step,
            action: action.steps_in().then_some(action),
            reason,
            model,
            time: turn.time,
            file: self.file.clone(),
            details,
            chars_after: None,
            calls_after,
            title: None,
            excerpt: self.options.excerpts.then(|| excerpt.to_owned()),
        })
    }

    pub fn close(mut self) -> Report {
        for finding in self
            .report
            .findings
            .iter_mut()
            .chain(&mut self.report.candidates)
        {
            finding.title.clone_from(&self.title);
        }
        self.report.logs = 1;
        self.report.sessions = u64::from(self.options.since.is_none() || self.report.turns > 0);
        self.report
    }
}
