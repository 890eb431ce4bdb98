//! Appending to the audit file and rotating it, beside other dsh processes that do the same.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::archives::Archives;
use crate::files::lock::Lock;
use crate::files::{self, folder_of, sharing};

/// About 20,000 decisions: small enough to open in an editor.
pub const MAX_FILE_BYTES: u64 = 8 << 20;
/// With the live file, 128 MiB in all.
pub const KEPT_ARCHIVES: usize = 15;

#[derive(Clone)]
pub struct AuditFile {
    path: PathBuf,
    max_bytes: u64,
}

impl AuditFile {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            max_bytes: MAX_FILE_BYTES,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Has the lines that came while another program held the file, until the next append.
    pub(super) fn waiting_path(&self) -> PathBuf {
        files::with_suffix(&self.path, "waiting")
    }

    /// Adds a line, or several.
    pub fn append(&self, line: &str) -> io::Result<()> {
        #[cfg(windows)]
        return super::waiting::append(&self.waiting_path(), line, |text| self.write(text));
        #[cfg(not(windows))]
        self.write(line)
    }

    /// A single write, which the system keeps whole among other appends.
    ///
    /// The file is opened each time, so another process may rotate it or the user delete it. A line
    /// that races with a rotation lands at the end of the newest archive.
    fn write(&self, line: &str) -> io::Result<()> {
        let (mut file, mut size) = self.open()?;
        if size + line.len() as u64 + 2 > self.max_bytes {
            // A rotation that fails must not cost the line; the next append tries again.
            let _ = self.rotate(size);
            drop(file);
            (file, size) = self.open()?;
        }
        let mut last = *b"\n";
        if size > 0 {
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last)?;
        }
        let after_torn_line = if last == *b"\n" { "" } else { "\n" };
        file.write_all(format!("{after_torn_line}{line}\n").as_bytes())
    }

    /// The rotated files, `<name>.1`, `<name>.2` and so on, oldest first. If the path is a link, they
    /// are beside its target.
    pub fn archives(&self) -> io::Result<Vec<(usize, PathBuf)>> {
        Archives::of(&files::follow_links(&self.path)).all(self.max_bytes)
    }

    fn rotate(&self, full_size: u64) -> io::Result<()> {
        let live = files::follow_links(&self.path);
        let _lock = Lock::take(&live)?.ok_or(io::ErrorKind::WouldBlock)?;
        if fs::metadata(&live)?.len() < full_size {
            return Ok(()); // Another process got there first.
        }
        Archives::of(&live).add_live_file(self.max_bytes)
    }

    fn open(&self) -> io::Result<(File, u64)> {
        let file = open_private(&self.path).or_else(|_| {
            fs::create_dir_all(folder_of(&files::follow_links(&self.path)))?;
            open_private(&self.path)
        })?;
        sharing::wait_for_other_writers(&file);
        let metadata = file.metadata()?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            if metadata.is_file() && metadata.permissions().mode() & 0o077 != 0 {
                file.set_permissions(fs::Permissions::from_mode(0o600))?;
            }
        }
        Ok((file, metadata.len()))
    }
}

fn open_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(path)
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    fn audit(home: &TempDir, max_bytes: u64) -> AuditFile {
        AuditFile {
            path: home.path().join("backstop/audit.jsonl"),
            max_bytes,
        }
    }

    fn files(audit: &AuditFile) -> Vec<String> {
        let archives = audit.archives().unwrap().into_iter().map(|(_, path)| path);
        archives
            .chain([audit.path.clone()])
            .map(|path| fs::read_to_string(path).unwrap())
            .collect()
    }

    #[test]
    fn a_torn_last_line_does_not_swallow_the_next() {
        let home = TempDir::new().unwrap();
        let audit = audit(&home, MAX_FILE_BYTES);
        audit.append("one").unwrap();
        fs::write(&audit.path, "one\ntw").unwrap();
        audit.append("three").unwrap();
        assert_eq!(files(&audit), ["one\ntw\nthree\n"]);
    }

    #[test]
    fn rotation_keeps_the_newest_lines_within_the_stated_size() {
        let home = TempDir::new().unwrap();
        let audit = audit(&home, 51);
        write_lines(&audit, 500);
        let files = files(&audit);
        assert_eq!(files.len(), KEPT_ARCHIVES + 1);
        assert!(files.iter().all(|text| text.len() <= 51));
        assert_eq!(
            files.concat(),
            (340..500).map(|n| format!("{n:04}\n")).collect::<String>()
        );
    }

    fn write_lines(audit: &AuditFile, count: usize) {
        (0..count).for_each(|n| audit.append(&format!("{n:04}")).unwrap());
    }

    #[test]
    fn rotation_leaves_the_users_copies_alone_and_no_file_of_its_own_behind() {
        let home = TempDir::new().unwrap();
        let audit = audit(&home, 51);
        write_lines(&audit, 1);
        let copies = ["20261231", "2026", "0102", "+3", "0", "500", "bak", "1.bak"];
        let suffixes = copies
            .map(String::from)
            .into_iter()
            .chain((120..140).map(|n| n.to_string()));
        let copies =
            Vec::from_iter(suffixes.map(|suffix| files::with_suffix(&audit.path, &suffix)));
        copies
            .iter()
            .for_each(|copy| fs::write(copy, "mine").unwrap());
        write_lines(&audit, 1500);

        assert!(copies.iter().all(|copy| fs::read(copy).unwrap() == b"mine"));
        assert!(!files(&audit).concat().contains("mine"));
        let all = fs::read_dir(folder_of(&audit.path)).unwrap().count();
        assert_eq!(
            all,
            copies.len() + KEPT_ARCHIVES + 2,
            "with the live file and the list"
        );
    }

    #[test]
    fn a_file_that_took_the_place_of_an_archive_is_not_deleted() {
        let home = TempDir::new().unwrap();
        let audit = audit(&home, 6);
        write_lines(&audit, 3);
        let [ours, replaced] = ["1", "2"].map(|suffix| files::with_suffix(&audit.path, suffix));
        fs::write(&replaced, "mine").unwrap();
        write_lines(&audit, 2 * KEPT_ARCHIVES);
        assert_eq!((ours.exists(), replaced.exists()), (false, true));
    }

    #[test]
    fn archives_that_no_list_names_are_read_first_and_never_deleted() {
        let home = TempDir::new().unwrap();
        let audit = audit(&home, 6);
        fs::create_dir(folder_of(&audit.path)).unwrap();
        for number in ["39", "40"] {
            fs::write(
                files::with_suffix(&audit.path, number),
                format!("old{number}\n"),
            )
            .unwrap();
        }
        write_lines(&audit, 1100);
        let newest = (1099 - KEPT_ARCHIVES..1100).map(|n| format!("{n:04}\n"));
        assert_eq!(
            files(&audit).concat(),
            format!("old39\nold40\n{}", String::from_iter(newest))
        );
    }

    #[test]
    fn writers_of_long_lines_leave_no_blank_line() {
        let home = TempDir::new().unwrap();
        let (audit, line) = (audit(&home, MAX_FILE_BYTES), "x".repeat(5000));
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..300).for_each(|_| audit.append(&line).unwrap()));
            }
        });
        assert!(files(&audit) == [format!("{line}\n").repeat(1200)]);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_stays_and_its_target_is_rotated() {
        let (home, elsewhere) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        let (audit, target) = (audit(&home, 51), elsewhere.path().join("log"));
        fs::create_dir(folder_of(&audit.path)).unwrap();
        std::os::unix::fs::symlink(&target, &audit.path).unwrap();
        write_lines(&audit, 11);

        assert!(audit.path.is_symlink());
        assert_eq!(
            audit.archives().unwrap(),
            [(1, elsewhere.path().join("log.1"))]
        );
        assert_eq!(fs::read_to_string(target).unwrap(), "0010\n");
    }

    #[test]
    fn writers_that_share_a_file_lose_no_line_while_it_rotates() {
        let home = TempDir::new().unwrap();
        std::thread::scope(|scope| {
            for writer in 0..4 {
                let audit = audit(&home, 2000);
                scope.spawn(move || {
                    (0..1000).for_each(|n| audit.append(&format!("{writer}{n:03}")).unwrap())
                });
            }
        });
        let text = files(&audit(&home, 2000)).concat();
        let mut lines: Vec<u32> = text
            .split_whitespace()
            .map(|line| line.parse().unwrap())
            .collect();
        lines.sort_unstable();
        assert_eq!(lines, (0..4000).collect::<Vec<_>>());
    }
}
