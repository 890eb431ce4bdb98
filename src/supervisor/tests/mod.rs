//! The supervisor alone, shown the events that the shim would show it.

mod gate;
mod limits;
mod turn_end;

use serde_json::{Value, json};

use super::inbound::{Inbound, Sender};
use super::{Next, Stopping, StreamPlan, Supervisor};
use crate::decision::word;
use crate::guards::Rewrite;
use crate::guards::gate::CallId;
use crate::guards::{Completion, Notice, Pending};
use crate::model::{Finish, ModelOutput};
use crate::settings::Settings;
use crate::side_call::Task;
use crate::testing::{answered, route};
use crate::tools::call::Call;
use crate::tools::observation::ToolResult;

/// One conversation.
struct Scenario {
    supervisor: Supervisor,
    settings: Settings,
    turn: u32,
    step: u32,
}

impl Scenario {
    /// In the first step of a user's request.
    fn new(config: Value) -> Self {
        let mut scenario = Self {
            supervisor: Supervisor::default(),
            settings: Settings::from_config(&config).unwrap(),
            turn: 0,
            step: 0,
        };
        scenario.new_turn(Sender::User, "Start the server");
        scenario
    }

    fn new_turn(&mut self, sender: Sender, text: &str) -> Option<Notice> {
        (self.turn, self.step) = (self.turn + 1, 0);
        self.begin_step(&[Inbound { sender, text }])
    }

    fn begin_step(&mut self, inbound: &[Inbound]) -> Option<Notice> {
        self.step += 1;
        self.supervisor
            .begin_step(&self.settings, self.turn, self.step, inbound);
        self.supervisor.take_notices().pop()
    }

    fn begin_attempt(&mut self) -> StreamPlan {
        self.supervisor.begin_attempt(&self.settings, Some(route()))
    }

    /// One whole attempt. Gives what dsh would see in place of its finish.
    fn output(&mut self, output: ModelOutput) -> Option<Rewrite> {
        assert!(!matches!(self.begin_attempt(), StreamPlan::Halt(_)));
        self.supervisor.end_attempt(&self.settings, output)
    }

    fn say(&mut self, text: &str) {
        self.output(ModelOutput {
            text: text.into(),
            ..ModelOutput::default()
        });
    }

    /// Says `text` and runs a command in the same step. False if the call is denied.
    fn bash(&mut self, text: &str, command: &str, output: &str) -> bool {
        self.output(ModelOutput {
            text: text.into(),
            began_tool_call: true,
            finish: Finish::ToolCalls,
            ..ModelOutput::default()
        });
        let call = Call::from_json("bash", &json!({ "command": command }).to_string());
        let denial = self.supervisor.screen(&self.settings, "id", &call);
        let result = ToolResult {
            output: denial.as_deref().unwrap_or(output),
            is_error: denial.is_some(),
            ..ToolResult::default()
        };
        let id = CallId {
            id: "id",
            parent: None,
        };
        self.supervisor.observe(&self.settings, id, call, &result);
        denial.is_none()
    }

    fn stop(&mut self) -> Option<Next> {
        self.supervisor.stop(&self.settings, Stopping::default())
    }

    fn answer(&mut self, mut pending: Box<Pending>, text: &str) {
        pending.call.task.read(&answered(text, Finish::Stop));
        self.supervisor
            .conclude(&self.settings, *pending, Completion::default());
    }

    /// The decisions since the last look, each as `guard action reason`.
    fn decisions(&mut self) -> Vec<String> {
        let decisions = self.supervisor.take_decisions().into_iter();
        let line = |line: Value| {
            ["guard", "action", "reason"]
                .map(|key| word(&line[key]))
                .join(" ")
        };
        decisions.map(|decision| line(json!(decision))).collect()
    }
}
