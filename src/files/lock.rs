//! One process at a time for a file that several change, by way of `<file>.lock`.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::{sharing, with_suffix};

/// Takes its file away when it is dropped.
pub struct Lock {
    path: PathBuf,
    _held: Handle,
}

impl Lock {
    /// `None` while another process holds it, which is not waited for.
    pub fn take(file: &Path) -> io::Result<Option<Self>> {
        let path = with_suffix(file, "lock");
        let mut options = File::options();
        options.create(true).append(true).read(true);
        let opened = sharing::when_replaceable(|| options.open(&path))?;
        // Any other error is a file system without locks, where the caller's own checks must do.
        if let Err(TryLockError::WouldBlock) = opened.try_lock() {
            return Ok(None);
        }
        // Its last holder may have taken the file away since it was opened.
        let held = Handle::from_file(opened)?;
        let is_in_place = Handle::from_path(&path).is_ok_and(|named| named == held);
        Ok(is_in_place.then(|| Self { path, _held: held }))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // One that stays does no harm, and goes with its next holder.
        let _ = fs::remove_file(&self.path);
    }
}
