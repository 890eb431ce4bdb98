//! The endpoints that read the audit trail.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::audit_reader::AuditReader;
use super::{Answer, Call, Later, Polled, Worded, csv};
use crate::audit::history::{Filter, History, Page, Position, Row};
use crate::audit::index::CHUNK_BYTES;
use crate::audit::summary::{Summary, Tally};

/// What a poll reads once its page is up: short enough not to keep another page's first look waiting.
const POLL_BYTES: u64 = 4 * CHUNK_BYTES;
/// More rows than this belong in an export.
pub const MAX_ROWS: usize = 1_000;
/// An export comes in pieces, so that none is slow to pass through dsh.
const EXPORT_ROWS: usize = 2_000;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct SummaryRequest {
    cursor: Option<String>,
    edges: Vec<i64>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct FeedRequest {
    cursor: Option<String>,
    filter: Filter,
    limit: usize,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct ExportRequest {
    filter: Filter,
    format: Format,
    before: Option<Position>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
enum Format {
    Csv,
    Json,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Feed {
    rows: Vec<Worded<Row>>,
    matched: usize,
    tally: Tally,
    /// Lines of the audit file that are no records.
    skipped: u32,
}

/// The pieces, joined, make the file.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ExportPiece {
    text: String,
    next: Option<Position>,
    done: bool,
}

pub fn summary(
    call: Call,
    SummaryRequest { cursor, edges }: SummaryRequest,
) -> Answer<Later<Polled<Summary>>> {
    let (reader, language) = (AuditReader::of(&call), call.language);
    Ok(Later::new(move || {
        poll(&reader, cursor, 0, |history| {
            Summary::of(history, &edges, language)
        })
    }))
}

pub fn feed(call: Call, request: FeedRequest) -> Answer<Later<Polled<Feed>>> {
    let (reader, language) = (AuditReader::of(&call), call.language);
    Ok(Later::new(move || {
        let filter = reader.with_inherited(request.filter);
        poll(&reader, request.cursor, filter.inherited.len(), |history| {
            let (mut matched, mut tally) = (0, Tally::default());
            for entry in history.entries().filter(|entry| filter.takes(entry)) {
                matched += 1;
                tally.add(entry);
            }
            let rows = history
                .page(&filter, None, request.limit.min(MAX_ROWS))
                .rows;
            Feed {
                rows: rows
                    .into_iter()
                    .map(|row| Worded::new(row, language))
                    .collect(),
                matched,
                tally,
                skipped: history.skipped_lines(),
            }
        })
    }))
}

pub fn export(call: Call, request: ExportRequest) -> Answer<Later<ExportPiece>> {
    let (reader, with_text) = (AuditReader::of(&call), call.engine.settings().audit_text);
    Ok(Later::new(move || {
        let (filter, before) = (reader.with_inherited(request.filter), request.before);
        let page = reader.read(POLL_BYTES, |history| {
            history
                .is_complete()
                .then(|| history.page(&filter, before.as_ref(), EXPORT_ROWS))
        });
        let Some(Page { mut rows, next }) = page else {
            return ExportPiece {
                text: String::new(),
                next: before,
                done: false,
            };
        };
        for row in &mut rows {
            row.record.decision.details.text.take_if(|_| !with_text);
        }
        let done = next.is_none();
        let text = match request.format {
            Format::Csv => csv::piece(&rows, before.is_none()),
            Format::Json => json_piece(&rows, before.is_none(), done),
        };
        ExportPiece { text, next, done }
    }))
}

/// `variant` tells apart two answers from the same history.
fn poll<T>(
    reader: &AuditReader,
    cursor: Option<String>,
    variant: usize,
    data: impl FnOnce(&History) -> T,
) -> Polled<T> {
    let budget = if cursor.is_some() {
        POLL_BYTES
    } else {
        CHUNK_BYTES
    };
    reader.read(budget, |history| {
        let stamp = format!("{}-{variant}", history.stamp());
        Polled {
            data: (cursor.as_ref() != Some(&stamp)).then(|| data(history)),
            cursor: stamp,
            partial: !history.is_complete(),
        }
    })
}

/// Part of one array, with a record on each line.
fn json_piece(rows: &[Row], is_first: bool, is_last: bool) -> String {
    let mut text = String::from(if is_first { "[" } else { "" });
    for (index, row) in rows.iter().enumerate() {
        text += if is_first && index == 0 { "\n" } else { ",\n" };
        let mut line = json!(row.record);
        line["followed"] = json!(row.followed);
        text += &line.to_string();
    }
    text + if is_last { "\n]\n" } else { "" }
}
