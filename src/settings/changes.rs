//! Settings as a form holds them: a flat list of dotted keys, such as `judge.maxReworks`.

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::Settings;
use super::issue::{Flaw, Issue};
use super::parsed::ParsedSettings;
use super::schema;

/// Values by dotted key.
pub type Flat = Map<String, Value>;

/// Any key of the judge that the user states has it judge headless runs too. A form holds only
/// what differs, so it asks for that by this name, which is no setting.
pub const HEADLESS_OPT_IN: &str = "judge.headless";

/// In sections, as a file holds them.
pub(super) fn nest(flat: Flat) -> Map<String, Value> {
    let mut tree = Map::new();
    for (key, value) in flat {
        match schema::split(&key) {
            ("", _) => drop(tree.insert(key, value)),
            (section, name) => tree.entry(section).or_insert(Value::Null)[name] = value,
        }
    }
    tree
}

pub fn has_judge_key(values: &Flat) -> bool {
    values.keys().any(|key| schema::split(key).0 == "judge")
}

/// What a form has changed, as JSON text. It can be large, so it is parsed only where it is used.
pub type Changes = Box<RawValue>;

/// A form's `changes` as they are stored, and whether they hold [`HEADLESS_OPT_IN`]. None may be
/// wrong, or be a file path.
pub(super) fn checked(changes: &Changes) -> Result<(Flat, bool), Vec<Issue>> {
    let mut changes: Flat =
        serde_json::from_str(changes.get()).map_err(|_| vec![Issue::of_file(Flaw::NotAnObject)])?;
    let opts_in = changes.shift_remove(HEADLESS_OPT_IN) == Some(true.into());
    let values = ParsedSettings::of_map(&changes).faultless()?;
    match values.keys().find(|key| schema::is_path(key)) {
        Some(key) => Err(vec![Issue::new(key, Flaw::StaticOnly)]),
        None => Ok((values, opts_in)),
    }
}

impl Settings {
    pub(super) fn flat(&self) -> Flat {
        let tree = serde_json::to_value(self).unwrap_or_default();
        let value = |key: &str| key.split('.').fold(&tree, |tree, name| &tree[name]).clone();
        schema::keys()
            .map(|(key, _)| (key.clone(), value(&key)))
            .collect()
    }

    /// Every setting but the file paths.
    pub fn values(&self) -> Flat {
        let mut values = self.flat();
        values.retain(|key, _| !schema::is_path(key));
        values
    }

    /// These settings, with `overrides` in place of their own values. Those come from a [`ParsedSettings`].
    pub fn overridden(&self, overrides: &Flat) -> Self {
        let mut values = self.flat();
        values.extend(overrides.clone());
        serde_json::from_value(nest(values).into())
            .expect("parsed settings hold only values that fit")
    }
}
