//! The endpoints that read the audit trail.

use std::sync::{Arc, Mutex, PoisonError};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Response, csv, envelope};
use crate::audit::history::{Filter, History, Page, Position};
use crate::audit::index::{CHUNK_BYTES, Index};
use crate::audit::record::Record;
use crate::audit::summary::{Summary, Tally};
use crate::runtime::engine::Engine;

/// What a poll reads once its page is up: short enough not to keep another page's first look waiting.
const POLL_BYTES: u64 = 4 * CHUNK_BYTES;
/// More rows than this belong in an export.
const MAX_ROWS: usize = 1_000;
/// An export comes in pieces, so that none is slow to pass through dsh.
const EXPORT_ROWS: usize = 2_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SummaryRequest {
    cursor: Option<String>,
    edges: Vec<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FeedRequest {
    cursor: Option<String>,
    filter: Filter,
    limit: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExportRequest {
    filter: Filter,
    format: Format,
    before: Option<Position>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    Csv,
    Json,
}

#[derive(Default)]
pub struct Reader {
    index: Arc<Mutex<Index>>,
}

impl Reader {
    pub fn summary(
        &self,
        engine: &Engine,
        SummaryRequest { cursor, edges }: SummaryRequest,
    ) -> Response {
        self.poll(engine, cursor, move |history| {
            json!(Summary::of(history.entries(), &edges))
        })
    }

    pub fn feed(
        &self,
        engine: &Engine,
        FeedRequest {
            cursor,
            filter,
            limit,
        }: FeedRequest,
    ) -> Response {
        self.poll(engine, cursor, move |history| {
            let (mut matched, mut tally) = (0, Tally::default());
            for entry in history.entries().filter(|entry| filter.takes(entry)) {
                matched += 1;
                tally.add(entry);
            }
            let rows = history.page(&filter, None, limit.min(MAX_ROWS)).rows;
            json!({ "rows": rows, "matched": matched, "tally": tally, "skipped": history.skipped_lines() })
        })
    }

    /// The pieces, joined, make the file.
    pub fn export(
        &self,
        engine: &Engine,
        ExportRequest {
            filter,
            format,
            before,
        }: ExportRequest,
    ) -> Response {
        let with_text = engine.settings().audit_text;
        self.read(engine, POLL_BYTES, move |history| {
            if !history.is_complete() {
                return json!({ "text": "", "next": before, "done": false });
            }
            let Page { rows, next } = history.page(&filter, before.as_ref(), EXPORT_ROWS);
            let mut records: Vec<_> = rows.into_iter().map(|row| row.record).collect();
            for record in &mut records {
                record.decision.details.text.take_if(|_| !with_text);
            }
            let text = match format {
                Format::Csv => csv::piece(&records, before.is_none()),
                Format::Json => json_piece(&records, before.is_none(), next.is_none()),
            };
            json!({ "text": text, "next": next, "done": next.is_none() })
        })
    }

    /// Gives `data` only if the history has changed since `cursor`.
    fn poll(
        &self,
        engine: &Engine,
        cursor: Option<String>,
        data: impl FnOnce(&History) -> Value + Send + 'static,
    ) -> Response {
        let budget = if cursor.is_some() {
            POLL_BYTES
        } else {
            CHUNK_BYTES
        };
        self.read(engine, budget, move |history| {
            let stamp = history.stamp();
            let data = (cursor.as_ref() != Some(&stamp)).then(|| data(history));
            json!({ "cursor": stamp, "partial": !history.is_complete(), "data": data })
        })
    }

    fn read(
        &self,
        engine: &Engine,
        budget: u64,
        work: impl FnOnce(&History) -> Value + Send + 'static,
    ) -> Response {
        let index = Arc::clone(&self.index);
        let (audit, recent) = (
            engine.audit().cloned(),
            engine.recent.clone().unwrap_or_default(),
        );
        Response::Later(Box::new(move || {
            let mut index = index.lock().unwrap_or_else(PoisonError::into_inner);
            let segments = audit
                .map(|audit| index.catch_up(&audit, budget))
                .unwrap_or_default();
            envelope(Ok(work(&History::new(segments, &recent))))
        }))
    }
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
