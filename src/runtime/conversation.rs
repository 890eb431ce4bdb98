//! One live agent: its supervisor, under the current settings and with its decisions recorded.

use std::cell::{RefCell, RefMut};
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Instant;

use jiff::Timestamp;

use super::advice::{Interface, advice};
use super::engine::Engine;
use super::family::Family;
use crate::audit::record::{self, Record};
use crate::guards::limits::Usage;
use crate::guards::{Notice, Role};
use crate::language::Language;
use crate::settings::Settings;
use crate::supervisor::followed::{Close, Follower};
use crate::supervisor::{Command, Next, Stopping, Supervisor};

/// Milliseconds on a clock that is never set back.
fn now_ms() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_millis() as u64
}

pub struct Conversation {
    session: String,
    /// For a subagent, the conversations above it, nearest first.
    ancestors: Vec<String>,
    family: Rc<RefCell<Family>>,
    /// For the events that need no settings and make no decision.
    pub supervisor: Supervisor,
    /// That of the page in which the user last had this conversation before them.
    pub page_language: Option<Language>,
    follower: Follower<Timestamp>,
    /// The tools that the model has called, and that the host says exist.
    pub tools: HashSet<String>,
}

impl Conversation {
    pub fn new(session: String, role: Role, ancestors: Vec<String>) -> Self {
        Self {
            session,
            ancestors,
            family: Rc::default(),
            supervisor: Supervisor::new(role),
            page_language: None,
            follower: Follower::default(),
            tools: HashSet::new(),
        }
    }

    /// Makes it a subagent of `above`.
    pub fn join(&mut self, above: &Self) {
        self.family = above.family.clone();
        self.page_language = self.page_language.or(above.page_language);
        // dsh 0.2 lets go of a subagent that has ended, and makes it anew when it is carried on.
        self.family.borrow_mut().forget_subagent_halt(&self.session);
    }

    /// For a subagent, the conversation that started it.
    pub fn parent(&self) -> Option<&str> {
        self.ancestors.first().map(String::as_str)
    }

    /// What it and its subagents have used of the limits.
    pub fn usage(&self) -> RefMut<'_, Usage> {
        RefMut::map(self.family.borrow_mut(), |family| &mut family.usage)
    }

    /// The next load has not listened for the end of the turn, so it cannot say what followed a decision.
    pub fn go_on_after_reload(&mut self, missed_work: bool) {
        self.follower = Follower::default();
        if missed_work {
            self.supervisor.note_missed_work();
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
        self.supervisor
            .set_ui_language(self.page_language.or(engine.ui_language));
        self.supervisor.set_time(now_ms());
        let was_halted = self.supervisor.halted_for().is_some();
        let usage = *self.usage();
        *self.supervisor.usage() = usage;
        let result = event(&mut self.supervisor, engine.settings());
        let mut family = self.family.borrow_mut();
        family.usage = *self.supervisor.usage();
        match (self.ancestors.first(), self.supervisor.halted_for()) {
            (Some(parent), Some(error)) if !was_halted => {
                family.note_subagent_halt(parent, &self.session, error);
            }
            (Some(_), None) if was_halted => family.forget_subagent_halt(&self.session),
            _ => {}
        }
        drop(family);
        self.record(engine);
        result
    }

    /// Our messages for the step that is beginning.
    pub fn take_notices(&mut self, engine: &Engine) -> Vec<Notice> {
        let halts = self.family.borrow_mut().take_untold_halts(&self.session);
        if !halts.is_empty() {
            self.supervisor.tell_of_subagents(engine.settings(), &halts);
        }
        self.supervisor.take_notices()
    }

    /// How to carry on after a halt, in a dsh that runs at `place`.
    pub fn advice(&mut self, engine: &Engine, place: Interface, has_goal: bool) -> String {
        let place = match self.ancestors.is_empty() {
            true => place,
            false => Interface::Subagent,
        };
        let language = self.user_language(engine);
        advice(place, has_goal, &self.session, language)
    }

    pub fn take_summary(&mut self, engine: &Engine) -> Option<String> {
        let language = self.user_language(engine);
        self.family
            .borrow_mut()
            .take_summary(&self.session, language)
    }

    /// The conversation whose pause applies here: this one, or else one above it.
    pub fn paused_in(&self, engine: &Engine) -> Option<&String> {
        self.lineage().find(|session| engine.pauses.holds(session))
    }

    /// Whether what was said here at `time` may have been said during a pause. What a fork has
    /// inherited may have been said in any conversation, since it can be the fork of a fork.
    pub fn was_paused(&self, engine: &Engine, time: Timestamp, is_inherited: bool) -> bool {
        let mut sessions = self
            .lineage()
            .map(|session| (!is_inherited).then_some(session.as_str()));
        sessions.any(|session| engine.pauses.may_have_held(session, time))
    }

    /// Why a pause that applies here, or its end, could not be stored.
    pub fn pause_fault(&self, engine: &Engine, language: Language) -> Option<String> {
        self.lineage()
            .find_map(|session| engine.pauses.fault(session, language))
    }

    fn lineage(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.session).chain(&self.ancestors)
    }

    pub fn awaits_turn_end(&self) -> bool {
        self.follower.is_waiting()
    }

    pub fn end_turn(&mut self, engine: &mut Engine, close: Close) {
        self.show(engine, |_, _| ());
        self.follower.close(close);
        self.record(engine);
    }

    /// Records the new decisions, and what has become known of earlier ones.
    fn record(&mut self, engine: &mut Engine) {
        self.follower.reach(self.supervisor.progress());
        for mut decision in self.supervisor.take_decisions() {
            // Any other name is text that the model made up, which may be a whole command.
            decision
                .details
                .tool
                .take_if(|tool| !self.tools.contains(tool));
            let (time, language) = (engine.stamp(), self.user_language(engine));
            self.family.borrow_mut().note_decision(&decision, language);
            self.follower.decision(time, &mut decision);
            let record = Record {
                version: record::VERSION,
                time,
                session: self.session.clone(),
                ancestors: self.ancestors.clone(),
                decision,
            };
            engine.record(record, language);
        }
        for (time, followed) in self.follower.take() {
            engine.record_sequel(&self.session, time, followed);
        }
    }

    fn user_language(&mut self, engine: &Engine) -> Language {
        let of_conversation = || self.supervisor.language(engine.settings());
        self.page_language
            .or(engine.ui_language)
            .unwrap_or_else(of_conversation)
    }

    /// Runs what the user typed after `/backstop`, and returns what to print.
    pub fn command(&mut self, engine: &mut Engine, input: &str) -> Result<String, String> {
        let command = Command::parse(input);
        let mut text = self.show(engine, |supervisor, settings| {
            supervisor.command(settings, command)
        })?;
        let language = self.user_language(engine);
        if let Command::Off | Command::On = command {
            engine.set_paused(&self.session, command == Command::Off);
            engine.settle_briefly();
        }
        let mut faults = Vec::new();
        if let Command::Off | Command::On | Command::Status = command {
            faults.extend(self.pause_fault(engine, language));
        }
        if command == Command::Status {
            faults.extend(engine.store.config_warning(language));
            faults.extend(engine.faults(language));
        }
        for fault in faults {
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

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    fn conversation() -> Conversation {
        Conversation::new("main".into(), Role::Root, Vec::new())
    }

    #[test]
    fn a_subagent_speaks_the_language_of_its_conversations_page() {
        let home = TempDir::new().unwrap();
        let mut engine = Engine::new(Settings::default(), home.path());
        engine.ui_language = Some(Language::Zh);
        let mut above = conversation();
        above.page_language = Some(Language::En);
        let mut child = Conversation::new("child".into(), Role::Subagent, vec!["main".into()]);
        child.join(&above);
        assert_eq!(child.user_language(&engine), Language::En);
    }

    #[test]
    fn a_pause_and_its_end_reach_the_disk_in_order() {
        let home = TempDir::new().unwrap();
        for (commands, is_paused) in [(["on", "off"], true), (["off", "on"], false)] {
            let mut engine = Engine::new(Settings::default(), home.path());
            engine.start_threads();
            for command in commands {
                conversation().command(&mut engine, command).unwrap();
            }
            engine.stop_threads();
            let mut restarted = Engine::new(Settings::default(), home.path());
            restarted.settle();
            assert_eq!(conversation().paused_in(&restarted).is_some(), is_paused);
        }
    }

    #[test]
    fn a_pause_and_its_end_reach_another_running_process_whichever_began_it() {
        let home = TempDir::new().unwrap();
        let mut engines = [(); 2].map(|()| Engine::new(Settings::default(), home.path()));
        engines.iter_mut().for_each(Engine::start_threads);
        for (from, command) in [(0, "off"), (1, "on"), (1, "off"), (0, "off"), (1, "on")] {
            conversation().command(&mut engines[from], command).unwrap();
            for engine in [from, 1 - from] {
                engines[engine].settle();
                let paused_in = conversation().paused_in(&engines[engine]).cloned();
                assert_eq!(paused_in.is_some(), command == "off");
            }
        }
    }

    #[test]
    fn a_pause_that_cannot_be_stored_applies_and_says_so_in_the_language_of_the_page() {
        let home = TempDir::new().unwrap();
        std::fs::create_dir(home.path().join("backstop")).unwrap();
        std::fs::write(home.path().join("backstop/paused"), "").unwrap();
        let mut engine = Engine::new(Settings::default(), home.path());
        engine.ui_language = Some(Language::Zh);
        let text = conversation().command(&mut engine, "off").unwrap();
        assert!(
            text.ends_with("重启之前有效：路径中有一段不是文件夹"),
            "{text}"
        );
        assert!(conversation().paused_in(&engine).is_some());
        assert!(engine.take_messages()[0].contains("could not be stored"));

        engine.settle();
        let status = conversation().command(&mut engine, "").unwrap();
        assert!(status.contains("已暂停") && status.contains("未能保存"));
        let resumed = conversation().command(&mut engine, "on").unwrap();
        assert!(!resumed.contains("未能保存"), "{resumed}");
    }
}
