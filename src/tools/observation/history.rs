//! Where a bisect or a rebase has got to.

use crate::tools::digest;

/// How git or Mercurial names the commit that it has come to.
#[rustfmt::skip]
const COMMIT_REACHED: &[&str] = &[
    "Bisecting: ", "ould not apply ", "Stopped at ", "HEAD is now at ", "Switched to ", "Testing changeset ",
    "二分查找中", "不能应用 ", "停止在 ", "HEAD 目前位于 ", "切换到",
];

/// Equal for outputs in which git says that it has come to the same commit.
pub fn commit_reached(output: &str) -> Option<u64> {
    let mut lines = output.lines();
    let line = lines.rfind(|line| COMMIT_REACHED.iter().any(|words| line.contains(words)))?;
    Some(digest::text(line))
}
