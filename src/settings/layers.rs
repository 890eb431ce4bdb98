//! Three layers: `settings.json` wins over the static config, and that wins over the defaults.

use serde_json::Value;

use super::Settings;
use super::changes::{self, Flat};
use super::issue::{Flaw, Issue};
use super::reading::Reading;

impl Settings {
    /// The plugin's row in `cordis.patch.yml`, with the default for each key that it leaves out.
    pub fn from_config(config: &Value) -> Result<Self, Vec<Issue>> {
        match config {
            Value::Null => Ok(Self::default()),
            Value::Object(map) => {
                Ok(Self::default().overridden(&Reading::of_map(map).faultless()?))
            }
            _ => Err(vec![Issue::of_file(Flaw::NotAnObject)]),
        }
    }

    /// These settings, with `overrides` in place of their own values. Those come from a [`Reading`].
    pub fn overridden(&self, overrides: &Flat) -> Self {
        let mut values = self.flat();
        values.extend(overrides.clone());
        serde_json::from_value(changes::nest(values).into())
            .expect("a reading holds only values that fit")
    }
}
