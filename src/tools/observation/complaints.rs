//! Finding the lines of a command's output that say what went wrong.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::{memchr, memrchr};
use regex::bytes::Regex;

use crate::pattern::byte_pattern;

/// Compilers put the first error at the top.
const HEAD_BYTES: usize = 8 << 10;
/// Test runners put their summary at the bottom, and dsh puts stderr below that.
const TAIL_BYTES: usize = 24 << 10;

/// A line that reports a failure, whatever the exit code says.
static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"(?:Error|Exception)(?: ?\[\w+\])?:|^[\w.]+(?:Error|Exception)$|\berror(?:\[\w+\]| [A-Z]+\d+)?:",
        r"|\b(?:ERROR|FAILED|FAIL|FATAL|TIMED OUT|Failure|fatal:|panic:|panicked at)(?:[ \t:!\]]|$)",
        r"|^E  |^ *not ok |✕|✗|✖|❌|(?:错误|錯誤|失败|失敗|异常)(?::|：)",
        r"|No such file or directory|command not found|Permission denied|Connection refused|Segmentation fault",
        r"|没有那个文件或目录|未找到命令|权限不够",
        // PowerShell names the cmdlet, and then speaks the system's language.
        r"|^(?:Get|Set|New|Remove|Copy|Move|Invoke|Import|Start|Stop)-\w+ ?: |is not recognized as|无法将|無法辨識|不是内部或外部命令",
    ))
});
/// A line that may tell what went wrong, once it is known that something did.
static HINT: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"(?i)\b(?:err(?:or)?|fail(?:ed|ure)?|cannot|can't|could not|unable to|not found|denied|refused|undefined)\b",
        r"|^\s*(?:expected|received|actual|left|right)\b|^\s*\S+\.\w+:\d+(?::\d+)?: |CategoryInfo|^ +\| +[^ ~^]",
        r"|●|×|错误|錯誤|失败|失敗|无法|無法|找不到|拒绝|不存在|期望|预期|实际",
    ))
});
/// A line that only has a hint's words in it.
static HARMLESS: LazyLock<Regex> =
    LazyLock::new(|| byte_pattern(r"(?i)warn(?:ing)?\b|\bpassed\b|\.\.\. ok$|✓|✔|警告"));
/// A line that says that something failed, and never why.
static WRAPPER: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"(?i)\*\*\* \[|^npm (?:err!|error) (?:command|a complete log|lifecycle|test failed|failed at|this is probably",
        r"|(?:code|errno|exit status) \d+$|path |(?:in )?workspace|(?:at )?location)|elifecycle",
        r"|\b(?:build|command) fail(?:ed|ure)(?:\.?$| in | with exit)|could not compile|aborting due to",
    ))
});
/// A runner's count of what failed. What stands before the number tells it from a pid or a time.
static FAILING: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"(?:^[ =]*|[,:;|.] +|\(|\b(?:[Ff]ound|to|with|Tests|and) +)(\d+) (?:of \d+ )?(?:tests? |previous )?",
        r"(?:fail(?:ed|ing|ures?)?|FAILED|errors?|problems?)\b",
        r"|(\d+) ?(?:个|個|项|項|条|條|处|處)(?:测试|測試)?(?:用例)?(?:失败|失敗|错误|錯誤|(?:未|不)通(?:过|過))",
        r"|(?:失败|失敗|错误|錯誤|未通过|未通過)(?:用例|数|數)*(?::|：)? *(\d+) ?(?:个|個|项|項|条|條|处|處)",
        r"|(?:\b(?i:failures|errors|failed)(?:=|: +)|^(?:#|ℹ) fail |(?:失败|失敗)(?:用例|数|數)*(?::|：|=)? *)(\d+)",
        r"(?:[,;)]|，|；|。|）| +(?:通过|跳过|(?i:passed|skipped))|$)",
    ))
});
static PASSING: LazyLock<Regex> =
    LazyLock::new(|| byte_pattern(r"[,:;|.=] +(\d+) pass(?:ed|ing)\b"));
/// A runner's word that tests have passed.
static GREEN: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"\b[1-9]\d* pass(?:ed|ing)\b|^(?:#|ℹ) pass [1-9]|^OK(?:$| \()|^ok +\t|BUILD SUCCESS|^Passed!",
        r"|(?i:\ball tests passed)|全部通(?:过|過)",
    ))
});
/// A runner's word that one has not, where it gives no count.
static RED: LazyLock<Regex> =
    LazyLock::new(|| byte_pattern(r"\bFAIL(?:ED|URE)?\b|^ *not ok |✕|✗|✖|❌"));
static OWN_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(r"\A(?:\[stderr\]\n)?(?:(?:/bin/)?(?:ba|z)?sh|cat|ls|head|tail|sed): .*\z")
});
static COLOUR: LazyLock<Regex> = LazyLock::new(|| byte_pattern(r"\x1b\[[0-9;?]*[A-Za-z]"));

#[derive(Default)]
pub struct Complaints<'a> {
    pub lines: Vec<&'a str>,
    /// Some line plainly reports an error.
    has_plain: bool,
}

impl<'a> Complaints<'a> {
    /// The lines that complain. An error that only opens a message brings the next line with it.
    pub fn find(text: &'a str) -> Self {
        let mut found = Self::default();
        let mut continued = false;
        for line in text
            .lines()
            .map(str::trim_end)
            .filter(|line| !line.is_empty())
        {
            let is = |kind: &Regex| kind.is_match(line.as_bytes());
            let plain = is(&ERROR);
            let hints = plain || is(&HINT) && !is(&HARMLESS);
            let wraps = hints && is(&WRAPPER);
            let complains = hints && !wraps;
            if complains || continued && !wraps {
                found.lines.push(line);
            }
            found.has_plain |= complains && plain;
            continued = plain && opening(line).is_some();
        }
        found
    }

    /// Whether any line tells of a failure, even without saying why.
    pub fn any_in(text: &'a str) -> bool {
        WRAPPER.is_match(text.as_bytes()) || !Self::find(text).lines.is_empty()
    }

    /// The lines that complain, if some line plainly reports an error. Most output has none, and takes one scan.
    pub fn find_plain(text: &'a str) -> Option<Self> {
        let found = ERROR.is_match(text.as_bytes()).then(|| Self::find(text));
        found.filter(|found| found.has_plain)
    }
}

/// Whether the output is one line in which the shell or a program, by name, says that it could not run.
pub fn is_shells_own(output: &str) -> bool {
    OWN_ERROR.is_match(output.as_bytes())
}

pub fn is_plain(line: &str) -> bool {
    ERROR.is_match(line.as_bytes())
}

/// `line` up to its closing colon, if its message follows on the next, as after YAML's `error: |-`.
pub fn opening(line: &str) -> Option<&str> {
    let opening = line.trim_end_matches(['|', '>', '-', '{', '[', ' ']);
    opening.ends_with([':', '：']).then_some(opening)
}

/// The start and end of `output`, without colours. Lines that were cut are left out.
pub fn excerpt(output: &str) -> Cow<'_, str> {
    let mut bytes = Cow::Borrowed(output.as_bytes());
    if bytes.len() > HEAD_BYTES + TAIL_BYTES {
        let (head, tail) = (&bytes[..HEAD_BYTES], &bytes[bytes.len() - TAIL_BYTES..]);
        let head = &head[..memrchr(b'\n', head).unwrap_or(0)];
        let tail = &tail[memchr(b'\n', tail).unwrap_or(0)..];
        bytes = Cow::Owned([head, tail].concat());
    }
    if memchr(0x1b, &bytes).is_some() {
        bytes = Cow::Owned(COLOUR.replace_all(&bytes, &b""[..]).into_owned());
    }
    match bytes {
        Cow::Borrowed(_) => Cow::Borrowed(output),
        Cow::Owned(bytes) => Cow::Owned(String::from_utf8_lossy(&bytes).into_owned()),
    }
}

/// Whether the output is that of tests which all pass, whatever errors they provoke and log.
pub fn all_pass(text: &str) -> bool {
    GREEN.is_match(text.as_bytes()) && !RED.is_match(text.as_bytes()) && failing(text) == 0
}

/// How many tests or checks fail by the output's own counts.
pub fn failing(text: &str) -> u64 {
    add_up(&FAILING, text)
}

/// How many tests pass by the output's own counts.
pub fn passing(text: &str) -> u64 {
    add_up(&PASSING, text)
}

fn add_up(tally: &Regex, text: &str) -> u64 {
    let counts = tally.captures_iter(text.as_bytes()).filter_map(|found| {
        let count = found.iter().skip(1).flatten().next()?;
        text.get(count.range())?.parse::<u32>().ok()
    });
    counts.map(u64::from).sum()
}
