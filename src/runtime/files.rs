//! Finding and reading the small files that users write.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// Far above any hand-written file, and quick to refuse.
pub const MAX_TEXT_BYTES: u64 = 1 << 20;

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
    if configured.is_empty() {
        None
    } else if let (Ok(rest), Some(user_home)) = (path.strip_prefix("~"), env::home_dir()) {
        Some(user_home.join(rest))
    } else {
        Some(home.join(path.strip_prefix("$DSH_HOME").unwrap_or(path)))
    }
}

/// Reads UTF-8, or whichever Unicode encoding a byte order mark names.
pub fn read_text(path: &Path) -> io::Result<String> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::with_capacity(metadata.len().min(MAX_TEXT_BYTES) as usize + 1);
    fs::File::open(path)?
        .take(MAX_TEXT_BYTES + 1)
        .read_to_end(&mut bytes)?;
    decode(&bytes)
}

/// As `read_text`, for a file that was uploaded.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        return Err(io::Error::other("it is larger than 1 MiB"));
    }
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(io::Error::other("it is not UTF-8 text; save it as UTF-8")),
    }
}
