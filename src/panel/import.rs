//! Reading a settings file of ours, or of dsh-quality-guard, into the page's form. Nothing is saved.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::{Answer, Call, Later, Refusal, RefusalKind};
use crate::files;
use crate::language::Language;
use crate::settings::changes::{self, Flat};
use crate::settings::issue::Issue;
use crate::settings::parsed::ParsedSettings;
use crate::settings::{Settings, quality_guard, syntax};

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct ImportRequest {
    /// The file's bytes, so that it reads the same here as on disk.
    base64: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    #[cfg_attr(test, ts(type = "Values"))]
    values: Flat,
    /// Each key that is left out, with the reason.
    skipped: Vec<String>,
    from_quality_guard: bool,
    /// The file states a key of the judge, which has it judge headless runs too.
    judges_headless: bool,
}

pub fn import(call: Call, ImportRequest { base64 }: ImportRequest) -> Answer<Later<Imported>> {
    Ok(call.later(|store, language| {
        let bytes = BASE64_STANDARD
            .decode(base64)
            .map_err(|error| Refusal::new(RefusalKind::Request, error))?;
        imported(&bytes, store.base(), language)
    }))
}

fn imported(bytes: &[u8], base: &Settings, language: Language) -> Answer<Imported> {
    let refuse = |issues: &[Issue]| Refusal::invalid(issues, language);
    let (parsed, from_quality_guard) = read(bytes, base).map_err(|issue| refuse(&[issue]))?;
    let stated = parsed.over(Flat::new());
    if stated.is_empty() && !parsed.issues.is_empty() {
        return Err(refuse(&parsed.issues));
    }
    // A flawless file of ours says everything: what it does not mention is at its default.
    let says_everything = !from_quality_guard && parsed.issues.is_empty();
    let mut values = base.overridden(&stated).values();
    values.retain(|key, _| says_everything || stated.contains_key(key));
    Ok(Imported {
        values,
        skipped: parsed
            .issues
            .iter()
            .map(|issue| issue.describe(language))
            .collect(),
        from_quality_guard,
        judges_headless: changes::has_judge_key(&parsed.values),
    })
}

/// With whether the file is dsh-quality-guard's.
fn read(bytes: &[u8], base: &Settings) -> Result<(ParsedSettings, bool), Issue> {
    let text = files::decode(bytes).map_err(Issue::unreadable)?;
    let entries = syntax::parse(&text).map_err(Issue::of_file)?;
    Ok(if quality_guard::wrote(&entries) {
        (quality_guard::read(entries), true)
    } else {
        (
            ParsedSettings::of_entries(entries)?.without_paths(base),
            false,
        )
    })
}
