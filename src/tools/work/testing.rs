//! Building a `Work` call by call, for tests.

use serde_json::{Value, json};

use super::Work;
use crate::tools::call::Call;
use crate::tools::observation::{Observation, ToolResult};

pub const RED: &str = "not ok 4 - rounds\n# pass 11\n# fail 1\n[exit code: 1]";
pub const GREEN: &str = "error: expected by the retry test\n# pass 12\n# fail 0";

pub fn changed() -> Work {
    Work::default().edited("src/total.ts", "floor", "round")
}

pub fn failed() -> Work {
    changed().ran("npm test", RED)
}

pub fn passed() -> Work {
    changed().ran("npm test", GREEN)
}

impl Work {
    pub fn after(mut self, tool: &str, args: Value, output: &str) -> Self {
        let result = ToolResult {
            output,
            ..ToolResult::default()
        };
        let call = Call::from_json(tool, &args.to_string());
        self.observe(&Observation::new(call, &result), output);
        self
    }

    pub fn ran(self, command: &str, output: &str) -> Self {
        self.after("bash", json!({ "command": command }), output)
    }

    pub fn edited(self, file: &str, old: &str, new: &str) -> Self {
        let args = json!({"file_path": file, "old_string": old, "new_string": new});
        self.after("edit", args, "The file has been updated successfully.")
    }
}
