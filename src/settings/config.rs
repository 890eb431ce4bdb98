//! The static config: the plugin's row in `cordis.patch.yml`. No flaw in it stops the load.

use serde_json::Value;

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
    pub fn read(config: &Value) -> Self {
        let parsed = match config {
            Value::Null => ParsedSettings::default(),
            Value::Object(map) => ParsedSettings::of_map(map),
            _ => ParsedSettings::unreadable(Issue::of_file(Flaw::NotAnObject)),
        };
        Self {
            settings: Settings::default().overridden(&parsed.over(Flat::new())),
            parsed,
        }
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
impl Settings {
    /// Those of a static config that has no flaw.
    pub fn from_config(config: &Value) -> Result<Self, Vec<Issue>> {
        let Config { settings, parsed } = Config::read(config);
        parsed.faultless().map(|_| settings)
    }
}
