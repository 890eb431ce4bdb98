//! Tool calls and their results.

use super::{MAX_WAITING, Playback};
use crate::guards::gate::CallId;
use crate::replay::log::act::is_denial;
use crate::replay::log::event::{LoggedCall, LoggedResult};
use crate::tools::observation::ToolResult;

/// dsh writes results with these codes when it repairs a log. No hook ever saw them.
const REPAIR_CODES: [&str; 2] = ["TOOL_NOT_STARTED", "TOOL_OUTCOME_UNKNOWN"];

impl Playback<'_> {
    pub(super) fn begin_call(&mut self, call: Box<LoggedCall>) {
        if call.parent.is_none() {
            self.ledger.count_call();
        }
        if self.calls.len() == MAX_WAITING {
            self.calls.pop_front();
        }
        self.calls.push_back(*call);
    }

    pub(super) fn end_call(&mut self, logged: &LoggedResult) {
        let index = self.calls.iter().position(|call| call.id == logged.id);
        let Some(LoggedCall { id, parent, call }) = index.and_then(|at| self.calls.remove(at))
        else {
            return;
        };
        let result = ToolResult {
            output: &logged.output,
            is_error: logged.is_error,
            exit_code: None,
            code: logged.code.as_deref(),
        };
        let is_repair = result.code.is_some_and(|code| REPAIR_CODES.contains(&code));
        if is_repair || (result.is_error && is_denial(result.output)) {
            return;
        }
        let id = CallId {
            id: &id,
            parent: parent.as_deref(),
        };
        self.supervisor.observe(self.settings, id, call, &result);
        self.collect();
    }
}
