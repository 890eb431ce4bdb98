//! `dsh-backstop stats`: the figures that lead the overview, from the audit file.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command};
use jiff::Timestamp;
use serde::Serialize;

use super::terminal::{counted, json_document, name, number, page, since_when, table, titled};
use super::{Exit, FAILED, Home, fail, since_option};
use crate::audit::file::AuditFile;
use crate::audit::history::History;
use crate::audit::index::Index;
use crate::audit::recent::Recent;
use crate::audit::stats::{Breakdown, Counts, OverruledRule, Spent, Stats};
use crate::decision::Followed;
use crate::files::{self, Cause};
use crate::language::Language;
use crate::settings::Settings;

pub const NAME: &str = "stats";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    file: String,
    since: Option<Timestamp>,
    /// The decisions of that time, whether or not they stepped in.
    decisions: u64,
    #[serde(flatten)]
    stats: Stats,
    skipped_lines: u32,
}

pub fn command(language: Language) -> Command {
    Command::new(NAME)
        .about(language.pick(
            "Show what followed Backstop's interventions, and what its side calls cost. Reads the audit file.",
            "看看 Backstop 干预之后发生了什么，以及额外调用的开销。只读取审计文件。",
        ))
        .args([
            Arg::new("FILE").value_parser(super::path::parse).help(language.pick(
                "The audit file [default: backstop/audit.jsonl in the dsh home]",
                "审计文件 [默认：dsh 主目录下的 backstop/audit.jsonl]",
            )),
            Arg::new("json").long("json").action(ArgAction::SetTrue).help(language.pick("Print the figures as JSON", "以 JSON 输出")),
            since_option(language),
        ])
        .after_help(language.pick(
            "Exit codes: 0 done, also if nothing is recorded yet; 1 the file cannot be read; 2 bad arguments.",
            "退出码：0 完成（尚无记录也算）；1 无法读取文件；2 参数有误。",
        ))
}

pub fn run(mut args: ArgMatches, home: &Home, language: Language) -> Exit {
    let named: Option<PathBuf> = args.remove_one("FILE");
    let is_named = named.is_some();
    let path = named.or_else(|| files::resolve(&Settings::default().audit_file, &home.path));
    // Archives are found through the file's folder, which a bare name does not give.
    let path = path
        .and_then(|path| std::path::absolute(path).ok())
        .unwrap_or_default();
    match check(&path) {
        Err(error) if is_named || error.kind() != io::ErrorKind::NotFound => {
            let lead = language.pick("cannot read ", "无法读取 ");
            let cause = Cause::from(error);
            fail(
                FAILED,
                [format!(
                    "{lead}{}: {}",
                    path.display(),
                    cause.describe(language)
                )],
            )
        }
        _ => {
            let run = count(path, args.remove_one("since"), language);
            let stdout = if args.get_flag("json") {
                json_document(&run)
            } else {
                render(&run, language)
            };
            Exit {
                stdout,
                ..Exit::default()
            }
        }
    }
}

fn check(path: &Path) -> io::Result<()> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::new(
            io::ErrorKind::IsADirectory,
            "it is not a file",
        ));
    }
    File::open(path).map(drop)
}

fn count(path: PathBuf, since: Option<Timestamp>, language: Language) -> Run {
    let file = path.display().to_string();
    let (mut index, recent) = (Index::default(), Recent::default());
    let history = History::new(index.catch_up(&AuditFile::new(path), u64::MAX), &recent);
    let since_ms = since.map(Timestamp::as_millisecond);
    Run {
        file,
        since,
        decisions: history
            .entries()
            .filter(|entry| entry.is_since(since_ms))
            .count() as u64,
        stats: Stats::of(&history, since_ms.unwrap_or(i64::MIN)..i64::MAX, language),
        skipped_lines: history.skipped_lines(),
    }
}

fn render(run: &Run, language: Language) -> String {
    let Stats {
        followed,
        often_overruled,
        side_calls,
    } = &run.stats;
    let followed_heads = Followed::ALL
        .iter()
        .map(|followed| followed.describe(language))
        .chain([language.pick("in all", "合计")]);
    let followed_cells = |counts: &Counts| {
        counts
            .0
            .values()
            .copied()
            .chain([counts.total()])
            .map(|count| number(count.into()))
            .collect()
    };
    let cost_heads = language.pick(
        ["calls", "tokens in", "tokens out", "seconds"],
        ["调用次数", "输入词元", "输出词元", "秒"],
    );
    let cost_cells = |spent: &Spent| {
        let tenths = spent.duration_ms.saturating_add(50) / 100;
        let tokens = |count| {
            format!(
                "{}{}",
                if spent.estimated { "~" } else { "" },
                number(count)
            )
        };
        vec![
            number(spent.calls),
            tokens(spent.input_tokens),
            tokens(spent.output_tokens),
            format!("{}.{}", number(tenths / 10), tenths % 10),
        ]
    };
    page(&[
        headline(run, language),
        titled(
            language.pick("What followed the interventions", "干预之后发生了什么"),
            breakdown(followed, followed_heads, followed_cells, language),
        ),
        titled(
            language.pick("Often overruled", "经常被否决的规则"),
            often_overruled
                .iter()
                .map(|rule| overruled(rule, language))
                .collect(),
        ),
        titled(
            language.pick("What side calls cost", "额外调用的开销"),
            breakdown(side_calls, cost_heads, cost_cells, language),
        ),
    ])
}

fn headline(run: &Run, language: Language) -> Vec<String> {
    let (file, since) = (&run.file, since_when(run.since, language));
    let decisions = counted(run.decisions, "decision", "条记录", language);
    let mut lines = vec![language.pick(
        format!("Read {decisions}{since} from {file}."),
        format!("{since}从 {file} 读取了 {decisions}。"),
    )];
    if run.skipped_lines > 0 {
        let lead = language.pick("Lines that could not be read: ", "无法读取的行：");
        lines.push(format!("{lead}{}", number(run.skipped_lines.into())));
    }
    lines.push(
        match run.stats.followed.total.total() {
            0 => language.pick("No guard stepped in.", "没有任何防护介入。"),
            _ => language.pick(
                "This shows what followed, not what Backstop caused.",
                "以下是干预之后的情况，不代表由 Backstop 造成。",
            ),
        }
        .into(),
    );
    lines
}

/// One table, with a row for each guard, for each model, and for all. None if nothing was counted.
fn breakdown<'a, T>(
    figures: &Breakdown<T>,
    heads: impl IntoIterator<Item = &'a str>,
    cells: impl Fn(&T) -> Vec<String>,
    language: Language,
) -> Vec<String> {
    if figures.guards.is_empty() {
        return Vec::new();
    }
    let row = |name: String, figure| [name].into_iter().chain(cells(figure)).collect();
    let model = |model| format!("{}{}", language.pick("model ", "模型 "), name(model));
    let mut rows = vec![[""].into_iter().chain(heads).map(String::from).collect()];
    rows.push(row(language.pick("all", "全部").into(), &figures.total));
    rows.extend(
        figures
            .guards
            .iter()
            .map(|(guard, figure)| row(guard.describe(language).into(), figure)),
    );
    rows.extend(
        figures
            .models
            .iter()
            .map(|(name, figure)| row(model(name), figure)),
    );
    table(&rows)
}

fn overruled(
    OverruledRule {
        reason,
        why,
        overruled,
        known,
        setting,
    }: &OverruledRule,
    language: Language,
) -> String {
    let guard = reason.guard().describe(language);
    language.pick(
        format!("  {guard}: {why}; {overruled} of {known} times. Setting: {setting}"),
        format!("  {guard}：{why}；{known} 次中有 {overruled} 次。相关设置：{setting}"),
    )
}

#[cfg(test)]
mod tests {
    use std::fs;

    use serde_json::{Value, json};
    use tempfile::TempDir;

    use crate::cli::{self, Exit};

    fn stats(home: &TempDir, args: &[&str], locale: &str) -> Exit {
        let argv: Vec<_> = ["stats"]
            .iter()
            .chain(args)
            .map(|&arg| arg.into())
            .collect();
        cli::run(&argv, home.path().to_str(), locale)
    }

    /// On day 1, a trip with no sequel. Then two cuts with one each, three noes and a dry-run verdict.
    fn recorded() -> TempDir {
        let line = |day: u8, fields: Value| {
            let mut line = json!({ "version": 1, "time": format!("2026-09-0{day}T12:00:00Z"), "session": "a" });
            line.as_object_mut()
                .unwrap()
                .extend(fields.as_object().unwrap().clone());
            format!("{line}\n")
        };
        let decision = |day, guard, action, reason, model| {
            let mut fields = json!({ "turn": 1, "step": 1, "guard": guard, "action": action, "reason": reason, "dryRun": guard == "judge", "model": model });
            if action == "pass" {
                let call = json!({ "opinion": false, "finish": "stop", "calls": 1, "tokens": { "input": 500, "output": 1 }, "durationMs": 500 });
                fields
                    .as_object_mut()
                    .unwrap()
                    .extend(call.as_object().unwrap().clone());
            }
            line(day, fields)
        };
        let live = [
            decision(3, "breaker", "cut", "cycle", "flash"),
            decision(4, "breaker", "cut", "cycle", "pro\u{1b}[2J"),
            decision(5, "rescue", "pass", "unfinished", "flash"),
            decision(6, "rescue", "pass", "unfinished", "flash"),
            decision(7, "rescue", "pass", "unfinished", "flash"),
            decision(8, "judge", "pass", "pass", "flash"),
            "not a record\n".into(),
        ];
        let sequels = [(3, "went-on"), (4, "went-on"), (3, "came-back")]
            .map(|(day, word)| line(day, json!({ "followed": word })));
        let home = TempDir::new().unwrap();
        let folder = home.path().join("backstop");
        fs::create_dir(&folder).unwrap();
        fs::write(
            folder.join("audit.jsonl.1"),
            decision(1, "gate", "trip", "repeat", "flash"),
        )
        .unwrap();
        fs::write(folder.join("audit.jsonl"), live.concat()).unwrap();
        fs::write(folder.join("audit.followed.jsonl"), sequels.concat()).unwrap();
        home
    }

    #[test]
    fn it_prints_what_followed_by_guard_and_model_and_what_side_calls_cost() {
        let home = recorded();
        let text = stats(&home, &[], "en").stdout;
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
        for phrase in [
            "Read 7 decisions",
            "Lines that could not be read: 1",
            "all 1 1 0 3 1 6 gate 0 0 0 0 1 1 breaker 1 1 0 0 0 2 rescue 0 0 0 3 0 3 model flash 0 1 0 3 1 5",
            "3 of 3 times. Setting: rescue.unfinished",
            "all 4 2,000 4 2.0 rescue 3 1,500 3 1.5 judge 1 500 1 0.5",
        ] {
            assert!(words.contains(phrase), "no {phrase:?} in:\n{text}");
        }
        assert!(!text.contains('\u{1b}'));
        assert!(stats(&home, &[], "zh-CN").stdout.contains("3 次中有 3 次"));
    }

    #[test]
    fn since_leaves_out_earlier_decisions() {
        let exit = stats(
            &recorded(),
            &["--json", "--since", "2026-09-06T12:00:00Z"],
            "en",
        );
        let run: Value = serde_json::from_str(&exit.stdout).unwrap();
        let expected =
            json!({ "went-on": 0, "came-back": 0, "ended": 0, "overruled": 2, "not-known": 0 });
        assert_eq!(run["followed"]["total"], expected);
        assert_eq!(
            (&run["oftenOverruled"], &run["sideCalls"]["total"]["calls"]),
            (&json!([]), &json!(3))
        );
    }

    #[test]
    fn a_home_with_no_records_is_no_error_but_a_named_file_must_be_there() {
        let home = TempDir::new().unwrap();
        let exit = stats(&home, &[], "en");
        assert!(exit.code == 0 && exit.stdout.contains("No guard stepped in."));
        for path in [home.path().join("missing.jsonl"), home.path().into()] {
            let exit = stats(&home, &[path.to_str().unwrap()], "en");
            assert!(exit.code == 1 && exit.stderr.contains("cannot read"));
        }
    }
}
