//! What was asked and answered lately, for the side calls that need to know.

use super::judge::prompt::Case;
use crate::side_call::data::clip;
use crate::text::tail;

/// Enough to show the judge that there was tool work, and of what kind.
const MAX_TOOLS: usize = 12;
/// About twenty words, in English or in Chinese. A message no longer than this may lean on the one before.
const SHORT_BYTES: usize = 120;
/// A request, and a few rounds of questions about it.
const MAX_MESSAGES: usize = 4;
/// What the messages of one request share, so that none crowds out another.
const THREAD_CHARS: usize = 1_200;
/// A reply ends with what it asks.
const REPLY_CHARS: usize = 200;
const WITHHELD: &str = "(This message was sent while Backstop was paused, and is not shown.)";

struct Message {
    text: String,
    /// The end of the last reply to it.
    reply: String,
    only_says_go_on: bool,
    is_task: bool,
}

#[derive(Default)]
pub struct Exchange {
    /// The previous question and its reply.
    earlier: Option<(String, String)>,
    question: String,
    reply: String,
    tools: Vec<String>,
    /// The messages that together say what the work is for, oldest first.
    thread: Vec<Message>,
    /// The thread as an opinion reads it.
    request: String,
    /// A subagent's first message of its own is its task, to which every later one adds.
    pub keeps_task: bool,
    /// Nothing that is said meanwhile is kept.
    pub is_paused: bool,
}

impl Exchange {
    /// The latest message alone.
    pub fn question(&self) -> &str {
        &self.question
    }

    /// What the work is for: the question, after the exchanges that it leans on.
    pub fn request(&self) -> &str {
        &self.request
    }

    pub fn reply(&self) -> &str {
        &self.reply
    }

    pub fn had_tool_work(&self) -> bool {
        !self.tools.is_empty()
    }

    /// Whether the question came during a pause.
    pub fn is_withheld(&self) -> bool {
        self.question.starts_with(WITHHELD)
    }

    /// A new request, which makes the present one the earlier.
    pub fn ask(&mut self, text: &str, only_says_go_on: bool) {
        let text = if self.is_paused { WITHHELD } else { text };
        let asked = std::mem::replace(&mut self.question, text.to_owned());
        let reply = std::mem::take(&mut self.reply);
        self.earlier = (!asked.is_empty()).then_some((asked, reply));
        self.tools.clear();

        // A goal's next round leaves what the user has added to its objective.
        if text.len() > SHORT_BYTES && self.thread.iter().any(|it| it.text.starts_with(text)) {
            return;
        }
        // However many goal rounds or "continue" follow, they push nothing out.
        (self.thread).pop_if(|last| last.text == text || last.only_says_go_on && only_says_go_on);
        let has_task = self.thread.iter().any(|it| it.is_task);
        if !has_task && text.len() > SHORT_BYTES {
            self.thread.clear();
        } else if self.thread.len() == MAX_MESSAGES {
            let first = &self.thread[0];
            let keeps_first = first.is_task || !has_task && first.text.len() > SHORT_BYTES;
            self.thread.remove(usize::from(keeps_first));
        }
        self.thread.push(Message {
            text: text.to_owned(),
            reply: String::new(),
            only_says_go_on,
            is_task: self.keeps_task && !has_task,
        });
        self.request = self.thread_as_text();
    }

    /// All so far was said in the conversation that this one is a fork of, so its task is still to come.
    pub fn note_inherited(&mut self) {
        self.thread.iter_mut().for_each(|it| it.is_task = false);
    }

    /// More from the user while the request is being worked on.
    pub fn add(&mut self, remark: &str) {
        match self.thread.last_mut() {
            _ if self.is_paused => {}
            None => self.ask(remark, false),
            Some(latest) => {
                self.question.extend(["\n\n", remark]);
                latest.text.extend(["\n\n", remark]);
                latest.only_says_go_on = false;
                self.request = self.thread_as_text();
            }
        }
    }

    pub fn answer(&mut self, reply: &str) {
        if reply.is_empty() || self.is_paused {
            return;
        }
        reply.clone_into(&mut self.reply);
        if let Some(latest) = self.thread.last_mut() {
            tail(reply, REPLY_CHARS).clone_into(&mut latest.reply);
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

    fn thread_as_text(&self) -> String {
        let Some((latest, earlier @ [_, ..])) = self.thread.split_last() else {
            return self.question.clone();
        };
        let long = self.thread.iter().filter(|it| it.text.len() > SHORT_BYTES);
        let share = THREAD_CHARS / long.count().max(1);
        let mut lines = Vec::new();
        for Message { text, reply, .. } in earlier {
            lines.push(format!("Earlier message: {}", clip(text, share)));
            lines.extend((!reply.is_empty()).then(|| format!("End of the agent's reply: {reply}")));
        }
        lines.push(format!("Latest message: {}", clip(&latest.text, share)));
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn long(start: &str) -> String {
        format!("{start}{}", " and so on".repeat(300))
    }

    fn after(mut exchange: Exchange, messages: &[&str]) -> String {
        for message in messages {
            exchange.ask(message, *message == "continue" || *message == "继续");
            exchange.answer("Shall I start?");
        }
        exchange.request().to_owned()
    }

    #[test]
    fn a_short_message_comes_after_the_exchange_before_it() {
        assert_eq!(
            after(Exchange::default(), &["Press ArrowDown 40 times", "yes"]),
            "Earlier message: Press ArrowDown 40 times\n\
             End of the agent's reply: Shall I start?\n\
             Latest message: yes"
        );
    }

    #[test]
    fn a_long_message_stands_by_itself() {
        let request = long("Port the parser");
        assert_eq!(after(Exchange::default(), &["Say hi", &request]), request);
    }

    #[test]
    fn the_request_outlasts_any_number_of_rounds_and_short_answers() {
        let go_on = [&["Press it 40 times"][..], &["continue", "继续"].repeat(9)].concat();
        let rounds = [&["Press it 40 times"][..], &["Finish the form"; 20]].concat();
        let request = long("Press it 40 times");
        let answers = [&request, "yes", "the second", "no", "later", "now"];
        for messages in [&go_on[..], &rounds, &answers] {
            let request = after(Exchange::default(), messages);
            assert!(request.starts_with("Earlier message: Press it 40 times"));
            assert!(request.ends_with(messages.last().unwrap()));
        }
    }

    #[test]
    fn the_next_round_of_a_goal_keeps_a_remark() {
        let objective = long("Port the parser");
        let request = after(
            Exchange::default(),
            &[&objective, "Rerun it 50 times", &objective],
        );
        assert!(request.contains("Port the parser") && request.contains("Rerun it 50 times"));
    }

    #[test]
    fn a_subagent_keeps_its_task_whatever_it_is_told_later() {
        let later = ["A", "B", "C", "D", "E"].map(long);
        let mut messages = vec!["Poll it 40 times"];
        messages.extend(later.iter().map(String::as_str));
        let request = after(
            Exchange {
                keeps_task: true,
                ..Exchange::default()
            },
            &messages,
        );
        assert!(request.starts_with("Earlier message: Poll it 40 times"));
        assert!(request.contains("Latest message: E and so on"));
        assert!(request.len() < 2_000);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn nothing_said_during_a_pause_is_kept(
            events in prop::collection::vec((0..4, any::<bool>(), 1..40_usize), 0..30),
        ) {
            let mut exchange = Exchange::default();
            for (event, is_paused, words) in events {
                exchange.is_paused = is_paused;
                let text = if is_paused { "secret " } else { "open " }.repeat(words);
                match event {
                    0 | 1 => exchange.ask(&text, event == 1),
                    2 => exchange.add(&text),
                    _ => exchange.answer(&text),
                }
                let sent = format!("{:?} {}", exchange.case(), exchange.request());
                prop_assert!(!sent.contains("secret"));
            }
        }
    }
}
