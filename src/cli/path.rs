//! A path on the command line, as `cmd` and Windows PowerShell hand it over.

use std::convert::Infallible;
use std::path::{Path, PathBuf};

use crate::files;

/// Neither shell expands `~`. And both turn `"C:\my logs\"`, which the Tab key completes, into
/// `C:\my logs"`. No name on Windows has a quotation mark.
pub(crate) fn parse(typed: &str) -> Result<PathBuf, Infallible> {
    let path = Path::new(match typed.strip_suffix('"') {
        Some(folder) if cfg!(windows) => folder,
        _ => typed,
    });
    Ok(files::in_user_home(path).unwrap_or_else(|| path.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_first_part_stands_for_the_home_folder() {
        let home = std::env::home_dir().unwrap();
        assert_eq!(parse("~/logs"), Ok(home.join("logs")));
        assert_eq!(parse("~logs/~"), Ok("~logs/~".into()));
    }

    #[cfg(windows)]
    #[test]
    fn a_folder_that_the_tab_key_completed_is_found() {
        let home = std::env::home_dir().unwrap();
        assert_eq!(parse(r#"D:\my 日志""#), Ok(r"D:\my 日志".into()));
        assert_eq!(parse(r#"~\my 日志""#), Ok(home.join("my 日志")));
    }
}
