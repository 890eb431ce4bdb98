//! Where lines wait while another program keeps the audit file to itself, as a virus scanner or a
//! spreadsheet can on Windows. They wait in a file, since that may last longer than this process.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;

use super::file::MAX_FILE_BYTES;
use crate::files::sharing;

/// Others may read or delete the file, so there is one writer at a time.
const SHARE_READ_AND_DELETE: u32 = 1 | 4;

/// Gives `write` the lines that wait at `path` and then `line`, or makes `line` wait too.
pub fn append(path: &Path, line: &str, write: impl Fn(&str) -> io::Result<()>) -> io::Result<()> {
    if !path.exists() {
        match sharing::when_free(|| write(line)) {
            Err(error) if sharing::is_held(&error) => {}
            outcome => return outcome,
        }
    }
    let mut options = File::options();
    options.read(true).write(true).create(true);
    options.share_mode(SHARE_READ_AND_DELETE);
    let Ok(mut file) = sharing::when_replaceable(|| options.open(path)) else {
        return write(line);
    };
    let mut earlier = Vec::new();
    file.read_to_end(&mut earlier)?;
    let is_torn = earlier.last().is_some_and(|&last| last != b'\n');
    let added = format!("{}{line}", if is_torn { "\n" } else { "" });

    match write(&format!("{}{added}", String::from_utf8_lossy(&earlier))) {
        Ok(()) => {
            // Emptied first, so that one which cannot be deleted repeats no line.
            let _ = file.set_len(0);
            let _ = fs::remove_file(path);
            Ok(())
        }
        Err(error) if sharing::is_held(&error) && (earlier.len() as u64) < MAX_FILE_BYTES => {
            file.write_all(format!("{added}\n").as_bytes())
        }
        Err(error) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;
    use crate::audit::file::AuditFile;
    use crate::audit::index::Index;

    /// With the file open as a spreadsheet has it: others may only read.
    fn held_audit() -> (TempDir, AuditFile, File) {
        let home = TempDir::new().unwrap();
        let audit = AuditFile::new(home.path().join("audit.jsonl"));
        audit.append("one").unwrap();
        let held = File::options().read(true).share_mode(1).open(audit.path());
        (home, audit, held.unwrap())
    }

    #[test]
    fn lines_wait_where_the_panel_finds_them_and_then_reach_the_file_in_order() {
        let (home, audit, held) = held_audit();
        audit.append("two").unwrap();
        audit.append("three").unwrap();
        let mut index = Index::default();
        let segments = index.catch_up(&audit, u64::MAX).segments;
        let lines_seen = segments.into_iter().map(|(segment, _)| segment.skipped);
        assert_eq!(lines_seen.sum::<u32>(), 3);

        drop(held);
        audit.append("four").unwrap();
        let text = fs::read_to_string(audit.path()).unwrap();
        assert_eq!(text, "one\ntwo\nthree\nfour\n");
        assert_eq!(fs::read_dir(home.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_torn_line_that_waits_does_not_swallow_the_next() {
        let (_home, audit, held) = held_audit();
        fs::write(audit.waiting_path(), "tw").unwrap();
        audit.append("three").unwrap();
        drop(held);
        audit.append("four").unwrap();
        let text = fs::read_to_string(audit.path()).unwrap();
        assert_eq!(text, "one\ntw\nthree\nfour\n");
    }

    #[test]
    fn lines_do_not_pile_up_for_ever() {
        let (_home, audit, _held) = held_audit();
        fs::write(audit.waiting_path(), "\n".repeat(MAX_FILE_BYTES as usize)).unwrap();
        assert!(audit.append("two").is_err());
    }

    #[test]
    fn writers_lose_and_repeat_no_line_when_the_file_comes_free() {
        let (_home, audit, held) = held_audit();
        audit.append("two").unwrap();
        std::thread::scope(|scope| {
            for writer in 0..4 {
                let audit = &audit;
                scope.spawn(move || {
                    (0..20).for_each(|n| audit.append(&format!("{writer}{n:02}")).unwrap())
                });
            }
            audit.append("three").unwrap();
            drop(held);
        });
        audit.append("four").unwrap();

        let text = fs::read_to_string(audit.path()).unwrap();
        let distinct: std::collections::HashSet<_> = text.lines().collect();
        assert_eq!((text.lines().count(), distinct.len()), (84, 84));
    }
}
