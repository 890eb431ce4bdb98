//! What each of dsh's tools is. Tools carry no flag that says so, so this goes by name.

use wildmatch::WildMatch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Runs a command and reports how it exited.
    Shell,
    /// Types into a terminal that stays open. With nothing to type, it waits for more output.
    Terminal,
    /// Reads a background command's output, and in the end how it exited.
    Job,
    /// Asks after something else that runs by itself.
    Poll,
    /// Waits for a teammate, whose news then arrives as a message.
    AgentWait,
    /// Reads one file or folder.
    Read,
    /// Looks for files by name.
    List,
    /// Looks for anything else, anywhere.
    Search,
    /// Changes one file.
    Write,
    /// Changes the files that its one argument, a patch, names.
    Patch,
    /// Reads or changes one file, as its `command` says.
    Editor,
    /// Shows dsh's working directory, or with `cd` changes it.
    Directory,
    /// Changes something of dsh's own, such as a goal or a job, and runs none of the project's code.
    Manage,
    /// Writes to another agent. For a subagent that is how it reports.
    Message,
    /// Shows the user something.
    Talk,
    /// Takes the agent's words to whoever asked, in place of a reply.
    Report,
    /// Sets the agent's todo list.
    Todos,
    /// Puts a question to the user, and returns the answer.
    Question,
    /// Puts a plan to the user, and succeeds if it is approved.
    Plan,
    /// Code Mode's only tool. The calls that its program makes pass the hooks by themselves.
    Program,
    Other,
}

use Kind::*;

/// The tool that reads a file. The editor's `view` is allowed wherever this is.
pub const READ: &str = "read";

/// `*` is a wildcard. The order is that of the default allowlist.
const TOOLS: &[(&str, Kind)] = &[
    ("bash", Shell),
    ("pwsh", Shell),
    ("terminal_send", Terminal),
    ("edit", Write),
    ("write", Write),
    ("apply_patch", Patch),
    ("str_replace_editor", Editor),
    ("run_code", Program),
    ("working_directory", Directory),
    ("send_message", Message),
    ("create_goal", Manage),
    ("update_goal", Manage),
    ("job_kill", Manage),
    ("interrupt_agent", Manage),
    ("schedule_create", Manage),
    ("schedule_update", Manage),
    ("schedule_delete", Manage),
    ("terminal_open", Manage),
    ("terminal_signal", Manage),
    ("terminal_close", Manage),
    ("team_task_create", Manage),
    ("team_task_update", Manage),
    ("create_worktree", Manage),
    ("plugin_manager", Manage),
    (READ, Read),
    ("read_image", Read),
    ("ls", Read),
    ("glob", List),
    ("grep", Search),
    ("web_search", Search),
    ("ask_user_question", Question),
    ("skill", Search),
    ("todo_write", Todos),
    ("web_fetch", Search),
    ("lsp", Search),
    ("job_list", Poll),
    ("job_output", Job),
    ("get_goal", Search),
    ("list_agents", Poll),
    ("wait_agent", AgentWait),
    ("schedule_list", Search),
    ("schedule_view", Search),
    ("terminal_list", Poll),
    ("terminal_read", Poll),
    ("user_terminal_list", Poll),
    ("user_terminal_read", Poll),
    ("list_session", Search),
    ("list_workspace", Search),
    ("session_search", Search),
    ("session_trace", Search),
    ("session_event_*", Search),
    ("cordis_inspect*", Search),
    ("team_task_get", Poll),
    ("team_task_list", Poll),
    ("list_mcp_*", Search),
    ("read_mcp_resource", Search),
    ("list_subagent_models", Search),
    ("plugin_market", Search),
    ("load_workspace_dependencies", Search),
    ("document_render", Search),
    ("office_render", Search),
    ("stagehand_extract", Search),
    ("stagehand_observe", Search),
    ("stagehand_screenshot", Search),
    ("im_history", Search),
    ("im_members", Search),
    ("im_read", Search),
    ("im_read_image", Search),
    ("im_reply", Report),
    ("im_send", Report),
    ("present", Talk),
    ("propose_action", Talk),
    ("exit_plan_mode", Plan),
    ("report", Report),
    ("structured_output", Report),
];

impl Kind {
    pub fn of(tool: &str) -> Self {
        let known = TOOLS.iter().find(|(pattern, _)| matches(pattern, tool));
        known.map_or(Other, |&(_, kind)| kind)
    }

    /// Whether such a tool only looks or talks, whatever its arguments are.
    pub fn is_harmless(self) -> bool {
        self.only_looks() || self.only_talks()
    }

    pub fn only_looks(self) -> bool {
        matches!(self, Job | Poll | AgentWait | Read | List | Search)
    }

    pub fn only_talks(self) -> bool {
        matches!(self, Talk | Report | Todos | Question | Plan)
    }

    pub fn polls(self) -> bool {
        matches!(self, Job | Poll | AgentWait)
    }

    pub fn searches(self) -> bool {
        matches!(self, List | Search)
    }

    pub fn writes(self) -> bool {
        matches!(self, Write | Patch)
    }
}

/// Whether `name` is that of a tool in dsh.
pub fn is_tool(name: &str) -> bool {
    Kind::of(name) != Other || name.starts_with("mcp__") || name.starts_with("subagent")
}

/// Whether a tool that is not listed hands work to something that may run any check.
pub fn is_delegation(tool: &str) -> bool {
    let tool = tool.to_ascii_lowercase();
    let words = ["agent", "teammate", "task", "workflow", "ralph", "test"];
    words.iter().any(|word| tool.contains(word))
}

/// The tools that only look or talk, as patterns.
pub fn harmless_names() -> impl Iterator<Item = &'static str> {
    let harmless = TOOLS.iter().filter(|(_, kind)| kind.is_harmless());
    harmless.map(|&(pattern, _)| pattern)
}

/// Whether `tool` fits `pattern`, in which `*` is a wildcard.
pub fn matches(pattern: &str, tool: &str) -> bool {
    match pattern.split_once('*') {
        None => pattern == tool,
        Some((prefix, _)) => tool.starts_with(prefix) && WildMatch::new(pattern).matches(tool),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_row_is_hidden_by_an_earlier_one() {
        for (at, (pattern, _)) in TOOLS.iter().enumerate() {
            let hides = |(earlier, _): &(&str, Kind)| matches(earlier, pattern);
            assert!(!TOOLS[..at].iter().any(hides), "{pattern}");
        }
    }

    #[test]
    fn a_tool_that_is_not_listed_may_do_anything() {
        assert!(Kind::of("session_event_read").is_harmless());
        assert!(!Kind::of("send_message").is_harmless());
        assert!(!Kind::of("mcp__files__read").is_harmless());
    }
}
