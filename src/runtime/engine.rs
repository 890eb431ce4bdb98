//! What all conversations of one running plugin share: the settings, the audit trail and stderr.

use std::io;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::pauses::Pauses;
use crate::audit::file::AuditFile;
use crate::audit::recent::Recent;
use crate::audit::record::{self, Announcement, Record};
use crate::audit::sequel::{self, Sequel};
use crate::decision::Followed;
use crate::language::Language;
use crate::runtime::files;
use crate::settings::Settings;
use crate::settings::store::Store;
use crate::side_call::effort::RefusedEfforts;

/// A coarse clock repeats itself, and is then at most this far behind. Any more, and it was set back.
const TICK_NANOS: i128 = 1_000;

pub struct Engine {
    pub home: PathBuf,
    pub store: Store,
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
    audit_error: Option<io::Error>,
    criteria_file: Option<PathBuf>,
    audit_alarm: Alarm,
    criteria_alarm: Alarm,
    /// Lines for stderr that the host has yet to print.
    messages: Vec<String>,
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
    pub fn new(config: Settings, home: &Path) -> Self {
        let criteria_file = config.judge.criteria_file.as_deref().unwrap_or_default();
        Self {
            refused_efforts: RefusedEfforts::default(),
            home: home.to_owned(),
            pauses: Pauses::load(home),
            recent: None,
            ui_language: None,
            announcements: Vec::new(),
            last_time: Timestamp::MIN,
            audit_error: None,
            audit: files::resolve(&config.audit_file, home).map(AuditFile::new),
            criteria_file: files::resolve(criteria_file, home),
            audit_alarm: Alarm::default(),
            criteria_alarm: Alarm::default(),
            messages: Vec::new(),
            store: Store::new(config, home),
        }
    }

    pub fn settings(&self) -> &Settings {
        self.store.current()
    }

    /// The settings, after taking in any change to `settings.json`.
    pub fn refresh(&mut self) -> &Settings {
        if self.store.refresh() {
            self.report_broken_settings();
        }
        self.settings()
    }

    fn report_broken_settings(&mut self) {
        let language = self.language();
        let issues: Vec<_> = self
            .store
            .issues()
            .iter()
            .map(|issue| issue.describe(language))
            .collect();
        let (path, issues) = (
            self.store.path().unwrap_or(Path::new("")).display(),
            issues.join("; "),
        );
        self.messages.push(language.pick(
            format!("keeping the last good settings, because of {path}: {issues}"),
            format!("{path} 有误，继续沿用上一次有效的设置：{issues}"),
        ));
    }

    /// The text of `judge.criteriaFile`, as it is now, if the judge goes by it.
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
        let cause = match files::read_text(path) {
            Ok(text) if text.trim().is_empty() => language.pick("it is empty", "文件为空").into(),
            Ok(text) => return Some(Ok(text)),
            Err(error) => error.to_string(),
        };
        let path = path.display();
        Some(Err(language.pick(
            format!("not judging until judge.criteriaFile {path} can be read: {cause}"),
            format!("无法读取 judge.criteriaFile {path}，暂停评审：{cause}"),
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
        if let Some(audit) = &self.audit {
            // A fault shows with the decisions, which go to the same folder.
            let _ = sequel::file_beside(audit).append(&json!(sequel).to_string());
        }
        if let Some(recent) = &mut self.recent {
            recent.keep_sequel(&sequel);
        }
    }

    /// `language` is that of the summary which other plugins get.
    pub fn record(&mut self, mut record: Record, language: Language) {
        self.announcements.push(Announcement::of(&record, language));
        let text = &mut record.decision.details.text;
        let withheld = text.take_if(|_| !self.settings().audit_text);
        let Ok(line) = serde_json::to_string(&record) else {
            return;
        };
        if let Some(audit) = &self.audit {
            self.audit_error = audit.append(&line).err();
            let fault = self.audit_fault(self.language());
            self.messages.extend(self.audit_alarm.update(fault));
        }
        if let Some(recent) = &mut self.recent {
            let is_on_file = self.audit.is_some() && self.audit_error.is_none();
            recent.keep(record, withheld, &line, is_on_file);
        }
        if self.settings().debug {
            self.messages.push(line);
        }
    }

    pub fn audit(&self) -> Option<&AuditFile> {
        self.audit.as_ref()
    }

    /// Why the last decision did not reach the audit file.
    pub fn audit_fault(&self, language: Language) -> Option<String> {
        let (path, error) = (self.audit()?.path().display(), self.audit_error.as_ref()?);
        Some(language.pick(
            format!("the guards keep working, but decisions cannot be written to {path}: {error}"),
            format!("防护照常工作，但无法把记录写入 {path}：{error}"),
        ))
    }

    pub fn take_messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.messages)
    }

    /// For stderr, which belongs to no conversation.
    fn language(&self) -> Language {
        self.settings().language_for(Language::En)
    }
}
