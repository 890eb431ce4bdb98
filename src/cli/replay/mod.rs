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
use crate::replay::report::{Remark, Report};
use crate::replay::{self, GUARDS, Options, Progress};
use crate::settings::Settings;
use crate::settings::issue::Issue;
use crate::settings::parsed::ParsedSettings;
use crate::settings::store::{Origin, Store};

/// How often the bar is redrawn. A replay that is quicker than this shows none.
const TICK: Duration = Duration::from_millis(100);

/// What was replayed and how, beside what came of it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReplayResult {
    #[serde(flatten)]
    pub report: Report,
    pub guards: Vec<Guard>,
    pub since: Option<Timestamp>,
    /// `None` for the defaults.
    pub settings_file: Option<String>,
}

pub(super) fn run(matches: ArgMatches, home: &Home, language: Language) -> Exit {
    let mut args = Args::of(matches);
    let (settings_file, loaded) = settings(&args, &home.store);
    let settings = match loaded {
        Ok(settings) => settings,
        Err(issues) => {
            let file = settings_file.unwrap_or_default();
            let line = |issue: &Issue| format!("{file}: {}", issue.describe(language));
            return fail(MISUSED, issues.iter().map(line));
        }
    };
    let warning = (home.store.warning(language)).filter(|_| args.settings.is_none());
    // A guard that is off in daily use is one that the user may well be wondering about.
    let is_chosen = |guard: &Guard| match args.guards.as_slice() {
        [] => args.settings.is_none() || settings.mode(*guard) != Mode::Off,
        chosen => chosen.contains(guard),
    };
    let guards: Vec<_> = GUARDS.into_iter().filter(is_chosen).collect();
    let language = settings.language_for(language);
    let mut options = Options::new(&settings, &guards, language);
    (options.since, options.excerpts) = (args.since, args.excerpts);
    if args.paths.is_empty() {
        args.paths.push(replay::logs_folder(&home.path));
    }

    let work = |progress: &Progress| replay::replay(&args.paths, &options, progress);
    let report = match with_bar(&args.paths, language, work) {
        Ok(report) => report,
        Err(error) => return fail(FAILED, [error.to_string()]),
    };
    let has_failed = report.logs == 0 || report.missing_paths() > 0;
    let remarks = warning
        .into_iter()
        .chain(remarks(&report, &args.paths, language));
    let result = ReplayResult {
        report,
        guards,
        since: args.since,
        settings_file,
    };
    Exit {
        stdout: match result.report.logs {
            _ if args.json => json_document(&result),
            0 => String::new(),
            _ => summary::render(&result, language),
        },
        ..fail(if has_failed { FAILED } else { 0 }, remarks)
    }
}

/// The file that the run goes by, if any, and what it says.
fn settings(args: &Args, store: &Store) -> (Option<String>, Result<Settings, Vec<Issue>>) {
    if let Some(tried) = args.settings.as_deref().map(replay::absolute) {
        return (Some(tried.display().to_string()), load(&tried));
    }
    let saved = store.path().filter(|path| path.exists());
    let loaded = match store.origin() {
        Origin::Nowhere => Err(store.issues().into()),
        _ => Ok(store.current().clone()),
    };
    (saved.map(|path| path.display().to_string()), loaded)
}

/// A file that is being tried out is refused for any issue, since the figures would not be its own.
fn load(file: &Path) -> Result<Settings, Vec<Issue>> {
    let text = files::read_text(file).map_err(Issue::unreadable);
    let parsed = text
        .and_then(|text| ParsedSettings::of_file(&text))
        .map_err(|issue| vec![issue])?;
    let defaults = Settings::default();
    Ok(defaults.overridden(&parsed.without_paths(&defaults).faultless()?))
}

/// What could not be read, for stderr.
fn remarks(report: &Report, paths: &[PathBuf], language: Language) -> Vec<String> {
    if report.found_nothing() {
        return vec![nothing_found(paths, language)];
    }
    let line = |lead, remark: &Remark| format!("{lead}{}: {}", remark.file, remark.message);
    let [skipped, damaged] = language.pick(
        ["skipped ", "read only in part: "],
        ["已跳过 ", "只读取了一部分："],
    );
    let skipped = report.skipped.iter().map(|remark| line(skipped, remark));
    let damaged = report.damaged.iter().map(|remark| line(damaged, remark));
    skipped.chain(damaged).collect()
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
