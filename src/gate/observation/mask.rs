//! Taking out of a line whatever differs between two runs of one failure.

use xxhash_rust::xxh3::xxh3_64;

use crate::text::head;

/// A number after one of these words is what went wrong: `got 404` is not `got 500`.
#[rustfmt::skip]
const VALUE_WORDS: &[&str] = &[
    "expected", "received", "got", "actual", "was", "be", "equal", "assert", "left", "right",
    "want", "status", "code", "http", "error", "errno", "returned",
    "期望", "预期", "实际", "状态码", "错误码",
];
/// After one of these words, `2/5` counts tries and not work done.
const RETRY_WORDS: &[&str] = &["attempt", "retry", "retrying", "try", "重试"];
/// In a path, one of these is followed by a name that the system made up.
const TEMP_FOLDERS: &[&str] = &["tmp", "temp"];
/// A name with this many digits was made by a machine. `TS2322` and `test_12` were not.
const GENERATED_DIGITS: usize = 5;
/// As long as a short git hash.
const GENERATED_LENGTH: usize = 7;
const UUID_LENGTH: usize = 36;
/// A longer run without a space is data, such as minified code, and its start is enough.
const TOKEN_CHARS: usize = 300;

/// The digest of `line` without its times, pids, line numbers, addresses, temporary names, options
/// and punctuation. Nothing for a line with no other words.
pub fn digest(line: &str) -> Option<u64> {
    let compares = [" == ", " != ", " !== "]
        .iter()
        .any(|sign| line.contains(sign));
    let mut kept = Vec::with_capacity(line.len());
    let mut previous = "";
    let mut tokens = line
        .split_whitespace()
        .filter(|token| !is_option(token))
        .map(|token| head(token, TOKEN_CHARS))
        .peekable();
    while let Some(token) = tokens.next() {
        let progress =
            is_progress(token, tokens.peek().copied()) && !is_among(previous, RETRY_WORDS);
        let mut inside = false;
        for word in words(token) {
            let keep = if word.bytes().all(|byte| byte.is_ascii_digit()) {
                // `error:12` is a place, and `status=12` a value.
                let follows = !inside || token.contains('=') || !previous.is_ascii();
                let is_value =
                    compares && !token.contains(':') || follows && is_among(previous, VALUE_WORDS);
                progress || is_value && !is_time(token, tokens.peek().copied())
            } else {
                !is_generated(word) && !is_in_random_name(word, token)
            };
            if keep {
                kept.extend_from_slice(word.as_bytes());
                kept.push(b' ');
            }
            (previous, inside) = (word, true);
        }
    }
    (!kept.is_empty()).then(|| xxh3_64(&kept))
}

/// Runs of letters and digits. Chinese has no spaces, so a change of script also ends a word.
fn words(token: &str) -> impl Iterator<Item = &str> {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let mut rest = token;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c| !is_letter(c));
        let ascii = rest.chars().next()?.is_ascii();
        let end = rest.find(|c: char| !is_letter(c) || c.is_ascii() != ascii);
        let word;
        (word, rest) = rest.split_at(end.unwrap_or(rest.len()));
        Some(word)
    })
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn is_option(token: &str) -> bool {
    let name = token.trim_start_matches('-');
    name.len() < token.len() && name.starts_with(|c: char| c.is_ascii_alphabetic())
}

/// `40%`, `4/10`, or the 4 of `4 of 10`.
fn is_progress(token: &str, next: Option<&str>) -> bool {
    let is_number = |text: &str| text.parse::<f32>().is_ok();
    token.strip_suffix('%').is_some_and(is_number)
        || token
            .split_once('/')
            .is_some_and(|(done, all)| is_number(done) && is_number(all))
        || next == Some("of") && is_number(token)
}

/// A date, a time of day, a duration or a network address.
fn is_time(token: &str, next: Option<&str>) -> bool {
    token.matches([':', '-', '/', '.']).count() > 1
        || token.trim_end_matches([')', ',', '.']).ends_with('s')
        || matches!(next, Some("ms" | "s" | "seconds"))
}

/// A measurement such as `12ms`, or an id, hash or address.
fn is_generated(word: &str) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let is_jumbled = || {
        let runs = word.split(|c: char| !c.is_ascii_digit());
        runs.filter(|run| !run.is_empty()).count() > 1 && !word.contains('_')
    };
    word.starts_with(|c: char| c.is_ascii_digit())
        || digits >= GENERATED_DIGITS
        || digits > 0 && (word.len() > 3 && is_hex(word) || word.starts_with("pid"))
        || word.len() >= GENERATED_LENGTH && (word.starts_with("tmp") || is_jumbled())
}

/// Part of a UUID, or of the name that the system made up for a temporary folder.
fn is_in_random_name(word: &str, token: &str) -> bool {
    if word.len() == token.len() {
        return false;
    }
    let in_uuid = is_hex(word) && token.len() >= UUID_LENGTH && token.matches('-').count() >= 4;
    let mut names = token
        .split(['/', '\\'])
        .skip_while(|name| !is_among(name, TEMP_FOLDERS));
    let is_mixed = word.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase());
    in_uuid || is_mixed && names.nth(1).is_some_and(|name| name.contains(word))
}

fn is_hex(word: &str) -> bool {
    word.bytes()
        .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
