//! What a refusal says apart from the file that it is about.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Failure, mask};
use crate::pattern::byte_pattern;
use crate::tools::call::Call;

/// How a system or a policy says no to a command.
static DENIED: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(
        r"(?i)denied|not permitted|not allowed|read-only|forbidden|\bblocked\b|权限|拒绝|只读|不允许|禁止",
    )
});

/// Equal for failures that give one reason for different files. Nothing for other failures.
pub fn digest(call: &Call, failure: &Failure) -> Option<u64> {
    let line = failure.signature().line.as_str();
    let line = match (failure, &call.target) {
        (Failure::Tool(error), Some(file)) if !error.is_absent => &line.replace(file, ""),
        (Failure::Exited(_) | Failure::Printed(_), _) if DENIED.is_match(line.as_bytes()) => line,
        _ => return None,
    };
    let is_name = |word: &str| {
        word.trim_end_matches('.')
            .contains(['/', '\\', '.', '\'', '"', '`'])
    };
    let words = line.split(|c: char| c.is_whitespace() || matches!(c, '：' | '，'));
    mask::digest(
        &words
            .filter(|word| !is_name(word))
            .collect::<Vec<_>>()
            .join(" "),
    )
}
