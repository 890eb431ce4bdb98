//! Finding and reading the small files that users write, and changing files safely.

pub mod lock;
pub mod replacement;
pub mod sharing;

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use crate::language::Language;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;
/// Far above any hand-written file, and quick to refuse.
pub const MAX_TEXT_BYTES: u64 = 1 << 20;
/// The longest that an editor is given to finish a save. A real fault still shows within a second.
const SAVING: Duration = Duration::from_millis(300);
const REREAD: Duration = Duration::from_millis(20);

/// The dsh home, given what dsh or `DSH_HOME` says of it, if anything.
pub fn dsh_home(given: Option<&str>) -> PathBuf {
    let home = given.filter(|home| !home.trim().is_empty());
    resolve(home.unwrap_or("~/.dsh"), Path::new("")).unwrap_or_default()
}

/// Where a configured path points, or `None` for an empty one.
///
/// A relative path starts at the dsh home, since dsh's working directory varies by project.
pub fn resolve(configured: &str, home: &Path) -> Option<PathBuf> {
    let path = Path::new(configured);
    let in_dsh_home = || home.join(path.strip_prefix("$DSH_HOME").unwrap_or(path));
    let found = (!configured.is_empty()).then(|| in_user_home(path).unwrap_or_else(in_dsh_home))?;
    // On Windows this turns each `/` into `\`, so that the user is shown a path that Explorer opens.
    Some(found.components().collect())
}

/// Where a path that starts with `~` points.
pub fn in_user_home(path: &Path) -> Option<PathBuf> {
    let rest = path.strip_prefix("~").ok()?;
    Some(env::home_dir()?.join(rest))
}

/// The file that `path` leads to, which need not exist. A rename would move the link itself.
pub fn follow_links(path: &Path) -> PathBuf {
    let target = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), target);
    chain.take(MAX_LINKS).last().unwrap_or_default()
}

/// Why `path` is out of reach, if it or a folder above it is a link to nothing, as into a drive that
/// is not mounted.
pub fn dangling_link(path: &Path) -> Option<Cause> {
    let dangles = |link: &&Path| link.is_symlink() && matches!(link.try_exists(), Ok(false));
    let target = follow_links(path.ancestors().find(dangles)?);
    let target = target.display();
    Some(Cause {
        english: format!(
            "a link leads to {target}, which does not exist; restore or create that, or remove the link"
        ),
        chinese: format!("链接指向的 {target} 不存在，请恢复或创建它，或删除该链接"),
    })
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// `<path>.<suffix>`
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(format!(".{suffix}"));
    name.into()
}

/// Reads UTF-8, or whichever Unicode encoding a byte order mark names.
pub fn read_text(path: &Path) -> io::Result<String> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::new(ErrorKind::IsADirectory, "it is not a file"));
    }
    let mut bytes = Vec::with_capacity(metadata.len().min(MAX_TEXT_BYTES) as usize + 1);
    sharing::when_free(|| fs::File::open(path))?
        .take(MAX_TEXT_BYTES + 1)
        .read_to_end(&mut bytes)?;
    decode(&bytes)
}

/// What `read` finds once an editor has finished. Editors empty a file, or move it away, before they
/// write it, so a change from `known` that does not look whole is read again for a moment.
pub fn when_written<T: PartialEq>(
    known: Option<&T>,
    mut read: impl FnMut() -> T,
    looks_whole: impl Fn(&T) -> bool,
) -> T {
    let deadline = Instant::now() + SAVING;
    loop {
        let found = read();
        let has_changed = known.is_some_and(|known| *known != found);
        if !has_changed || looks_whole(&found) || Instant::now() >= deadline {
            return found;
        }
        thread::sleep(REREAD);
    }
}

/// As `read_text`, for a file that was uploaded.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        return Err(io::Error::new(
            ErrorKind::FileTooLarge,
            "it is larger than 1 MiB",
        ));
    }
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(io::Error::new(
            ErrorKind::InvalidData,
            "it is not UTF-8 text; save it as UTF-8",
        )),
    }
}

/// Why a file could not be read or written. Unlike the error, it can be kept, compared and translated.
#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    english: String,
    chinese: String,
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        let english = error.to_string();
        let chinese = match error.kind() {
            ErrorKind::NotFound => "文件不存在",
            ErrorKind::PermissionDenied => "没有权限",
            ErrorKind::IsADirectory => "该路径不是普通文件",
            ErrorKind::NotADirectory | ErrorKind::AlreadyExists => "路径中有一段不是文件夹",
            ErrorKind::ReadOnlyFilesystem => "磁盘是只读的",
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "磁盘空间不足",
            ErrorKind::TimedOut => "磁盘没有响应",
            ErrorKind::FileTooLarge => "文件超过 1 MiB",
            ErrorKind::InvalidData => "文件不是 UTF-8 文本，请另存为 UTF-8",
            // The system's own words say more than a general translation would.
            _ => &english,
        };
        Self {
            chinese: chinese.into(),
            english,
        }
    }
}

impl Cause {
    /// As on a share whose server has gone.
    pub fn no_answer() -> Self {
        io::Error::new(ErrorKind::TimedOut, "the disk does not answer").into()
    }

    pub fn describe(&self, language: Language) -> &str {
        language.pick(&self.english, &self.chinese).as_str()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is taken of a file that holds each of `states` in turn, and then stays so.
    fn taken(known: Option<&str>, states: &[&'static str]) -> String {
        let last = std::iter::repeat(&states[states.len() - 1]);
        let mut states = states.iter().chain(last);
        let read = || *states.next().unwrap();
        when_written(known.as_ref(), read, |text| text.ends_with('}')).into()
    }

    #[test]
    fn a_save_that_is_under_way_is_waited_for_and_a_real_fault_is_taken() {
        assert_eq!(taken(Some("{}"), &["", "{1}"]), "{1}");
        assert_eq!(taken(Some("{}"), &["{1", "{}"]), "{}");
        assert_eq!(taken(Some("{}"), &["{1"]), "{1");
    }

    #[test]
    fn nothing_is_waited_for_at_the_first_look_or_for_a_known_fault_or_a_whole_file() {
        assert_eq!(taken(None, &["", "{}"]), "");
        assert_eq!(taken(Some(""), &["", "{}"]), "");
        assert_eq!(taken(Some("{}"), &["{1}", "{2}"]), "{1}");
    }
}
