//! Appending to the audit file and rotating it, beside other dsh processes that do the same.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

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

    /// Adds one line with a single write, which the system keeps whole among other appends.
    ///
    /// The file is opened each time, so another process may rotate it or the user delete it. A line
    /// that races with a rotation lands at the end of the newest archive.
    pub fn append(&self, line: &str) -> io::Result<()> {
        let (mut file, mut size) = self.open()?;
        if size + line.len() as u64 + 2 > self.max_bytes {
            // A rotation that fails must not cost the line; the next append tries again.
            if self.rotate(size).is_ok() {
                (file, size) = self.open()?;
            }
        }
        let mut last = *b"\n";
        if size > 0 {
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last)?;
        }
        let after_torn_line = if last == *b"\n" { "" } else { "\n" };
        file.write_all(format!("{after_torn_line}{line}\n").as_bytes())
    }

    /// The rotated files, `<name>.1`, `<name>.2` and so on, oldest first. None is renamed again.
    pub fn archives(&self) -> io::Result<Vec<(u64, PathBuf)>> {
        let prefix = format!("{}.", self.path.file_name().unwrap_or_default().display());
        let mut archives: Vec<_> = fs::read_dir(self.folder())?
            .filter_map(|entry| {
                let entry = entry.ok()?;
                let number = entry
                    .file_name()
                    .to_str()?
                    .strip_prefix(&prefix)?
                    .parse()
                    .ok()?;
                Some((number, entry.path()))
            })
            .collect();
        archives.sort_unstable();
        Ok(archives)
    }

    fn rotate(&self, full_size: u64) -> io::Result<()> {
        let lock = open_private(&self.sibling("lock"))?;
        lock.try_lock()?;
        if fs::metadata(&self.path)?.len() < full_size {
            return Ok(()); // Another process got there first.
        }
        let archives = self.archives()?;
        let next = archives
            .last()
            .map_or(1, |(number, _)| number.saturating_add(1));
        fs::rename(&self.path, self.sibling(&next.to_string()))?;
        for (_, expired) in archives.iter().rev().skip(KEPT_ARCHIVES - 1) {
            fs::remove_file(expired)?;
        }
        Ok(())
    }

    fn open(&self) -> io::Result<(File, u64)> {
        let file = open_private(&self.path).or_else(|_| {
            fs::create_dir_all(self.folder())?;
            open_private(&self.path)
        })?;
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

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn sibling(&self, suffix: &str) -> PathBuf {
        format!("{}.{suffix}", self.path.display()).into()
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
        (0..500).for_each(|n| audit.append(&format!("{n:04}")).unwrap());
        let files = files(&audit);
        assert_eq!(files.len(), KEPT_ARCHIVES + 1);
        assert!(files.iter().all(|text| text.len() <= 51));
        assert_eq!(
            files.concat(),
            (340..500).map(|n| format!("{n:04}\n")).collect::<String>()
        );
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
