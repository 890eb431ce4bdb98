//! Comparing paths as models write them, on any system and with no working directory at hand.

/// A relative path matches every path that ends in it.
pub fn is_same_file(one: &str, other: &str) -> bool {
    let (mut ours, mut theirs) = (segments(one), segments(other));
    loop {
        match (ours.next(), theirs.next()) {
            (Some(a), Some(b)) if a == b || a.ends_with(':') && a.eq_ignore_ascii_case(b) => {}
            (Some(_), Some(_)) => return false,
            (None, None) => return true,
            (None, _) => return is_relative(one),
            (_, None) => return is_relative(other),
        }
    }
}

pub fn is_relative(path: &str) -> bool {
    !path.starts_with(['/', '\\']) && path.get(1..2) != Some(":") && segments(path).next().is_some()
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// A program's name in lower case, without its folder, version or Windows ending.
pub fn program_name(path: &str) -> String {
    let file = file_name(path);
    let name = file.split('@').next().unwrap_or(file).to_ascii_lowercase();
    match name.rsplit_once('.') {
        Some((stem, "exe" | "cmd" | "bat" | "ps1")) => stem.to_owned(),
        _ => name,
    }
}

/// The names in a path, last first.
fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\'])
        .filter(|name| !matches!(*name, "" | "."))
        .take_while(|name| *name != "..")
}
