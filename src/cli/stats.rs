//! `dsh-backstop stats`: the figures that lead the overview, from the audit file.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command};
use jiff::Timestamp;
use serde::Serialize;

use super::terminal::{
    counted, json_document, local, name, number, page, since_when, table, titled,
};
use super::{Exit, FAILED, Home, fail, since_option};
use crate::audit::file::AuditFile;
use crate::audit::history::{Filter, History, Kind};
use crate::audit::index::{self, Index};
use crate::audit::recent::Recent;
use crate::audit::record::Announcement;
use crate::audit::stats::{Breakdown, Counts, OverruledRule, Reviews, Spent, Stats};
use crate::decision::{Action, Followed};
use crate::files::{self, Cause};
use crate::language::Language;
use crate::settings::Settings;

pub const NAME: &str = "stats";
/// The summary names this many of the turns that Backstop ended, and `--json` all of them.
const NAMED_ENDINGS: usize = 20;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AuditSummary {
    file: String,
    since: Option<Timestamp>,
    /// The decisions of that time, whether or not they stepped in.
    decisions: u64,
    /// Those that ended a turn, the latest first.
    ended: Vec<Announcement>,
    #[serde(flatten)]
    stats: Stats,
    skipped_lines: u32,
    unreadable: Vec<Unreadable>,
}

/// A file that the figures lack.
#[derive(Serialize)]
struct Unreadable {
    file: String,
    message: String,
}

impl Unreadable {
    fn new(path: &Path, cause: &Cause, language: Language) -> Self {
        Self {
            file: path.display().to_string(),
            message: cause.describe(language).into(),
        }
    }

    fn line(&self, language: Language) -> String {
        let lead = language.pick("cannot read ", "无法读取 ");
        format!("{lead}{}: {}", self.file, self.message)
    }
}

pub fn command(language: Language) -> Command {
    Command::new(NAME)
        .about(language.pick(
            "Show which conversations Backstop ended, what followed its interventions, and what its side calls cost. Reads the audit file.",
            "看看 Backstop 结束了哪些对话、干预之后发生了什么，以及额外调用的开销。只读取审计文件。",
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
            "Exit codes: 0 done, also if nothing is recorded yet; 1 the file or an archive cannot be read; 2 bad arguments.",
            "退出码：0 完成（尚无记录也算）；1 无法读取文件或其归档；2 参数有误。",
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
    if let Err(error) = index::open(&path)
        && (is_named || error.kind() != ErrorKind::NotFound)
    {
        return fail(
            FAILED,
            [Unreadable::new(&path, &error.into(), language).line(language)],
        );
    }
    let summary = count(path, args.remove_one("since"), language);
    let code = if summary.unreadable.is_empty() {
        0
    } else {
        FAILED
    };
    Exit {
        stdout: if args.get_flag("json") {
            json_document(&summary)
        } else {
            render(&summary, language)
        },
        ..fail(
            code,
            summary.unreadable.iter().map(|file| file.line(language)),
        )
    }
}

fn count(path: PathBuf, since: Option<Timestamp>, language: Language) -> AuditSummary {
    let file = path.display().to_string();
    let (mut index, recent) = (Index::default(), Recent::default());
    let history = History::new(index.catch_up(&AuditFile::new(path), u64::MAX), &recent);
    let since_ms = since.map(Timestamp::as_millisecond);
    let halts = Filter {
        kind: Some(Kind::Action(Action::Halt)),
        since: since_ms,
        ..Filter::default()
    };
    let halts = history.page(&halts, None, usize::MAX).rows;
    let ended = halts.iter().filter(|row| row.record.decision.ends_turn());
    AuditSummary {
        file,
        since,
        decisions: history
            .entries()
            .filter(|entry| entry.is_since(since_ms))
            .count() as u64,
        ended: ended
            .map(|row| Announcement::of(&row.record, language))
            .collect(),
        stats: Stats::of(&history, since_ms.unwrap_or(i64::MIN)..i64::MAX, language),
        skipped_lines: history.skipped_lines(),
        unreadable: Vec::from_iter(
            history
                .unreadable
                .iter()
                .map(|(path, cause)| Unreadable::new(path, cause, language)),
        ),
    }
}

fn render(summary: &AuditSummary, language: Language) -> String {
    let overruled = (summary.stats.often_overruled.iter()).map(|rule| overruled(rule, language));
    page(&[
        headline(summary, language),
        ended(&summary.ended, language),
        followed(&summary.stats.followed, language),
        titled(
            language.pick("Often overruled", "经常被否决的规则"),
            overruled.collect(),
        ),
        reviews(&summary.stats.reviews, language),
        side_calls(&summary.stats, language),
    ])
}

fn headline(summary: &AuditSummary, language: Language) -> Vec<String> {
    let (file, since) = (&summary.file, since_when(summary.since, language));
    let decisions = counted(summary.decisions, "decision", "条记录", language);
    let mut lines = vec![language.pick(
        format!("Read {decisions}{since} from {file}."),
        format!("{since}从 {file} 读取了 {decisions}。"),
    )];
    if summary.skipped_lines > 0 {
        let lead = language.pick("Lines that could not be read: ", "无法读取的行：");
        lines.push(format!("{lead}{}", number(summary.skipped_lines.into())));
    }
    if !summary.unreadable.is_empty() {
        let lead = language.pick(
            "Files that could not be read, and are not counted: ",
            "无法读取、未计入的文件：",
        );
        lines.push(format!("{lead}{}", summary.unreadable.len()));
    } else if summary.stats.followed.total.total() == 0 {
        lines.push(
            language
                .pick("No guard stepped in.", "没有任何防护介入。")
                .into(),
        );
    }
    lines
}

fn ended(ended: &[Announcement], language: Language) -> Vec<String> {
    let mut lines = Vec::new();
    for Announcement { record, .. } in ended.iter().take(NAMED_ENDINGS) {
        let (time, session, turn) = (
            local(record.time),
            name(&record.session),
            record.decision.turn,
        );
        let mut line = language.pick(
            format!("  {time}  {session}, turn {turn}"),
            format!("  {time}  {session}，第 {turn} 回合"),
        );
        if let Some(root) = record.ancestors.last().map(|root| name(root)) {
            line += &language.pick(
                format!(" (a subagent of {root})"),
                format!("（{root} 的子智能体）"),
            );
        }
        lines.extend([line, format!("    {}", record.decision.why(language))]);
    }
    if let more @ 1.. = ended.len().saturating_sub(NAMED_ENDINGS) {
        lines.push(language.pick(
            format!("  and {more} earlier, which --json lists"),
            format!("  更早的还有 {more} 个，可用 --json 查看"),
        ));
    }
    titled(
        language.pick(
            "Conversations that Backstop ended",
            "被 Backstop 结束的对话",
        ),
        lines,
    )
}

fn followed(followed: &Breakdown<Counts>, language: Language) -> Vec<String> {
    let heads = Followed::ALL.iter().map(|kind| kind.describe(language));
    let heads = heads.chain([language.pick("in all", "合计")]);
    let cells = |counts: &Counts| {
        let counts = counts.0.values().copied().chain([counts.total()]);
        counts.map(|count| number(count.into())).collect()
    };
    let title = language.pick(
        "What followed the interventions (not what Backstop caused)",
        "干预之后发生了什么（不代表由 Backstop 造成）",
    );
    titled(title, table(&breakdown(followed, heads, cells, language)))
}

fn reviews(reviews: &Reviews, language: Language) -> Vec<String> {
    let names = language.pick(
        ["moving", "stuck", "no answer"],
        ["有进展", "卡住了", "没有回答"],
    );
    let counts = names
        .into_iter()
        .zip([reviews.moving, reviews.stuck, reviews.unanswered]);
    let counts = counts.filter(|(_, count)| *count > 0);
    let rows = Vec::from_iter(counts.map(|(name, count)| vec![name.into(), number(count.into())]));
    titled(
        language.pick("What the reviews said", "复查的结论"),
        table(&rows),
    )
}

fn side_calls(stats: &Stats, language: Language) -> Vec<String> {
    let heads = language.pick(
        ["calls", "tokens in", "tokens out", "seconds"],
        ["调用次数", "输入词元", "输出词元", "秒"],
    );
    let cells = |spent: &Spent| {
        let tokens = |count| {
            format!(
                "{}{}",
                if spent.estimated { "~" } else { "" },
                number(count)
            )
        };
        let tenths = spent.duration_ms.saturating_add(50) / 100;
        let seconds = format!("{}.{}", number(tenths / 10), tenths % 10);
        vec![
            number(spent.calls),
            tokens(spent.input_tokens),
            tokens(spent.output_tokens),
            seconds,
        ]
    };
    let mut rows = breakdown(&stats.side_calls, heads, cells, language);
    if stats.reviews.spent.calls > 0 {
        let name = language
            .pick("of the gate's: reviews", "闸门之中：复查")
            .into();
        rows.push([vec![name], cells(&stats.reviews.spent)].concat());
    }
    let mut lines = table(&rows);
    if stats.side_calls.total.estimated {
        let note = language.pick(
            "  ~ includes an estimate, for calls whose tokens the provider did not report",
            "  ~ 含估算值：服务商没有报告部分调用的词元数",
        );
        lines.push(note.into());
    }
    titled(
        language.pick("What side calls cost", "额外调用的开销"),
        lines,
    )
}

/// A row of heads, and one for all, for each guard and for each model. None if nothing was counted.
fn breakdown<'a, T>(
    figures: &Breakdown<T>,
    heads: impl IntoIterator<Item = &'a str>,
    cells: impl Fn(&T) -> Vec<String>,
    language: Language,
) -> Vec<Vec<String>> {
    if figures.guards.is_empty() {
        return Vec::new();
    }
    let row = |name: &str, figure| [vec![name.into()], cells(figure)].concat();
    let mut rows = vec![[""].into_iter().chain(heads).map(String::from).collect()];
    rows.push(row(language.pick("all", "全部"), &figures.total));
    for (guard, figure) in &figures.guards {
        rows.push(row(guard.describe(language), figure));
    }
    for (model, figure) in &figures.models {
        rows.push(row(
            &format!("{} {}", language.pick("model", "模型"), name(model)),
            figure,
        ));
    }
    rows
}

fn overruled(rule: &OverruledRule, language: Language) -> String {
    let (guard, why) = (rule.reason.guard().describe(language), &rule.why);
    let (times, known, setting) = (rule.overruled, rule.known, &rule.setting);
    language.pick(
        format!("  {guard}: {why}; {times} of {known} times. Setting: {setting}"),
        format!("  {guard}：{why}；{known} 次中有 {times} 次。相关设置：{setting}"),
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
        let summary: Value = serde_json::from_str(&exit.stdout).unwrap();
        let expected =
            json!({ "went-on": 0, "came-back": 0, "ended": 0, "overruled": 2, "not-known": 0 });
        assert_eq!(summary["followed"]["total"], expected);
        assert_eq!(
            (
                &summary["oftenOverruled"],
                &summary["sideCalls"]["total"]["calls"]
            ),
            (&json!([]), &json!(3))
        );
    }

    /// A home whose audit file has a line for each of `changes` to a halt of the gate, a minute apart.
    fn with_lines(changes: impl IntoIterator<Item = Value>) -> TempDir {
        let home = TempDir::new().unwrap();
        let line = |(minute, change): (usize, Value)| {
            let mut line = json!({ "version": 1, "time": format!("2026-09-01T12:{minute:02}:00Z"), "session": "a", "turn": 1, "step": 1, "guard": "gate", "action": "halt", "reason": "idle-rounds", "dryRun": false });
            line.as_object_mut()
                .unwrap()
                .extend(change.as_object().unwrap().clone());
            format!("{line}\n")
        };
        fs::create_dir(home.path().join("backstop")).unwrap();
        let text: String = changes.into_iter().enumerate().map(line).collect();
        fs::write(home.path().join("backstop/audit.jsonl"), text).unwrap();
        home
    }

    fn json(home: &TempDir, args: &[&str]) -> Value {
        serde_json::from_str(&stats(home, &[args, &["--json"]].concat(), "en").stdout).unwrap()
    }

    #[test]
    fn it_lists_the_turns_that_were_ended_the_latest_first() {
        let home = with_lines([
            json!({ "session": "first", "text": { "failure": "secret" } }),
            json!({ "dryRun": true }),
            json!({ "guard": "rescue", "action": "give-up", "reason": "silence" }),
            json!({ "guard": "rescue", "action": "give-up", "reason": "silence", "endsTurn": true, "session": "child", "ancestors": ["root"] }),
        ]);
        let ended = json(&home, &[])["ended"].take();
        let brief = |line: &Value| json!([line["session"], line["time"], line["reason"]]);
        assert_eq!(
            Value::from_iter(ended.as_array().unwrap().iter().map(brief)),
            json!([
                ["child", "2026-09-01T12:03:00Z", "silence"],
                ["first", "2026-09-01T12:00:00Z", "idle-rounds"]
            ])
        );
        assert!(!ended.to_string().contains("secret"));
        let text = stats(&home, &[], "en").stdout;
        assert!(
            text.contains(
                "child, turn 1 (a subagent of root)\n    the turn ended with nothing said"
            ),
            "{text}"
        );
        assert_eq!(
            json(&home, &["--since", "2026-09-01T12:01Z"])["ended"],
            json!([ended[0]])
        );
    }

    #[test]
    fn a_long_list_of_ended_turns_says_how_many_it_leaves_out() {
        let home = with_lines(vec![json!({}); super::NAMED_ENDINGS + 3]);
        assert!(stats(&home, &[], "en").stdout.contains("and 3 earlier"));
    }

    #[test]
    fn reviews_are_counted_by_their_answer_with_their_cost_and_are_no_interventions() {
        let review = |opinion| json!({ "action": "review", "reason": "review", "opinion": opinion, "finish": "stop", "calls": 1, "tokens": { "input": 2000, "output": 30 }, "durationMs": 1500 });
        let home = with_lines([Some(false), Some(false), Some(true), None].map(review));
        let text = stats(&home, &[], "en").stdout;
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
        for phrase in [
            "No guard stepped in.",
            "moving 2 stuck 1 no answer 1",
            "reviews 4 8,000 120 6.0",
        ] {
            assert!(words.contains(phrase), "no {phrase:?} in:\n{text}");
        }
    }

    #[test]
    fn estimated_tokens_are_marked() {
        let call = |guard, estimated| json!({ "guard": guard, "finish": "stop", "calls": 1, "tokens": { "input": 500, "output": 7 }, "durationMs": 0, "estimated": estimated });
        let text = stats(
            &with_lines([call("gate", true), call("judge", false)]),
            &[],
            "en",
        )
        .stdout;
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(
            words.contains("all 2 ~1,000 ~14 0.0 gate 1 ~500 ~7 0.0 judge 1 500 7"),
            "{text}"
        );
        assert!(words.contains("~ includes an estimate"));
    }

    #[test]
    fn a_file_that_cannot_be_read_is_named_and_the_rest_still_counts() {
        let home = with_lines([json!({})]);
        fs::create_dir(home.path().join("backstop/audit.followed.jsonl")).unwrap();
        let exit = stats(&home, &[], "en");
        assert!(exit.stdout.contains("Read 1 decision") && exit.code == 1);
        assert!(
            exit.stderr
                .contains("audit.followed.jsonl: it is not a file")
        );
        assert_eq!(
            json(&home, &[])["unreadable"][0]["message"],
            "it is not a file"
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
