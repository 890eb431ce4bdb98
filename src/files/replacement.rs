//! Replacing a file whole, so that a reader or a crash never meets half of it.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::{Builder, NamedTempFile};

use super::{folder_of, sharing};

const SUFFIX: &str = ".backstop-tmp";
/// A write takes moments, so an older temporary file was left by a crash.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

/// The new contents, in a temporary file that goes if this is dropped.
pub struct Replacement {
    new: NamedTempFile,
    path: PathBuf,
}

impl Replacement {
    pub fn prepare(path: &Path, text: &str) -> io::Result<Self> {
        let folder = folder_of(path);
        let mut new = Builder::new().suffix(SUFFIX).tempfile_in(folder)?;
        new.write_all(text.as_bytes())?;
        if let Ok(metadata) = fs::metadata(path) {
            // A rename would go through where a write may not.
            if metadata.permissions().readonly() {
                return Err(io::ErrorKind::PermissionDenied.into());
            }
            new.as_file().set_permissions(metadata.permissions())?;
        }
        Ok(Self {
            new,
            path: path.to_owned(),
        })
    }

    /// For contents that must outlast a power cut.
    pub fn sync(&self) -> io::Result<()> {
        self.new.as_file().sync_all()
    }

    pub fn commit(self) -> io::Result<()> {
        // Unlike `persist`, `rename` can replace a file on Windows while another dsh reads it.
        let new = self.new.into_temp_path().keep()?;
        sharing::when_replaceable(|| fs::rename(&new, &self.path)).inspect_err(|_| {
            // One that stays is cleared away as abandoned.
            let _ = fs::remove_file(&new);
        })
    }
}

/// Removes the temporary files that a crash left beside `file`.
pub fn clear_abandoned(file: &Path) {
    let folder = folder_of(file);
    let is_ours = |name: &str| name.starts_with(".tmp") && name.ends_with(SUFFIX);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_str().is_some_and(is_ours) && age() > Some(ABANDONED_AFTER) {
            // The next start tries again.
            let _ = fs::remove_file(entry.path());
        }
    }
}
