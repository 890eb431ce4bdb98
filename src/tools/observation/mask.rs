//! Taking out of a line whatever differs between two runs of one failure.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::pattern::byte_pattern;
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
/// How `date` and many logs spell the parts of a time.
#[rustfmt::skip]
const CALENDAR: &[&str] = &[
    "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "AM", "PM",
    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
];
/// A name with this many digits was made by a machine. `TS2322` and `test_12` were not.
const GENERATED_DIGITS: usize = 5;
/// As long as a short git hash.
const GENERATED_LENGTH: usize = 7;
const UUID_LENGTH: usize = 36;
/// A longer run without a space is data, such as minified code, and its start is enough.
const TOKEN_CHARS: usize = 300;
/// The answer to a poll is short.
const POLL_BYTES: usize = 2 << 10;

/// A time of day, or a duration such as `2m30s` or `5 minutes`.
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(
        r"\d+:\d\d:\d\d(?:[.,]\d+)?|\b(?:[\d.]+ ?(?:m?s|sec(?:ond)?s?|m|min(?:ute)?s?|h))+\b|(?:[\d.]+ ?(?:毫?秒|分钟?))+|duration_ms:? [\d.]+",
    )
});

/// A time that runs down is progress.
static COUNTDOWN: LazyLock<Regex> =
    LazyLock::new(|| byte_pattern(r"(?i)\b(?:eta|remaining|left)\b|剩|预计|預計"));

/// How long a run or a test took, as opposed to a clock that runs while something is awaited.
static RUN_TIME: LazyLock<Regex> = LazyLock::new(|| {
    let duration = r"(?:[\d.]+ ?(?:(?:m?s|sec(?:ond)?s?|min|m)\b|m|毫?秒|分钟?) ?)+";
    byte_pattern(&format!(
        r"(?i)(?:\b(?:in|took|time|duration|real|user|sys)|耗时|耗時|用时|用時)(?:[ \t:=]|：)*{duration}|[(\[]{duration}(?:[)\]]|,.*\))|^ok .*\t{duration}|duration_ms"
    ))
});
/// A longer output is not searched for its run times, so that a large result stays cheap.
const RUN_BYTES: usize = 64 << 10;

/// The digest of a command's `output`, apart from its times if it says how long it took.
pub fn without_run_times(output: &str) -> u64 {
    let output = output.as_bytes();
    let counts_down = || output.len() <= POLL_BYTES && COUNTDOWN.is_match(output);
    if output.len() > RUN_BYTES || !RUN_TIME.is_match(output) || counts_down() {
        return xxh3_64(output);
    }
    xxh3_64(&TIME.replace_all(output, &b""[..]))
}

/// The digest of a short `output` apart from its times, if it has any.
pub fn without_times(output: &str) -> Option<u64> {
    let short = Some(output.as_bytes()).filter(|output| output.len() <= POLL_BYTES)?;
    match TIME.replace_all(short, &b""[..]) {
        Cow::Owned(rest) if !COUNTDOWN.is_match(short) => Some(xxh3_64(&rest)),
        _ => None,
    }
}

/// The digest of `line` once it is masked.
pub fn digest(line: &str) -> Option<u64> {
    Masked::new(line).map(|masked| masked.digest)
}

/// A line without its times, pids, line numbers, addresses, temporary names, options and punctuation.
pub struct Masked {
    pub digest: u64,
    /// The digest without the numbers that are the point, too.
    pub shape: u64,
}

impl Masked {
    /// Nothing for a line with no other words.
    pub fn new(line: &str) -> Option<Self> {
        let compares = [" == ", " != ", " !== "]
            .iter()
            .any(|sign| line.contains(sign));
        let mut kept = Vec::with_capacity(line.len());
        let mut values = 0;
        let mut previous = "";
        let tokens = line.split_whitespace().filter(|token| !is_option(token));
        let tokens: Vec<_> = tokens.map(|token| head(token, TOKEN_CHARS)).collect();
        for (at, &token) in tokens.iter().enumerate() {
            let following = &tokens[at + 1..];
            let progress = is_progress(token, following) && !is_among(previous, RETRY_WORDS);
            let mut inside = false;
            for word in words(token) {
                if word.bytes().all(|byte| byte.is_ascii_digit()) {
                    // `error:12` is a place, and `status=12` a value.
                    let follows = !inside || token.contains('=') || !previous.is_ascii();
                    let is_value = compares && !token.contains(':')
                        || follows && is_among(previous, VALUE_WORDS);
                    if progress || is_value && !is_time(token, following.first().copied()) {
                        values = xxh3_64_with_seed(word.as_bytes(), values);
                    }
                } else if !is_generated(word)
                    && !CALENDAR.contains(&word)
                    && !is_in_random_name(word, token)
                {
                    kept.extend_from_slice(word.as_bytes());
                    kept.push(b' ');
                }
                (previous, inside) = (word, true);
            }
        }
        (!kept.is_empty() || values != 0).then(|| Self {
            digest: xxh3_64_with_seed(&kept, values),
            shape: xxh3_64(&kept),
        })
    }
}

/// Runs of letters and digits. Chinese has no spaces, so a change of script also ends a word.
pub fn words(token: &str) -> impl Iterator<Item = &str> {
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
fn is_progress(token: &str, following: &[&str]) -> bool {
    let is_number = |text: &str| text.parse::<f32>().is_ok();
    token.strip_suffix('%').is_some_and(is_number)
        || token
            .split_once('/')
            .is_some_and(|(done, all)| is_number(done) && is_number(all))
        || matches!(following, ["of", all, ..] if all.starts_with(|c: char| c.is_ascii_digit()))
            && is_number(token)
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
    let is_jumbled = |part: &str| {
        let runs = part.split(|c: char| !c.is_ascii_digit());
        part.len() >= GENERATED_LENGTH && runs.filter(|run| !run.is_empty()).count() > 1
    };
    let mut later_parts = word.split('_').skip(1);
    // `0002_users` is numbered, and still a name.
    let is_name = later_parts.any(|part| part.starts_with(char::is_alphabetic));
    word.starts_with(|c: char| c.is_ascii_digit()) && !is_name
        || digits >= GENERATED_DIGITS
        || digits > 0 && (word.len() > 3 && is_hex(word) || word.starts_with("pid"))
        || word.len() >= GENERATED_LENGTH && word.starts_with("tmp")
        || word.split('_').any(is_jumbled)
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
    in_uuid || is_mixed && words(names.nth(1).unwrap_or("")).any(|part| part == word)
}

fn is_hex(word: &str) -> bool {
    word.bytes()
        .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
