//! What all conversations of one running plugin share: the settings, the audit trail and stderr.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::disk::{Disk, Report, WRITE_WAIT};
use super::pauses::{self, PauseFolder, Pauses};
use super::side_call_fault::{Caller, SideCallFaults};
use crate::audit::file::AuditFile;
use crate::audit::recent::Recent;
use crate::audit::record::{self, Announcement, Record};
use crate::audit::sequel::{self, Sequel};
use crate::decision::{Decision, Excerpts, Followed};
use crate::files::{self, Cause};
use crate::hooks::Hooks;
use crate::language::Language;
use crate::settings::Settings;
use crate::settings::config::Config;
use crate::settings::issue::Flaw;
use crate::settings::save::{Refusal, Save, Saved};
use crate::settings::store::Store;
use crate::side_call::effort::RefusedEfforts;

/// A coarse clock repeats itself, and is then at most this far behind. Any more, and it was set back.
const TICK_NANOS: i128 = 1_000;

pub struct Engine {
    pub home: PathBuf,
    /// As the disk last reported it. The panel's threads share it.
    pub store: Arc<Store>,
    pub(super) pauses: Pauses,
    pub refused_efforts: RefusedEfforts,
    /// Only where there is a panel to show it.
    pub recent: Option<Recent>,
    /// The language of dsh's web UI, as its latest request gave it.
    pub ui_language: Option<Language>,
    /// Decisions that the host has yet to tell other plugins of.
    pub announcements: Vec<Announcement>,
    /// That of the latest record.
    last_time: Timestamp,
    audit: Option<AuditFile>,
    audit_error: Option<Cause>,
    disk: Disk,
    /// The lines that the disk has yet to report on, oldest first.
    unwritten: VecDeque<Line>,
    criteria_file: Option<PathBuf>,
    /// What that file held when it was last read.
    criteria: Option<Result<String, Flaw>>,
    settings_alarm: Alarm,
    audit_alarm: Alarm,
    criteria_alarm: Alarm,
    stall_alarm: Alarm,
    side_call_faults: SideCallFaults,
    pub hooks: Hooks,
    /// Lines for stderr that the host has yet to print.
    messages: Vec<String>,
}

/// What a line on its way to the disk stands for.
enum Line {
    Decision {
        record: Box<Record>,
        withheld: Option<Excerpts>,
        text: String,
    },
    Sequel(Sequel),
}

/// Speaks of a fault once, until it clears or changes.
#[derive(Default)]
struct Alarm(Option<String>);

impl Alarm {
    fn update(&mut self, fault: Option<String>) -> Option<String> {
        let is_news = fault != self.0;
        self.0 = fault;
        self.0.clone().filter(|_| is_news)
    }
}

impl Engine {
    /// Until `start_threads`, it reads and writes its files on the caller's thread.
    pub fn new(config: impl Into<Config>, home: &Path) -> Self {
        let store = Store::new(config, home);
        let criteria_file = store.base().judge.criteria_file.as_deref();
        let criteria_file = files::resolve(criteria_file.unwrap_or_default(), home);
        let audit_file = files::resolve(&store.base().audit_file, home);
        let pauses = PauseFolder::in_home(home);
        Self {
            disk: Disk::new(
                store.clone(),
                criteria_file.clone(),
                pauses.clone(),
                audit_file.clone(),
            ),
            unwritten: VecDeque::new(),
            criteria: None,
            settings_alarm: Alarm::default(),
            refused_efforts: RefusedEfforts::default(),
            home: home.to_owned(),
            pauses: Pauses::new(pauses),
            recent: None,
            ui_language: None,
            announcements: Vec::new(),
            last_time: Timestamp::MIN,
            audit_error: None,
            audit: audit_file.map(AuditFile::new),
            criteria_file,
            audit_alarm: Alarm::default(),
            criteria_alarm: Alarm::default(),
            side_call_faults: SideCallFaults::default(),
            hooks: Hooks::default(),
            stall_alarm: Alarm::default(),
            messages: Vec::new(),
            store: Arc::new(store),
        }
    }

    pub fn settings(&self) -> &Settings {
        self.store.current()
    }

    /// Has the files read, and from then on leaves them to threads.
    pub fn start_threads(&mut self) {
        self.store = Arc::new(self.store.before_any_answer());
        self.criteria = Some(Err(Flaw::Unreadable(Cause::no_answer())));
        self.disk.start();
        self.catch_up();
        self.messages
            .extend(self.store.config_warning(self.language()));
        self.warn_of_settings();
    }

    /// Waits until every line is written.
    pub fn stop_threads(&mut self) {
        self.disk.stop();
        self.catch_up();
        self.pauses.give_up_waiting();
    }

    /// Has the files read again, and does not wait for that.
    pub fn refresh(&mut self) {
        self.disk.look();
        self.catch_up();
    }

    /// Waits until every line is written and the files have been read as they are now. Not for a hook.
    pub fn settle(&mut self) {
        self.disk.settle();
        self.catch_up();
    }

    /// Gives a pause a moment to be stored, so that a user's command can tell if it was not.
    pub fn settle_briefly(&mut self) {
        self.disk.wait_briefly_for_pauses();
        self.catch_up();
    }

    /// Takes in what the disk has reported meanwhile.
    pub fn catch_up(&mut self) {
        for report in self.disk.reports() {
            match report {
                Report::Settings(store) => {
                    self.store = store.into();
                    self.warn_of_settings();
                }
                Report::StandIn(store) => self.store = store.into(),
                Report::Criteria(text) => self.criteria = Some(text),
                Report::Appended(result) => self.take_in_line(result.err()),
                Report::Paused(names) => self.pauses.take_in_list(names),
                Report::PauseStored(result) => {
                    if let Err(cause) = &result {
                        self.messages
                            .push(pauses::not_stored(cause, self.language()));
                    }
                    self.pauses.take_in_result(result);
                }
            }
        }
        let stall = self.stall_fault(self.language());
        self.messages.extend(self.stall_alarm.update(stall));
    }

    fn warn_of_settings(&mut self) {
        let warning = self.store.warning(self.language());
        self.messages.extend(self.settings_alarm.update(warning));
    }

    /// Which files have stopped answering, if any.
    pub fn stall_fault(&self, language: Language) -> Option<String> {
        let files = Vec::from_iter(self.disk.stalled().map(Path::to_string_lossy)).join(", ");
        (!files.is_empty()).then(|| {
            language.pick(
                format!("the guards keep working, but the disk does not answer for {files}. Until it does, nothing is read or written there."),
                format!("防护照常工作，但 {files} 所在的磁盘没有响应。恢复之前，无法在那里读取或写入。"),
            )
        })
    }

    pub fn set_paused(&mut self, session: &str, is_paused: bool) {
        let pause = self.pauses.set(session, is_paused);
        self.disk.store(pause);
    }

    /// Starts `save`, and gives the wait for its result, for another thread. When that wait is over,
    /// the next event is under the new settings.
    pub fn save(&mut self, save: Save) -> impl FnOnce() -> Result<Saved, Refusal> + use<> {
        let (sender, result) = mpsc::channel();
        self.disk.save((save, sender));
        move || {
            result
                .recv_timeout(WRITE_WAIT)
                .unwrap_or(Err(Refusal::NoAnswer))
        }
    }

    pub fn user_has_set_judge(&self) -> bool {
        self.store.has_judge_key()
    }

    /// Why the judge cannot work, and where to mend it.
    pub fn judge_fault(&self, language: Language) -> Option<String> {
        let settings = self.settings();
        let file = settings
            .judge
            .uses_criteria_file()
            .then(|| self.read_criteria_file(language)?.err());
        file.flatten().or_else(|| {
            self.side_call_faults
                .describe(Caller::Judge, settings, language)
        })
    }

    /// All that does not work now, besides flaws in the settings.
    pub fn faults(&self, language: Language) -> Vec<String> {
        let faults = [
            self.stall_fault(language),
            self.opinion_fault(language),
            self.judge_fault(language),
            self.audit_fault(language),
        ];
        let missing_hooks = self.hooks.faults(self.settings(), language);
        faults.into_iter().flatten().chain(missing_hooks).collect()
    }

    /// Why the latest second opinion did not come, and where to mend it.
    pub fn opinion_fault(&self, language: Language) -> Option<String> {
        self.side_call_faults
            .describe(Caller::Opinion, self.settings(), language)
    }

    /// Learns from a decision whether its side call works, and tells the user of a new fault.
    pub fn observe_fault(&mut self, decision: &Decision) {
        let (settings, language) = (self.store.current(), self.language());
        if self.side_call_faults.observe(decision, settings) {
            let fault = self
                .side_call_faults
                .describe(Caller::of(decision), settings, language);
            self.messages.extend(fault);
        }
    }

    /// The text of `judge.criteriaFile`, as it was last read, if the judge goes by it.
    pub fn criteria_text(&mut self) -> Option<String> {
        if !self.settings().judge.uses_criteria_file() {
            return None;
        }
        let text = self.read_criteria_file(self.language())?;
        let fault = text.as_ref().err().cloned();
        self.messages.extend(self.criteria_alarm.update(fault));
        text.ok()
    }

    /// The text of `judge.criteriaFile`, or why there is none, if one is configured.
    pub fn read_criteria_file(&self, language: Language) -> Option<Result<String, String>> {
        let path = self.criteria_file.as_ref()?;
        let cause = match self.criteria.as_ref()? {
            Ok(text) if text.trim().is_empty() => language.pick("it is empty", "文件为空").into(),
            Ok(text) => return Some(Ok(text.clone())),
            Err(Flaw::Unreadable(cause)) => cause.describe(language).into(),
            Err(excess) => excess.describe(language),
        };
        let path = path.display();
        Some(Err(language.pick(
            format!("not judging until judge.criteriaFile {path} can be read: {cause}. Mend the file, or its path in cordis.patch.yml."),
            format!("无法读取 judge.criteriaFile {path}，暂停评审：{cause}。请修好该文件，或在 cordis.patch.yml 中更正路径。"),
        )))
    }

    /// The time for a new record. No two are the same, since a sequel names its record by it.
    pub fn stamp(&mut self) -> Timestamp {
        let now = Timestamp::now();
        let is_same_tick = (0..TICK_NANOS).contains(&self.last_time.duration_since(now).as_nanos());
        self.last_time = if is_same_tick {
            self.last_time + SignedDuration::from_nanos(1)
        } else {
            now
        };
        self.last_time
    }

    pub fn record_sequel(&mut self, session: &str, time: Timestamp, followed: Followed) {
        let sequel = Sequel {
            version: record::VERSION,
            time,
            session: session.to_owned(),
            followed,
        };
        let file = self.audit().map(sequel::file_beside);
        self.append(file, json!(sequel).to_string(), Line::Sequel(sequel));
    }

    /// `language` is that of the summary which other plugins get.
    pub fn record(&mut self, mut record: Record, language: Language) {
        self.announcements.push(Announcement::of(&record, language));
        self.observe_fault(&record.decision);
        let text = &mut record.decision.details.text;
        let withheld = text.take_if(|_| !self.settings().audit_text);
        let Ok(line) = serde_json::to_string(&record) else {
            return;
        };
        if self.settings().debug {
            self.messages.push(line.clone());
        }
        let decision = Line::Decision {
            record: Box::new(record),
            withheld,
            text: line.clone(),
        };
        self.append(self.audit.clone(), line, decision);
    }

    fn append(&mut self, file: Option<AuditFile>, text: String, line: Line) {
        self.unwritten.push_back(line);
        match file {
            Some(file) => {
                self.disk.append(file, text);
                self.catch_up();
            }
            None => self.take_in_line(None),
        }
    }

    /// Memory keeps what the file lacks of the oldest unwritten line.
    fn take_in_line(&mut self, error: Option<Cause>) {
        match self.unwritten.pop_front() {
            Some(Line::Decision {
                record,
                withheld,
                text,
            }) => {
                let is_on_file = self.audit.is_some() && error.is_none();
                self.audit_error = error;
                let fault = self.audit_fault(self.language());
                self.messages.extend(self.audit_alarm.update(fault));
                if let Some(recent) = &mut self.recent {
                    recent.keep(*record, withheld, &text, is_on_file);
                }
            }
            // A fault shows with the decisions, which go to the same folder.
            Some(Line::Sequel(sequel)) => self
                .recent
                .iter_mut()
                .for_each(|recent| recent.keep_sequel(&sequel)),
            None => {}
        }
    }

    pub fn audit(&self) -> Option<&AuditFile> {
        self.audit.as_ref()
    }

    /// Why the last decision did not reach the audit file.
    pub fn audit_fault(&self, language: Language) -> Option<String> {
        let (path, error) = (
            self.audit()?.path().display(),
            self.audit_error.as_ref()?.describe(language),
        );
        Some(language.pick(
            format!("the guards keep working, but decisions cannot be written to {path}: {error}"),
            format!("防护照常工作，但无法把记录写入 {path}：{error}"),
        ))
    }

    /// Takes in an event of a session's log, and warns if it shows that a hook is missing.
    pub fn check_hooks(&mut self, event: &str, outcome: &str) {
        let (settings, language) = (self.store.current(), self.language());
        let warnings = self.hooks.note_logged(event, outcome, settings, language);
        self.messages.extend(warnings);
    }

    pub fn note_missed_log(&mut self) {
        let warning = self.hooks.note_missed_log(self.language());
        self.messages.extend(warning);
    }

    pub fn take_messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.messages)
    }

    /// For stderr, which belongs to no conversation.
    fn language(&self) -> Language {
        self.settings().language_for(Language::En)
    }
}
