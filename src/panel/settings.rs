//! The endpoints that show, check, save and export the settings.

use serde::{Deserialize, Serialize};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use super::{Answer, Call, Polled, Refusal, RefusalKind};
use crate::guards::judge::criteria::{self, Rubric};
use crate::language::Language;
use crate::runtime::engine::Engine;
use crate::runtime::files::Cause;
use crate::settings::changes::{self, Flat};
use crate::settings::schema::Field;
use crate::settings::{Criterion, Settings, document, save};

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
    changes: Flat,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct SaveRequest {
    revision: String,
    #[cfg_attr(test, ts(type = "Values"))]
    changes: Flat,
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    replace_broken: bool,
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
    faults: Vec<String>,
    /// If not, one of the faults says why.
    judge_works: bool,
    built_in_criteria: Vec<Criterion>,
    built_in_exceptions: Vec<String>,
    has_criteria_file: bool,
    file_criteria: Option<Vec<Criterion>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Saved {
    revision: String,
    /// Where a copy of the old file was kept.
    backup: Option<String>,
}

pub fn view(call: Call, ViewRequest { cursor }: ViewRequest) -> Answer<Polled<SettingsView>> {
    let data = describe(call.engine, call.language);
    let stamp = xxh3_64(json!(data).to_string().as_bytes()).to_string();
    Ok(Polled {
        data: (cursor.as_ref() != Some(&stamp)).then_some(data),
        cursor: stamp,
        partial: false,
    })
}

fn describe(engine: &Engine, language: Language) -> SettingsView {
    let criteria_file = engine.read_criteria_file(language);
    let text = criteria_file.as_ref().and_then(|file| file.as_deref().ok());
    let file_criteria =
        text.map(|text| Rubric::choose(&Default::default(), Some(text), language).criteria);
    let judge_fault = engine.judge_fault(language);
    let judge_works = judge_fault.is_none();
    let faults: Vec<_> = judge_fault
        .into_iter()
        .chain(engine.audit_fault(language))
        .collect();
    let store = &engine.store;
    let issues: Vec<_> = store
        .issues()
        .iter()
        .map(|issue| issue.describe(language))
        .collect();
    SettingsView {
        fields: Settings::FIELDS,
        defaults: store.base().values(),
        values: store.chosen().values(),
        revision: store.revision(),
        file: store.path().map(|path| path.display().to_string()),
        file_issues: issues,
        consequence: store.consequence(language),
        faults,
        judge_works,
        built_in_criteria: criteria::built_in(language),
        built_in_exceptions: criteria::built_in_exceptions(language),
        has_criteria_file: criteria_file.is_some(),
        file_criteria,
    }
}

/// The settings that saving `changes` would give.
pub fn drafted(engine: &Engine, changes: &Flat, language: Language) -> Answer<Settings> {
    let changes =
        changes::checked(changes).map_err(|issues| Refusal::invalid(&issues, language))?;
    Ok(engine.store.chosen().overridden(&changes))
}

pub fn check(call: Call, Draft { changes }: Draft) -> Answer<()> {
    drafted(call.engine, &changes, call.language).map(drop)
}

pub fn save(
    Call {
        engine, language, ..
    }: Call,
    request: SaveRequest,
) -> Answer<Saved> {
    let saved =
        engine
            .store
            .clone()
            .save(&request.revision, &request.changes, request.replace_broken);
    // Only the disk's reports change the engine's own store, so that an older one cannot undo this.
    engine.settle();
    let backup = saved.map_err(|refusal| worded(refusal, language))?;
    Ok(Saved {
        revision: engine.store.revision(),
        backup: backup.map(|path| path.display().to_string()),
    })
}

fn worded(refusal: save::Refusal, language: Language) -> Refusal {
    let (kind, en, zh) = match refusal {
        save::Refusal::Invalid(issues) => return Refusal::invalid(&issues, language),
        save::Refusal::Io(error) => {
            let lead = language.pick(
                "The settings file cannot be written: ",
                "无法写入设置文件：",
            );
            let cause = Cause::from(error);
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
        save::Refusal::TooLarge => (
            RefusalKind::Failed,
            "The settings would be larger than 1 MiB, so nothing was saved.",
            "设置将超过 1 MiB，本次没有保存。",
        ),
    };
    Refusal::new(kind, language.pick(en, zh))
}

/// A `settings.json` that gives the page's settings, here or on a fresh install.
pub fn export(
    Call {
        engine, language, ..
    }: Call,
    Draft { changes }: Draft,
) -> Answer<String> {
    let mut values = drafted(engine, &changes, language)?.values();
    let defaults = [Settings::default().values(), engine.store.base().values()];
    values.retain(|key, value| defaults.iter().any(|layer| layer.get(key) != Some(value)));
    Ok(document::fresh(&values))
}
