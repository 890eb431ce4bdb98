//! One live agent: its supervisor, under the current settings and with its decisions recorded.

use super::engine::Engine;
use crate::guards::Role;
use crate::settings::Settings;
use crate::supervisor::{Next, Stopping, Supervisor};

pub struct Conversation {
    session: String,
    /// For the events that need no settings and make no decision.
    pub supervisor: Supervisor,
}

impl Conversation {
    pub fn new(session: String, role: Role) -> Self {
        Self {
            session,
            supervisor: Supervisor::new(role),
        }
    }

    /// Shows the supervisor an event, after taking in any change to the settings.
    pub fn show<T>(
        &mut self,
        engine: &mut Engine,
        event: impl FnOnce(&mut Supervisor, &Settings) -> T,
    ) -> T {
        engine.refresh();
        self.show_without_refresh(engine, event)
    }

    /// For an event that comes straight after another.
    pub fn show_without_refresh<T>(
        &mut self,
        engine: &mut Engine,
        event: impl FnOnce(&mut Supervisor, &Settings) -> T,
    ) -> T {
        let result = event(&mut self.supervisor, engine.settings());
        for decision in self.supervisor.take_decisions() {
            engine.record(&self.session, decision);
        }
        result
    }

    /// The next thing to do at the end of a turn, with the criteria file as it is now.
    pub fn stop(&mut self, engine: &mut Engine, stopping: Stopping) -> Option<Next> {
        let criteria_file = engine.criteria_text();
        let stopping = Stopping {
            criteria_file: criteria_file.as_deref(),
            ..stopping
        };
        self.show_without_refresh(engine, |supervisor, settings| {
            supervisor.stop(settings, stopping)
        })
    }
}
