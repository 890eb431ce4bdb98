//! Saving `settings.json`: atomically, and never over something that the saver has not seen.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::Builder;
use xxhash_rust::xxh3::xxh3_64;

use super::changes::{self, Changes, Flat};
use super::document::{self, Edit};
use super::issue::Issue;
use super::reading::Reading;
use super::store::{Contents, Source, Store};
use crate::files;
use crate::files::lock::Lock;
use crate::files::replacement::Replacement;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "SaveRequest"))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Save {
    /// That of the file to which the changes were made.
    revision: String,
    #[cfg_attr(test, ts(type = "Values"))]
    changes: Changes,
    /// A file that has issues is written anew.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    replace_broken: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Saved {
    revision: String,
    /// Where a copy of the old file was kept.
    backup: Option<String>,
}

#[derive(Debug)]
pub enum Refusal {
    Invalid(Vec<Issue>),
    /// The file is no longer the revision that the changes were made to.
    Conflict,
    /// The file cannot be parsed, and the user has not asked to replace it.
    Broken,
    /// Another process is saving right now.
    Busy,
    /// `settingsFile` is `''`.
    NoFile,
    TooLarge,
    /// The disk has yet to finish.
    NoAnswer,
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
            Contents::Text(text) => xxh3_64(text.as_bytes()).to_string(),
            Contents::Unreadable(_) => "unreadable".into(),
        }
    }

    /// If anything that the user typed is lost, a comment or what was not understood, the old file is
    /// copied first.
    pub fn save(&mut self, save: &Save) -> Result<Saved, Refusal> {
        let path = files::follow_links(self.path().ok_or(Refusal::NoFile)?);
        let folder = path.parent().ok_or(Refusal::NoFile)?;
        fs::create_dir_all(folder)?;
        let _lock = Lock::take(&path)?.ok_or(Refusal::Busy)?;

        self.expect(&save.revision)?;
        if self.source() != Source::File && !save.replace_broken {
            return Err(Refusal::Broken);
        }
        let edits = self.edits(changes::checked(&save.changes).map_err(Refusal::Invalid)?);
        let is_replaced = save.replace_broken && !self.issues().is_empty();
        let old = match self.contents() {
            Contents::Text(text) if !is_replaced => text.as_str(),
            _ => "",
        };
        let text = self
            .edited(old, &edits)
            .unwrap_or_else(|| self.written_anew(edits));
        if text.len() as u64 > files::MAX_TEXT_BYTES {
            return Err(Refusal::TooLarge);
        }

        let replacement = Replacement::prepare(&path, &text)?;
        replacement.sync()?;
        let needs_backup = is_replaced || loses_text(old, &text);
        let backup = needs_backup.then(|| back_up(&path, folder)).transpose()?;
        // An editor takes no lock, and the sync took a while.
        self.expect(&save.revision)?;
        replacement.commit()?;
        self.refresh();
        Ok(Saved {
            revision: self.revision(),
            backup: backup.map(|path| path.display().to_string()),
        })
    }

    /// A change back to the static config's value takes the key out, unless a mistyped key would then
    /// bring its last good value back.
    fn edits(&self, changes: Flat) -> Vec<Edit> {
        let base = self.base().values();
        let edit = |(key, value): (String, _)| {
            let is_needed = base.get(&key) != Some(&value) || self.doubts(&key);
            (key, is_needed.then_some(value))
        };
        changes.into_iter().map(edit).collect()
    }

    /// A mistyped opt-out stays off if the edits write over it in passing, as over `"judge": "of"`.
    fn edited(&self, old: &str, edits: &[Edit]) -> Option<String> {
        let text = document::edited(old, edits)?;
        let doubted = Reading::of_file(&text).unwrap_or_default().doubted;
        let is_written_over = |key: &&String| {
            let is_edited = edits.iter().any(|(edited, _)| edited == *key);
            self.doubts(key) && !doubted.contains_key(*key) && !is_edited
        };
        let off = |key: &String| (key.clone(), Some(false.into()));
        let kept_off = Vec::from_iter(self.held().filter(is_written_over).map(off));
        document::edited(&text, &kept_off)
    }

    fn written_anew(&self, edits: Vec<Edit>) -> String {
        // A mistyped opt-out stays off. A file that was never read holds nothing off once it is gone.
        let mut overrides = match self.source() {
            Source::Nowhere => Flat::new(),
            _ => self.in_force(),
        };
        for (key, value) in edits {
            match value {
                Some(value) => overrides.insert(key, value),
                None => overrides.shift_remove(&key),
            };
        }
        document::fresh(&overrides)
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

/// Whether a comment has gone, or something that was not understood.
fn loses_text(old: &str, new: &str) -> bool {
    let issues = |text| Reading::of_file(text).unwrap_or_default().issues;
    document::comments(old) != document::comments(new) || issues(old) != issues(new)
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
