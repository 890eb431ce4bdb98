//! The programs, options and tests that a command could not find. Its check has then not run.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::runner::{CheckKind, check_in};
use crate::pattern::byte_pattern;
use crate::tools::path::program_name;

/// How shells and launchers say so. The one group that matches is the name.
static NOT_FOUND: LazyLock<Regex> = LazyLock::new(|| {
    let wordings = [
        r"command not found: NAME",
        r"NAME(?:: |：)(?:command not found|not found|未找到命令|找不到命令)$",
        r"(?:sh|env|\d): NAME: No such file",
        r"'NAME' (?:is not recognized as|不是内部或外部命令)",
        r"无法将 ?(?:“|\x22)NAME(?:”|\x22) ?项识别为",
        r"(?:python[\d.]*|\.exe): No module named NAME",
        r"(?i:missing script:|no such command:|failed to spawn:|command not found:) [`\x22]?NAME",
        r"Command [\x22']NAME[\x22'] not found",
    ];
    byte_pattern(&wordings.join("|").replace("NAME", r"([\w./\\:-]*\w)"))
});

/// The same with no program's name: an unknown option, test or task, or the shells' exit code for it.
static NO_START: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"(?i)^(?:\S+: )?error: (?:unrecognized arguments|unknown option|unexpected argument|file or directory not found)",
        r"|^No test(?:s| files) found|No rule to make target '[\w-]+'\.|npx canceled due to missing",
        r"|is not installed for the toolchain|(?:\[exit code:|\] Error) (?:127|9009)\b",
    ))
});

pub struct Missing {
    /// Those of the programs.
    names: Vec<String>,
    /// Something was not found, whatever its name.
    pub is_unnamed: bool,
    /// What the programs that did run have printed.
    pub rest: String,
}

impl Missing {
    pub fn find(printed: &str) -> Option<Self> {
        let names: Vec<_> = NOT_FOUND
            .captures_iter(printed.as_bytes())
            .filter_map(|found| printed.get(found.iter().skip(1).flatten().next()?.range()))
            .map(program_name)
            .collect();
        let is_other =
            |line: &&str| !NOT_FOUND.is_match(line.as_bytes()) && !line.starts_with("npm ");
        let is_unnamed = NO_START.is_match(printed.as_bytes());
        (is_unnamed || !names.is_empty()).then(|| Self {
            names,
            is_unnamed,
            rest: printed.split_inclusive('\n').filter(is_other).collect(),
        })
    }

    /// Whether it is one of `programs`, which start a check.
    pub fn is_among(&self, programs: &[String]) -> bool {
        self.names.iter().any(|name| programs.contains(name))
    }

    /// Whether it is a program for these checks, such as a task would start.
    pub fn does(&self, kinds: &[CheckKind]) -> bool {
        let checks = self.names.iter().filter_map(|name| check_in(&[name]));
        checks.flat_map(|(_, own)| own).any(|k| kinds.contains(k))
    }
}
