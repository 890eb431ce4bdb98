//! The settings in force: the static config, under the last good `settings.json`.

use std::io;
use std::path::{Path, PathBuf};

use super::Settings;
use super::issue::Issue;
use super::layers::{self, Overrides};
use crate::runtime::files;

/// What `settings.json` held when it was last looked at.
#[derive(Clone, Debug, PartialEq)]
pub enum Contents {
    Absent,
    Text(String),
    Unreadable(String),
}

pub struct Store {
    base: Settings,
    path: Option<PathBuf>,
    contents: Contents,
    /// From the last good contents.
    overrides: Overrides,
    current: Settings,
    issues: Vec<Issue>,
}

impl Store {
    pub fn new(base: Settings, home: &Path) -> Self {
        Self {
            path: files::resolve(&base.settings_file, home),
            contents: Contents::Absent,
            overrides: Overrides::new(),
            current: base.clone(),
            issues: Vec::new(),
            base,
        }
    }

    pub fn current(&self) -> &Settings {
        &self.current
    }

    /// The defaults under the static config.
    pub fn base(&self) -> &Settings {
        &self.base
    }

    pub fn overrides(&self) -> &Overrides {
        &self.overrides
    }

    pub(super) fn contents(&self) -> &Contents {
        &self.contents
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Why the file is being ignored; empty while it is good.
    pub fn issues(&self) -> &[Issue] {
        &self.issues
    }

    /// Takes in the file as it is now. True if it has just broken, or broken in a new way.
    ///
    /// Contents are compared, since two quick saves can share a size and a modification time.
    pub fn refresh(&mut self) -> bool {
        let contents = match self.path().map(files::read_text) {
            None => Contents::Absent,
            Some(Ok(text)) => Contents::Text(text),
            Some(Err(error)) if error.kind() == io::ErrorKind::NotFound => Contents::Absent,
            Some(Err(error)) => Contents::Unreadable(error.to_string()),
        };
        if contents == self.contents {
            return false;
        }
        self.contents = contents;
        let issues = self.apply().err().unwrap_or_default();
        let is_news = !issues.is_empty() && issues != self.issues;
        self.issues = issues;
        is_news
    }

    fn apply(&mut self) -> Result<(), Vec<Issue>> {
        let overrides = match &self.contents {
            Contents::Absent => Overrides::new(),
            Contents::Text(text) => layers::overrides_of(layers::parse_document(text)?)?,
            Contents::Unreadable(cause) => return Err(layers::unreadable(cause)),
        };
        self.current = self.base.overridden(&overrides)?;
        self.overrides = overrides;
        Ok(())
    }
}
