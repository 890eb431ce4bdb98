//! The `dsh-backstop` command: what its subcommands share, and the choice between them.

mod path;
mod replay;
mod stats;
mod terminal;

use std::path::PathBuf;

use clap::{Arg, Command};
use jiff::civil::DateTime;
use jiff::{Span, Timestamp, Zoned};

use self::terminal::inert;
use crate::files;
use crate::language::Language;
use crate::settings::Settings;
use crate::settings::store::Store;

const FAILED: i32 = 1;
const MISUSED: i32 = 2;

/// For the host to print, since it knows how to write to a console or a closed pipe.
#[derive(Debug, Default)]
pub struct Exit {
    pub stdout: String,
    pub stderr: String,
    pub code: i32,
}

/// The dsh home that a subcommand runs on.
struct Home {
    pub path: PathBuf,
    /// Its `settings.json`, as the plugin reads it.
    pub store: Store,
}

/// `dsh_home` is the value of `DSH_HOME`, if any, and `locale` a tag such as `zh-CN`.
pub fn run(argv: &[String], dsh_home: Option<&str>, locale: &str) -> Exit {
    let path = files::dsh_home(dsh_home);
    let mut store = Store::new(Settings::default(), &path);
    store.read();
    let home = Home { path, store };
    let spoken = if locale.to_lowercase().starts_with("zh") {
        Language::Zh
    } else {
        Language::En
    };
    let language = home.store.current().language_for(spoken);
    match command(language).try_get_matches_from(argv) {
        Ok(mut matches) => match matches.remove_subcommand().unwrap_or_default() {
            (name, args) if name == stats::NAME => stats::run(args, &home, language),
            (_, args) => replay::run(args, &home, language),
        },
        Err(error) if error.use_stderr() => Exit {
            stderr: terminal::lines(error.to_string().lines()),
            code: MISUSED,
            ..Exit::default()
        },
        Err(help) => Exit {
            stdout: help.to_string(),
            ..Exit::default()
        },
    }
}

fn command(language: Language) -> Command {
    let subcommands = [replay::command(language), stats::command(language)];
    Command::new("dsh-backstop")
        .about(language.pick(
            "Backstop for DeepSeek Harness",
            "DeepSeek Harness 的 Backstop 插件",
        ))
        .version(env!("CARGO_PKG_VERSION"))
        .no_binary_name(true)
        .bin_name("dsh-backstop")
        .propagate_version(true)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(subcommands.map(|subcommand| subcommand.display_name("dsh-backstop")))
}

/// The option `--since`.
fn since_option(language: Language) -> Arg {
    Arg::new("since")
        .long("since")
        .help(language.pick(
            "Only from then on: 7d, 12h, 2026-09-01 or 2026-09-01T14:30",
            "只看此后的情况：7d、12h、2026-09-01 或 2026-09-01T14:30",
        ))
        .value_name("WHEN")
        .value_parser(move |text: &str| since(text, &Zoned::now(), language))
}

/// An instant, a local date or time, or a span back from `now`.
pub(crate) fn since(
    text: &str,
    now: &Zoned,
    language: Language,
) -> Result<Timestamp, &'static str> {
    let text = text.trim().replace('/', "-");
    let local = || text.parse::<DateTime>()?.to_zoned(now.time_zone().clone());
    let ago = || now.checked_sub(text.parse::<Span>()?.abs());
    text.parse()
        .or_else(|_| local().or_else(|_| ago()).map(|zoned| zoned.timestamp()))
        .map_err(|_| {
            language.pick(
                "give a span such as 7d or 12h, or a date such as 2026-09-01",
                "请填写时长（如 7d、12h）或日期（如 2026-09-01）",
            )
        })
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
