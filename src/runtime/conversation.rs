//! One live agent: its supervisor, under the current settings and with its decisions recorded.

use jiff::Timestamp;

use super::engine::Engine;
use crate::audit::record::{self, Record};
use crate::guards::Role;
use crate::settings::Settings;
use crate::supervisor::followed::{Close, Follower};
use crate::supervisor::{Command, Next, Stopping, Supervisor};

pub struct Conversation {
    session: String,
    /// For a subagent, the conversations above it, nearest first.
    ancestors: Vec<String>,
    /// For the events that need no settings and make no decision.
    pub supervisor: Supervisor,
    follower: Follower<Timestamp>,
}

impl Conversation {
    pub fn new(session: String, role: Role, ancestors: Vec<String>) -> Self {
        Self {
            session,
            ancestors,
            supervisor: Supervisor::new(role),
            follower: Follower::default(),
        }
    }

    /// Shows the supervisor an event, under the settings as they were last read.
    pub fn show<T>(
        &mut self,
        engine: &mut Engine,
        event: impl FnOnce(&mut Supervisor, &Settings) -> T,
    ) -> T {
        engine.catch_up();
        let is_paused = self.paused_in(engine).is_some();
        if is_paused {
            self.follower.close(Close::ByUser);
        }
        self.supervisor.set_paused(is_paused);
        self.supervisor.set_ui_language(engine.ui_language);
        let result = event(&mut self.supervisor, engine.settings());
        self.record(engine);
        result
    }

    /// The conversation whose pause applies here: this one, or else one above it.
    pub fn paused_in(&self, engine: &Engine) -> Option<&String> {
        let mut family = std::iter::once(&self.session).chain(&self.ancestors);
        family.find(|session| engine.pauses.holds(session))
    }

    pub fn end_turn(&mut self, engine: &mut Engine, close: Close) {
        self.show(engine, |_, _| ());
        self.follower.close(close);
        self.record(engine);
    }

    /// Records the new decisions, and what has become known of earlier ones.
    fn record(&mut self, engine: &mut Engine) {
        self.follower.reach(self.supervisor.position());
        for decision in self.supervisor.take_decisions() {
            let time = engine.stamp();
            self.follower.decision(time, &decision);
            let record = Record {
                version: record::VERSION,
                time,
                session: self.session.clone(),
                ancestors: self.ancestors.clone(),
                decision,
            };
            let language = self.supervisor.language(engine.settings());
            engine.record(record, language);
        }
        for (time, followed) in self.follower.take() {
            engine.record_sequel(&self.session, time, followed);
        }
    }

    /// Runs what the user typed after `/backstop`, and returns what to print.
    pub fn command(&mut self, engine: &mut Engine, input: &str) -> Result<String, String> {
        let command = Command::parse(input);
        engine.refresh();
        let mut text = self.show(engine, |supervisor, settings| {
            supervisor.command(settings, command)
        })?;
        if let Command::Off | Command::On = command
            && let Err(error) = engine.pauses.set(&self.session, command == Command::Off)
        {
            text += &self.supervisor.language(engine.settings()).pick(
                format!("\nThis could not be stored, so it lasts only until dsh restarts: {error}"),
                format!("\n未能保存，因此只在 dsh 重启之前有效：{error}"),
            );
        }
        if command == Command::Status
            && let Some(fault) = engine.judge_fault(self.supervisor.language(engine.settings()))
        {
            text += &format!("\n{fault}");
        }
        Ok(text)
    }

    /// The next thing to do at the end of a turn, with the criteria file as it was last read.
    pub fn stop(&mut self, engine: &mut Engine, stopping: Stopping) -> Option<Next> {
        engine.catch_up();
        let criteria_file = engine.criteria_text();
        let stopping = Stopping {
            criteria_file: criteria_file.as_deref(),
            skips_judge: stopping.one_shot && !engine.user_has_set_judge(),
            ..stopping
        };
        self.show(engine, |supervisor, settings| {
            supervisor.stop(settings, stopping)
        })
    }
}
