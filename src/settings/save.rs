//! Saving `settings.json`: atomically, and never over something that the saver has not seen.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::Builder;
use xxhash_rust::xxh3::xxh3_64;

use super::changes::{Changes, Flat};
use super::document::{self, Edit};
use super::issue::Issue;
use super::store::{Contents, FileLayer, Origin, Store};
use crate::files::lock::Lock;
use crate::files::replacement::Replacement;
use crate::files::{self, Cause};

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
    #[cfg_attr(test, ts(optional))]
    mend: Option<MendRequest>,
}

/// To be rid of one issue of the file.
#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct MendRequest {
    /// Its index.
    issue: usize,
    /// If not, what is wrong is only removed.
    takes_guess: bool,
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
    Io(Cause),
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::Io(error.into())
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
        let path = self.path().ok_or(Refusal::NoFile)?;
        // A file made there would hide, or be hidden by, the real one when its drive comes back.
        if let Some(cause) = files::dangling_link(path) {
            return Err(Refusal::Io(cause));
        }
        let path = files::follow_links(path);
        let folder = path.parent().ok_or(Refusal::NoFile)?;
        fs::create_dir_all(folder)?;
        let _lock = Lock::take(&path)?.ok_or(Refusal::Busy)?;

        self.expect(&save.revision)?;
        if self.origin() != Origin::File && !save.replace_broken {
            return Err(Refusal::Broken);
        }
        let wanted = self
            .overrides_after(&save.changes)
            .map_err(Refusal::Invalid)?;
        let is_replaced = save.replace_broken && !self.issues().is_empty();
        let (text, needs_backup) = match self.contents() {
            Contents::Text(old) if !is_replaced => {
                let text = self
                    .edited(old, &wanted, save.mend)
                    .ok_or(Refusal::Broken)?;
                let keeps_meaning = save.mend.is_some_and(|mend| mend.takes_guess);
                let needs_backup = document::comments(old) != document::comments(&text)
                    || !keeps_meaning && self.issues() != self.read_text(&text).parsed.issues;
                (text, needs_backup)
            }
            _ => (document::fresh(&wanted), is_replaced),
        };
        if text.len() as u64 > files::MAX_TEXT_BYTES {
            return Err(Refusal::TooLarge);
        }

        let replacement = Replacement::prepare(&path, &text)?;
        replacement.sync()?;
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

    /// `old`, changed so that `wanted` is in force.
    fn edited(&self, old: &str, wanted: &Flat, mend: Option<MendRequest>) -> Option<String> {
        let mut text = old.to_owned();
        if let Some(MendRequest { issue, takes_guess }) = mend {
            let mend = self.issues().get(issue)?.mend.as_ref()?;
            let meant = if takes_guess {
                &mend.meant
            } else {
                &Flat::new()
            };
            text = document::mended(old, mend, meant)?;
        }
        let mut edits = differences(&self.file.overrides, wanted);
        // While the file has a flaw, a key that it lacks may be in force, and may stop being so with
        // the flaw. So whatever would then differ from `wanted` is written out, once for each key.
        let base = self.base().values();
        for _ in 0..=base.len() {
            text = document::edited(&text, &edits)?;
            let file = self.read_text(&text);
            edits = differences(&file.overrides, wanted);
            edits.retain(|(key, _)| !file.parsed.values.contains_key(key));
            if edits.is_empty() {
                break;
            }
            for (key, value) in &mut edits {
                value.get_or_insert_with(|| base[key.as_str()].clone());
            }
        }
        Some(text)
    }

    fn read_text(&self, text: &str) -> FileLayer {
        self.layer_of(&Contents::Text(text.into()))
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

/// The edits that make `to` of `from`.
fn differences(from: &Flat, to: &Flat) -> Vec<Edit> {
    let keys = to
        .keys()
        .chain(from.keys().filter(|key| !to.contains_key(*key)));
    keys.filter(|key| from.get(*key) != to.get(*key))
        .map(|key| (key.clone(), to.get(key).cloned()))
        .collect()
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
