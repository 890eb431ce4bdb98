//! One agent's supervisor. Each method is a dsh hook, translated.

use jiff::Timestamp;
use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::plugin::{Backstop, Shared};
use super::shapes::{self, Arguments, Inbound, Interruption, Notice, ToolResult};
use super::side_call::SideCall;
use crate::guards::breaker::Reaction;
use crate::guards::gate::CallId;
use crate::guards::rescue::Awaited;
use crate::guards::{Completion, Rewrite, Role};
use crate::model::{Channel, ModelOutput, Route};
use crate::runtime::conversation;
use crate::runtime::engine::Engine;
use crate::settings::Settings;
use crate::supervisor::followed::Close;
use crate::supervisor::inbound::{self, Sender};
use crate::supervisor::{Next, Stopping, StreamPlan, Supervisor};

#[napi(object)]
pub struct Instruction {
    pub notice: Notice,
    /// Send it as a new turn, not as one more step of this one.
    pub new_turn: bool,
}

#[napi(object)]
pub struct CommandResult {
    #[napi(ts_type = "'success' | 'error'")]
    pub kind: String,
    pub text: String,
}

#[napi]
pub struct Conversation {
    shared: Shared,
    pub(super) inner: conversation::Conversation,
}

impl Conversation {
    pub(super) fn new(
        shared: Shared,
        session: String,
        is_subagent: bool,
        ancestors: Vec<String>,
    ) -> Self {
        let role = if is_subagent {
            Role::Subagent
        } else {
            Role::Root
        };
        Self {
            shared,
            inner: conversation::Conversation::new(session, role, ancestors),
        }
    }

    fn show<T>(&mut self, env: &Env, event: impl FnOnce(&mut Supervisor, &Settings) -> T) -> T {
        self.shared
            .with(env, |engine| self.inner.show(engine, event))
    }
}

#[napi]
impl Conversation {
    /// Whether a message whose source is of this kind is one to `recall`.
    #[napi(catch_unwind)]
    pub fn recalls(&self, kind: String) -> bool {
        self.inner.supervisor.recalls(Sender::of(&kind, None, None))
    }

    /// Goes on under the plugin's next load.
    #[napi(catch_unwind)]
    pub fn move_to(&mut self, backstop: &Backstop, missed_work: bool) {
        self.shared = backstop.shared.clone();
        self.inner.go_on_after_reload(missed_work);
    }

    /// Makes it a subagent of `above`, whose limits it then shares.
    #[napi(catch_unwind)]
    pub fn join(&mut self, above: &Conversation) {
        self.inner.join(&above.inner);
    }

    #[napi(catch_unwind)]
    pub fn recall(
        &mut self,
        kind: String,
        text: String,
        reply: String,
        time_ms: i64,
        is_inherited: bool,
    ) {
        let (sender, text) = (Sender::of(&kind, None, None), text.as_str());
        let time = Timestamp::from_millisecond(time_ms).unwrap_or_default();
        let was_paused = self
            .inner
            .was_paused(&self.shared.0.borrow(), time, is_inherited);
        let message = inbound::Inbound { sender, text };
        (self.inner.supervisor).recall(message, &reply, was_paused, is_inherited);
    }

    /// The host has a tool of this name.
    #[napi(catch_unwind)]
    pub fn note_tool(&mut self, name: String) {
        self.inner.tools.insert(name);
    }

    /// Gives a review to make, if one is due. Then comes `takeNotices`.
    #[napi(catch_unwind)]
    pub fn begin_step(
        &mut self,
        env: &Env,
        turn: u32,
        step: u32,
        messages: Vec<Inbound>,
    ) -> Option<SideCall> {
        if step == 1 {
            // A turn may follow an edit sooner than the next poll does.
            self.shared.with(env, Engine::refresh);
        }
        let inbound: Vec<_> = messages
            .iter()
            .map(|(kind, text, plugin, form, from)| inbound::Inbound {
                sender: Sender::of(kind, plugin.as_deref(), form.as_deref())
                    .sent_by(from.as_deref(), self.inner.parent()),
                text,
            })
            .collect();
        self.show(env, |supervisor, settings| {
            supervisor.begin_step(settings, turn, step, &inbound)
        })
        .map(|review| SideCall::new(self.shared.clone(), *review))
    }

    /// Our messages for the step that is beginning.
    #[napi(catch_unwind)]
    pub fn take_notices(&mut self, env: &Env) -> Vec<Notice> {
        let notices = self
            .shared
            .with(env, |engine| self.inner.take_notices(engine));
        notices.into_iter().map(Notice::from).collect()
    }

    /// After a model call has failed for good: our error in its place, if that was the last word.
    #[napi(catch_unwind)]
    pub fn fail_last_word(&mut self, env: &Env) -> Option<Interruption> {
        self.show(env, Supervisor::fail_last_word)
            .map(Interruption::from)
    }

    /// What to append to the message of a halt.
    #[napi(catch_unwind)]
    pub fn advice(
        &mut self,
        env: &Env,
        #[napi(ts_arg_type = "'chat' | 'program' | 'resumable-run' | 'single-run'")] place: String,
        has_goal: bool,
    ) -> Option<String> {
        let place = shapes::variant(&place).ok()?;
        Some(
            self.shared
                .with(env, |engine| self.inner.advice(engine, place, has_goal)),
        )
    }

    /// One line on what Backstop has done here and in the subagents since the last call, if anything.
    #[napi(catch_unwind)]
    pub fn take_summary(&mut self, env: &Env) -> Option<String> {
        self.shared
            .with(env, |engine| self.inner.take_summary(engine))
    }

    #[napi(catch_unwind)]
    pub fn note_goal_change(&mut self, env: &Env, operation: String, is_by_agent: bool) {
        self.show(env, |supervisor, _| {
            supervisor.note_goal_change(&operation, is_by_agent);
        });
    }

    #[napi(catch_unwind)]
    pub fn leave_out_wait(&mut self, env: &Env, wait_ms: u32) {
        self.show(env, |supervisor, _| {
            supervisor.leave_out_wait(wait_ms.into());
        });
    }

    /// What one of the agent's own model calls has used, apart from cached input.
    #[napi(catch_unwind)]
    pub fn add_tokens(&mut self, tokens: u32) {
        self.inner.usage().add_tokens(tokens);
    }

    #[napi(catch_unwind)]
    pub fn note_compaction(&mut self) {
        self.inner.supervisor.note_compaction();
    }

    /// Whether to pass deltas to `delta`, or else the error to fail the request with.
    #[napi(catch_unwind)]
    pub fn begin_attempt(
        &mut self,
        env: &Env,
        provider: String,
        model: String,
    ) -> Either<bool, Interruption> {
        let route = Some(Route { provider, model });
        let plan = self.show(env, |supervisor, settings| {
            supervisor.begin_attempt(settings, route)
        });
        match plan {
            StreamPlan::Halt(halt) => Either::B(halt.into()),
            plan => Either::A(plan == StreamPlan::Watch),
        }
    }

    /// Reads the first `count` units of `held`, then `text`. Gives the error to cut the stream with, a side
    /// call to make meanwhile, or else whether a loop may be near.
    #[napi(catch_unwind)]
    pub fn delta(
        &mut self,
        env: &Env,
        #[napi(ts_arg_type = "0 | 1 | 2")] channel: u32,
        held: &[u16],
        count: u32,
        text: Utf16String,
    ) -> Either3<bool, Interruption, SideCall> {
        let channel = [Channel::Reasoning, Channel::Text, Channel::Arguments][channel as usize];
        let units = [&held[..count as usize], &text].concat();
        let alarm = self.inner.supervisor.delta(channel, &units);
        let response = alarm.and_then(|alarm| {
            self.show(env, |supervisor, settings| {
                supervisor.respond(settings, &alarm)
            })
        });
        match response {
            None => Either3::A(self.inner.supervisor.is_wary()),
            Some(Reaction::Cut(cut)) => Either3::B(cut.into()),
            Some(Reaction::Ask(call)) => Either3::C(SideCall::new(self.shared.clone(), *call)),
        }
    }

    #[napi(catch_unwind)]
    pub fn select_call(&mut self, index: u32, tool: String) {
        self.inner.supervisor.select_call(index, &tool);
    }

    /// Takes back the side call that `delta` gave, and gives the error to cut the stream with, if any.
    #[napi(catch_unwind)]
    pub fn hear(
        &mut self,
        env: &Env,
        call: &mut SideCall,
        duration_ms: u32,
    ) -> Option<Interruption> {
        let pending = call.take()?;
        let completion = Completion {
            duration_ms,
            ..Completion::default()
        };
        self.show(env, |supervisor, settings| {
            supervisor.hear(settings, pending, completion)
        })
        .map(Interruption::from)
    }

    /// Gives the error that dsh should see in place of `finish`, or else whether it should see `stop`.
    #[napi(catch_unwind)]
    pub fn end_attempt(
        &mut self,
        env: &Env,
        text: String,
        reasoning: String,
        began_tool_call: bool,
        finish: String,
    ) -> Either<bool, Interruption> {
        let finish = shapes::finish(&finish);
        let output = ModelOutput {
            text,
            reasoning,
            began_tool_call,
            finish,
        };
        let rewrite = self.show(env, |supervisor, settings| {
            supervisor.end_attempt(settings, output)
        });
        match rewrite {
            Some(Rewrite::Error(error)) => Either::B(error.into()),
            rewrite => Either::A(rewrite.is_some()),
        }
    }

    #[napi(catch_unwind)]
    pub fn screens(&self) -> bool {
        self.inner.supervisor.screens()
    }

    #[napi(catch_unwind)]
    pub fn screen(
        &mut self,
        env: &Env,
        id: String,
        tool: String,
        args: Arguments,
    ) -> Option<String> {
        let call = shapes::call(&tool, &args);
        self.show(env, |supervisor, settings| {
            supervisor.screen(settings, &id, &call)
        })
    }

    #[napi(catch_unwind)]
    pub fn observe(
        &mut self,
        env: &Env,
        id: String,
        parent: Option<String>,
        tool: String,
        args: Arguments,
        result: ToolResult,
    ) {
        let (id, call) = (
            CallId {
                id: &id,
                parent: parent.as_deref(),
            },
            shapes::call(&tool, &args),
        );
        self.show(env, |supervisor, settings| {
            supervisor.observe(settings, id, call, &result.borrowed())
        });
    }

    /// The next thing to do at the end of a turn, until there is none.
    #[napi(catch_unwind)]
    pub fn stop(
        &mut self,
        env: &Env,
        overtaken: bool,
        one_shot: bool,
        is_planning: bool,
        awaits_subagents: Option<bool>,
    ) -> Option<Either3<Instruction, SideCall, Interruption>> {
        let stopping = Stopping {
            overtaken,
            one_shot,
            awaited: match (one_shot, awaits_subagents) {
                (false, _) => Awaited::All,
                (true, Some(true)) => Awaited::Subagents,
                (true, _) => Awaited::Nothing,
            },
            is_planning,
            ..Stopping::default()
        };
        let next = self
            .shared
            .with(env, |engine| self.inner.stop(engine, stopping))?;
        Some(match next {
            Next::Steer(notice) => Either3::A(Instruction {
                notice: notice.into(),
                new_turn: false,
            }),
            Next::FollowUp(notice) => Either3::A(Instruction {
                notice: notice.into(),
                new_turn: true,
            }),
            Next::Halt(error) => Either3::C(error.into()),
            Next::Ask(call) => Either3::B(SideCall::new(self.shared.clone(), *call)),
        })
    }

    #[napi(catch_unwind)]
    pub fn conclude(
        &mut self,
        env: &Env,
        call: &mut SideCall,
        duration_ms: u32,
        message_id: Option<String>,
        overtaken: bool,
    ) {
        let Some(call) = call.take() else {
            return;
        };
        let completion = Completion {
            duration_ms,
            message_id,
            overtaken,
        };
        self.show(env, |supervisor, settings| {
            supervisor.conclude(settings, call, completion)
        });
    }

    /// Whether it wants `endTurn`, which it does only after an intervention.
    #[napi(catch_unwind)]
    pub fn awaits_turn_end(&self) -> bool {
        self.inner.awaits_turn_end()
    }

    /// `kind` is dsh's reason for the end, and `cause` that of a cancel.
    #[napi(catch_unwind)]
    pub fn end_turn(&mut self, env: &Env, kind: String, cause: Option<String>) {
        let close = Close::of_turn(&kind, cause.as_deref());
        self.shared
            .with(env, |engine| self.inner.end_turn(engine, close));
    }

    #[napi(catch_unwind)]
    pub fn command(&mut self, env: &Env, input: String) -> CommandResult {
        match self
            .shared
            .with(env, |engine| self.inner.command(engine, &input))
        {
            Ok(text) => CommandResult {
                kind: "success".into(),
                text,
            },
            Err(text) => CommandResult {
                kind: "error".into(),
                text,
            },
        }
    }
}
