//! `dsh-backstop replay`: from arguments to what is printed.

pub(super) mod args;
mod summary;
mod terminal;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use jiff::Timestamp;
use serde::Serialize;

use self::args::Args;
use self::terminal::{inert, inert_json};
use super::log::find;
use super::report::Report;
use super::{GUARDS, Options, Progress};
use crate::decision::Guard;
use crate::decision::Mode;
use crate::language::Language;
use crate::runtime::files;
use crate::settings::Settings;
use crate::settings::issue::{Issue, Problem};
use crate::settings::layers;

/// How often the bar is redrawn. A replay that is quicker than this shows none.
const TICK: Duration = Duration::from_millis(100);
const FAILED: i32 = 1;
const MISUSED: i32 = 2;

/// For the host to print, since it knows how to write to a console or a closed pipe.
#[derive(Debug, Default)]
pub struct Exit {
    pub stdout: String,
    pub stderr: String,
    pub code: i32,
}

/// What was replayed and how, beside what came of it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    #[serde(flatten)]
    pub report: Report,
    pub guards: Vec<Guard>,
    pub since: Option<Timestamp>,
    /// `None` for the defaults.
    pub settings_file: Option<String>,
}

/// `dsh_home` is the value of `DSH_HOME`, if any, and `locale` a tag such as `zh-CN`.
pub fn run(argv: &[String], dsh_home: Option<&str>, locale: &str) -> Exit {
    let dsh_home = &files::dsh_home(dsh_home);
    let spoken = if locale.to_lowercase().starts_with("zh") {
        Language::Zh
    } else {
        Language::En
    };
    let saved =
        files::resolve(&Settings::default().settings_file, dsh_home).filter(|path| path.exists());
    let own = load(saved.as_deref());
    let language = own
        .as_ref()
        .map_or(spoken, |settings| settings.language_for(spoken));
    let args = match Args::parse(argv, language) {
        Ok(args) => args,
        Err(error) if error.use_stderr() => {
            return Exit {
                stderr: error
                    .to_string()
                    .lines()
                    .map(|line| inert(line) + "\n")
                    .collect(),
                code: MISUSED,
                ..Exit::default()
            };
        }
        Err(help) => {
            return Exit {
                stdout: help.to_string(),
                ..Exit::default()
            };
        }
    };

    let tried = args.settings.as_deref().map(find::absolute);
    let loaded = if tried.is_some() {
        load(tried.as_deref())
    } else {
        own
    };
    let settings_file = tried.or(saved).map(|path| path.display().to_string());
    let settings = match loaded {
        Ok(settings) => settings,
        Err(issues) => {
            let file = settings_file.unwrap_or_default();
            return fail(
                MISUSED,
                issues
                    .iter()
                    .map(|issue| format!("{file}: {}", issue.describe(language))),
            );
        }
    };
    // A guard that is off in daily use is one that the user may well be wondering about.
    let is_chosen = |guard: &Guard| match args.guards.as_slice() {
        [] => args.settings.is_none() || settings.mode(*guard) != Mode::Off,
        chosen => chosen.contains(guard),
    };
    let guards: Vec<_> = GUARDS.into_iter().filter(is_chosen).collect();
    let language = settings.language_for(language);
    let options = Options {
        since: args.since,
        excerpts: args.excerpts,
        ..Options::new(&settings, &guards, language)
    };
    let paths = if args.paths.is_empty() {
        vec![super::logs_folder(dsh_home)]
    } else {
        args.paths
    };

    match with_bar(&paths, language, |progress| {
        super::replay(&paths, &options, progress)
    }) {
        Ok(report) => conclude(
            &Run {
                report,
                guards,
                since: args.since,
                settings_file,
            },
            &paths,
            args.json,
            language,
        ),
        Err(error) => fail(FAILED, [error.to_string()]),
    }
}

/// The defaults under `file`.
fn load(file: Option<&Path>) -> Result<Settings, Vec<Issue>> {
    let Some(file) = file else {
        return Ok(Settings::default());
    };
    let text = files::read_text(file)
        .map_err(|error| vec![Issue::of_file(Problem::Unreadable(error.to_string()))])?;
    Settings::default().overridden(&layers::overrides_of(layers::parse_document(&text)?)?)
}

fn conclude(run: &Run, paths: &[PathBuf], json: bool, language: Language) -> Exit {
    let Report {
        logs,
        skipped,
        damaged,
        ..
    } = &run.report;
    let remarks = [
        (skipped, language.pick("skipped ", "已跳过 ")),
        (
            damaged,
            language.pick("read only in part: ", "只读取了一部分："),
        ),
    ];
    let mut lines: Vec<_> = remarks
        .iter()
        .flat_map(|(remarks, lead)| {
            remarks
                .iter()
                .map(move |remark| format!("{lead}{}: {}", remark.file, remark.message))
        })
        .collect();
    if run.report.found_nothing() {
        lines = vec![nothing_found(paths, language)];
    }
    let stdout = match logs {
        _ if json => inert_json(&serde_json::to_string_pretty(run).unwrap_or_default()) + "\n",
        0 => String::new(),
        _ => summary::render(run, language),
    };
    Exit {
        stdout,
        ..fail(
            if *logs == 0 || run.report.missing_paths() > 0 {
                FAILED
            } else {
                0
            },
            lines,
        )
    }
}

fn nothing_found(paths: &[PathBuf], language: Language) -> String {
    let places: Vec<_> = paths
        .iter()
        .map(|path| find::absolute(path).display().to_string())
        .collect();
    let places = places.join(", ");
    language.pick(
        format!("no session logs found in {places}. Replay reads session[.vN].jsonl[.zstd] files; dsh's SQLite store is not read."),
        format!("在 {places} 中没有找到会话日志。回放只读取 session[.vN].jsonl[.zstd] 文件，不读取 dsh 的 SQLite 存储。"),
    )
}

fn fail(code: i32, lines: impl IntoIterator<Item = String>) -> Exit {
    let stderr = lines
        .into_iter()
        .map(|line| format!("dsh-backstop: {}\n", inert(&line)))
        .collect();
    Exit {
        stdout: String::new(),
        stderr,
        code,
    }
}

/// Runs `work` with a progress bar on stderr, if that is a terminal.
fn with_bar<T>(paths: &[PathBuf], language: Language, work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    let template = language.pick(
        "Reading logs {wide_bar} {percent}%",
        "正在读取日志 {wide_bar} {percent}%",
    );
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::no_length().with_style(style);
    if bar.is_hidden() {
        return work(progress);
    }
    thread::scope(|scope| {
        let (_working, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            while done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if bar.length().is_none() {
                    bar.set_length(super::total_bytes(paths));
                }
                bar.set_position(progress.bytes.load(Ordering::Relaxed));
            }
            bar.finish_and_clear();
        });
        work(progress)
    })
}
