//! The last good settings, in a copy beside `settings.json`, for every process and after a restart.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::changes::Flat;
use super::document;
use super::parsed::ParsedSettings;
use crate::files;
use crate::files::replacement::Replacement;

#[derive(Clone)]
pub struct LastGood {
    copy: PathBuf,
    /// What this process saw last, for when the copy cannot be used.
    seen: Option<Flat>,
    is_copy_stale: bool,
}

impl LastGood {
    pub fn beside(settings_file: &Path) -> Self {
        Self {
            copy: files::with_suffix(settings_file, "last-good"),
            seen: None,
            is_copy_stale: false,
        }
    }

    /// The copy comes first, since another process may have seen a later file than this one did.
    pub fn get(&self) -> Option<Flat> {
        let text = files::read_text(&self.copy)
            .ok()
            .filter(|_| !self.is_copy_stale);
        let copied = text.and_then(|text| ParsedSettings::of_file(&text).ok());
        copied
            .map(|parsed| parsed.values)
            .or_else(|| self.seen.clone())
    }

    /// `None` forgets them, for a user who has deleted the file.
    pub fn set(&mut self, overrides: Option<Flat>) {
        let stored = match &overrides {
            Some(overrides) => self.write(&document::fresh(overrides)),
            None => fs::remove_file(&self.copy),
        };
        self.is_copy_stale = stored.is_err_and(|error| error.kind() != io::ErrorKind::NotFound);
        self.seen = overrides;
    }

    fn write(&self, text: &str) -> io::Result<()> {
        if files::read_text(&self.copy).is_ok_and(|old| old == text) {
            return Ok(());
        }
        Replacement::prepare(&self.copy, text)?.commit()
    }
}
