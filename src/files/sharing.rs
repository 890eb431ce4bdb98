//! Waiting for a file that another program has open. Only Windows refuses such a file, and there a
//! virus scanner, the search index or a sync tool opens each one for a moment after it is written.

use std::io;
use std::thread::sleep;
use std::time::{Duration, Instant};

const ACCESS_DENIED: i32 = 5;
const SHARING_VIOLATION: i32 = 32;
const LOCK_VIOLATION: i32 = 33;

/// Longer than the scan of a small file, and short enough for a user who has pressed Save.
const PATIENCE: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(10);

/// Another program keeps the file, or a part of it, to itself.
pub fn is_held(error: &io::Error) -> bool {
    is_one_of(error, &[SHARING_VIOLATION, LOCK_VIOLATION])
}

/// For reading or writing a file.
pub fn when_free<T>(attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    retry(is_held, attempt)
}

/// For putting a file in the place of another. While that one is open, or is still being deleted,
/// Windows says that access is denied.
pub fn when_replaceable<T>(attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let is_in_use = |error: &io::Error| is_one_of(error, &[SHARING_VIOLATION, ACCESS_DENIED]);
    retry(is_in_use, attempt)
}

/// Makes this the only writer until `file` is closed, so that it never meets half of another's line.
#[cfg(not(windows))]
pub fn wait_for_other_writers(file: &std::fs::File) {
    // It fails on a file system without locks, where the append is still worth making.
    let _ = file.lock();
}

/// On Windows `File::lock` would also shut out readers, so this locks one byte far past the end.
#[cfg(windows)]
pub fn wait_for_other_writers(file: &std::fs::File) {
    use std::os::windows::io::{AsRawHandle, RawHandle};

    const EXCLUSIVE: u32 = 2;
    const PAST_THE_END: u64 = 1 << 62;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn LockFileEx(
            file: RawHandle,
            flags: u32,
            reserved: u32,
            length_low: u32,
            length_high: u32,
            overlapped: *mut [u64; 4],
        ) -> i32;
    }

    // An `OVERLAPPED` of 64-bit Windows, whose third word is the offset.
    let mut overlapped = [0, 0, PAST_THE_END, 0];
    // SAFETY: the handle is open and synchronous, so `overlapped` is not used after the call.
    // It fails on a file system without locks, where the append is still worth making.
    unsafe {
        LockFileEx(
            file.as_raw_handle(),
            EXCLUSIVE,
            0,
            1,
            0,
            &raw mut overlapped,
        )
    };
}

fn is_one_of(error: &io::Error, codes: &[i32]) -> bool {
    cfg!(windows) && codes.iter().any(|&code| error.raw_os_error() == Some(code))
}

fn retry<T>(
    may_pass: fn(&io::Error) -> bool,
    mut attempt: impl FnMut() -> io::Result<T>,
) -> io::Result<T> {
    let deadline = Instant::now() + PATIENCE;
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
    use crate::files::read_text;
    use crate::files::replacement::Replacement;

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
            sleep(PAUSE * 5);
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
