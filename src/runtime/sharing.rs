//! Waiting for a file that another program has open. Only Windows refuses such a file, and there a
//! virus scanner, the search index or a sync tool opens each one for a moment after it is written.

use std::io;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// `FILE_SHARE_READ | FILE_SHARE_DELETE`
#[cfg(windows)]
pub const READ_AND_DELETE: u32 = 0x1 | 0x4;

const ACCESS_DENIED: i32 = 5;
const SHARING_VIOLATION: i32 = 32;
const LOCK_VIOLATION: i32 = 33;

/// Longer than the scan of a small file, and short enough for a user who has pressed Save.
const PATIENCE: Duration = Duration::from_secs(2);
/// Short, so as to find the gap between two appends of a busy writer.
const PAUSE: Duration = Duration::from_millis(1);

/// For reading or writing a file.
pub fn when_free<T>(attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    retry(&[SHARING_VIOLATION, LOCK_VIOLATION], attempt)
}

/// For putting a file in the place of another. While that one is open, or is still being deleted,
/// Windows says that access is denied.
pub fn when_replaceable<T>(attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    retry(&[SHARING_VIOLATION, ACCESS_DENIED], attempt)
}

fn retry<T>(codes: &[i32], mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let deadline = Instant::now() + PATIENCE;
    let may_pass = |error: &io::Error| {
        cfg!(windows) && codes.iter().any(|&code| error.raw_os_error() == Some(code))
    };
    loop {
        match attempt() {
            Err(error) if may_pass(&error) && Instant::now() < deadline => sleep(PAUSE),
            outcome => return outcome,
        }
    }
}

#[cfg(all(test, windows))]
mod tests {
    use std::fs::{self, File};
    use std::os::windows::fs::OpenOptionsExt;
    use std::path::{Path, PathBuf};

    use tempfile::TempDir;

    use super::*;
    use crate::audit::file::AuditFile;
    use crate::runtime::files::read_text;
    use crate::runtime::replacement::Replacement;

    fn old_file() -> (TempDir, PathBuf) {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("file");
        fs::write(&path, "old\n").unwrap();
        (folder, path)
    }

    fn hold(path: &Path) -> File {
        File::options().read(true).share_mode(0).open(path).unwrap()
    }

    fn during_a_scan<T>(path: &Path, work: impl FnOnce() -> io::Result<T>) -> T {
        let held = hold(path);
        std::thread::spawn(move || {
            sleep(PAUSE * 50);
            drop(held);
        });
        work().unwrap()
    }

    #[test]
    fn a_file_that_is_being_scanned_is_read_appended_to_and_replaced() {
        let (_folder, path) = old_file();
        during_a_scan(&path, || AuditFile::new(path.clone()).append("line"));
        assert_eq!(during_a_scan(&path, || read_text(&path)), "old\nline\n");

        let replacement = Replacement::prepare(&path, "new").unwrap();
        during_a_scan(&path, || replacement.commit());
        assert_eq!(read_text(&path).unwrap(), "new");
    }

    #[test]
    fn a_file_that_stays_open_is_left_as_it_was_with_nothing_beside_it() {
        let (folder, path) = old_file();
        let replacement = Replacement::prepare(&path, "new").unwrap();
        let held = hold(&path);
        assert!(replacement.commit().is_err());
        drop(held);

        assert_eq!(read_text(&path).unwrap(), "old\n");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
