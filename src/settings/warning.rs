//! Telling the user what is wrong with their settings, and what is in force meanwhile.

use serde::Serialize;

use super::changes::Flat;
use super::issue::Issue;
use super::parsed::ParsedSettings;
use super::store::{Origin, Store};
use super::{Settings, schema};
use crate::language::Language;

/// What is wrong in one place.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Flaws {
    pub issues: Vec<String>,
    /// What is in force meanwhile, as a phrase.
    pub consequence: String,
}

impl Flaws {
    fn new(issues: &[Issue], consequence: String, language: Language) -> Self {
        Self {
            issues: issues
                .iter()
                .map(|issue| issue.describe(language))
                .collect(),
            consequence,
        }
    }

    fn line(self, place: &str, language: Language) -> Option<String> {
        let (consequence, issues) = (self.consequence, self.issues.join("; "));
        (!issues.is_empty()).then(|| {
            language.pick(
                format!("{consequence}, because of {place}: {issues}"),
                format!("{place} 有误，{consequence}：{issues}"),
            )
        })
    }
}

impl Store {
    pub fn file_flaws(&self, language: Language) -> Flaws {
        let consequence = match self.origin() {
            Origin::File => self.consequence(&self.file.parsed, &self.file.overrides, language),
            Origin::LastGood => language.pick("keeping the last good settings", "继续沿用上一次有效的设置").into(),
            Origin::Nowhere => language.pick(
                "applying none of the file, and making no side call (no judge, no second opinion) until it is mended",
                "其中的设置均未生效；修好之前不会额外调用模型（不评审，也不征求第二意见）",
            ).into(),
        };
        Flaws::new(self.issues(), consequence, language)
    }

    pub fn config_flaws(&self, language: Language) -> Flaws {
        let parsed = &self.config.parsed;
        let consequence = self.consequence(parsed, &Flat::new(), language);
        Flaws::new(&parsed.issues, consequence, language)
    }

    /// One line on the file, if anything is wrong with it.
    pub fn warning(&self, language: Language) -> Option<String> {
        let path = self.path()?.display().to_string();
        self.file_flaws(language).line(&path, language)
    }

    /// One line on the static config, if anything is wrong with it.
    pub fn config_warning(&self, language: Language) -> Option<String> {
        let place = language.pick(
            "an error in the row backstop of cordis.patch.yml",
            "cordis.patch.yml 中 backstop 的配置",
        );
        self.config_flaws(language).line(place, language)
    }

    /// Of `parsed`, from which the keys of `overrides` came into force.
    fn consequence(&self, parsed: &ParsedSettings, overrides: &Flat, language: Language) -> String {
        let (current, defaults) = (self.current().flat(), Settings::default().flat());
        let is_stated = |key: &String| parsed.values.contains_key(key);
        let held = parsed.fallbacks.iter().filter(|(key, value)| {
            let is_in_force = !is_stated(key) && current[*key] == **value;
            is_in_force && defaults[*key] != **value && schema::means_off(key, value)
        });
        let name = |key: &String| match key.strip_suffix(".dryRun") {
            Some(guard) => language.pick(
                format!("the {guard}'s interventions"),
                format!("{guard} 的干预"),
            ),
            None => key.clone(),
        };
        let held = Vec::from_iter(held.map(|(key, _)| name(key))).join(", ");
        let kept = overrides
            .iter()
            .filter(|(key, value)| !is_stated(key) && parsed.fallbacks.get(*key) != Some(value));
        let kept = Vec::from_iter(kept.map(|(key, _)| key.as_str())).join(", ");

        let mut phrase =
            String::from(language.pick("applying every valid key", "其余有效的设置项照常生效"));
        if !kept.is_empty() {
            phrase += &language.pick(
                format!(", keeping the earlier value of {kept}"),
                format!("；{kept} 沿用之前的值"),
            );
        }
        if !held.is_empty() {
            phrase += &language.pick(
                format!(", and holding {held} off until the file is mended"),
                format!("；你可能是想关闭 {held}，因此修好之前保持关闭"),
            );
        }
        phrase
    }
}
