//! What a run of tests says of itself in its summary.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::pattern::byte_pattern;
use crate::tools::observation::complaints::failing;

/// For the runners that do not count passes.
static TOTAL: LazyLock<Regex> =
    LazyLock::new(|| byte_pattern(r"^Ran (\d+) tests|Tests run: (\d+)|^(\d+) examples,"));
static PASSED: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(
        r"(\d+) pass(?:ed|ing)?\b|^(?:#|ℹ) pass (\d+)|(?:Passed|通过)(?::|：)? *(\d+)|(\d+) ?个通过",
    )
});

/// The tests that passed and those that failed, together.
pub fn tests_run(printed: &str) -> Option<u64> {
    let counts_tests = |line: &&str| !line.contains("Test Suites") && !line.contains("Test Files");
    let text: String = printed.split_inclusive('\n').filter(counts_tests).collect();
    let counts = |tally: &Regex| {
        let found = tally.captures_iter(text.as_bytes());
        Vec::from_iter(found.filter_map(|found| {
            let count = found.iter().skip(1).flatten().next()?;
            text[count.range()].parse::<u32>().ok().map(u64::from)
        }))
    };
    let passed = || counts(&PASSED).into_iter().reduce(|sum, count| sum + count);
    counts(&TOTAL)
        .pop()
        .or_else(|| Some(passed()? + failing(&text)))
}

/// The failures in the last line that counts passes, which is the summary.
pub fn failures_summed_up(printed: &str) -> Option<u64> {
    let summary = printed
        .lines()
        .rfind(|line| PASSED.is_match(line.as_bytes()));
    summary.map(failing)
}

#[cfg(test)]
mod tests {
    use super::tests_run;

    #[test]
    fn each_runner_counts_in_its_own_way() {
        for printed in [
            "# tests 12\n# pass 11\n# fail 1",
            "=== 1 failed, 11 passed in 0.2s ===",
            "Test Suites: 1 failed, 2 passed, 3 total\nTests:       1 failed, 11 passed, 12 total",
            "test result: ok. 8 passed; 0 failed\ntest result: FAILED. 3 passed; 1 failed",
            "  11 passing (9ms)\n  1 failing",
            "Ran 12 tests in 0.1s\n\nFAILED (failures=1)",
            "Tests run: 5, Failures: 1\nTests run: 12, Failures: 1, Errors: 0",
            "Failed!  - Failed:     1, Passed:    11, Skipped:     0, Total:    12",
            "11 个通过，1 个失败",
        ] {
            assert_eq!(tests_run(printed), Some(12), "{printed}");
        }
        assert_eq!(tests_run("FAIL\tshop\t0.2s"), None);
    }
}
