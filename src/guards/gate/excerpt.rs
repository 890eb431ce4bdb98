//! The steps of a request, kept short enough to show to a review.

use std::collections::VecDeque;

use super::tool_name;
use crate::text::{head, one_line, tail};
use crate::tools::digest;
use crate::tools::observation::{Observation, Status};

/// Enough for several rounds of reading, editing and running.
const LATEST_STEPS: usize = 20;
/// Between half as many and this many earlier steps are kept, at even distances.
const EARLIER_STEPS: usize = 14;
/// Of the parallel calls of one step.
const SHOWN_CALLS: usize = 3;
/// More tools than a run uses much.
const COUNTED_TOOLS: usize = 10;
/// The most that is kept of the agent's words, of a call, and of each end of a result.
const PIECE_CHARS: usize = 240;
/// With less than this of each, a piece says nothing.
const LEAST_PIECE_CHARS: usize = 20;

#[derive(Default)]
struct Step {
    number: u32,
    /// The last message that came with it.
    heard: String,
    said: String,
    calls: Vec<ShownCall>,
    more_calls: u32,
}

struct ShownCall {
    /// A digest of the call with its whole result. An excerpt cannot show that the rest is the same too.
    key: u64,
    same_as_step: Option<u32>,
    call: String,
    has_failed: bool,
    /// The result's start or, of a failure, its telling line.
    start: String,
    /// Empty if `start` is all of it.
    end: String,
}

struct ToolCount {
    tool: String,
    calls: u32,
    failures: u32,
}

#[derive(Default)]
pub struct Excerpt {
    /// The present step is last.
    latest: VecDeque<Step>,
    earlier: Vec<Step>,
    /// How often `earlier` has been thinned to every second step.
    halvings: u32,
    tools: Vec<ToolCount>,
}

impl Excerpt {
    pub fn steps(&self) -> u32 {
        self.latest.back().map_or(0, |step| step.number)
    }

    pub fn begin_step(&mut self, heard: &str) {
        let number = self.steps().saturating_add(1);
        self.latest.push_back(Step {
            number,
            heard: piece(heard),
            ..Step::default()
        });
        // The present step has nothing to show yet.
        if self.latest.len() > LATEST_STEPS + 1 {
            self.earlier.extend(self.latest.pop_front());
            self.thin_earlier();
            if self.earlier.len() > EARLIER_STEPS {
                self.halvings += 1;
                self.thin_earlier();
            }
        }
    }

    fn thin_earlier(&mut self) {
        let is_kept = |step: &Step| (step.number - 1).trailing_zeros() >= self.halvings;
        self.earlier.retain(is_kept);
    }

    pub fn add_words(&mut self, said: &str) {
        if let Some(step) = self.latest.back_mut() {
            step.said = piece(said);
        }
    }

    pub fn add_call(&mut self, seen: &Observation, output: &str) {
        let (tool, has_failed) = (tool_name(&seen.call), seen.status == Status::Failed);
        self.count(&tool, has_failed);
        let key = digest::pair(seen.call.identity, seen.result);
        let mut steps = self.earlier.iter().chain(&self.latest);
        let same = steps.rfind(|step| step.calls.iter().any(|call| call.key == key));
        let same_as_step = same.map(|step| step.number);
        let Some(step) = self.latest.back_mut() else {
            return;
        };
        if step.calls.len() == SHOWN_CALLS {
            step.more_calls += 1;
            return;
        }
        // Short arguments tell one edit or click from another.
        let preview = &seen.call.preview;
        let arguments = seen.call.quotable.iter();
        let others = arguments.filter(|value| !preview.contains(head(value, LEAST_PIECE_CHARS)));
        let call = others.fold(format!("{tool} {preview}"), |call, value| {
            format!("{call} | {value}")
        });
        let failure = seen.failure.as_ref();
        let start = piece(failure.map_or(output, |failure| &failure.line));
        let end = tail(output, PIECE_CHARS);
        step.calls.push(ShownCall {
            key,
            same_as_step,
            call: piece(&call),
            has_failed,
            end: piece(if end == start { "" } else { end }),
            start,
        });
    }

    fn count(&mut self, tool: &str, has_failed: bool) {
        let failures = u32::from(has_failed);
        if let Some(count) = self.tools.iter_mut().find(|count| count.tool == tool) {
            count.calls += 1;
            count.failures += failures;
        } else if self.tools.len() < COUNTED_TOOLS {
            self.tools.push(ToolCount {
                tool: tool.into(),
                calls: 1,
                failures,
            });
        }
    }

    /// All of it in about `chars` characters. Every piece is shortened alike until they fit.
    pub fn show(&self, chars: usize) -> String {
        let sizes = (LEAST_PIECE_CHARS..=PIECE_CHARS).rev().step_by(10);
        let mut text = String::new();
        for piece_chars in sizes {
            text = self.show_with(piece_chars);
            if text.chars().count() <= chars {
                break;
            }
        }
        text
    }

    fn show_with(&self, piece_chars: usize) -> String {
        let counts = self
            .tools
            .iter()
            .map(|count| format!("{} {} ({} failed)", count.tool, count.calls, count.failures));
        let mut text = format!("All calls so far: {}\n", Vec::from_iter(counts).join(", "));
        if !self.earlier.is_empty() {
            text += "\nSome earlier steps, with gaps between them:\n";
            for step in &self.earlier {
                step.show(piece_chars * 2 / 3, &mut text);
            }
        }
        text += "\nThe latest steps, with no gaps:\n";
        for step in &self.latest {
            step.show(piece_chars, &mut text);
        }
        text
    }
}

impl Step {
    fn show(&self, chars: usize, text: &mut String) {
        let number = self.number;
        let mut line = |line: String| *text += &format!("#{number} {line}\n");
        if !self.heard.is_empty() {
            line(format!("is told: {}", one_line(&self.heard, chars)));
        }
        if !self.said.is_empty() {
            line(format!("says: {}", one_line(&self.said, chars)));
        }
        for call in &self.calls {
            line(format!(
                "{}\n  -> {}",
                one_line(&call.call, chars),
                call.result(chars)
            ));
        }
        if self.more_calls > 0 {
            line(format!("and {} more calls", self.more_calls));
        }
    }
}

impl ShownCall {
    fn result(&self, chars: usize) -> String {
        let same = self
            .same_as_step
            .map(|step| format!("(same call and result as #{step}) "));
        let failed = if self.has_failed { "FAILED: " } else { "" };
        let shown = match self.end.is_empty() {
            true if self.start.trim().is_empty() => "(no output)".into(),
            true => one_line(&self.start, chars + chars / 2),
            false => {
                let [start, end] = [&self.start, &self.end].map(|it| one_line(it, usize::MAX));
                let each = chars * 3 / 4;
                format!("{} … {}", head(&start, each), tail(&end, each))
            }
        };
        format!("{}{failed}{shown}", same.unwrap_or_default())
    }
}

fn piece(text: &str) -> String {
    head(text, PIECE_CHARS).into()
}
