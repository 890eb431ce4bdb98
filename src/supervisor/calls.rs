//! A tool call: `screen` before it runs, and `observe` with its result.

use super::Supervisor;
use crate::decision::{DENIAL_MARK, Guard, Mode};
use crate::guards::gate::CallId;
use crate::settings::Settings;
use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::observation::{Observation, Status, ToolResult};

/// How the result of a question begins, unless the question failed or timed out.
const ANSWERED: &str = r#"{"answers":"#;

impl Supervisor {
    /// Whether `screen` could deny anything, so that a host can skip preparing the call.
    pub fn screens(&self) -> bool {
        self.guards.gate.is_shut() || self.state.halt.is_last_word()
    }

    /// The reason to deny a call, if there is one.
    pub fn screen(&mut self, settings: &Settings, id: &str, call: &Call) -> Option<String> {
        let (guards, context) = &mut self.split(settings);
        let reason = guards.gate.screen(id, call, context)?;
        Some(format!("{reason}\n{DENIAL_MARK}"))
    }

    pub fn observe(&mut self, settings: &Settings, id: CallId, call: Call, result: &ToolResult) {
        let since = std::mem::replace(&mut self.last_active_ms, self.state.now_ms);
        if matches!(call.kind, Kind::Question | Kind::Plan) {
            self.leave_out_wait(self.state.now_ms - since);
        }
        if call.kind == Kind::Question && result.output.starts_with(ANSWERED) {
            self.hear_person();
        }
        self.show_result(settings, id, &Observation::new(call, result), result.output);
    }

    /// A person has taken this long to answer a question or an approval.
    pub fn leave_out_wait(&mut self, wait_ms: u64) {
        self.state.usage.leave_out_wait(wait_ms, self.state.now_ms);
    }

    /// Shows the guards a result, with the text that the model got. A job's notice comes this way too.
    pub(super) fn show_result(
        &mut self,
        settings: &Settings,
        id: CallId,
        seen: &Observation,
        output: &str,
    ) {
        let (guards, context) = &mut self.split(settings);
        if context.mode(Guard::Gate) != Mode::Off {
            guards.gate.observe(id, seen, output, context);
        }
        if seen.status != Status::Void && !guards.gate.has_denied(id.id) {
            context.state.exchange.use_tool(&seen.call.tool);
            context.state.work.observe(seen, output);
            self.step_ran_a_tool = true;
            self.progress.note_call(seen);
        }
    }
}
