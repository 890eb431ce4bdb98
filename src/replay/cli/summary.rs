//! A report as a person reads it on a terminal.

use std::cmp::Reverse;

use super::Run;
use crate::cli::terminal::{NAME_CHARS, counted, inert, local, number, page, table, titled};
use crate::decision::{Guard, why};
use crate::language::Language;
use crate::replay::report::{Finding, Report, Tally, TurnResult};
use crate::text::one_line;

const EXCERPT_CHARS: usize = 160;

pub fn render(run: &Run, language: Language) -> String {
    let sections = [
        headline(run, language),
        endings(&run.report, language),
        by_model(run, language),
        savings(run, language),
        worst(&run.report, language),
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
    if !report
        .findings
        .iter()
        .any(|finding| finding.reason.guard() == Guard::Breaker)
    {
        return Vec::new();
    }
    let (after, share) = (
        report.chars_after_cuts,
        share(report.chars_after_cuts, report.output_chars),
    );
    vec![language.pick(
        format!(
            "{} came after the breaker would have cut: {share} of all reasoning and text.",
            counted(after, "character")
        ),
        format!(
            "熔断本会切断之后，模型又输出了 {} 个字符，占全部思考和正文的 {share}。",
            number(after)
        ),
    )]
}

fn worst(report: &Report, language: Language) -> Vec<String> {
    let case = |finding: &Finding| {
        let (session, turn) = (one_line(&finding.session, NAME_CHARS), finding.turn);
        let time = finding
            .time
            .map(|time| format!("  {}", local(time)))
            .unwrap_or_default();
        let place = language.pick(
            format!("{session}, turn {turn}"),
            format!("{session}，第 {turn} 回合"),
        );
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
            format!("    {place}{time}"),
        ];
        lines.extend(quotes);
        lines
    };
    titled(
        language.pick("Worst cases", "最严重的情况"),
        report.worst.iter().flat_map(case).collect(),
    )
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
            "Endings that look unfinished, not counted since only a model can confirm them: ",
            "疑似没做完就停下的结尾（须由模型确认，未计入）：",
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
