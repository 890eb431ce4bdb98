//! The endpoints that show, check, save and export the settings.

use serde::Deserialize;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::{Answer, Refusal};
use crate::guards::judge::criteria::{self, Rubric};
use crate::language::Language;
use crate::runtime::engine::Engine;
use crate::settings::changes::{self, Flat};
use crate::settings::{Settings, document, save};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ViewRequest {
    cursor: Option<String>,
}

/// What the user has changed on the page and not yet saved.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Draft {
    changes: Flat,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct SaveRequest {
    revision: String,
    changes: Flat,
    #[serde(default)]
    replace_broken: bool,
}

/// Gives `data` only if it has changed since `cursor`.
pub fn view(engine: &Engine, ViewRequest { cursor }: ViewRequest, language: Language) -> Answer {
    let data = describe(engine, language);
    let stamp = xxh3_64(data.to_string().as_bytes()).to_string();
    let data = (cursor.as_ref() != Some(&stamp)).then_some(data);
    Ok(json!({ "cursor": stamp, "partial": false, "data": data }))
}

fn describe(engine: &Engine, language: Language) -> Value {
    let criteria_file = engine.read_criteria_file(language);
    let (file_criteria, criteria_fault) = match &criteria_file {
        Some(Ok(text)) => (
            Some(Rubric::choose(&[], Some(text), &[], language).criteria),
            None,
        ),
        Some(Err(fault)) if engine.settings().judge.uses_criteria_file() => {
            (None, Some(fault.clone()))
        }
        _ => (None, None),
    };
    let faults: Vec<_> = criteria_fault
        .into_iter()
        .chain(engine.audit_fault(language))
        .collect();
    let store = &engine.store;
    let issues: Vec<_> = store
        .issues()
        .iter()
        .map(|issue| issue.describe(language))
        .collect();
    json!({
        "fields": Settings::FIELDS,
        "defaults": store.base().values(),
        "values": store.current().values(),
        "revision": store.revision(),
        "file": store.path().map(|path| path.display().to_string()),
        "fileIssues": issues,
        "faults": faults,
        "builtInCriteria": criteria::built_in(language),
        "builtInExceptions": criteria::built_in_exceptions(language),
        "hasCriteriaFile": criteria_file.is_some(),
        "fileCriteria": file_criteria,
    })
}

/// The settings that saving `changes` would give.
pub fn drafted(engine: &Engine, changes: &Flat, language: Language) -> Result<Settings, Refusal> {
    let base = engine.store.base();
    base.changed(engine.store.overrides(), changes)
        .and_then(|overrides| base.overridden(&overrides))
        .map_err(|issues| Refusal::invalid(&issues, language))
}

pub fn check(engine: &Engine, Draft { changes }: Draft, language: Language) -> Answer {
    drafted(engine, &changes, language).map(|_| Value::Null)
}

pub fn save(engine: &mut Engine, request: SaveRequest, language: Language) -> Answer {
    let saved = engine
        .store
        .save(&request.revision, &request.changes, request.replace_broken);
    let backup = saved.map_err(|refusal| worded(refusal, language))?;
    Ok(
        json!({ "revision": engine.store.revision(), "backup": backup.map(|path| path.display().to_string()) }),
    )
}

fn worded(refusal: save::Refusal, language: Language) -> Refusal {
    let (kind, en, zh) = match refusal {
        save::Refusal::Invalid(issues) => return Refusal::invalid(&issues, language),
        save::Refusal::Io(error) => {
            let lead = language.pick(
                "The settings file cannot be written: ",
                "无法写入设置文件：",
            );
            return Refusal::new("failed", format!("{lead}{error}"));
        }
        save::Refusal::Conflict => (
            "conflict",
            "The settings were changed elsewhere, so nothing was saved.",
            "设置已在别处被修改，本次没有保存。",
        ),
        save::Refusal::Broken => (
            "broken",
            "The settings file has an error, so nothing was saved. Mend it, or replace it from the banner.",
            "设置文件有误，本次没有保存。请先修好它，或在上方的提示中替换它。",
        ),
        save::Refusal::Busy => (
            "failed",
            "Another dsh is saving the settings. Try again.",
            "另一个 dsh 正在保存设置，请重试。",
        ),
        save::Refusal::NoFile => (
            "failed",
            "Nothing can be saved while settingsFile is '' in cordis.patch.yml.",
            "cordis.patch.yml 中的 settingsFile 为 ''，无法保存设置。",
        ),
        save::Refusal::TooLarge => (
            "failed",
            "The settings would be larger than 1 MiB, so nothing was saved.",
            "设置将超过 1 MiB，本次没有保存。",
        ),
    };
    Refusal::new(kind, language.pick(en, zh))
}

/// A `settings.json` that gives the page's settings, here or on a fresh install.
pub fn export(engine: &Engine, Draft { changes }: Draft, language: Language) -> Answer {
    let mut values = drafted(engine, &changes, language)?.values();
    let defaults = [Settings::default().values(), engine.store.base().values()];
    values.retain(|key, value| defaults.iter().any(|layer| layer.get(key) != Some(value)));
    Ok(document::fresh(&changes::nest(values)).into())
}
