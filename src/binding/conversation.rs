//! One agent's supervisor. Each method is a dsh hook, translated.

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::consultation::Consultation;
use super::plugin::Shared;
use super::shapes::{self, Arguments, Inbound, Interruption, Notice, ToolResult};
use crate::engine::Engine;
use crate::gate::CallId;
use crate::guard::Reply;
use crate::model::{Channel, Route};
use crate::supervisor::consultation::Closing;
use crate::supervisor::inbound::{self, Sender};
use crate::supervisor::stop::{Move, Stopping};
use crate::supervisor::{Opening, Role, Supervisor};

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
    session: String,
    supervisor: Supervisor,
}

impl Conversation {
    pub(super) fn new(shared: Shared, session: String, is_subagent: bool) -> Self {
        let role = if is_subagent {
            Role::Subagent
        } else {
            Role::Root
        };
        Self {
            shared,
            session,
            supervisor: Supervisor::new(role),
        }
    }

    /// Runs `work` and records the decisions that it made.
    fn run<T>(&mut self, env: &Env, work: impl FnOnce(&mut Supervisor, &mut Engine) -> T) -> T {
        self.shared.with(env, |engine| {
            let result = work(&mut self.supervisor, engine);
            for decision in self.supervisor.take_decisions() {
                engine.record(&self.session, decision);
            }
            result
        })
    }
}

#[napi]
impl Conversation {
    #[napi(catch_unwind)]
    pub fn recall(&mut self, question: String, reply: String) {
        self.supervisor.recall(&question, &reply);
    }

    #[napi(catch_unwind)]
    pub fn begin_step(
        &mut self,
        env: &Env,
        turn: u32,
        step: u32,
        messages: Vec<Inbound>,
    ) -> Option<Notice> {
        let inbound: Vec<_> = messages
            .iter()
            .map(|(kind, plugin, text)| inbound::Inbound {
                sender: Sender::of(kind, (kind == "plugin").then_some(plugin)),
                text,
            })
            .collect();
        self.run(env, |supervisor, engine| {
            supervisor.begin_step(engine.refresh(), turn, step, &inbound)
        })
        .map(Notice::from)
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
        match self.run(env, |supervisor, engine| {
            supervisor.begin_attempt(engine.settings(), route)
        }) {
            Opening::Halt(halt) => Either::B(halt.into()),
            opening => Either::A(opening == Opening::Watch),
        }
    }

    /// The error to cut the stream with, or else whether a loop may be near.
    #[napi(catch_unwind)]
    pub fn delta(
        &mut self,
        env: &Env,
        is_reasoning: bool,
        text: Utf16String,
    ) -> Either<bool, Interruption> {
        let channel = if is_reasoning {
            Channel::Reasoning
        } else {
            Channel::Text
        };
        let cut = self.supervisor.delta(channel, &text).and_then(|found| {
            self.run(env, |supervisor, engine| {
                supervisor.cut(engine.refresh(), channel, &found)
            })
        });
        cut.map_or(Either::A(self.supervisor.is_wary()), |cut| {
            Either::B(cut.into())
        })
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
        let reply = Reply {
            text,
            reasoning,
            began_tool_call,
            finish,
        };
        finish
            != self.run(env, |supervisor, engine| {
                supervisor.end_attempt(engine.refresh(), reply)
            })
    }

    #[napi(catch_unwind)]
    pub fn screens(&self) -> bool {
        self.supervisor.screens()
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
        self.run(env, |supervisor, engine| {
            supervisor.screen(engine.refresh(), &id, &call)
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
        self.run(env, |supervisor, engine| {
            supervisor.observe(engine.refresh(), id, call, &result.outcome())
        });
    }

    /// The next thing to do at the end of a turn, until there is none.
    #[napi(catch_unwind)]
    pub fn stop(
        &mut self,
        env: &Env,
        overtaken: bool,
        one_shot: bool,
    ) -> Option<Either<Instruction, Consultation>> {
        let next = self.run(env, |supervisor, engine| {
            let criteria_file = engine.criteria_text();
            supervisor.stop(
                engine.settings(),
                Stopping {
                    overtaken,
                    one_shot,
                    criteria_file: criteria_file.as_deref(),
                },
            )
        })?;
        Some(match next {
            Move::Steer(notice) => Either::A(Instruction {
                notice: notice.into(),
                new_turn: false,
            }),
            Move::FollowUp(notice) => Either::A(Instruction {
                notice: notice.into(),
                new_turn: true,
            }),
            Move::Consult(consultation) => {
                Either::B(Consultation::new(self.shared.clone(), *consultation))
            }
        })
    }

    #[napi(catch_unwind)]
    pub fn conclude(
        &mut self,
        env: &Env,
        consultation: &mut Consultation,
        duration_ms: u32,
        message_id: Option<String>,
        overtaken: bool,
    ) {
        let Some(consultation) = consultation.take() else {
            return;
        };
        let closing = Closing {
            duration_ms,
            message_id,
            overtaken,
        };
        self.run(env, |supervisor, engine| {
            supervisor.conclude(engine.refresh(), consultation, closing)
        });
    }

    #[napi(catch_unwind)]
    pub fn command(&mut self, env: &Env, input: String) -> CommandResult {
        match self.run(env, |supervisor, engine| {
            supervisor.command(engine.refresh(), &input)
        }) {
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
