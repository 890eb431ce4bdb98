//! The rotated files of an audit file. Only those that we know we wrote are ever deleted.
//!
//! `<name>.rotated` lists them, oldest first, each as its number and a digest of its start.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::file::KEPT_ARCHIVES;
use crate::files::replacement::Replacement;
use crate::files::{self, folder_of};

/// A higher number that is not listed is a year or a date, and so names a copy of the user's.
const LAST_UNLISTED: usize = 999;
/// Enough for the time and the session of a file's first line.
const DIGESTED_BYTES: u64 = 256;

pub struct Archives<'a> {
    live: &'a Path,
    listed: Vec<(usize, u64)>,
}

impl<'a> Archives<'a> {
    pub fn of(live: &'a Path) -> Self {
        let list = files::read_text(&list_beside(live)).unwrap_or_default();
        let entry = |line: &str| {
            let (number, digest) = line.split_once(' ')?;
            Some((number.parse().ok()?, digest.parse().ok()?))
        };
        Self {
            live,
            listed: list.lines().filter_map(entry).collect(),
        }
    }

    /// Those to read, oldest first. The list may be lost, or younger than the archives, so a file
    /// that it lacks is read too if it is among the first or as large as one that was rotated.
    pub fn all(&self, max_bytes: u64) -> io::Result<Vec<(usize, PathBuf)>> {
        let prefix = format!("{}.", self.live.file_name().unwrap_or_default().display());
        let place = |number| self.listed.iter().position(|(listed, _)| *listed == number);
        let archive = |entry: fs::DirEntry| {
            let number = entry
                .file_name()
                .to_str()?
                .strip_prefix(&prefix)?
                .parse()
                .ok()?;
            let file = entry.path().metadata().ok().filter(fs::Metadata::is_file)?;
            let last = if file.len() > max_bytes / 2 {
                LAST_UNLISTED
            } else {
                KEPT_ARCHIVES
            };
            let is_archive = place(number).is_some() || (1..=last).contains(&number);
            (is_archive && entry.path() == self.path(number)).then(|| (number, entry.path()))
        };
        let mut found = Vec::from_iter(
            fs::read_dir(folder_of(self.live))?
                .flatten()
                .filter_map(archive),
        );
        found.sort_by_key(|(number, _)| (place(*number), *number));
        Ok(found)
    }

    /// Makes the live file the newest archive, and deletes ours beyond the number that is kept.
    pub fn add_live_file(mut self, max_bytes: u64) -> io::Result<()> {
        let newest = self.all(max_bytes)?.last().map_or(0, |(number, _)| *number);
        let is_free = |number: &usize| self.path(*number).symlink_metadata().is_err();
        let number = (newest + 1..).find(is_free).unwrap_or_default();
        let digest = digest_of(self.live)?;
        fs::rename(self.live, self.path(number))?;
        self.listed.retain(|(listed, _)| *listed != number);
        self.listed.push((number, digest));

        let expired = self.listed.len().saturating_sub(KEPT_ARCHIVES);
        let mut list = String::new();
        for (index, &(number, digest)) in self.listed.iter().enumerate() {
            let path = self.path(number);
            let is_ours = || digest_of(&path).is_ok_and(|found| found == digest);
            // One that cannot be deleted now stays listed, for the next rotation.
            if index >= expired || (is_ours() && fs::remove_file(&path).is_err()) {
                list += &format!("{number} {digest}\n");
            }
        }
        Replacement::prepare(&list_beside(self.live), &list)?.commit()
    }

    fn path(&self, number: usize) -> PathBuf {
        files::with_suffix(self.live, &number.to_string())
    }
}

fn list_beside(live: &Path) -> PathBuf {
    files::with_suffix(live, "rotated")
}

/// Of the first line only, since a line that races with a rotation is still added at the end.
fn digest_of(file: &Path) -> io::Result<u64> {
    let mut start = Vec::new();
    BufReader::new(File::open(file)?.take(DIGESTED_BYTES)).read_until(b'\n', &mut start)?;
    Ok(xxh3_64(&start))
}
