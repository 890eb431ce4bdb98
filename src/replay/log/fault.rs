//! Why a log was skipped, or read only in part.

use std::io;

use super::header::NEWEST_VERSION;
use super::limits::{MAX_BAD_LINES, MAX_EXPANSION, MAX_LINE_BYTES, MAX_LOG_BYTES};
use crate::language::Language;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    NotFound,
    /// With the words of the system or of zstd.
    Unreadable(String),
    NotALog,
    TooNew(u64),
    LongLine,
    TooLarge,
    /// This many lines are no events.
    BadLines(u64),
    TooManyBadLines,
    /// It is dsh's SQLite store, and holds more than the logs do.
    NewerStore,
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::NotFound,
            _ => Self::Unreadable(error.to_string()),
        }
    }
}

impl Fault {
    /// A fixed word for programs.
    pub fn word(&self) -> &'static str {
        match self {
            Self::NotFound => "not-found",
            Self::Unreadable(_) => "unreadable",
            Self::NotALog => "not-a-log",
            Self::TooNew(_) => "too-new",
            Self::LongLine => "long-line",
            Self::TooLarge => "too-large",
            Self::BadLines(_) | Self::TooManyBadLines => "bad-lines",
            Self::NewerStore => "sqlite-store",
        }
    }

    pub fn describe(&self, language: Language) -> String {
        let (line, log) = (MAX_LINE_BYTES >> 20, MAX_LOG_BYTES >> 30);
        let (en, zh) = match self {
            Self::NotFound => ("no such file or folder".into(), "文件或文件夹不存在".into()),
            Self::Unreadable(cause) => (
                format!("cannot be read: {cause}"),
                format!("无法读取：{cause}"),
            ),
            Self::NotALog => (
                "it does not begin with a dsh session header".into(),
                "开头不是 dsh 的会话头".into(),
            ),
            Self::TooNew(version) => (
                format!(
                    "log version {version} is newer than this release reads (0 to {NEWEST_VERSION}); update dsh-backstop"
                ),
                format!(
                    "日志版本 {version} 过新（当前支持 0 到 {NEWEST_VERSION}），请升级 dsh-backstop"
                ),
            ),
            Self::LongLine => (
                format!("a line, or the chunks of one reply, passes the limit of {line} MiB"),
                format!("某一行或某条回复的分片超过 {line} MiB 的上限"),
            ),
            Self::TooLarge => (
                format!(
                    "decompressed, it passes the limit of {log} GiB or {MAX_EXPANSION} times its own size"
                ),
                format!("解压后超过上限（{log} GiB，或文件本身的 {MAX_EXPANSION} 倍）"),
            ),
            Self::BadLines(count) => (
                format!("lines that are not dsh events: {count}"),
                format!("有 {count} 行不是 dsh 事件"),
            ),
            Self::TooManyBadLines => (
                format!("more than {MAX_BAD_LINES} lines are not dsh events"),
                format!("超过 {MAX_BAD_LINES} 行不是 dsh 事件"),
            ),
            Self::NewerStore => (
                "this SQLite store is newer than the logs and is not read, so your latest turns may be missing".into(),
                "这个 SQLite 存储比日志更新，而回放不读取它，因此结果可能缺少最近的回合".into(),
            ),
        };
        language.pick(en, zh)
    }
}
