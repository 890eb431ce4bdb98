//! Reading what a user wrote, key by key, so that one wrong key costs no other.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::changes::Flat;
use super::issue::{Flaw, Issue};
use super::schema::{self, Rule};
use super::syntax::{self, Entries};
use super::{Settings, criterion, plain, typo};

/// The format of `settings.json`.
pub const VERSION: u32 = 1;
/// Faults beyond this many are not named: nobody reads them, and guessing what a key means takes time.
const MAX_ISSUES: usize = 200;
/// With these off, Backstop makes no side call.
const SIDE_CALLS: [&str; 2] = ["judge.enabled", "secondOpinion"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParsedSettings {
    /// Every valid key.
    pub values: Flat,
    pub issues: Vec<Issue>,
    /// For wrong keys that have no last good value: "off" for whatever the user seems to be
    /// switching off, and the valid items of a list. No other guess is ever applied.
    pub fallbacks: Flat,
}

impl ParsedSettings {
    /// Fails only if no key of the file can be trusted.
    pub fn of_file(text: &str) -> Result<Self, Issue> {
        Self::of_entries(syntax::parse(text).map_err(Issue::of_file)?)
    }

    pub fn of_entries(entries: Entries) -> Result<Self, Issue> {
        let format = Rule::Whole {
            min: VERSION,
            max: Some(VERSION),
        };
        let mut reader = Reader::default();
        for (key, value) in &entries {
            if key != "version" {
                reader.take(key, value);
            } else if plain::read(format, value).is_none() {
                return Err(Issue::new(key, Flaw::version(value)));
            }
        }
        Ok(reader.finish())
    }

    /// Of nested sections, or of dotted keys.
    pub fn of_map(map: &Map<String, Value>) -> Self {
        let mut reader = Reader::default();
        reader.take_all("", map);
        reader.finish()
    }

    /// Of the `config` of a row in `cordis.patch.yml`. A setting beside it in the `row` is a wrong key.
    pub fn of_row(config: &Map<String, Value>, row: &Map<String, Value>) -> Self {
        let mut reader = Reader::default();
        reader.take_all("", config);
        for (key, value) in row.iter().filter(|(key, _)| schema::rule_of(key).is_some()) {
            let mut guess = Reader::default();
            guess.take(key, value);
            reader.doubt_all(&guess.finish());
            reader.note(Issue::new(key, Flaw::OutsideConfig));
        }
        reader.finish()
    }

    /// Of a text that may say anything, and so may opt out of the side calls.
    pub fn unreadable(issue: Issue) -> Self {
        Self {
            values: Flat::new(),
            issues: vec![issue],
            fallbacks: SIDE_CALLS
                .map(|key| (key.into(), false.into()))
                .into_iter()
                .collect(),
        }
    }

    /// The valid keys, and for each other key its `last_good` value, or else its fallback.
    pub fn over(&self, last_good: Flat) -> Flat {
        let layers = [self.fallbacks.clone(), last_good, self.values.clone()];
        layers.into_iter().flatten().collect()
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
            self.fallbacks.shift_remove(key);
            if let Some(given) = self.values.shift_remove(key).filter(|given| given != path) {
                self.issues
                    .push(Issue::new(key, Flaw::StaticOnly).at(key, &given));
            }
        }
        for mend in self
            .issues
            .iter_mut()
            .filter_map(|issue| issue.mend.as_mut())
        {
            mend.meant.retain(|key, _| !schema::is_path(key));
        }
        self
    }
}

#[derive(Default)]
struct Reader {
    parsed: ParsedSettings,
    /// The items of each list so far, so that joining a further list takes no longer than reading it.
    listed: HashSet<(String, Value)>,
    /// The lists that have a wrong item.
    flawed_lists: HashSet<String>,
    /// The issues so far, with those inside guesses.
    noted: usize,
}

impl Reader {
    fn finish(mut self) -> ParsedSettings {
        for key in ["judge.criteria", "judge.exceptions"] {
            let Some(Value::Array(items)) = self.parsed.values.get(key) else {
                continue;
            };
            let criteria = items.iter().filter(|item| item.is_object()).count();
            if let Some(flaw) = criterion::excess(criteria, items.iter().map(chars).sum()) {
                self.parsed.values.shift_remove(key);
                self.parsed.issues.push(Issue::new(key, flaw).at_any(key));
            }
        }
        for key in self.flawed_lists {
            if let Some(valid_items) = self.parsed.values.shift_remove(&key) {
                self.parsed.fallbacks.insert(key, valid_items);
            }
        }
        self.parsed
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
            (Some(rule @ Rule::Section { .. }), _) => match plain::section(key, value) {
                Some(inner) => self.take(key, &inner),
                None => self.take_invalid(key, rule, value),
            },
            (Some(Rule::Criteria), Value::Array(items)) => self.take_criteria(key, items),
            (Some(rule), _) => match plain::read(rule, value) {
                Some(value) => self.set(key, value),
                None => self.take_invalid(key, rule, value),
            },
        }
    }

    fn take_criteria(&mut self, key: &str, items: &[Value]) {
        let mut valid = Vec::new();
        for (index, item) in items.iter().enumerate() {
            match criterion::read(&format!("{key}.{index}"), item) {
                Ok(criterion) => valid.push(criterion),
                Err(issues) => {
                    self.flawed_lists.insert(key.into());
                    issues.into_iter().for_each(|issue| self.note(issue));
                }
            }
        }
        self.set(key, valid.into());
    }

    /// Of a key that is written twice, two lists are joined, and otherwise the later value counts.
    fn set(&mut self, key: &str, mut value: Value) {
        if let Value::Array(items) = &mut value {
            let entry = |item: &Value| (key.to_owned(), item.clone());
            items.retain(|item| !self.listed.contains(&entry(item)));
            self.listed.extend(items.iter().map(entry));
        }
        match (self.parsed.values.get_mut(key), value) {
            (Some(Value::Array(items)), Value::Array(more)) => items.extend(more),
            (Some(earlier), later) if *earlier != later => {
                let issue = Issue::new(key, Flaw::conflict(earlier, &later)).at_any(key);
                *earlier = later.clone();
                self.note(issue.meaning(Flat::from_iter([(key.into(), later)])));
            }
            (_, value) => drop(self.parsed.values.insert(key.into(), value)),
        }
    }

    fn take_invalid(&mut self, key: &str, rule: Rule, value: &Value) {
        let mut meant = Flat::new();
        let switch = match rule {
            Rule::Switch => Some(key.to_owned()),
            Rule::Section { .. } => Some(schema::join(key, "enabled")),
            _ => None,
        };
        if let Some(switch) = switch.filter(|switch| schema::rule_of(switch).is_some()) {
            let guess = typo::switch_meant(value).map(Value::from);
            self.doubt(&switch, guess.as_ref().unwrap_or(&Value::Null));
            meant.extend(guess.map(|guess| (switch, guess)));
        }
        self.note(Issue::invalid(key, rule, value).meaning(meant));
    }

    /// Recurses no deeper than `MAX_ISSUES`.
    fn take_unknown(&mut self, key: &str, value: &Value) {
        if self.noted >= MAX_ISSUES {
            return;
        }
        let meant = typo::key_meant(key, value);
        let mut guess = Self {
            noted: self.noted + 1,
            ..Self::default()
        };
        match (&meant, value) {
            // YAML gives `{ steps 30 }` no value, and that must not lift the limit.
            (Some((meant, _)), Value::Null)
                if matches!(schema::rule_of(meant), Some(Rule::Limit { .. })) => {}
            (Some((meant, value)), _) => guess.take(meant, value),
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
        self.noted = guess.noted;
        let guess = guess.finish();
        self.doubt_all(&guess);
        let allowed = schema::neighbours(key);
        let issue = Issue::unknown(key, value, allowed, meant.map(|(key, _)| key));
        self.parsed
            .issues
            .push(issue.meaning(guess.faultless().unwrap_or_default()));
    }

    fn doubt_all(&mut self, guess: &ParsedSettings) {
        for (key, value) in guess.values.iter().chain(&guess.fallbacks) {
            self.doubt(key, value);
        }
    }

    /// The user failed to set `key`, probably to `meant`, which is null if there is no telling.
    ///
    /// Side calls cost money, so they stop unless they were meant to be on. The switch for all of
    /// Backstop stops only them, since no flaw may leave a run unguarded.
    fn doubt(&mut self, key: &str, meant: &Value) {
        let fallbacks = &mut self.parsed.fallbacks;
        if key == "enabled" || SIDE_CALLS.contains(&key) {
            let stopped = SIDE_CALLS
                .into_iter()
                .filter(|switch| key == "enabled" || key == *switch);
            fallbacks.extend(
                stopped
                    .filter(|_| *meant != true)
                    .map(|switch| (switch.into(), false.into())),
            );
        } else if schema::means_off(key, meant) {
            fallbacks.insert(key.into(), meant.clone());
        }
    }

    fn note(&mut self, issue: Issue) {
        if self.noted < MAX_ISSUES {
            self.noted += 1;
            self.parsed.issues.push(issue);
        }
    }
}

/// Of an exception, or of all the parts of a criterion.
fn chars(item: &Value) -> usize {
    match item {
        Value::Object(parts) => parts.values().map(chars).sum(),
        text => text.as_str().map_or(0, |text| text.chars().count()),
    }
}
