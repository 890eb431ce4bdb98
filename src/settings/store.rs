//! The settings in force: `settings.json` wins over the static config, and that over the defaults.
//!
//! One rule covers every flaw in the file. The last good copy is written only from a file with no
//! flaw, and while there is one, each key that is wrong or missing keeps its last good value.

use std::io;
use std::path::{Path, PathBuf};

use super::changes::{self, Changes, Flat};
use super::config::Config;
use super::issue::Issue;
use super::last_good::LastGood;
use super::parsed::ParsedSettings;
use super::{Settings, schema, syntax};
use crate::files::{self, Cause};

/// What `settings.json` held when it was last looked at.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Contents {
    Absent,
    Text(String),
    Unreadable(Cause),
}

/// Where the settings over the static config come from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Origin {
    #[default]
    File,
    /// The file cannot be parsed.
    LastGood,
    /// The file cannot be parsed, and there are no last good settings.
    Nowhere,
}

/// What comes of the file's contents.
#[derive(Clone, Default)]
pub(super) struct FileLayer {
    pub origin: Origin,
    pub parsed: ParsedSettings,
    /// What is in force over the static config.
    pub overrides: Flat,
}

#[derive(Clone)]
pub struct Store {
    pub(super) config: Config,
    path: Option<PathBuf>,
    last_good: Option<LastGood>,
    /// `None` before the first look.
    contents: Option<Contents>,
    pub(super) file: FileLayer,
    current: Settings,
}

impl Store {
    pub fn new(config: impl Into<Config>, home: &Path) -> Self {
        let config = config.into();
        let path = files::resolve(&config.settings.settings_file, home);
        Self {
            last_good: path.as_deref().map(LastGood::beside),
            path,
            contents: None,
            file: FileLayer::default(),
            current: config.settings.clone(),
            config,
        }
    }

    pub fn current(&self) -> &Settings {
        &self.current
    }

    /// The static config, with the default for each key that it leaves out.
    pub fn base(&self) -> &Settings {
        &self.config.settings
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn origin(&self) -> Origin {
        self.file.origin
    }

    /// What is wrong with the file.
    pub fn issues(&self) -> &[Issue] {
        &self.file.parsed.issues
    }

    /// Whether the file or the static config sets any key of the judge, even to its default.
    pub fn has_judge_key(&self) -> bool {
        [&self.config.parsed.values, &self.file.overrides]
            .into_iter()
            .any(changes::has_judge_key)
    }

    pub(super) fn contents(&self) -> &Contents {
        self.contents.as_ref().unwrap_or(&Contents::Absent)
    }

    /// As `read`, and keeps the last good copy up to date.
    pub fn refresh(&mut self) -> bool {
        let has_changed = self.read();
        let is_there = *self.contents() != Contents::Absent;
        if has_changed
            && self.issues().is_empty()
            && let Some(last_good) = &mut self.last_good
        {
            last_good.set(is_there.then(|| self.file.overrides.clone()));
        }
        has_changed
    }

    /// Takes in the file as it is now, and writes nothing. True if it has changed.
    ///
    /// Contents are compared, since two quick saves can share a size and a modification time.
    pub fn read(&mut self) -> bool {
        let looks_whole = |contents: &Contents| matches!(contents, Contents::Text(text) if syntax::parse(text).is_ok());
        let contents = files::when_written(self.contents.as_ref(), || self.on_disk(), looks_whole);
        if self.contents.as_ref() == Some(&contents) {
            return false;
        }
        self.apply(self.layer_of(&contents));
        self.contents = Some(contents);
        true
    }

    /// What is in force until the file has answered. Reads only the last good copy.
    pub fn before_an_answer(&self) -> Self {
        let mut store = self.clone();
        if self.path.is_some() {
            store.apply(self.layer_of(&Contents::Unreadable(Cause::no_answer())));
        }
        store
    }

    /// As `before_an_answer`, and waits for no disk.
    pub fn before_any_answer(&self) -> Self {
        let without_copy = Self {
            last_good: None,
            ..self.clone()
        };
        without_copy.before_an_answer()
    }

    fn apply(&mut self, file: FileLayer) {
        self.current = self.base().overridden(&file.overrides);
        self.file = file;
    }

    fn on_disk(&self) -> Contents {
        match self.path().map(files::read_text) {
            None => Contents::Absent,
            Some(Ok(text)) => Contents::Text(text),
            Some(Err(error)) if error.kind() == io::ErrorKind::NotFound => self
                .path()
                .and_then(files::dangling_link)
                .map_or(Contents::Absent, Contents::Unreadable),
            Some(Err(error)) => Contents::Unreadable(error.into()),
        }
    }

    pub(super) fn layer_of(&self, contents: &Contents) -> FileLayer {
        let parsed = match contents {
            Contents::Absent => Ok(ParsedSettings::default()),
            Contents::Text(text) => {
                ParsedSettings::of_file(text).map(|parsed| parsed.without_paths(self.base()))
            }
            Contents::Unreadable(cause) => Err(Issue::unreadable(cause.clone())),
        };
        let is_flawless = parsed.as_ref().is_ok_and(|parsed| parsed.issues.is_empty());
        let copy = self.last_good.as_ref().filter(|_| !is_flawless);
        let last_good = copy.and_then(LastGood::get);
        let (origin, parsed) = match (parsed, &last_good) {
            (Ok(parsed), _) => (Origin::File, parsed),
            (Err(issue), None) => (Origin::Nowhere, ParsedSettings::unreadable(issue)),
            (Err(issue), Some(_)) => (
                Origin::LastGood,
                ParsedSettings {
                    issues: vec![issue],
                    ..ParsedSettings::default()
                },
            ),
        };
        let mut overrides = parsed.over(last_good.unwrap_or_default());
        overrides.retain(|key, _| !schema::is_path(key));
        FileLayer {
            origin,
            parsed,
            overrides,
        }
    }

    /// What is to be in force over the static config after a form's `changes`. A change back to the
    /// config's value takes the key out, and a key that does not change stays as it is stated.
    pub fn overrides_after(&self, changes: &Changes) -> Result<Flat, Vec<Issue>> {
        let (changes, opts_in) = changes::checked(changes)?;
        let (base, before) = (self.base().values(), self.current.values());
        let after = self.current.overridden(&changes).values();
        let mut overrides = self.file.overrides.clone();
        for (key, value) in changes {
            if after[&key] == before[&key] {
                continue;
            } else if after[&key] == base[&key] {
                overrides.shift_remove(&key);
            } else {
                overrides.insert(key, value);
            }
        }
        if opts_in && !changes::has_judge_key(&overrides) {
            overrides.insert("judge.enabled".into(), after["judge.enabled"].clone());
        }
        Ok(overrides)
    }

    /// Every key that the static config or the file states after `changes`, but for the paths.
    pub fn stated_after(&self, changes: &Changes) -> Result<Flat, Vec<Issue>> {
        let mut stated = self.config.parsed.over(Flat::new());
        stated.extend(self.overrides_after(changes)?);
        stated.retain(|key, _| !schema::is_path(key));
        Ok(stated)
    }
}
