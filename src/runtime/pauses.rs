//! The conversations in which the user has paused Backstop. Each has an empty file, so that the
//! pause outlasts a restart and several dsh processes never write over each other.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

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

    /// Applies at once, also if it cannot be stored.
    pub fn set(&mut self, session: &str, is_paused: bool) -> io::Result<()> {
        let name = file_name(session);
        let file = self.folder.join(&name);
        if is_paused {
            self.paused.insert(name);
            fs::create_dir_all(&self.folder).and_then(|()| fs::write(file, ""))
        } else if self.paused.remove(&name) && file.exists() {
            fs::remove_file(file)
        } else {
            Ok(())
        }
    }
}
