//! Which files are code, and what a change does to the code and the tests in one.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::pattern::byte_pattern;

/// Documents, data and configuration are left out: a version number or a note needs no new run.
#[rustfmt::skip]
const CODE: &[&str] = &[
    "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "py", "rs", "go", "java",
    "kt", "scala", "c", "h", "cc", "cpp", "cxx", "hpp", "cs", "fs", "swift", "m", "mm", "rb", "php",
    "dart", "ex", "exs", "erl", "hs", "ml", "lua", "zig", "jl", "r", "pl", "sol", "sh", "ps1", "ets",
];
/// Folders whose own files are samples or scratch scripts.
const ASIDE: [&str; 5] = ["docs", "tmp", "temp", "$env:temp", "%temp%"];
/// An edit that is longer than this is a change, and is not read.
const EDIT_BYTES: usize = 64 << 10;

static SKIP: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"\b(?:it|test|describe|suite|mark|unittest|pytest|t|this)\.(?:[Ss]kip|xfail|todo\b|fixme)",
        r"|\bx(?:it|test|describe)\b ?[('\x22]|@(?:skip|Disabled|Ignore)|#\[ignore|\[Ignore|\bskip: true",
        r"|\bSkip ?= ?\x22|skipTest\(|markTestSkipped|GTEST_SKIP|\bDISABLED_",
    ))
});
static TEST: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"^\s*(?:x?(?:it|test)(?:\.\w+)? ?[('\x22]|(?:async )?def test|func Test|#\[(?:\w+::)?test\]",
        r"|@Test\b|\[(?:Fact|Test)\]|TEST(?:_F)?\()",
    ))
});

pub fn is_code(path: &str) -> bool {
    CODE.iter()
        .any(|code| code.eq_ignore_ascii_case(extension(path)))
}

fn extension(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(_, end)| end)
}

/// Code that checks depend on, which a sample in the docs or a scratch script is not.
pub fn is_project_code(path: &str) -> bool {
    let folder = path.rsplit(['/', '\\']).nth(1).unwrap_or_default();
    is_code(path) && !ASIDE.iter().any(|aside| aside.eq_ignore_ascii_case(folder))
}

pub fn is_test(path: &str) -> bool {
    let mut near = path.rsplit(['/', '\\']).take(2);
    let named = |name: &str| {
        let mut words = name.split(['.', '_', '-']);
        words.any(|word| {
            matches!(word, "test" | "tests" | "spec")
                || word.trim_end_matches('s').ends_with("Test")
        })
    };
    is_project_code(path) && near.any(named)
}

/// Whether `new` differs from `old` in more than comments and layout.
pub fn changes_code(path: &str, old: &str, new: &str) -> bool {
    // In Python `//` divides, and in C `#` opens no comment.
    let (line_starts, line_end): (&[&str], _) = match extension(path) {
        "py" | "rb" | "sh" | "ps1" | "pl" | "r" | "jl" | "ex" | "exs" => (&["#", "\"\"\""], " # "),
        _ => (&["//", "/*", "* ", "*/"], " // "),
    };
    let substance = |code| substance(code, line_starts, line_end);
    old.len().max(new.len()) > EDIT_BYTES || !substance(old).eq(substance(new))
}

/// `code` without the lines that start as a comment does, and without what follows `line_end`.
fn substance(code: &str, line_starts: &[&str], line_end: &str) -> impl Iterator<Item = char> {
    let is_comment =
        |line: &str| line == "*" || line_starts.iter().any(|start| line.starts_with(start));
    let lines = code.lines().map(str::trim).filter(move |l| !is_comment(l));
    let chars = lines.flat_map(move |line| line.split(line_end).next().unwrap_or(line).chars());
    // Formatters also change quotes, and add or drop closing commas and semicolons.
    chars.filter(|c| !c.is_whitespace() && !matches!(c, '"' | '\'' | ',' | ';'))
}

/// How many more tests run after `old` has become `new`.
pub fn tests_gained(old: &str, new: &str) -> isize {
    let running = |code: &str| {
        let count = |mark: &Regex| mark.find_iter(code.as_bytes()).count() as isize;
        count(&TEST) - count(&SKIP)
    };
    if old.len().max(new.len()) > EDIT_BYTES {
        return 0;
    }
    running(new) - running(old)
}

pub fn skips_a_test(code: &str) -> bool {
    code.len() <= EDIT_BYTES && SKIP.is_match(code.as_bytes())
}
