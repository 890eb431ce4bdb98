//! The conversations in which the user has paused Backstop. Each has an empty file, so that the
//! pause outlasts a restart, reaches every dsh process, and none writes over another. When the pause ends,
//! the time is added to the file's name, so that what was said until then is never recalled.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use jiff::Timestamp;
use xxhash_rust::xxh3::xxh3_64;

use crate::files::{self, Cause};
use crate::language::Language;

/// Leads the extension that has the milliseconds at which a pause ended.
const ENDED: &str = "ended-";

/// The paths of the files.
pub type Names = HashSet<PathBuf>;

/// The pauses and ends that could not be stored, each with whether it pauses. They belong to the
/// process, since dsh reloads the plugin whenever its config changes.
fn failed() -> MutexGuard<'static, BTreeMap<PathBuf, (bool, Cause)>> {
    static FAILED: Mutex<BTreeMap<PathBuf, (bool, Cause)>> = Mutex::new(BTreeMap::new());
    FAILED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A pause, or its end.
#[derive(Clone)]
pub struct Pause {
    file: PathBuf,
    is_paused: bool,
}

/// What the folder holds, and over it what the user has asked of this process.
pub struct Pauses {
    /// As the disk last reported it.
    folder: PauseFolder,
    /// On their way to the disk, oldest first.
    unstored: VecDeque<Pause>,
}

impl Pauses {
    pub fn new(folder: PauseFolder) -> Self {
        Self {
            folder,
            unstored: VecDeque::new(),
        }
    }

    pub fn holds(&self, session: &str) -> bool {
        if self.folder.names.is_empty() && self.unstored.is_empty() && failed().is_empty() {
            return false;
        }
        let file = self.folder.file_of(session);
        let unstored = self.unstored.iter().rfind(|pause| pause.file == file);
        unstored
            .map(|pause| pause.is_paused)
            .or_else(|| Some(failed().get(&file)?.0))
            .unwrap_or_else(|| self.folder.names.contains(&file))
    }

    /// Whether `time` may have been during a pause of `session` or, without one, of any conversation.
    /// Only the end of each one's last pause is known.
    pub fn may_have_held(&self, session: Option<&str>, time: Timestamp) -> bool {
        let (own, failed) = (session.map(|id| self.folder.file_of(id)), failed());
        let unstored = self.unstored.iter().map(|pause| &pause.file);
        let mut files = (self.folder.names.iter())
            .chain(failed.keys())
            .chain(unstored);
        files.any(|file| {
            own.as_ref()
                .is_none_or(|own| own.file_name() == file.file_stem())
                && end_of(file).is_none_or(|end| time <= end)
        })
    }

    /// Applies at once. The result is yet to be stored.
    pub fn set(&mut self, session: &str, is_paused: bool) -> Pause {
        let file = self.folder.file_of(session);
        failed().remove(&file);
        let pause = Pause { file, is_paused };
        self.unstored.push_back(pause.clone());
        pause
    }

    pub fn take_in_list(&mut self, names: Names) {
        failed().retain(|file, (is_paused, _)| {
            !file.starts_with(&self.folder.path) || names.contains(file) != *is_paused
        });
        self.folder.names = names;
    }

    /// How it went for the oldest unstored one. The folder has been listed since.
    pub fn take_in_result(&mut self, result: Result<(), Cause>) {
        let Some(Pause { file, is_paused }) = self.unstored.pop_front() else {
            return;
        };
        match result {
            Ok(()) => failed().remove(&file),
            Err(cause) => failed().insert(file, (is_paused, cause)),
        };
    }

    /// Leaves to the next load those that the disk has not answered.
    pub fn give_up_waiting(&mut self) {
        while !self.unstored.is_empty() {
            self.take_in_result(Err(Cause::no_answer()));
        }
    }

    /// Why the conversation's pause, or its end, holds only in this process.
    pub fn fault(&self, session: &str, language: Language) -> Option<String> {
        let file = self.folder.file_of(session);
        failed()
            .get(&file)
            .map(|(_, cause)| not_stored(cause, language))
    }
}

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

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A session id may hold anything, and a file name may not.
    fn file_of(&self, session: &str) -> PathBuf {
        self.path
            .join(format!("{:016x}", xxh3_64(session.as_bytes())))
    }

    /// The names, if they have changed. A folder that cannot be read ends no pause.
    pub fn list(&mut self) -> Option<Names> {
        let names = match fs::read_dir(&self.path) {
            Ok(files) => files.map(|file| Some(file.ok()?.path())).collect(),
            Err(error) => (error.kind() == ErrorKind::NotFound).then(Names::new),
        };
        self.names = names.filter(|names| *names != self.names)?;
        Some(self.names.clone())
    }

    pub fn store(&self, Pause { file, is_paused }: &Pause) -> io::Result<()> {
        if *is_paused {
            fs::create_dir_all(&self.path)?;
            return fs::write(file, "");
        }
        if file.exists() {
            let ended = files::with_suffix(
                file,
                &format!("{ENDED}{}", Timestamp::now().as_millisecond()),
            );
            fs::rename(file, &ended)?;
            let is_earlier =
                |name: &&PathBuf| **name != ended && name.file_stem() == file.file_name();
            for earlier in self.names.iter().filter(is_earlier) {
                // One that stays only takes up a name.
                let _ = fs::remove_file(earlier);
            }
        }
        Ok(())
    }
}

/// When the pause of this file ended, if it has.
fn end_of(file: &Path) -> Option<Timestamp> {
    let ms = file.extension()?.to_str()?.strip_prefix(ENDED)?;
    Timestamp::from_millisecond(ms.parse().ok()?).ok()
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
