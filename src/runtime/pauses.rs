//! The conversations in which the user has paused Backstop. Each has an empty file, so that the
//! pause outlasts a restart, reaches every dsh process, and none writes over another. When the pause ends,
//! the time is added to the file's name, so that what was said until then is never recalled.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{fs, io};

use jiff::Timestamp;

use crate::files::Cause;
use crate::language::Language;
use crate::tools::digest;

/// Between a file's name and the milliseconds at which its pause ended.
const ENDED: &str = ".ended-";

/// The names of the files.
pub type Names = HashSet<OsString>;

/// A session id may hold anything, and a file name may not.
fn file_name(session: &str) -> OsString {
    format!("{:016x}", digest::text(session)).into()
}

/// The files that tell of ended pauses of the conversation with the file name `name`, each with its time.
fn ends<'a>(names: &'a Names, name: &OsString) -> impl Iterator<Item = (&'a OsString, Timestamp)> {
    let start = format!("{}{ENDED}", name.display());
    names.iter().filter_map(move |name| {
        let ms = name.to_str()?.strip_prefix(&start)?.parse().ok()?;
        Some((name, Timestamp::from_millisecond(ms).ok()?))
    })
}

/// A pause, or its end.
#[derive(Clone)]
pub struct Pause {
    name: OsString,
    is_paused: bool,
}

/// What the folder holds, and over it what the user has asked of this process.
#[derive(Default)]
pub struct Pauses {
    listed: Names,
    /// On their way to the disk, oldest first.
    unstored: VecDeque<Pause>,
    /// Those that could not be stored, each with whether it pauses.
    failed: HashMap<OsString, (bool, Cause)>,
}

impl Pauses {
    pub fn holds(&self, session: &str) -> bool {
        if self.listed.is_empty() && self.unstored.is_empty() && self.failed.is_empty() {
            return false;
        }
        let name = file_name(session);
        let unstored = self.unstored.iter().rfind(|pause| pause.name == name);
        unstored
            .map(|pause| pause.is_paused)
            .or_else(|| Some(self.failed.get(&name)?.0))
            .unwrap_or_else(|| self.listed.contains(&name))
    }

    /// Applies at once. The result is yet to be stored.
    pub fn set(&mut self, session: &str, is_paused: bool) -> Pause {
        let name = file_name(session);
        self.failed.remove(&name);
        let pause = Pause { name, is_paused };
        self.unstored.push_back(pause.clone());
        pause
    }

    pub fn take_in_list(&mut self, names: Names) {
        self.failed
            .retain(|name, (is_paused, _)| names.contains(name) != *is_paused);
        self.listed = names;
    }

    /// How it went for the oldest unstored one. The folder has been listed since.
    pub fn take_in_result(&mut self, result: Result<(), Cause>) {
        let Some(Pause { name, is_paused }) = self.unstored.pop_front() else {
            return;
        };
        match result {
            Ok(()) => self.failed.remove(&name),
            Err(cause) => self.failed.insert(name, (is_paused, cause)),
        };
    }

    /// Why the conversation's pause, or its end, holds only in this process.
    pub fn fault(&self, session: &str, language: Language) -> Option<String> {
        let (_, cause) = self.failed.get(&file_name(session))?;
        Some(not_stored(cause, language))
    }
}

/// The files, for the thread that may wait for them.
#[derive(Clone)]
pub struct PauseFolder {
    path: PathBuf,
    names: Names,
}

impl PauseFolder {
    pub fn in_home(home: &Path) -> Self {
        Self {
            path: home.join("backstop").join("paused"),
            names: Names::new(),
        }
    }

    /// The names, if they have changed. A folder that does not answer ends no pause.
    pub fn list(&mut self) -> Option<Names> {
        let names = match fs::read_dir(&self.path) {
            Ok(files) => files.map(|file| Some(file.ok()?.file_name())).collect(),
            Err(error) => (error.kind() == ErrorKind::NotFound).then(Names::new),
        };
        self.names = names.filter(|names| *names != self.names)?;
        Some(self.names.clone())
    }

    pub fn store(&self, pause: &Pause) -> io::Result<()> {
        let file = self.path.join(&pause.name);
        if pause.is_paused {
            fs::create_dir_all(&self.path)?;
            fs::write(file, "")
        } else if file.exists() {
            let mut ended = pause.name.clone();
            ended.push(format!("{ENDED}{}", Timestamp::now().as_millisecond()));
            fs::rename(file, self.path.join(&ended))?;
            for (earlier, _) in ends(&self.names, &pause.name).filter(|(name, _)| **name != ended) {
                // One that stays only takes up a name.
                let _ = fs::remove_file(self.path.join(earlier));
            }
            Ok(())
        } else {
            Ok(())
        }
    }
}

pub fn not_stored(cause: &Cause, language: Language) -> String {
    let cause = cause.describe(language);
    language.pick(
        format!(
            "The pause or its end could not be stored, so it holds only in this dsh, until it restarts: {cause}"
        ),
        format!("暂停或恢复未能保存，因此只对当前这个 dsh 有效，且只在它重启之前有效：{cause}"),
    )
}
