//! Telling the failures that go away by themselves, so that the same call may work later.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::pattern::byte_pattern;

/// A number counts as a status only beside a word that says so: 503 may be a line or a size.
static TRANSIENT: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r#"(?i)(?:\bhttp(?:/[\d.]+| ?error)?|status(?:[ _]?code)?|\bcode|\berror|returned|respon(?:se|ded)(?: with)?|\bcode is|状态码|错误码|返回)"#,
        r#"(?:[ :="(\[]|：)*E?(?:5\d\d|429)(?:[^\w:.]|[:.](?:\D|$)|$)|\b(?:5\d\d|429) (?:server|client) error"#,
        r"|service (?:is )?unavailable|bad gateway|internal server error|too many requests|rate.?limit(?:ed| exceeded| reached)|rate exceeded|throttl(?:ed|ing)",
        r"|overloaded|temporar(?:il)?y (?:unavailable|failure)|try again (?:later|in)|retry.after\b|(?:server|service) is busy",
        r"|timed.?out|(?:^|[ :(\[])time-?out(?:$|[ :)\]]|\.(?: |$))|timeout(?:error|exception)|(?:read|connect|tool_)timeout|deadline.exceeded",
        r"|connection (?:was )?(?:reset|closed|aborted)|reset by peer|socket hang up|hung up unexpectedly|early EOF|\bE(?:CONNRESET|AI_AGAIN|AGAIN|BUSY)\b",
        r"|\b(?:is|are) locked|(?:get|acquir(?:e|ing)|obtain(?:ing)?|for|take)(?: \w+){0,3} lock\b|(?:unable to|could not|cannot|failed to) lock\b",
        r"|\block (?:is )?held|\.lock'?: file exists|deadlock (?:detected|found)|resource busy|SQLITE_BUSY|used by another process",
        r"|超时|超時|逾時|稍后(?:再|重)试|稍後(?:再|重)試|繁忙|服务(?:暂时?)?不可用|暂时不可用|过于频繁|限流|连接(?:被|已)?(?:对方)?重置",
        r"|(?:被|已)锁|(?:获取|获得)锁|锁(?:被|已被)占用|另一个程序正在使用",
    ))
});
/// A line in which a test or a compiler speaks of such a failure, and meets none.
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"(?i:\bassert|\bexpect(?:ed\b|\()|\breceived:|\bwant\b|\bshould\b)|断言|期望|预期",
        r"|(?:Type|Name|Attribute|Syntax|Reference|Key|Import)Error|\berror(?:\[\w+\]| TS\d+)|:\d+:\d+:? +error",
        r"|^\s*(?:not ok |--- FAIL|●|✕|✗|✖|×)",
    ))
});

/// Whether the `lines` that tell of a failure name a busy server, a timeout, a lost connection or a lock.
pub fn is_told_by<'a>(lines: impl IntoIterator<Item = &'a str>) -> bool {
    let mut lines = lines.into_iter().map(str::as_bytes);
    lines.any(|line| TRANSIENT.is_match(line) && !QUOTED.is_match(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_busy_server_a_timeout_a_reset_and_a_lock_are_transient() {
        for line in [
            "npm error code E503",
            "curl: (22) The requested URL returned error: 502",
            "HTTP/1.1 429",
            "urllib.error.HTTPError: HTTP Error 500: oops",
            r#"{"status": 529, "message": "later"}"#,
            "Error: Request failed with status code 504",
            "[timed out after 60000ms]",
            "dial tcp 10.0.0.1:443: i/o timeout",
            "Error: read ECONNRESET",
            "E: Could not get lock /var/lib/dpkg/lock-frontend",
            "fatal: Unable to create '/app/.git/index.lock': File exists.",
            "sqlite3.OperationalError: database is locked",
            "Error: Error acquiring the state lock",
            "fatal: the remote end hung up unexpectedly",
            "An error occurred (ThrottlingException) when calling the PutItem operation",
            "[ERROR] Failed to transfer file: a.jar. Return code is: 503",
            "错误：请求超时",
            "请求失败，状态码：503",
            "服务器繁忙，请稍后再试",
        ] {
            assert!(is_told_by([line]), "{line}");
        }
    }

    #[test]
    fn a_test_a_line_number_and_a_name_are_not() {
        for line in [
            "AssertionError: expected status 200, got status 500",
            "E   assert 503 == 200",
            "src/a.c:503:1: error: no such type",
            "error: 503:12 unknown word",
            "Error: bad token on line 429",
            "TypeError: timeout is not a function",
            "FAILED tests/test_timeout.py::test_lock",
            "error: unknown option --timeout",
            "npm error package-lock.json is out of date",
            "HTTP 404",
            "断言失败：期望状态码 200，实际状态码 500",
        ] {
            assert!(!is_told_by([line]), "{line}");
        }
    }
}
