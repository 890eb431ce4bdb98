//! What makes one tool error the same as another.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::signature::Signature;
use super::{MESSAGE_CHARS, mask};
use crate::pattern::byte_pattern;
use crate::text::head;
use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::digest;

/// An error with one of these is about the thing that was asked for, so asking for another is no retry.
#[rustfmt::skip]
const ABSENT: &[&str] = &[
    "not found", "not_found", "no such", "not exist", "n't exist", "enoent", "404", "no match",
    "不存在", "找不到", "未找到", "没有找到",
];
/// How dsh refuses a call that does not fit the tool's schema, whichever file it names.
const MALFORMED: &str = "invalid arguments";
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
    ))
});
/// A field of an API's answer that says so. It stands before any nested object, which may be a record of another error.
static REFUSED: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r#"\A\s*\{[^{\[]*(?:"error": ?(?:"[^"]|\{|true)|"errors": ?\[\s*[{"]|"(?:ok|success)": ?false|"status": ?"(?:error|failed)""#,
        r#"|"err_?(?i:code)": ?-?[1-9]|"(?:code|status|statusCode)": ?[45]\d\d\b)"#,
    ))
});

/// Whether a result that is not flagged as an error is one. What a file or a search shows is a quotation.
pub fn is_unflagged(call: &Call, output: &str) -> bool {
    let speaks_for_itself = call.kind.writes() || matches!(call.kind, Kind::Other | Kind::Search);
    let is_short = output.len() <= UNFLAGGED_BYTES;
    speaks_for_itself && (is_short && UNFLAGGED.is_match(output.as_bytes()) || is_api_error(output))
}

/// Whether `output` is an error in JSON, as an API gives it.
pub fn is_api_error(output: &str) -> bool {
    output.len() <= UNFLAGGED_BYTES && REFUSED.is_match(output.as_bytes())
}

#[derive(Clone, Debug)]
pub struct ToolError {
    pub signature: Signature,
    /// The error apart from the call's arguments. Nothing if it is about a file, or a thing that is not there.
    pub gist: Option<u64>,
    /// What was asked for is not there.
    pub is_absent: bool,
}

impl ToolError {
    pub fn new(call: &Call, output: &str, code: Option<&str>) -> Self {
        let message = head(output, MESSAGE_CHARS);
        let url = Some(call.preview.as_str()).filter(|preview| preview.starts_with("http"));
        let url = url.unwrap_or("");
        let signature = match (&call.target, code) {
            (Some(_), Some(code)) => Signature::keyed(digest::text(code), message),
            (Some(file), None) => {
                let key = mask::digest(&own_words(&message.replace(file, "")));
                Signature::keyed(key.unwrap_or(0), message)
            }
            (None, _) => Signature::of_message(message, digest::text(url)),
        };
        // Two sites that both refuse are two problems.
        let site = digest::text(url.split('/').nth(2).unwrap_or(""));
        let is_absent = says_absent(message) || code.is_some_and(says_absent);
        let is_malformed = message.to_lowercase().contains(MALFORMED);
        let gist = (is_malformed || !is_absent && !is_about_its_file(call, message))
            .then(|| without_arguments(message, call))
            .and_then(|rest| Some(digest::pair(site, mask::digest(&rest)?)));
        Self {
            signature,
            gist,
            is_absent,
        }
    }
}

fn is_about_its_file(call: &Call, message: &str) -> bool {
    call.target.as_deref().is_some_and(|file| {
        let name = file.rsplit(['/', '\\']).next().unwrap_or(file);
        !matches!(call.kind, Kind::Other | Kind::Program)
            || mentions(message, name).next().is_some()
    })
}

fn says_absent(message: &str) -> bool {
    let lower = message.to_lowercase();
    ABSENT
        .iter()
        .any(|words| mentions(&lower, words).next().is_some())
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

/// `message` without the arguments that it quotes, unless they are most of what it says.
fn without_arguments(message: &str, call: &Call) -> String {
    let message = message.strip_prefix("Error: ").unwrap_or(message);
    let mut rest = message.to_owned();
    for value in &call.quotable {
        let places: Vec<_> = mentions(&rest, value).collect();
        for at in places.into_iter().rev() {
            rest.replace_range(at..at + value.len(), "");
        }
    }
    let words = |text: &str| mask::words(text).count();
    // A URL is long, and never the error.
    if 2 * words(&rest) > words(message) || call.preview.starts_with("http") {
        rest
    } else {
        message.to_owned()
    }
}

/// Where `part` stands in `text`, other than inside a longer word.
fn mentions<'a>(text: &'a str, part: &'a str) -> impl Iterator<Item = usize> {
    let in_word = |c: char| c.is_ascii_alphanumeric();
    let places = text.match_indices(part).map(|(at, _)| at);
    places.filter(move |&at| {
        !(part.starts_with(in_word) && text[..at].ends_with(in_word)
            || part.ends_with(in_word) && text[at + part.len()..].starts_with(in_word))
    })
}
