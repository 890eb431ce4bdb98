//! The endpoints that read the audit trail.

use std::sync::{Arc, Mutex, PoisonError};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Reply, csv, envelope};
use crate::audit::history::{Filter, History, Position};
use crate::audit::index::{CHUNK_BYTES, Index};
use crate::audit::summary::{Summary, Tally};
use crate::engine::Engine;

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
    ) -> Reply {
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
    ) -> Reply {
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
    ) -> Reply {
        let with_text = engine.settings().audit_text;
        self.read(engine, u64::MAX, move |history| {
            let page = history.page(&filter, before.as_ref(), EXPORT_ROWS);
            let mut records: Vec<_> = page.rows.into_iter().map(|row| row.record).collect();
            if !with_text {
                records
                    .iter_mut()
                    .for_each(|record| record.decision.details.text = None);
            }
            let text = match format {
                Format::Csv => csv::piece(&records, before.is_none()),
                Format::Json => {
                    let lines: Vec<_> = records
                        .iter()
                        .map(|record| format!("\n{}", json!(record)))
                        .collect();
                    let opening = match before {
                        None => "[",
                        Some(_) if lines.is_empty() => "",
                        Some(_) => ",",
                    };
                    [
                        opening,
                        &lines.join(","),
                        if page.next.is_none() { "\n]\n" } else { "" },
                    ]
                    .concat()
                }
            };
            json!({ "text": text, "next": page.next })
        })
    }

    /// Gives `data` only if the history has changed since `cursor`.
    fn poll(
        &self,
        engine: &Engine,
        cursor: Option<String>,
        data: impl FnOnce(&History) -> Value + Send + 'static,
    ) -> Reply {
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
    ) -> Reply {
        let index = Arc::clone(&self.index);
        let (audit, recent) = (
            engine.audit().cloned(),
            engine.recent.clone().unwrap_or_default(),
        );
        Reply::Later(Box::new(move || {
            let mut index = index.lock().unwrap_or_else(PoisonError::into_inner);
            let segments = audit
                .map(|audit| index.catch_up(&audit, budget))
                .unwrap_or_default();
            envelope(Ok(work(&History::new(segments, &recent))))
        }))
    }
}
