//! The static config: the plugin's row in `cordis.patch.yml`. No flaw in it stops the load.

use serde_json::{Map, Value};

use super::Settings;
use super::changes::Flat;
use super::issue::{Flaw, Issue};
use super::parsed::ParsedSettings;

#[derive(Clone, Debug, Default)]
pub struct Config {
    /// With the default for each key that it leaves out.
    pub settings: Settings,
    pub parsed: ParsedSettings,
}

impl Config {
    /// `row` is the whole row, in which a setting may have slipped out of `config`.
    pub fn of_row(config: &Value, row: &Map<String, Value>) -> Self {
        let parsed = match parted(config) {
            Value::Null => ParsedSettings::of_row(&Map::new(), row),
            Value::Object(config) => ParsedSettings::of_row(&config, row),
            _ => ParsedSettings::unreadable(Issue::of_file(Flaw::NotAnObject)),
        };
        Self {
            settings: Settings::default().overridden(&parsed.over(Flat::new())),
            parsed,
        }
    }
}

/// YAML reads `{ steps:300 }`, with no space or a full-width colon, as one key with no value.
fn parted(value: &Value) -> Value {
    let entry = |(key, value): (&String, &Value)| match key.split_once([':', '：']) {
        Some((key, text)) if value.is_null() => (key.trim().to_owned(), text.trim().into()),
        _ => (key.clone(), parted(value)),
    };
    match value {
        Value::Object(entries) => entries.iter().map(entry).collect(),
        Value::Array(items) => items.iter().map(parted).collect(),
        plain => plain.clone(),
    }
}

impl From<Settings> for Config {
    fn from(settings: Settings) -> Self {
        Self {
            settings,
            parsed: ParsedSettings::default(),
        }
    }
}

#[cfg(test)]
impl Config {
    pub fn read(config: &Value) -> Self {
        Self::of_row(config, &Map::new())
    }
}

#[cfg(test)]
impl Settings {
    /// Those of a static config that has no flaw.
    pub fn from_config(config: &Value) -> Result<Self, Vec<Issue>> {
        let Config { settings, parsed } = Config::read(config);
        parsed.faultless().map(|_| settings)
    }
}
