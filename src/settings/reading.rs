//! Reading what a user wrote, key by key, so that one wrong key costs no other.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::changes::Flat;
use super::issue::{Flaw, Issue};
use super::schema::{self, Rule};
use super::syntax::{self, Entries};
use super::{Settings, plain, typo};

/// The format of `settings.json`.
pub const VERSION: u32 = 1;
/// Faults beyond this many are not named: nobody reads them, and guessing what a key means takes time.
const MAX_ISSUES: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// Every valid key.
    pub values: Flat,
    pub issues: Vec<Issue>,
    /// The settings that the user tried to set and failed, each with the value that was probably
    /// meant, or null.
    pub doubted: Flat,
}

impl Reading {
    /// Fails only if no key of the file can be trusted.
    pub fn of_file(text: &str) -> Result<Self, Issue> {
        Self::of_entries(syntax::parse(text).map_err(Issue::of_file)?)
    }

    pub fn of_entries(entries: Entries) -> Result<Self, Issue> {
        let format = Rule::Whole {
            min: VERSION,
            max: Some(VERSION),
        };
        let mut reading = Self::default();
        for (key, value) in &entries {
            if key != "version" {
                reading.take(key, value);
            } else if plain::read(format, value).is_none() {
                return Err(Issue::new(key, Flaw::version(value)));
            }
        }
        Ok(reading)
    }

    /// Of nested sections, or of dotted keys.
    pub fn of_map(map: &Map<String, Value>) -> Self {
        let mut reading = Self::default();
        reading.take_all("", map);
        reading
    }

    pub fn sets_a_key_of(&self, section: &str) -> bool {
        self.values
            .keys()
            .any(|key| schema::split(key).0 == section)
    }

    /// The values, if nothing at all is wrong.
    pub fn faultless(self) -> Result<Flat, Vec<Issue>> {
        if self.issues.is_empty() {
            Ok(self.values)
        } else {
            Err(self.issues)
        }
    }

    /// Leaves out the file paths, which only the static config sets, and names those that differ from `base`.
    pub fn without_paths(mut self, base: &Settings) -> Self {
        for (key, path) in base.flat().iter().filter(|(key, _)| schema::is_path(key)) {
            if self
                .values
                .shift_remove(key)
                .is_some_and(|given| given != *path)
            {
                self.note(Issue::new(key, Flaw::StaticOnly));
            }
        }
        self
    }

    fn take_all(&mut self, section: &str, map: &Map<String, Value>) {
        for (name, value) in map {
            self.take(&schema::join(section, name), value);
        }
    }

    fn take(&mut self, key: &str, value: &Value) {
        match (schema::rule_of(key), value) {
            (None, _) => self.take_unknown(key, value),
            // YAML reads a heading with nothing under it as null.
            (Some(Rule::Section { .. } | Rule::Criteria), Value::Null) => {}
            (Some(Rule::Section { .. }), Value::Object(inner)) => self.take_all(key, inner),
            (Some(rule @ Rule::Section { .. }), _) => match plain::section(value) {
                Some(inner) => self.take(key, &inner),
                None => {
                    self.note(Issue::invalid(key, rule, value));
                    self.doubt(&schema::join(key, "enabled"));
                }
            },
            (Some(Rule::Criteria), Value::Array(items)) => {
                let criterion = |(index, item)| self.criterion(&format!("{key}.{index}"), item);
                let criteria = items.iter().enumerate().filter_map(criterion).collect();
                self.set(key, criteria);
            }
            (Some(rule), _) => match plain::read(rule, value) {
                Some(value) => self.set(key, value),
                None => {
                    self.note(Issue::invalid(key, rule, value));
                    self.doubt(key);
                }
            },
        }
    }

    /// Of a key that is written twice, two lists are joined, and otherwise the later value counts.
    fn set(&mut self, key: &str, value: Value) {
        match (self.values.get_mut(key), value) {
            (Some(Value::Array(items)), Value::Array(mut more)) => {
                let known: HashSet<_> = items.iter().collect();
                more.retain(|item| !known.contains(item));
                items.append(&mut more);
            }
            (Some(earlier), later) if *earlier != later => {
                let conflict = Flaw::conflict(earlier, &later);
                *earlier = later;
                self.note(Issue::new(key, conflict));
                self.doubt(key);
            }
            (_, value) => drop(self.values.insert(key.into(), value)),
        }
    }

    fn note(&mut self, issue: Issue) {
        if self.issues.len() < MAX_ISSUES {
            self.issues.push(issue);
        }
    }

    fn doubt(&mut self, key: &str) {
        self.doubted.insert(key.into(), Value::Null);
    }

    /// Recurses no deeper than the parsers let a document nest.
    fn take_unknown(&mut self, key: &str, value: &Value) {
        if self.issues.len() >= MAX_ISSUES {
            return;
        }
        let meant = typo::meant(key);
        let mut guess = Self::default();
        match (&meant, value) {
            (Some(meant), _) if typo::is_negated(key) => guess.doubt(meant),
            (Some(meant), _) => guess.take(meant, value),
            // Settings inside a wrapper, such as the `config` of a row in `cordis.patch.yml`. An
            // `enabled` there belongs to whatever the unknown key is.
            (None, Value::Object(inner)) => {
                for (key, value) in inner {
                    if key != "enabled" && schema::rule_of(key).is_some() {
                        guess.take(key, value);
                    }
                }
            }
            (None, _) => {}
        }
        self.doubted
            .extend(guess.values.into_iter().chain(guess.doubted));
        let allowed = schema::neighbours(key);
        self.note(Issue::new(key, Flaw::Unknown { allowed, meant }));
    }

    /// What is valid of one criterion. It needs a text, and may be nothing but that.
    fn criterion(&mut self, key: &str, item: &Value) -> Option<Value> {
        let parts = match item {
            Value::Object(parts) => parts.clone(),
            Value::String(_) => Map::from_iter([("text".into(), item.clone())]),
            _ => {
                self.note(Issue::invalid(key, Rule::Criteria, item));
                return None;
            }
        };
        let mut valid = Map::new();
        for (name, value) in parts {
            let read = match (name.as_str(), &value) {
                ("enabled", _) => plain::read(Rule::Switch, &value)
                    .ok_or_else(|| Flaw::invalid(Rule::Switch, &value)),
                ("id" | "label" | "text", Value::String(_)) => Ok(value),
                ("id" | "label", Value::Number(number)) => Ok(number.to_string().into()),
                ("text", _) | ("id" | "label", Value::Null) => continue,
                ("id" | "label", _) => Err(Flaw::NotText),
                _ => Err(Flaw::Unknown {
                    allowed: vec!["id", "label", "enabled", "text"],
                    meant: None,
                }),
            };
            match read {
                Ok(value) => drop(valid.insert(name, value)),
                Err(flaw) => self.note(Issue::new(&schema::join(key, &name), flaw)),
            }
        }
        if valid.get("text").is_none_or(plain::is_blank) {
            self.note(Issue::new(&schema::join(key, "text"), Flaw::NotText));
            return None;
        }
        Some(valid.into())
    }
}
