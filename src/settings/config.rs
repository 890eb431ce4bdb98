//! The static config: the plugin's row in `cordis.patch.yml`. No flaw in it stops the load.

use serde_json::Value;

use super::Settings;
use super::changes::Flat;
use super::issue::{Flaw, Issue};
use super::reading::Reading;

#[derive(Clone, Debug, Default)]
pub struct Config {
    /// With the default for each key that it leaves out.
    pub settings: Settings,
    pub reading: Reading,
}

impl Config {
    pub fn read(config: &Value) -> Self {
        let reading = match config {
            Value::Null => Reading::default(),
            Value::Object(map) => Reading::of_map(map),
            _ => Reading::unreadable(Issue::of_file(Flaw::NotAnObject)),
        };
        Self {
            settings: Settings::default().overridden(&reading.over(Flat::new())),
            reading,
        }
    }
}

impl From<Settings> for Config {
    fn from(settings: Settings) -> Self {
        Self {
            settings,
            reading: Reading::default(),
        }
    }
}

#[cfg(test)]
impl Settings {
    /// Those of a static config that has no flaw.
    pub fn from_config(config: &Value) -> Result<Self, Vec<Issue>> {
        let Config { settings, reading } = Config::read(config);
        reading.faultless().map(|_| settings)
    }
}
