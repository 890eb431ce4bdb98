//! A report as a person reads it on a terminal.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::Run;
use crate::cli::terminal::{NAME_CHARS, counted, inert, local, number, page, table, titled};
use crate::decision::{Guard, why};
use crate::language::Language;
use crate::replay::report::{CappedTurn, Finding, Report, Tally, TurnResult};
use crate::text::one_line;

/// The summary names this many candidates and capped turns, and `--json` all of them.
const NAMED: usize = 5;
const EXCERPT_CHARS: usize = 160;

pub fn render(run: &Run, language: Language) -> String {
    let sections = [
        headline(run, language),
        endings(&run.report, language),
        by_model(run, language),
        savings(run, language),
        cases(
            language.pick("Worst cases", "最严重的情况"),
            &run.report.worst,
            language,
        ),
        longest_candidates(&run.report, language),
        capped_turns(&run.report, language),
        notes(run, language),
    ];
    page(&sections)
}

fn share(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

fn headline(Run { report, since, .. }: &Run, language: Language) -> Vec<String> {
    let (sessions, turns, findings) = (report.sessions, report.turns, report.findings.len() as u64);
    let since = since
        .map(local)
        .map(|time| language.pick(format!(" since {time}"), format!("自 {time} 起，")))
        .unwrap_or_default();
    let read = language.pick(
        format!(
            "Read {} and {}{since}.",
            counted(sessions, "conversation"),
            counted(turns, "turn")
        ),
        format!(
            "{since}共读取 {} 个对话、{} 个回合。",
            number(sessions),
            number(turns)
        ),
    );
    let verdict = match findings {
        0 => language
            .pick("No guard would have stepped in.", "没有任何防护会介入。")
            .into(),
        _ => language.pick(
            format!(
                "Backstop would have stepped in {}.",
                counted(findings, "time")
            ),
            format!("Backstop 本会介入 {} 次。", number(findings)),
        ),
    };
    vec![read, verdict]
}

fn endings(report: &Report, language: Language) -> Vec<String> {
    let row = |(ending, &count): (&TurnResult, &u64)| {
        vec![
            ending.describe(language).into(),
            number(count),
            share(count, report.turns),
        ]
    };
    let rows: Vec<_> = report.endings.iter().map(row).collect();
    titled(
        language.pick("How turns ended", "回合如何结束"),
        table(&rows),
    )
}

fn by_model(Run { report, guards, .. }: &Run, language: Language) -> Vec<String> {
    let row = |name: &str, turns: String, [trips, loops, empty]: [String; 3]| {
        let cells = [
            (Guard::Gate, trips),
            (Guard::Breaker, loops),
            (Guard::Rescue, empty),
        ];
        let replayed = cells
            .into_iter()
            .filter(|(guard, _)| guards.contains(guard))
            .map(|(_, cell)| cell);
        [inert(&one_line(name, NAME_CHARS)), turns]
            .into_iter()
            .chain(replayed)
            .collect()
    };
    let mut models: Vec<_> = report.models.iter().collect();
    if models.is_empty() {
        return Vec::new();
    }
    models.sort_by_key(|(_, tally)| Reverse(tally.turns));
    let heads = language.pick(
        ["gate trips", "loops", "empty endings"],
        ["闸门触发", "输出循环", "空结尾"],
    );
    let mut rows = vec![row(
        language.pick("model", "模型"),
        language.pick("turns", "回合").into(),
        heads.map(String::from),
    )];
    rows.extend(models.into_iter().map(
        |(
            name,
            &Tally {
                turns,
                trips,
                loops,
                empty_endings,
            },
        )| {
            row(
                name,
                number(turns),
                [trips, loops, empty_endings].map(number),
            )
        },
    ));
    titled(language.pick("By model", "按模型统计"), table(&rows))
}

fn savings(Run { report, .. }: &Run, language: Language) -> Vec<String> {
    let amounts = [
        (
            &report.findings,
            report.chars_after_cuts,
            "the breaker would have cut",
            "熔断本会切断",
        ),
        (
            &report.candidates,
            report.chars_after_candidates,
            "the breaker would have asked a second opinion",
            "熔断本会请模型确认",
        ),
    ];
    let is_loop = |finding: &Finding| finding.reason.guard() == Guard::Breaker;
    let amounts = amounts
        .into_iter()
        .filter(|(cases, ..)| cases.iter().any(is_loop));
    let line = |(_, after, en, zh)| {
        let share = share(after, report.output_chars);
        language.pick(
            format!(
                "{} came after {en}: {share} of all output.",
                counted(after, "character")
            ),
            format!(
                "{zh}之后，模型又输出了 {} 个字符，占全部输出的 {share}。",
                number(after)
            ),
        )
    };
    amounts.map(line).collect()
}

fn place(session: &str, turn: u32, time: Option<Timestamp>, language: Language) -> String {
    let session = one_line(session, NAME_CHARS);
    let time = time
        .map(|time| format!("  {}", local(time)))
        .unwrap_or_default();
    language.pick(
        format!("{session}, turn {turn}{time}"),
        format!("{session}，第 {turn} 回合{time}"),
    )
}

fn longest_candidates(report: &Report, language: Language) -> Vec<String> {
    let loops = report
        .candidates
        .iter()
        .filter(|case| case.chars_after > Some(0));
    let mut loops: Vec<_> = loops.collect();
    loops.sort_by_key(|case| Reverse(case.chars_after));
    let title = language.pick(
        "Longest suspects, for a second opinion to decide",
        "最长的疑似循环（须由模型确认）",
    );
    cases(title, loops.into_iter().take(NAMED), language)
}

fn capped_turns(report: &Report, language: Language) -> Vec<String> {
    let line = |capped: &CappedTurn| {
        let chars = language.pick(
            counted(capped.output_chars, "character"),
            format!("{} 个字符", number(capped.output_chars)),
        );
        format!(
            "  {}  {chars}",
            place(&capped.session, capped.turn, capped.time, language)
        )
    };
    let title = language.pick(
        "Turns that hit the output cap with no guard stepping in: ",
        "达到输出上限却没有防护介入的回合：",
    );
    let title = format!("{title}{}", number(report.capped_turns.len() as u64));
    titled(
        &title,
        report.capped_turns.iter().take(NAMED).map(line).collect(),
    )
}

fn cases<'a>(
    title: &str,
    cases: impl IntoIterator<Item = &'a Finding>,
    language: Language,
) -> Vec<String> {
    let case = |finding: &Finding| {
        let place = place(&finding.session, finding.turn, finding.time, language);
        let quotes = [
            (&finding.title, language.pick("title: ", "标题：")),
            (&finding.excerpt, "> "),
        ];
        let quotes = quotes.into_iter().filter_map(|(text, lead)| {
            let text = one_line(text.as_deref()?, EXCERPT_CHARS);
            (!text.is_empty()).then(|| format!("    {lead}{text}"))
        });
        let mut lines = vec![
            format!("  {}", what_happened(finding, language)),
            format!("    {place}"),
        ];
        lines.extend(quotes);
        lines
    };
    titled(title, cases.into_iter().flat_map(case).collect())
}

fn what_happened(finding: &Finding, language: Language) -> String {
    let guard = finding.reason.guard().describe(language);
    let colon = language.pick(": ", "：");
    let reason = why(&finding.reason, finding.action, &finding.details, language);
    let tool = finding
        .details
        .tool
        .as_ref()
        .map(|tool| language.pick(format!(" ({tool})"), format!("（{tool}）")));
    let aftermath = match (finding.chars_after, finding.calls_after) {
        (Some(chars @ 1..), _) => language.pick(
            format!("; {} followed", counted(chars, "more character")),
            format!("，之后又输出 {} 个字符", number(chars)),
        ),
        (_, Some(calls @ 1..)) => language.pick(
            format!("; {} followed", counted(calls, "more call")),
            format!("，之后又调用 {} 次", number(calls)),
        ),
        _ => String::new(),
    };
    format!(
        "{guard}{colon}{reason}{}{aftermath}",
        tool.unwrap_or_default()
    )
}

/// What the figures rest on, and what they cannot tell.
fn notes(
    Run {
        report,
        settings_file,
        ..
    }: &Run,
    language: Language,
) -> Vec<String> {
    let settings = match settings_file {
        Some(file) => language.pick(
            format!("{file} over the defaults"),
            format!("默认值，叠加 {file}"),
        ),
        None => language.pick("the defaults", "默认值").into(),
    };
    let mut notes = vec![
        language.pick(
            format!("Settings: {settings}; cordis.patch.yml is not read."),
            format!("所用设置：{settings}；不读取 cordis.patch.yml。"),
        ),
        language
            .pick(
                "The judge needs a model, so it is not replayed.",
                "评审需要调用模型，因此不参与回放。",
            )
            .into(),
    ];
    let counts = [
        (
            report.candidates.len() as u64,
            "Suspects that only a second opinion can confirm, and so not counted: ",
            "疑似情况（须由模型确认，未计入）：",
        ),
        (
            report.guarded_sessions,
            "Conversations in which Backstop did step in, and so changed what followed: ",
            "Backstop 当时已经介入、后续走向因此改变的对话：",
        ),
        (
            report.skipped.len() as u64,
            "Logs skipped: ",
            "已跳过的日志：",
        ),
        (
            report.damaged.len() as u64,
            "Logs read only in part: ",
            "只读取了一部分的日志：",
        ),
    ];
    let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
    notes.extend(
        counts.map(|(count, en, zh)| format!("{}{}", language.pick(en, zh), number(count))),
    );
    notes
}
