//! A report as a person reads it on a terminal.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::ReplayResult;
use crate::cli::terminal::{counted, local, name, number, page, since_when, table, titled};
use crate::decision::why;
use crate::language::Language;
use crate::replay::report::{Finding, Report, Tally, Trouble, Turn, TurnResult};
use crate::text::one_line;

/// The summary names this many candidates and capped turns, and `--json` all of them.
const NAMED: usize = 5;
const EXCERPT_CHARS: usize = 160;

pub fn render(result: &ReplayResult, language: Language) -> String {
    let report = &result.report;
    let worst = language.pick("Worst cases", "最严重的情况");
    page(&[
        headline(result, language),
        endings(report, language),
        by_model(report, language),
        savings(report, language),
        cases(worst, &report.worst, language),
        longest_candidates(report, language),
        capped_turns(report, language),
        longest_turns(report, language),
        notes(result, language),
    ])
}

fn share(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

fn headline(ReplayResult { report, since, .. }: &ReplayResult, language: Language) -> Vec<String> {
    let sessions = counted(report.sessions, "conversation", "个对话", language);
    let turns = counted(report.turns, "turn", "个回合", language);
    let since = since_when(*since, language);
    let read = language.pick(
        format!("Read {sessions} and {turns}{since}."),
        format!("{since}共读取 {sessions}、{turns}。"),
    );
    let counts = [
        report.live_findings,
        report.findings.len() as u64 - report.live_findings,
    ];
    let [did, would] = counts.map(|count| counted(count, "time", "次", language));
    let (en, zh) = match counts {
        [0, 0] => (
            "No guard would have stepped in.".into(),
            "没有任何防护会介入。".into(),
        ),
        [0, _] => (
            format!("Backstop would have stepped in {would}."),
            format!("Backstop 本会介入 {would}。"),
        ),
        [_, 0] => (
            format!("Backstop stepped in {did}."),
            format!("Backstop 当时介入了 {did}。"),
        ),
        _ => (
            format!("Backstop stepped in {did}, and would have {would} more."),
            format!("Backstop 当时介入了 {did}，另外本会介入 {would}。"),
        ),
    };
    vec![read, language.pick(en, zh)]
}

fn endings(report: &Report, language: Language) -> Vec<String> {
    let row = |(ending, &count): (&TurnResult, &u64)| {
        let ending = ending.describe(language).into();
        vec![ending, number(count), share(count, report.turns)]
    };
    let rows = Vec::from_iter(report.endings.iter().map(row));
    titled(
        language.pick("How turns ended", "回合如何结束"),
        table(&rows),
    )
}

/// A column for each trouble that any model had.
fn by_model(report: &Report, language: Language) -> Vec<String> {
    let mut models = Vec::from_iter(&report.models);
    if models.is_empty() {
        return Vec::new();
    }
    models.sort_by_key(|(_, tally)| Reverse(tally.turns));
    let occurs = |trouble: &&Trouble| models.iter().any(|(_, tally)| tally.troubles[trouble] > 0);
    let troubles = Vec::from_iter(Trouble::ALL.iter().filter(occurs));
    let heads = language
        .pick(["model", "turns"], ["模型", "回合"])
        .into_iter();
    let heads = heads.chain(troubles.iter().map(|trouble| trouble.describe(language)));
    let row = |&(model, tally): &(&String, &Tally)| {
        let mut row = vec![name(model), number(tally.turns)];
        row.extend(
            troubles
                .iter()
                .map(|trouble| number(tally.troubles[trouble])),
        );
        row
    };
    let mut rows = vec![heads.map(String::from).collect()];
    rows.extend(models.iter().map(row));
    titled(language.pick("By model", "按模型统计"), table(&rows))
}

fn savings(report: &Report, language: Language) -> Vec<String> {
    let line = |after: u64, en, zh| {
        let chars = counted(after, "character", "个字符", language);
        let share = share(after, report.output_chars);
        (after > 0).then(|| {
            language.pick(
                format!("{chars} came after the breaker would have {en}: {share} of all output."),
                format!("熔断本会{zh}之后，模型又输出了 {chars}，占全部输出的 {share}。"),
            )
        })
    };
    let cut = line(report.chars_after_cuts, "cut", "切断");
    let asked = line(
        report.chars_after_candidates,
        "asked a second opinion",
        "请模型确认",
    );
    cut.into_iter().chain(asked).collect()
}

fn place(session: &str, turn: u32, time: Option<Timestamp>, language: Language) -> String {
    let session = name(session);
    let time = time.map_or(String::new(), |time| format!("  {}", local(time)));
    language.pick(
        format!("{session}, turn {turn}{time}"),
        format!("{session}，第 {turn} 回合{time}"),
    )
}

fn longest_candidates(report: &Report, language: Language) -> Vec<String> {
    let is_loop = |case: &&Finding| case.chars_after > Some(0);
    let mut loops = Vec::from_iter(report.candidates.iter().filter(is_loop));
    loops.sort_by_key(|case| Reverse(case.chars_after));
    let title = language.pick(
        "Longest suspects, for a second opinion to decide",
        "最长的疑似循环（须由模型确认）",
    );
    cases(title, loops.into_iter().take(NAMED), language)
}

fn turn_line(turn: &Turn, size: &str, language: Language) -> String {
    let place = place(&turn.session, turn.turn, turn.time, language);
    format!("  {place}  {size}")
}

fn capped_turns(Report { capped_turns, .. }: &Report, language: Language) -> Vec<String> {
    let line = |turn: &Turn| {
        let chars = counted(turn.output_chars, "character", "个字符", language);
        turn_line(turn, &chars, language)
    };
    let title = language.pick(
        "Turns that hit the output cap with no guard stepping in: ",
        "达到输出上限却没有防护介入的回合：",
    );
    let title = format!("{title}{}", number(capped_turns.len() as u64));
    titled(&title, capped_turns.iter().take(NAMED).map(line).collect())
}

fn longest_turns(report: &Report, language: Language) -> Vec<String> {
    let line = |turn: &Turn| {
        let mut size = counted(turn.steps.into(), "step", "步", language);
        if turn.reviews > 0 {
            size += language.pick(", ", "，");
            size += &counted(turn.reviews.into(), "review", "次复查", language);
        }
        turn_line(turn, &size, language)
    };
    let title = language.pick("Longest turns", "最长的回合");
    titled(title, report.longest_turns.iter().map(line).collect())
}

fn cases<'a>(
    title: &str,
    cases: impl IntoIterator<Item = &'a Finding>,
    language: Language,
) -> Vec<String> {
    let mut lines = Vec::new();
    for case in cases {
        let place = place(&case.session, case.turn, case.time, language);
        lines.push(format!("  {}", what_happened(case, language)));
        lines.push(format!("    {place}"));
        for (lead, text) in [
            (language.pick("title: ", "标题："), &case.title),
            ("> ", &case.excerpt),
        ] {
            let text = one_line(text.as_deref().unwrap_or_default(), EXCERPT_CHARS);
            lines.extend((!text.is_empty()).then(|| format!("    {lead}{text}")));
        }
    }
    titled(title, lines)
}

fn what_happened(case: &Finding, language: Language) -> String {
    let guard = case.reason.guard().describe(language);
    let why = why(&case.reason, case.action, &case.details, language);
    let mut line = language.pick(format!("{guard}: {why}"), format!("{guard}：{why}"));
    if let Some(tool) = &case.details.tool {
        line += &language.pick(format!(" ({tool})"), format!("（{tool}）"));
    }
    let more = match (case.chars_after, case.calls_after) {
        (Some(chars @ 1..), _) => counted(chars, "more character", "个字符", language),
        (_, Some(calls @ 1..)) => counted(calls, "more call", "次调用", language),
        _ => return line,
    };
    line + &language.pick(format!("; {more} followed"), format!("，之后还有 {more}"))
}

/// What the figures rest on, and what they cannot tell.
fn notes(result: &ReplayResult, language: Language) -> Vec<String> {
    let settings = match &result.settings_file {
        Some(file) => language.pick(
            format!("{file} over the defaults"),
            format!("默认值，叠加 {file}"),
        ),
        None => language.pick("the defaults", "默认值").into(),
    };
    let judge = language.pick(
        "The judge needs a model, so it is not replayed.",
        "评审需要调用模型，因此不参与回放。",
    );
    let settings = language.pick(
        format!("Settings: {settings}; cordis.patch.yml is not read."),
        format!("所用设置：{settings}；不读取 cordis.patch.yml。"),
    );
    let count = |count: usize, en, zh| {
        (count > 0).then(|| format!("{}{}", language.pick(en, zh), number(count as u64)))
    };
    let report = &result.report;
    let counts = [
        count(
            report.reviews.len(),
            "Reviews that the gate would have made, one side call each: ",
            "闸门本会进行的复查（每次一个额外调用）：",
        ),
        count(
            report.candidates.len(),
            "Suspects that only a second opinion can confirm, and so not counted: ",
            "疑似情况（须由模型确认，未计入）：",
        ),
        count(
            report.guarded_sessions as usize,
            "Conversations in which Backstop did step in, and so changed what followed: ",
            "Backstop 当时已经介入、后续走向因此改变的对话：",
        ),
        count(report.skipped.len(), "Logs skipped: ", "已跳过的日志："),
        count(
            report.damaged.len(),
            "Logs read only in part: ",
            "只读取了一部分的日志：",
        ),
    ];
    let always = [settings, judge.into()];
    always
        .into_iter()
        .chain(counts.into_iter().flatten())
        .collect()
}
