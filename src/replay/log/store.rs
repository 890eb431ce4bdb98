//! dsh's optional SQLite store. It is not read, and it leaves the logs that it imported in place, so these can look like the whole history.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::find::{absolute, find};

/// The stores that belong to `paths` and changed after every log there. None where there is no log.
pub fn newer_than_logs(paths: &[PathBuf]) -> Vec<PathBuf> {
    let places: BTreeSet<_> = paths
        .iter()
        .flat_map(|path| places_near(&absolute(path)))
        .collect();
    let stores: Vec<_> = places.into_iter().filter(|path| path.is_file()).collect();
    if stores.is_empty() {
        return stores;
    }
    let newest_log = find(paths).filter_map(|log| modified(&log.path)).max();
    let is_newer = |store: &PathBuf| newest_log.is_some() && last_write(store) > newest_log;
    stores.into_iter().filter(is_newer).collect()
}

/// `path` may be the dsh home, the folder of all logs, or anything below that.
fn places_near(path: &Path) -> Vec<PathBuf> {
    let inside = path.join("sessions");
    let of_0_2 = inside
        .ancestors()
        .map(|root| root.join(".segments").join("sessions.sqlite"));
    // On dsh 0.1 the user names the file, so only the likely names can be tried.
    let of_0_1 = ["db", "sqlite"]
        .into_iter()
        .flat_map(|extension| [&inside, path].map(|stem| stem.with_extension(extension)));
    of_0_2.chain(of_0_1).collect()
}

/// While dsh runs, new events are only in the write-ahead log beside the database.
fn last_write(store: &Path) -> Option<SystemTime> {
    let mut ahead = store.as_os_str().to_owned();
    ahead.push("-wal");
    modified(store).max(modified(Path::new(&ahead)))
}

fn modified(file: &Path) -> Option<SystemTime> {
    fs::metadata(file).and_then(|about| about.modified()).ok()
}
