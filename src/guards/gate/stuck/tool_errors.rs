//! The rule for tools that keep reporting errors on one problem.

use super::streak::Streak;
use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::observation::tool_error::ToolError;
use crate::tools::observation::{Failure, Observation};

/// Problems that are followed at once.
const MAX_PROBLEMS: usize = 16;
/// After this many calls about other things, the agent is no longer attacking the problem.
const MAX_GAP: u32 = 12;

/// An error, on one file or from one tool, that has not given way.
#[derive(Debug)]
struct Problem {
    /// The call that last failed on it.
    call: Call,
    error: ToolError,
    errors: Streak,
    /// The file has been read, or looked for, since this error first came.
    reread: bool,
    gap: u32,
}

#[derive(Debug, Default)]
pub struct ToolErrors {
    problems: Vec<Problem>,
}

impl ToolErrors {
    /// For a tool error, the steps that have failed on its problem with no progress between.
    pub fn record(&mut self, step: u64, seen: &Observation) -> Option<Streak> {
        let call = &seen.call;
        let error = match &seen.failure {
            Some(Failure::Tool(error)) => error,
            Some(_) => return None,
            None => {
                self.problems.retain_mut(|problem| problem.outlasts(call));
                return None;
            }
        };
        let at = self
            .problems
            .iter()
            .position(|problem| problem.is_met_by(call, error));
        let known = at.map(|at| self.problems.remove(at));
        let reread = known
            .as_ref()
            .is_some_and(|known| known.reread && error.signature.repeats(&known.error.signature));
        let mut errors = known.map(|known| known.errors).unwrap_or_default();
        errors.add(step);
        self.problems.truncate(MAX_PROBLEMS - 1);
        let (call, error) = (call.clone(), error.clone());
        self.problems.insert(
            0,
            Problem {
                call,
                error,
                errors,
                reread,
                gap: 0,
            },
        );
        Some(errors)
    }
}

impl Problem {
    fn is_met_by(&self, call: &Call, error: &ToolError) -> bool {
        let same_tool = self.call.tool == call.tool;
        let same_error = error.signature.repeats(&self.error.signature);
        if same_tool && error.gist.is_some() && error.gist == self.error.gist {
            return true;
        }
        match &call.target {
            Some(file) => self.call.works_on(file) && same_error,
            None => same_tool && same_error,
        }
    }

    /// Whether the problem still stands after `call` succeeded.
    fn outlasts(&mut self, call: &Call) -> bool {
        let same_file = self
            .call
            .target
            .as_deref()
            .is_none_or(|file| call.works_on(file));
        if call.acts() || same_file && call.kind == self.call.kind && call.tool == self.call.tool {
            return false;
        }
        // Reading the file is dsh's own advice after a failed edit, as looking for it is after a
        // failed read. Either helps once.
        let lists = matches!(call.kind, Kind::Shell | Kind::List);
        let file = self.call.target.as_deref();
        let checks =
            file.is_some_and(|file| call.reads(file) || lists && self.call.kind == Kind::Read);
        if checks && !self.reread {
            (self.reread, self.errors) = (true, Streak::default());
        }
        self.gap += 1;
        self.gap <= MAX_GAP
    }
}
