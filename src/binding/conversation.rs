//! One agent's supervisor. Each method is a dsh hook, translated.

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::plugin::{Backstop, Shared};
use super::shapes::{self, Arguments, Inbound, Interruption, Notice, ToolResult};
use super::side_call::SideCall;
use crate::guards::breaker::Reaction;
use crate::guards::gate::{CallId, StepStart};
use crate::guards::{Completion, Role};
use crate::model::{Channel, ModelOutput, Route};
use crate::runtime::conversation;
use crate::runtime::engine::Engine;
use crate::settings::Settings;
use crate::supervisor::followed::Close;
use crate::supervisor::inbound::{self, Sender};
use crate::supervisor::{Next, Stopping, StreamPlan, Supervisor};

#[napi(object)]
pub struct StepMessage {
    pub notice: Notice,
    /// The step gets no tools. If its model call fails, it fails with this error instead.
    pub last_word: Option<Interruption>,
}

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

    fn step_start(&self, start: StepStart) -> Either<StepMessage, SideCall> {
        let (notice, last_word) = match start {
            StepStart::Tell(notice) => (notice, None),
            StepStart::LastWord(notice, error) => (notice, Some(error.into())),
            StepStart::Ask(pending) => {
                return Either::B(SideCall::new(self.shared.clone(), *pending));
            }
        };
        Either::A(StepMessage {
            notice: notice.into(),
            last_word,
        })
    }

    fn show<T>(&mut self, env: &Env, event: impl FnOnce(&mut Supervisor, &Settings) -> T) -> T {
        self.shared
            .with(env, |engine| self.inner.show(engine, event))
    }
}

#[napi]
impl Conversation {
    /// Whether a message whose source is of this kind is the user's.
    #[napi(catch_unwind)]
    pub fn is_user(&self, kind: String) -> bool {
        self.inner.supervisor.is_user(Sender::of(&kind, None, None))
    }

    /// Goes on under the plugin's next load.
    #[napi(catch_unwind)]
    pub fn move_to(&mut self, backstop: &Backstop, missed_work: bool) {
        self.shared = backstop.shared.clone();
        self.inner.go_on_after_reload(missed_work);
    }

    #[napi(catch_unwind)]
    pub fn recall(&mut self, question: String, reply: String) {
        self.inner.supervisor.recall(&question, &reply);
    }

    #[napi(catch_unwind)]
    pub fn begin_step(
        &mut self,
        env: &Env,
        turn: u32,
        step: u32,
        messages: Vec<Inbound>,
    ) -> Option<Either<StepMessage, SideCall>> {
        if step == 1 {
            // A turn may follow an edit sooner than the next poll does.
            self.shared.with(env, Engine::refresh);
        }
        let inbound: Vec<_> = messages
            .iter()
            .map(|(kind, text, plugin, form)| inbound::Inbound {
                sender: Sender::of(kind, plugin.as_deref(), form.as_deref()),
                text,
            })
            .collect();
        self.show(env, |supervisor, settings| {
            supervisor.begin_step(settings, turn, step, &inbound)
        })
        .map(|start| self.step_start(start))
    }

    /// After the side call that `beginStep` gave.
    #[napi(catch_unwind)]
    pub fn last_word(&mut self) -> Option<Either<StepMessage, SideCall>> {
        let start = self.inner.supervisor.last_word()?;
        Some(self.step_start(start))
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

    /// True if dsh should see `stop` in place of `finish`.
    #[napi(catch_unwind)]
    pub fn end_attempt(
        &mut self,
        env: &Env,
        text: String,
        reasoning: String,
        began_tool_call: bool,
        finish: String,
    ) -> bool {
        let finish = shapes::finish(&finish);
        let output = ModelOutput {
            text,
            reasoning,
            began_tool_call,
            finish,
        };
        finish
            != self.show(env, |supervisor, settings| {
                supervisor.end_attempt(settings, output)
            })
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
    ) -> Option<Either3<Instruction, SideCall, Interruption>> {
        let stopping = Stopping {
            overtaken,
            one_shot,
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
