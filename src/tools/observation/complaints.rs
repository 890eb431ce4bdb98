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
        // A measure that falls short.
        r"|(?:\b(?:coverage|accuracy|score|loss|total)\b|覆盖率|准确率|得分).*\d[.%]",
    ))
});
/// A line that only has a hint's words in it.
static HARMLESS: LazyLock<Regex> =
    LazyLock::new(|| byte_pattern(r"(?i)warn(?:ing)?\b|\bpassed\b|\.\.\. ok$|✓|✔|警告"));
/// A line that says that something failed, and never what or why.
static WRAPPER: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"(?i)\*\*\* \[|^npm (?:err!|error) (?:command|a complete log|lifecycle|test failed|failed at|this is probably",
        r"|(?:code|errno|exit status) \d+$|path |(?:in )?workspace|(?:at )?location)|elifecycle",
        r"|\b(?:build|command) fail(?:ed|ure)(?:\.?$| in | with exit)|could not compile|aborting due to",
    ))
});
static COLOUR: LazyLock<Regex> = LazyLock::new(|| byte_pattern(r"\x1b\[[0-9;?]*[A-Za-z]"));

/// The lines that complain. An error that only opens a message brings the next line with it.
pub fn find(text: &str) -> Vec<&str> {
    let lines = text
        .lines()
        .map(str::trim_end)
        .filter(|line| !line.is_empty());
    let mut continues = false;
    let complains = |line: &&str| {
        let is_error = has_error(line);
        let hints = || HINT.is_match(line.as_bytes()) && !HARMLESS.is_match(line.as_bytes());
        std::mem::replace(&mut continues, is_error && opening(line).is_some())
            || is_error
            || hints()
    };
    lines.filter(complains).collect()
}

/// Whether some line plainly reports an error.
pub fn has_error(text: &str) -> bool {
    ERROR.is_match(text.as_bytes())
}

pub fn is_wrapper(line: &str) -> bool {
    WRAPPER.is_match(line.as_bytes())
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
