//! The errors of tools themselves: which results are one, and what makes two the same.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::mask;
use crate::pattern::byte_pattern;
use crate::tools::call::Call;
use crate::tools::digest;

/// A longer result has more to say than an error, whatever it opens with.
const UNFLAGGED_BYTES: usize = 2000;

/// How a result opens that is an error, although the tool has not flagged it as one.
static UNFLAGGED: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"\A(?:[\s#*\[]|❌)*(?:(?i:(?:\w+ )?error)(?: -?\d+)?(?:[:\]*]|\r?$| (?:executing|calling|while))|\w+(?:Error|Exception):",
        r"|Failed(?: to |:)|Traceback \(|Patch stopped after |(?i:an? (?:\w+ )?error (?:has )?occurred|(?:\w+ ){1,2}failed: *[^0 ])",
        r"|(?:40[13] )?(?:Unauthorized|Forbidden|(?:Permission|Access) denied)\b",
        // Up to six Chinese characters may say what has failed.
        r"|(?:[\xE4-\xE9][\x80-\xBF]{2}){0,6}(?:错误|錯誤|失败|失敗|出错|异常)(?::|：) *(?:[^0 ]|$))",
        // A field of an API's answer, before any nested object, which may be a record of another error.
        r#"|\A\s*\{[^{\[]*(?:"error": ?(?:"[^"]|\{|true)|"errors": ?\[\s*[{"]|"(?:ok|success)": ?false|"status": ?"(?:error|failed)""#,
        r#"|"err_?(?i:code)": ?-?[1-9]|"(?:code|status|statusCode)": ?[45]\d\d\b)"#,
    ))
});
static ABSENT: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(
        r"(?i)not[ _]found|no such|(?:not|n't) exist|enoent|\b404\b|no match|不存在|找不到|(?:未|没有)找到",
    )
});

/// Whether a result that is not flagged as an error reads like one.
pub fn is_unflagged(output: &str) -> bool {
    output.len() <= UNFLAGGED_BYTES && UNFLAGGED.is_match(output.as_bytes())
}

/// Whether the error is about the thing that was asked for, so that asking for another is no retry.
pub fn says_absent(message: &str, code: Option<&str>) -> bool {
    ABSENT.is_match(message.as_bytes()) || ABSENT.is_match(code.unwrap_or("").as_bytes())
}

/// Equal for errors that say the same, apart from the arguments that they quote.
pub fn key(call: &Call, message: &str, code: Option<&str>) -> u64 {
    let url = Some(&*call.preview).filter(|preview| preview.starts_with("http"));
    let (words, object) = match &call.target {
        Some(file) => (own_words(&message.replace(file, "")), ""),
        None if says_absent(message, code) => (message.to_owned(), url.unwrap_or("")),
        // Two sites that both refuse are two problems.
        None => {
            let site = url.and_then(|url| url.split('/').nth(2));
            (without_arguments(message, call), site.unwrap_or(&call.tool))
        }
    };
    let about = digest::texts([object, code.unwrap_or("")]);
    digest::pair(about, mask::digest(&words).unwrap_or(0))
}

/// The first line of a file tool's error, without the text of the file or the edit that it quotes.
fn own_words(message: &str) -> String {
    const QUOTES: [char; 5] = ['"', '\'', '`', '“', '”'];
    let mut lines = message.lines();
    let line = lines
        .find(|line| !line.eq_ignore_ascii_case("error:"))
        .unwrap_or_default();
    // A quotation may go on over several lines.
    match (line.split_once(QUOTES), message.rsplit_once(QUOTES)) {
        (Some((before, _)), Some((_, after))) => {
            format!("{before} {}", after.lines().next().unwrap_or_default())
        }
        _ => line.to_owned(),
    }
}

/// `message` without the arguments that it quotes, other than inside a longer word.
fn without_arguments(message: &str, call: &Call) -> String {
    let in_word = |c: char| c.is_ascii_alphanumeric();
    let message = message.strip_prefix("Error: ").unwrap_or(message);
    let mut rest = message.to_owned();
    for value in &call.quotable {
        let places = rest
            .rmatch_indices(value)
            .map(|(at, _)| at..at + value.len());
        let is_whole = |place: &std::ops::Range<usize>| {
            !rest[..place.start].ends_with(in_word) && !rest[place.end..].starts_with(in_word)
        };
        for place in places.filter(is_whole).collect::<Vec<_>>() {
            rest.replace_range(place, "");
        }
    }
    // An error that is mostly its argument says nothing without it. A URL is long, and never the error.
    let says_enough = 2 * rest.len() > message.len() || call.preview.starts_with("http");
    if says_enough {
        rest
    } else {
        message.to_owned()
    }
}
