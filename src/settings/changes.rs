//! Settings as a form holds them: a flat list of dotted keys, such as `judge.maxReworks`.

use serde_json::{Map, Value};

use super::Settings;
use super::issue::{Issue, Problem};
use super::layers::Overrides;
use super::schema::{self, Rule};

/// Values by dotted key.
pub type Flat = Map<String, Value>;

/// Every setting's dotted key and rule. Sections do not nest.
pub fn keys() -> impl Iterator<Item = (String, Rule)> {
    Settings::FIELDS.iter().flat_map(|outer| match outer.rule {
        Rule::Section { fields } => fields
            .iter()
            .map(|field| (schema::join(outer.key, field.key), field.rule))
            .collect(),
        rule => vec![(outer.key.to_owned(), rule)],
    })
}

pub fn is_path(key: &str) -> bool {
    keys().any(|(known, rule)| known == key && matches!(rule, Rule::Path { .. }))
}

/// The settings that `tree` holds, file paths included.
pub fn flatten(tree: &Overrides) -> Flat {
    let value = |key: &str| match key.split_once('.') {
        Some((section, name)) => tree.get(section)?.get(name),
        None => tree.get(key),
    };
    keys()
        .filter_map(|(key, _)| value(&key).cloned().map(|value| (key, value)))
        .collect()
}

pub fn nest(flat: Flat) -> Overrides {
    let mut tree = Overrides::new();
    for (key, value) in flat {
        let in_section = key.split_once('.').and_then(|(section, name)| {
            Some((
                tree.entry(section)
                    .or_insert_with(|| Map::new().into())
                    .as_object_mut()?,
                name,
            ))
        });
        match in_section {
            Some((section, name)) => section.insert(name.into(), value),
            None => tree.insert(key, value),
        };
    }
    tree
}

impl Settings {
    /// Every setting but the file paths.
    pub fn values(&self) -> Flat {
        let tree = serde_json::to_value(self).unwrap_or_default();
        let mut values = tree.as_object().map(flatten).unwrap_or_default();
        values.retain(|key, _| !is_path(key));
        values
    }

    /// `overrides` after `changes`. A change back to this layer's own value drops the override.
    pub fn changed(&self, overrides: &Overrides, changes: &Flat) -> Result<Overrides, Vec<Issue>> {
        let own = self.values();
        if let Some(key) = changes.keys().find(|key| !own.contains_key(*key)) {
            let allowed = Self::FIELDS.iter().map(|field| field.key).collect();
            let problem = if is_path(key) {
                Problem::StaticOnly
            } else {
                Problem::Unknown { allowed }
            };
            return Err(vec![Issue {
                key: key.clone(),
                problem,
            }]);
        }
        let mut all = flatten(overrides);
        for (key, value) in flatten(&schema::check(Self::FIELDS, &nest(changes.clone()).into())?) {
            if own.get(&key) == Some(&value) {
                all.shift_remove(&key);
            } else {
                all.insert(key, value);
            }
        }
        Ok(nest(all))
    }
}
