//! Taking out of a text whatever differs between two runs of the same thing.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;
use xxhash_rust::xxh3::xxh3_64;

use crate::pattern::byte_pattern;

/// A time of day, or a duration such as `2m30s` or `5 minutes`.
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(
        r"\d+:\d\d:\d\d(?:[.,]\d+)?|\b(?:[\d.]+ ?(?:m?s|sec(?:ond)?s?|m|min(?:ute)?s?|h))+\b|(?:[\d.]+ ?(?:毫?秒|分钟?))+|duration_ms:? [\d.]+",
    )
});
/// A time that runs down is progress.
static COUNTDOWN: LazyLock<Regex> =
    LazyLock::new(|| byte_pattern(r"(?i)\b(?:eta|remaining)\b|剩|预计|預計"));

/// What changes in a failure's line while the failure stays. Any other number is part of the
/// failure: `got 404` is not `got 500`, and a coverage that rises is progress.
static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        // Dates, times and addresses.
        r"(?i)\d+(?:[-:/.]\d+){2,}[\w:.+]*(?: [ap]m\b)?|\d+:\d+|\b0x\w+",
        // Line numbers, and a duration in brackets or at the end.
        r"|[:#]\d+|\(\d+,\d+\)|\[\d{3,}\]|^[ >]*\d+ ?[|:]|[\d.]+ ?m?s(?:[)\]]|$)",
        // A number that its neighbour shows to be a place, an id, a time or a count of tries.
        r"|\b(?:p?id|process|worker|thread|port|seed|request|job)[ :=#]*[a-f]*\d[\w-]*",
        r"|\b(?:line|col(?:umn)?|char|pos(?:ition)?|offset|attempt|retry(?:ing)?|try",
        r"|in|after|for|took|time|elapsed|duration\w*)[ :=#]*\d[\d./]*(?: of \d+)?",
        r"|(?:第|行号|进程|端口|重试|耗时|用时|等待) ?[\d./]+|[\d.]+ ?(?:attempts|retries|tries|times|seconds ago|次|秒后)",
        // Ids, hashes and temporary names.
        r"|\b[0-9a-f]{7,}(?:-[0-9a-f]+)*\b|\w*(?:\d[a-z]+\d|[a-z_]\d{5})\w*|[/\\]te?mp[/\\][^/\\ ]+|\btmp\w{4,}|-\d+[/\\]",
        // Options, which an error may echo.
        r"| --?[a-z][\w=-]*",
    ))
});

/// The digest of `output` apart from its times.
pub fn without_times(output: &str) -> u64 {
    let output = output.as_bytes();
    match TIME.replace_all(output, &b""[..]) {
        Cow::Owned(rest) if !COUNTDOWN.is_match(output) => xxh3_64(&rest),
        _ => xxh3_64(output),
    }
}

/// The digest of the words of `line` that stay from run to run. Nothing if it has none.
pub fn digest(line: &str) -> Option<u64> {
    let bytes = line.as_bytes();
    // The digits of `0.5231874` only look like an id.
    let is_fraction = |at: usize| matches!(bytes[..at], [.., b'0'..=b'9', b'.']);
    let (mut kept, mut start) = (Vec::with_capacity(bytes.len()), 0);
    for found in VOLATILE
        .find_iter(bytes)
        .filter(|found| !is_fraction(found.start()))
    {
        kept.extend_from_slice(&bytes[start..found.start()]);
        start = found.end();
    }
    kept.extend_from_slice(&bytes[start..]);
    kept.retain(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
    (!kept.is_empty()).then(|| xxh3_64(&kept))
}
