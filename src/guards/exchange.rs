//! What was asked and answered lately, for the side calls that need to know.

use super::judge::prompt::Case;

/// Enough to show the judge that there was tool work, and of what kind.
const MAX_TOOLS: usize = 12;

#[derive(Default)]
pub struct Exchange {
    earlier: Option<(String, String)>,
    question: String,
    /// The question that the work is for, while the latest one only says to go on with it.
    continued: Option<String>,
    reply: String,
    tools: Vec<String>,
}

impl Exchange {
    pub fn question(&self) -> &str {
        &self.question
    }

    /// What the work is for: the question, or the one before a bare "continue".
    pub fn request(&self) -> &str {
        self.continued.as_deref().unwrap_or(&self.question)
    }

    pub fn reply(&self) -> &str {
        &self.reply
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

    /// A request that only says to go on with the present one.
    pub fn go_on(&mut self, question: &str) {
        let request = self.request().to_owned();
        self.ask(question);
        self.continued = Some(request).filter(|request| !request.is_empty());
    }

    /// More from the user while the request is being worked on.
    pub fn add(&mut self, remark: &str) {
        for request in std::iter::once(&mut self.question).chain(&mut self.continued) {
            request.extend(["\n\n", remark]);
        }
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
