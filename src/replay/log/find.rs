//! Finding the logs under some paths: each one once, and only its newest generation.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

/// A file to read, or a place that could not be searched.
pub struct Log {
    pub path: PathBuf,
    pub size: io::Result<u64>,
    /// The user or dsh named it as a log. Other JSON Lines files in a folder are passed over in silence.
    pub is_claimed: bool,
}

/// Goes folder by folder, so that reading can begin at once.
pub fn find(paths: &[PathBuf]) -> impl Iterator<Item = Log> + Send + use<> {
    let mut paths: Vec<_> = paths.iter().map(|path| absolute(path)).collect();
    paths.sort();
    paths.dedup();
    let (mut folders, mut files): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|path| path.is_dir());
    folders.dedup_by(|inner, outer| inner.starts_with(outer));
    let is_walked = |file: &Path| folders.iter().any(|folder| file.starts_with(folder));
    files.retain(|file| !(is_walked(file) && generation(file).is_some() && file.is_file()));

    let named = newest(files).map(|path| Log::at(path, true));
    named.chain(folders.into_iter().flat_map(walk))
}

/// The log of one conversation, in whichever workspace under `folder` it is.
pub fn of_session(folder: &Path, session: &str) -> Option<Log> {
    // dsh's name for its folder, which can never lead out of the workspace's.
    let is_dots = session.len() <= 2 && session.bytes().all(|byte| byte == b'.');
    let spell = |unit: u16| match u8::try_from(unit).map(char::from) {
        Ok(c) if !is_dots && (c.is_ascii_alphanumeric() || "._-".contains(c)) => c.to_string(),
        _ => format!("~{unit:04X}"),
    };
    let name: String = session.encode_utf16().map(spell).collect();
    let workspaces = fs::read_dir(folder).ok()?.flatten();
    let mut logs = workspaces.flat_map(|workspace| logs_in(workspace.path().join(&name)));
    logs.find(|log| log.is_claimed && log.size.is_ok())
}

/// The one spelling of `path`, if it exists, else where it would be.
pub fn absolute(path: &Path) -> PathBuf {
    dunce::canonicalize(path)
        .or_else(|_| std::path::absolute(path))
        .unwrap_or_else(|_| path.to_owned())
}

impl Log {
    fn at(path: PathBuf, is_claimed: bool) -> Self {
        let size = fs::metadata(&path).map(|metadata| metadata.len());
        Self {
            path,
            size,
            is_claimed,
        }
    }
}

fn walk(root: PathBuf) -> impl Iterator<Item = Log> {
    WalkDir::new(root)
        .into_iter()
        .filter_entry(|entry| {
            entry.depth() == 0 || entry.file_type().is_dir() && entry.file_name() != "node_modules"
        })
        // `logs_in` meets the same error, and names it.
        .flatten()
        .flat_map(|folder| logs_in(folder.into_path()))
}

fn logs_in(folder: PathBuf) -> Vec<Log> {
    let entries = match fs::read_dir(&folder) {
        Ok(entries) => entries.flatten().map(|entry| entry.path()),
        Err(error) => {
            return vec![Log {
                path: folder,
                size: Err(error),
                is_claimed: true,
            }];
        }
    };
    newest(entries.filter(|path| generation(path).is_some() && path.is_file()))
        .map(|path| {
            let is_claimed = generation(&path).is_some_and(|(stem, _)| stem == "session");
            Log::at(path, is_claimed)
        })
        .collect()
}

fn newest(files: impl IntoIterator<Item = PathBuf>) -> impl Iterator<Item = PathBuf> {
    let mut by_session = BTreeMap::new();
    for path in files {
        let (session, version) = match generation(&path) {
            Some((stem, version)) => (path.with_file_name(stem), version),
            None => (path.clone(), 0),
        };
        // At one version `.jsonl.zstd` sorts last, and outranks a copy that someone unpacked beside it.
        let best = by_session.entry(session).or_insert(None);
        *best = best.take().max(Some((version, path)));
    }
    by_session.into_values().flatten().map(|(_, path)| path)
}

/// Splits `STEM[.vN].jsonl[.zstd]`.
fn generation(path: &Path) -> Option<(&str, u64)> {
    let name = path.file_name()?.to_str()?;
    let stem = [".jsonl", ".jsonl.zstd", ".jsonl.zst"]
        .iter()
        .find_map(|suffix| name.strip_suffix(suffix))?;
    let versioned = stem
        .rsplit_once(".v")
        .and_then(|(stem, version)| Some((stem, version.parse().ok()?)));
    versioned.or(Some((stem, 0)))
}
