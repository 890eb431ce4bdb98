//! What a test runner, a linter or a build tool says of its own outcome.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::pattern::byte_pattern;

/// A count of what failed. What stands before the number tells it from a pid or a time.
static FAILING: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"(?:^[ =]*|[,:;|.] +|\(|\b(?:[Ff]ound|to|with|Tests|Test Files|and) +)(\d+) (?:of \d+ )?(?:tests? |previous )?",
        r"(?:fail(?:ed|ing|ures?)?|FAILED|errors?)\b",
        r"|(\d+) ?(?:个|個|项|項|条|條|处|處)(?:测试|測試)?(?:用例)?(?:失败|失敗|错误|錯誤|(?:未|不)通(?:过|過))",
        r"|(?:失败|失敗|错误|錯誤|未通过|未通過)(?:用例|数|數)*(?::|：)? *(\d+) ?(?:个|個|项|項|条|條|处|處)",
        r"|(?:\b(?i:failures|errors|failed)(?:=|: +)|^(?:#|ℹ) fail |(?:失败|失敗)(?:用例|数|數)*(?::|：|=)? *)(\d+)",
        r"(?:[,;)]|，|；|。|）| +(?:通过|跳过|(?i:passed|skipped))|$)",
    ))
});
static PASSING: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(
        r"\b(\d+) pass(?:ed|ing)?\b|^(?:#|ℹ) pass (\d+)|(?:Passed|通过)(?::|：)? *(\d+)|(\d+) ?个通过",
    )
});
/// The word that all is well, where there is no count of passes.
static GREEN: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(
        r"^OK(?:$| \()|^ok +\t|BUILD SUCCESS|^Passed!|(?i:\ball tests passed)|全部通(?:过|過)|\(0 errors\b",
    )
});
/// The word that it is not, where there is no count of failures.
static RED: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"^\s*(?:--- )?FAIL(?:ED)?\b|^ *not ok |^npm (?:ERR!|error)|ELIFECYCLE|exited with code [1-9]",
        r"|could not compile|BUILD FAIL|^make.*\*\*\* |error TS\d|^\S+\.go:\d+:\d+: |\bno tests ran\b",
    ))
});

/// How many tests or checks fail by the output's own counts.
pub fn failing(text: &str) -> u64 {
    add_up(&FAILING, text)
}

/// How many tests pass by the output's own counts.
pub fn passing(text: &str) -> u64 {
    add_up(&PASSING, text)
}

/// Whether anything in the output says that a check has failed.
pub fn is_red(text: &str) -> bool {
    RED.is_match(text.as_bytes()) || failing(text) > 0
}

/// Whether the output is that of checks which all pass, whatever errors they provoke and log.
pub fn is_green(text: &str) -> bool {
    (GREEN.is_match(text.as_bytes()) || passing(text) > 0) && !is_red(text)
}

/// Whether the summary counts failures. That is the last line that counts passes.
pub fn has_red_summary(text: &str) -> bool {
    let counts_passes = |text: &&str| PASSING.is_match(text.as_bytes());
    counts_passes(&text) && text.lines().rfind(counts_passes).map(failing) > Some(0)
}

fn add_up(tally: &Regex, text: &str) -> u64 {
    let counts = tally.captures_iter(text.as_bytes()).filter_map(|found| {
        let count = found.iter().skip(1).flatten().next()?;
        text.get(count.range())?.parse::<u32>().ok()
    });
    counts.map(u64::from).sum()
}
