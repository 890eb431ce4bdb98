//! The last good settings, in a copy beside `settings.json`, for every process and after a restart.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::changes::Flat;
use super::document;
use super::reading::Reading;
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
        let copied = text.and_then(|text| Reading::of_file(&text).ok());
        copied
            .map(|reading| reading.values)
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

    /// Marks the copy as that of the file that is there now, or removes it if it is not.
    pub fn confirm(&self) {
        let mark = |copy: File| copy.set_modified(SystemTime::now());
        // Where this fails, the next start doubts the copy again.
        let _ = if self.is_copy_stale {
            fs::remove_file(&self.copy)
        } else {
            File::options().write(true).open(&self.copy).and_then(mark)
        };
    }

    /// Leaves the copy out if its file was deleted while no dsh ran, and `file` with its `text` is a
    /// new one. Many editors save by making a new file too, but theirs still names some old key.
    pub fn disown_if_replaced(&mut self, file: &Path, text: &str) {
        let created = fs::metadata(file).and_then(|file| file.created());
        let confirmed = fs::metadata(&self.copy).and_then(|copy| copy.modified());
        if matches!((created, confirmed), (Ok(created), Ok(confirmed)) if created > confirmed) {
            let old = self.get().unwrap_or_default();
            let mut names = old.keys().flat_map(|key| key.split('.'));
            self.is_copy_stale = !names.any(|name| text.contains(name));
        }
    }

    fn write(&self, text: &str) -> io::Result<()> {
        if files::read_text(&self.copy).is_ok_and(|old| old == text) {
            return Ok(());
        }
        Replacement::prepare(&self.copy, text)?.commit()
    }
}
