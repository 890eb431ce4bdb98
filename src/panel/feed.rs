//! The endpoints that read the audit trail.

use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Answer, Call, Later, Polled, Worded, csv};
use crate::audit::history::{Filter, History, Page, Position, Row};
use crate::audit::index::{CHUNK_BYTES, Index};
use crate::audit::record::Record;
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

pub type Reader = Arc<Mutex<Index>>;

pub fn summary(
    call: Call,
    SummaryRequest { cursor, edges }: SummaryRequest,
) -> Answer<Later<Polled<Summary>>> {
    Ok(poll(&call, cursor, move |history| {
        Summary::of(history.entries(), &edges)
    }))
}

pub fn feed(call: Call, request: FeedRequest) -> Answer<Later<Polled<Feed>>> {
    let (filter, language) = (request.filter, call.language);
    Ok(poll(&call, request.cursor, move |history| {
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
    }))
}

pub fn export(call: Call, request: ExportRequest) -> Answer<Later<ExportPiece>> {
    let (before, with_text) = (request.before, call.engine.settings().audit_text);
    Ok(read(&call, POLL_BYTES, move |history| {
        if !history.is_complete() {
            return ExportPiece {
                text: String::new(),
                next: before,
                done: false,
            };
        }
        let Page { rows, next } = history.page(&request.filter, before.as_ref(), EXPORT_ROWS);
        let mut records: Vec<_> = rows.into_iter().map(|row| row.record).collect();
        for record in &mut records {
            record.decision.details.text.take_if(|_| !with_text);
        }
        let done = next.is_none();
        let text = match request.format {
            Format::Csv => csv::piece(&records, before.is_none()),
            Format::Json => json_piece(&records, before.is_none(), done),
        };
        ExportPiece { text, next, done }
    }))
}

fn poll<T>(
    call: &Call,
    cursor: Option<String>,
    data: impl FnOnce(&History) -> T + Send + 'static,
) -> Later<Polled<T>> {
    let budget = if cursor.is_some() {
        POLL_BYTES
    } else {
        CHUNK_BYTES
    };
    read(call, budget, move |history| {
        let stamp = history.stamp();
        Polled {
            data: (cursor.as_ref() != Some(&stamp)).then(|| data(history)),
            cursor: stamp,
            partial: !history.is_complete(),
        }
    })
}

fn read<T>(
    call: &Call,
    budget: u64,
    work: impl FnOnce(&History) -> T + Send + 'static,
) -> Later<T> {
    let index = Arc::clone(&call.panel.reader);
    let audit = call.engine.audit().cloned();
    let recent = call.engine.recent.clone().unwrap_or_default();
    Later::new(move || {
        let mut index = index.lock().unwrap_or_else(PoisonError::into_inner);
        let segments = audit
            .map(|audit| index.catch_up(&audit, budget))
            .unwrap_or_default();
        work(&History::new(segments, &recent))
    })
}

/// Part of one array, with a record on each line.
fn json_piece(records: &[Record], is_first: bool, is_last: bool) -> String {
    let mut text = String::from(if is_first { "[" } else { "" });
    for (index, record) in records.iter().enumerate() {
        text += if is_first && index == 0 { "\n" } else { ",\n" };
        text += &json!(record).to_string();
    }
    text + if is_last { "\n]\n" } else { "" }
}
