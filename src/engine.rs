//! What all conversations of one running plugin share: the settings, the audit trail and stderr.
//! This is where the files and the clock are, so that the supervisor needs neither.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::audit::file::AuditFile;
use crate::audit::record::{self, Decision, Record};
use crate::effort::RefusedEfforts;
use crate::files;
use crate::language::Language;
use crate::settings::Settings;
use crate::settings::store::Store;

pub struct Engine {
    pub store: Store,
    pub refused_efforts: RefusedEfforts,
    audit: Option<AuditFile>,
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
        let (path, language) = (self.criteria_file.as_ref()?, self.language());
        let text = files::read_text(path)
            .map_err(|error| error.to_string())
            .and_then(|text| {
                if text.trim().is_empty() {
                    Err(language.pick("it is empty", "文件为空").into())
                } else {
                    Ok(text)
                }
            });
        let fault = text.as_ref().err().map(|cause| {
            let path = path.display();
            language.pick(
                format!("not judging until judge.criteriaFile {path} can be read: {cause}"),
                format!("无法读取 judge.criteriaFile {path}，暂停评审：{cause}"),
            )
        });
        self.messages.extend(self.criteria_alarm.update(fault));
        text.ok()
    }

    pub fn record(&mut self, session: &str, decision: Decision) {
        let mut record = Record {
            version: record::VERSION,
            time: Timestamp::now(),
            session: session.to_owned(),
            decision,
        };
        if !self.settings().audit_text {
            record.decision.details.text = None;
        }
        let Ok(line) = serde_json::to_string(&record) else {
            return;
        };
        if let Some(audit) = &self.audit {
            let fault = audit.append(&line).err().map(|error| {
                let path = audit.path().display();
                self.language().pick(
                    format!("the guards keep working, but decisions cannot be written to {path}: {error}"),
                    format!("防护照常工作，但无法把记录写入 {path}：{error}"),
                )
            });
            self.messages.extend(self.audit_alarm.update(fault));
        }
        if self.settings().debug {
            self.messages.push(line);
        }
    }

    pub fn take_messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.messages)
    }

    /// For stderr, which belongs to no conversation.
    fn language(&self) -> Language {
        self.settings().language_for(Language::En)
    }
}
