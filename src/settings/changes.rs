//! Settings as a form holds them: a flat list of dotted keys, such as `judge.maxReworks`.

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::Settings;
use super::issue::{Flaw, Issue};
use super::reading::Reading;
use super::schema;

/// Values by dotted key.
pub type Flat = Map<String, Value>;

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

/// What a form has changed, as JSON text. It can be large, so it is parsed only where it is used.
pub type Changes = Box<RawValue>;

/// A form's `changes` as they are stored. None may be wrong, or be a file path.
pub fn checked(changes: &Changes) -> Result<Flat, Vec<Issue>> {
    let changes =
        serde_json::from_str(changes.get()).map_err(|_| vec![Issue::of_file(Flaw::NotAnObject)])?;
    let values = Reading::of_map(&changes).faultless()?;
    match values.keys().find(|key| schema::is_path(key)) {
        Some(key) => Err(vec![Issue::new(key, Flaw::StaticOnly)]),
        None => Ok(values),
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
}
