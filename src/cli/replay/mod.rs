//! `dsh-backstop replay`: from arguments to what is printed.

mod args;
mod summary;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use clap::ArgMatches;
use indicatif::{ProgressBar, ProgressStyle};
use jiff::Timestamp;
use serde::Serialize;

use self::args::Args;
pub use self::args::command;
use super::terminal::json_document;
use super::{Exit, FAILED, Home, MISUSED, fail};
use crate::decision::{Guard, Mode};
use crate::files;
use crate::language::Language;
use crate::replay::report::Report;
use crate::replay::{self, GUARDS, Options, Progress};
use crate::settings::Settings;
use crate::settings::issue::Issue;
use crate::settings::reading::Reading;
use crate::settings::store::Source;

/// How often the bar is redrawn. A replay that is quicker than this shows none.
const TICK: Duration = Duration::from_millis(100);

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

pub(super) fn run(matches: ArgMatches, home: Home, language: Language) -> Exit {
    let args = Args::of(matches);
    let tried = args.settings.as_deref().map(replay::absolute);
    let loaded = match (&tried, home.store.source()) {
        (Some(file), _) => load(file),
        (None, Source::Nowhere) => Err(home.store.issues().into()),
        (None, _) => Ok(home.store.current().clone()),
    };
    let warning = home.store.warning(language).filter(|_| tried.is_none());
    let saved = home.store.path().filter(|path| path.exists());
    let settings_file = tried
        .as_deref()
        .or(saved)
        .map(|path| path.display().to_string());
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
    let mut options = Options::new(&settings, &guards, language);
    (options.since, options.excerpts) = (args.since, args.excerpts);
    let paths = if args.paths.is_empty() {
        vec![replay::logs_folder(&home.path)]
    } else {
        args.paths
    };

    let mut exit = match with_bar(&paths, language, |progress| {
        replay::replay(&paths, &options, progress)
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
    };
    exit.stderr.insert_str(0, &fail(exit.code, warning).stderr);
    exit
}

/// A file that is being tried out is refused for any issue, since the figures would not be its own.
fn load(file: &Path) -> Result<Settings, Vec<Issue>> {
    let text = files::read_text(file).map_err(Issue::unreadable);
    let reading = text
        .and_then(|text| Reading::of_file(&text))
        .map_err(|issue| vec![issue])?;
    let defaults = Settings::default();
    Ok(defaults.overridden(&reading.without_paths(&defaults).faultless()?))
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
        _ if json => json_document(run),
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
        .map(|path| replay::absolute(path).display().to_string())
        .collect();
    let places = places.join(", ");
    language.pick(
        format!("no session logs found in {places}. Replay reads session[.vN].jsonl[.zstd] files; dsh's SQLite store is not read."),
        format!("在 {places} 中没有找到会话日志。回放只读取 session[.vN].jsonl[.zstd] 文件，不读取 dsh 的 SQLite 存储。"),
    )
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
                    bar.set_length(replay::total_bytes(paths));
                }
                bar.set_position(progress.bytes.load(Ordering::Relaxed));
            }
            bar.finish_and_clear();
        });
        work(progress)
    })
}
