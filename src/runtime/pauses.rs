//! The conversations in which the user has paused Backstop. Each has an empty file, so that the
//! pause outlasts a restart and several dsh processes never write over each other.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::files::Cause;
use crate::language::Language;
use crate::tools::digest;

pub struct Pauses {
    folder: PathBuf,
    /// The names of the files.
    paused: HashSet<OsString>,
}

/// A session id may hold anything, and a file name may not.
fn file_name(session: &str) -> OsString {
    format!("{:016x}", digest::text(session)).into()
}

impl Pauses {
    pub fn load(home: &Path) -> Self {
        let folder = home.join("backstop").join("paused");
        let files = fs::read_dir(&folder).into_iter().flatten().flatten();
        let paused = files.map(|file| file.file_name()).collect();
        Self { folder, paused }
    }

    pub fn holds(&self, session: &str) -> bool {
        !self.paused.is_empty() && self.paused.contains(&file_name(session))
    }

    /// Applies at once. The result is yet to be stored.
    pub fn set(&mut self, session: &str, is_paused: bool) -> Pause {
        let name = file_name(session);
        let file = self.folder.join(&name);
        if is_paused {
            self.paused.insert(name);
        } else {
            self.paused.remove(&name);
        }
        Pause { file, is_paused }
    }
}

/// A pause, or its end, on its way to the disk.
pub struct Pause {
    file: PathBuf,
    is_paused: bool,
}

impl Pause {
    pub fn store(&self) -> io::Result<()> {
        if self.is_paused {
            self.file.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(&self.file, "")
        } else if self.file.exists() {
            fs::remove_file(&self.file)
        } else {
            Ok(())
        }
    }
}

pub fn not_stored(cause: &Cause, language: Language) -> String {
    let cause = cause.describe(language);
    language.pick(
        format!(
            "The pause or its end could not be stored, so it lasts only until dsh restarts: {cause}"
        ),
        format!("暂停或恢复未能保存，因此只在 dsh 重启之前有效：{cause}"),
    )
}
