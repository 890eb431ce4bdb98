//! What was asked and answered lately, for the side calls that need to know.

use super::judge::prompt::Case;

/// Enough to show the judge that there was tool work, and of what kind.
const MAX_TOOLS: usize = 12;

#[derive(Default)]
pub struct Exchange {
    earlier: Option<(String, String)>,
    question: String,
    reply: String,
    tools: Vec<String>,
}

impl Exchange {
    pub fn question(&self) -> &str {
        &self.question
    }

    pub fn had_tool_work(&self) -> bool {
        !self.tools.is_empty()
    }

    /// A new request, which makes the present one the earlier.
    pub fn ask(&mut self, question: &str) {
        let Self {
            question: asked,
            reply,
            ..
        } = std::mem::take(self);
        self.earlier = (!asked.is_empty()).then_some((asked, reply));
        self.question = question.to_owned();
    }

    /// More from the user while the request is being worked on.
    pub fn add(&mut self, remark: &str) {
        self.question.extend(["\n\n", remark]);
    }

    pub fn answer(&mut self, reply: &str) {
        if !reply.is_empty() {
            reply.clone_into(&mut self.reply);
        }
    }

    pub fn use_tool(&mut self, tool: &str) {
        if self.tools.len() < MAX_TOOLS && !self.tools.iter().any(|used| used == tool) {
            self.tools.push(tool.to_owned());
        }
    }

    pub(super) fn case(&self) -> Case {
        Case {
            earlier: self.earlier.clone(),
            question: self.question.clone(),
            reply: self.reply.clone(),
            tools: self.tools.clone(),
        }
    }
}
