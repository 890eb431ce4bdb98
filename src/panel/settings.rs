//! The endpoints that show, check, save and export the settings.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Answer, Call, Later, Polled, Refusal, RefusalKind};
use crate::guards::judge::criteria::{self, Rubric};
use crate::guards::judge::criteria_file;
use crate::language::Language;
use crate::settings::changes::{Changes, Flat};
use crate::settings::issue::{Issue, shown};
use crate::settings::save::{self, Save, Saved};
use crate::settings::schema::Field;
use crate::settings::store::Store;
use crate::settings::warning::Flaws;
use crate::settings::{Criterion, Settings, document};

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct ViewRequest {
    cursor: Option<String>,
}

/// What the user has changed on the page and not yet saved.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct Draft {
    #[cfg_attr(test, ts(type = "Values"))]
    changes: Changes,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct SettingsView {
    fields: &'static [Field],
    #[cfg_attr(test, ts(type = "Values"))]
    defaults: Flat,
    #[cfg_attr(test, ts(type = "Values"))]
    values: Flat,
    revision: String,
    file: Option<String>,
    file_issues: Vec<String>,
    /// What is in force while the file has issues.
    consequence: String,
    /// What the page can do about each of those issues.
    mends: Vec<Option<MendOffer>>,
    config: Flaws,
    /// Whether the judge also scores the reply of a headless run.
    judges_headless: bool,
    faults: Vec<String>,
    /// If not, one of the faults says why.
    judge_works: bool,
    built_in_criteria: Vec<Criterion>,
    built_in_exceptions: Vec<String>,
    has_criteria_file: bool,
    file_criteria: Option<Vec<Criterion>>,
    file_exceptions: Vec<String>,
}

/// What is wrong can be removed.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct MendOffer {
    /// What can be written in its place, such as `gate.strict: true`.
    guess: Option<String>,
}

impl MendOffer {
    fn of(issue: &Issue) -> Option<Self> {
        let meant = issue.mend.as_ref()?.meant.iter();
        let guess = Vec::from_iter(meant.map(|(key, value)| format!("{key}: {}", shown(value))));
        Some(Self {
            guess: (!guess.is_empty()).then(|| guess.join(", ")),
        })
    }
}

pub fn view(
    Call {
        engine, language, ..
    }: Call,
    ViewRequest { cursor }: ViewRequest,
) -> Answer<Later<Polled<SettingsView>>> {
    let (store, criteria_file) = (
        Arc::clone(&engine.store),
        engine.read_criteria_file(language),
    );
    let judge_works = engine.judge_fault(language).is_none();
    let faults = engine.faults(language);
    Ok(Later::new(move || {
        let text = criteria_file.as_ref().and_then(|file| file.as_deref().ok());
        let flaws = store.file_flaws(language);
        let view = SettingsView {
            fields: Settings::FIELDS,
            defaults: store.base().values(),
            values: store.current().values(),
            revision: store.revision(),
            file: store.path().map(|path| path.display().to_string()),
            file_issues: flaws.issues,
            consequence: flaws.consequence,
            mends: store.issues().iter().map(MendOffer::of).collect(),
            config: store.config_flaws(language),
            judges_headless: store.has_judge_key(),
            judge_works,
            faults,
            built_in_criteria: criteria::built_in(language),
            built_in_exceptions: criteria::built_in_exceptions(language),
            has_criteria_file: criteria_file.is_some(),
            file_criteria: text
                .map(|text| Rubric::choose(&Default::default(), Some(text), language).criteria),
            file_exceptions: criteria_file::exceptions(&console::strip_ansi_codes(
                text.unwrap_or_default(),
            )),
        };
        Polled::whole(view, cursor)
    }))
}

/// The settings that saving `changes` would give.
pub fn drafted(store: &Store, changes: &Changes, language: Language) -> Answer<Settings> {
    let overrides = store.overrides_after(changes);
    let overrides = overrides.map_err(|issues| Refusal::invalid(&issues, language))?;
    Ok(store.base().overridden(&overrides))
}

pub fn check(call: Call, Draft { changes }: Draft) -> Answer<Later<()>> {
    Ok(call.later(move |store, language| drafted(store, &changes, language).map(drop)))
}

pub fn save(call: Call, request: Save) -> Answer<Later<Saved>> {
    let result = call.engine.save(request);
    Ok(call.later(|_, language| result().map_err(|refusal| worded(refusal, language))))
}

fn worded(refusal: save::Refusal, language: Language) -> Refusal {
    let (kind, en, zh) = match refusal {
        save::Refusal::Invalid(issues) => return Refusal::invalid(&issues, language),
        save::Refusal::Io(cause) => {
            let lead = language.pick(
                "The settings file cannot be written: ",
                "无法写入设置文件：",
            );
            return Refusal::new(
                RefusalKind::Failed,
                format!("{lead}{}", cause.describe(language)),
            );
        }
        save::Refusal::Conflict => (
            RefusalKind::Conflict,
            "The settings were changed elsewhere, so nothing was saved.",
            "设置已在别处被修改，本次没有保存。",
        ),
        save::Refusal::Broken => (
            RefusalKind::Broken,
            "The settings file has an error, so nothing was saved. Mend it, or replace it from the banner.",
            "设置文件有误，本次没有保存。请先修好它，或在上方的提示中替换它。",
        ),
        save::Refusal::Busy => (
            RefusalKind::Failed,
            "Another dsh is saving the settings. Try again.",
            "另一个 dsh 正在保存设置，请重试。",
        ),
        save::Refusal::NoFile => (
            RefusalKind::Failed,
            "Nothing can be saved while settingsFile is '' in cordis.patch.yml.",
            "cordis.patch.yml 中的 settingsFile 为 ''，无法保存设置。",
        ),
        save::Refusal::NoAnswer => (
            RefusalKind::Failed,
            "The disk does not answer. The settings may still be saved when it does.",
            "磁盘没有响应。等它恢复后，设置仍可能保存成功。",
        ),
        save::Refusal::TooLarge => (
            RefusalKind::Failed,
            "The settings would be larger than 1 MiB, so nothing was saved.",
            "设置将超过 1 MiB，本次没有保存。",
        ),
    };
    Refusal::new(kind, language.pick(en, zh))
}

/// A `settings.json` that gives the page's settings, here or on a fresh install.
pub fn export(call: Call, Draft { changes }: Draft) -> Answer<Later<String>> {
    Ok(call.later(move |store, language| {
        let stated = store.stated_after(&changes);
        let stated = stated.map_err(|issues| Refusal::invalid(&issues, language))?;
        Ok(document::fresh(&stated))
    }))
}
