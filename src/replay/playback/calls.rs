//! Tool calls and their results.

use super::{MAX_WAITING, Playback, RunningCall};
use crate::decision::DENIAL_MARK;
use crate::guards::gate::CallId;
use crate::replay::log::event::LoggedResult;
use crate::tools::observation::ToolResult;

/// dsh writes results with these codes when it repairs a log. No hook ever saw them.
const REPAIR_CODES: [&str; 2] = ["TOOL_NOT_STARTED", "TOOL_OUTCOME_UNKNOWN"];

/// How denials opened before they had a mark.
const OLD_DENIALS: [&str; 2] = ["Backstop denied this call", "Backstop 拦截了这次调用"];

/// Code Mode wraps a denial in an error of its own.
fn is_denial(error: &str) -> bool {
    error.contains(DENIAL_MARK) || OLD_DENIALS.iter().any(|words| error.contains(words))
}

impl Playback<'_> {
    pub(super) fn begin_call(&mut self, running: RunningCall) {
        if running.parent.is_none() {
            self.ledger.count_call();
        }
        if self.supervisor.screens() {
            self.supervisor
                .screen(self.settings, &running.id, &running.call);
            self.collect();
        }
        if self.calls.len() == MAX_WAITING {
            self.calls.pop_front();
        }
        self.calls.push_back(running);
    }

    pub(super) fn end_call(
        &mut self,
        LoggedResult {
            id,
            output,
            is_error,
            code,
        }: &LoggedResult,
    ) {
        let index = self.calls.iter().position(|running| running.id == *id);
        let Some(RunningCall { id, parent, call }) =
            index.and_then(|index| self.calls.remove(index))
        else {
            return;
        };
        let code = code.as_deref();
        if *is_error && is_denial(output) {
            self.ledger.note_backstop();
            self.live.note_denial();
        } else if !code.is_some_and(|code| REPAIR_CODES.contains(&code)) {
            let result = ToolResult {
                output,
                is_error: *is_error,
                exit_code: None,
                code,
            };
            self.supervisor.observe(
                self.settings,
                CallId {
                    id: &id,
                    parent: parent.as_deref(),
                },
                *call,
                &result,
            );
            self.collect();
        }
    }
}
