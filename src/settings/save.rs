//! Saving `settings.json`: atomically, and never over something that the saver has not seen.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};
use xxhash_rust::xxh3::xxh3_64;

use super::changes::Flat;
use super::document;
use super::issue::Issue;
use super::store::{Contents, Store};
use crate::runtime::files;

#[derive(Debug)]
pub enum Refusal {
    Invalid(Vec<Issue>),
    /// The file is no longer the revision that the changes were made to.
    Conflict,
    /// The file is broken, and the user has not asked to replace it.
    Broken,
    /// Another process is saving right now.
    Busy,
    /// `settingsFile` is `''`.
    NoFile,
    TooLarge,
    Io(io::Error),
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl Store {
    /// Names the file's contents, in every process alike.
    pub fn revision(&self) -> String {
        match self.contents() {
            Contents::Absent => "absent".into(),
            Contents::Text(text) | Contents::Unreadable(text) => {
                xxh3_64(text.as_bytes()).to_string()
            }
        }
    }

    /// Applies `changes` to the file at `revision`. If that loses anything that the user typed, a
    /// comment or a broken file, the old file is copied first, and this returns where to.
    pub fn save(
        &mut self,
        revision: &str,
        changes: &Flat,
        replace_broken: bool,
    ) -> Result<Option<PathBuf>, Refusal> {
        let path = self.path().ok_or(Refusal::NoFile)?;
        // A rename would replace a link, not the file that it points to.
        let path = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folder = path.parent().ok_or(Refusal::NoFile)?;
        fs::create_dir_all(folder)?;
        let _lock = lock(&path)?;

        self.expect(revision)?;
        let is_broken = !self.issues().is_empty();
        if is_broken && !replace_broken {
            return Err(Refusal::Broken);
        }
        let overrides = self
            .base()
            .changed(self.overrides(), changes)
            .map_err(Refusal::Invalid)?;
        let old = match self.contents() {
            Contents::Text(text) if !is_broken => text.as_str(),
            _ => "",
        };
        let text = document::edited(old, self.overrides(), &overrides)
            .unwrap_or_else(|| document::fresh(&overrides));
        if text.len() as u64 > files::MAX_TEXT_BYTES {
            return Err(Refusal::TooLarge);
        }
        let loses_text = is_broken || document::comments(old) != document::comments(&text);

        let mut new = NamedTempFile::new_in(folder)?;
        new.write_all(text.as_bytes())?;
        if let Ok(metadata) = fs::metadata(&path) {
            // A rename would go through where a write may not.
            if metadata.permissions().readonly() {
                return Err(io::Error::from(io::ErrorKind::PermissionDenied).into());
            }
            new.as_file().set_permissions(metadata.permissions())?;
        }
        new.as_file().sync_all()?;
        let backup = loses_text.then(|| back_up(&path, folder)).transpose()?;
        // An editor takes no lock, and the sync took a while.
        self.expect(revision)?;
        new.persist(&path).map_err(io::Error::from)?;
        self.refresh();
        Ok(backup)
    }

    fn expect(&mut self, revision: &str) -> Result<(), Refusal> {
        self.refresh();
        if self.revision() == revision {
            Ok(())
        } else {
            Err(Refusal::Conflict)
        }
    }
}

/// Never waits: this runs on dsh's event loop.
fn lock(path: &Path) -> Result<File, Refusal> {
    let lock = File::create(format!("{}.lock", path.display()))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Refusal::Busy),
        // A file system without locks still has the revision check.
        _ => Ok(lock),
    }
}

fn back_up(path: &Path, folder: &Path) -> io::Result<PathBuf> {
    let prefix = format!("{}.", path.file_name().unwrap_or_default().display());
    let mut copy = Builder::new()
        .prefix(&prefix)
        .suffix(".bak")
        .tempfile_in(folder)?;
    io::copy(&mut File::open(path)?, &mut copy)?;
    copy.as_file().sync_all()?;
    Ok(copy.keep()?.1)
}
