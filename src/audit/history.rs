//! Every known decision as one list: those in the files, and those that only memory holds.

use std::cmp::Reverse;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::index::{Entry, Look, Segment};
use super::recent::Recent;
use super::record::Record;
use super::sequel::{Key, Sequels};
use crate::decision::{Action, Decision, Followed, Guard};
use crate::files::Cause;

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    pub guard: Option<Guard>,
    pub kind: Option<Kind>,
    /// With its subagents.
    pub session: Option<String>,
    /// In milliseconds.
    pub since: Option<i64>,
    /// What `session` inherited, if it is a branch.
    #[serde(skip)]
    pub inherited: Vec<Inherited>,
}

/// The first turns of a conversation, which a branch of it starts with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inherited {
    pub session: String,
    pub last_turn: u32,
}

/// A kind of record.
#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "RecordKind"))]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A guard stepped in.
    Intervened,
    /// It would have, but for a dry run.
    DryRun,
    #[serde(untagged)]
    Action(Action),
}

impl Filter {
    pub fn takes(&self, entry: &Entry) -> bool {
        self.guard.is_none_or(|guard| guard == entry.guard())
            && entry.is_since(self.since)
            && self
                .session
                .as_ref()
                .is_none_or(|session| self.is_part_of(session, entry))
            && self.kind.is_none_or(|kind| match kind {
                Kind::Intervened => entry.steps_in && !entry.dry_run,
                Kind::DryRun => entry.steps_in && entry.dry_run,
                Kind::Action(action) => action == entry.shown_action(),
            })
    }

    fn is_part_of(&self, session: &String, entry: &Entry) -> bool {
        let holds =
            |part: &Inherited| *part.session == *entry.session && entry.turn <= part.last_turn;
        **session == *entry.session
            || entry.ancestors.contains(session)
            || self.inherited.iter().any(holds)
    }
}

/// A place in the list. The id is text, since a browser's numbers hold only 53 bits.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Position {
    #[cfg_attr(test, ts(type = "string"))]
    time: Timestamp,
    id: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Row {
    pub id: String,
    #[serde(flatten)]
    pub record: Record,
    pub followed: Option<Followed>,
}

impl AsRef<Decision> for Row {
    fn as_ref(&self) -> &Decision {
        &self.record.decision
    }
}

pub struct Page {
    /// Newest first.
    pub rows: Vec<Row>,
    /// Where the next page starts, if there is one.
    pub next: Option<Position>,
}

pub struct History<'a> {
    segments: Vec<(&'a Segment, File)>,
    /// Files whose records are missing.
    pub unreadable: Vec<(PathBuf, Cause)>,
    recent: &'a Recent,
    recent_sequels: Sequels,
    unwritten: Vec<Entry>,
}

impl<'a> History<'a> {
    pub fn new(look: Look<'a>, recent: &'a Recent) -> Self {
        let unwritten = recent.iter().filter(|kept| !kept.is_on_file);
        let unwritten = unwritten
            .map(|kept| Entry::new(kept.id, &kept.record))
            .collect();
        Self {
            segments: look.segments,
            unreadable: look.unreadable,
            recent,
            recent_sequels: recent.sequels(),
            unwritten,
        }
    }

    /// Changes whenever the list does.
    pub fn stamp(&self) -> String {
        let mut hasher = DefaultHasher::new();
        self.segments
            .iter()
            .for_each(|(segment, _)| segment.stamp().hash(&mut hasher));
        (self.recent.stamp(), self.unreadable.len()).hash(&mut hasher);
        hasher.finish().to_string()
    }

    /// What followed `entry`, if it is an intervention or an overruled suspicion.
    pub fn followed(&self, entry: &Entry) -> Option<Followed> {
        let evident = entry.followed?;
        let on_file = self.segments.iter().map(|(segment, _)| &segment.sequels);
        let key = Key::new(&entry.session, entry.time);
        Some(Sequels::find(on_file.chain([&self.recent_sequels]), key).unwrap_or(evident))
    }

    pub fn is_complete(&self) -> bool {
        self.segments
            .iter()
            .all(|(segment, _)| segment.unread_bytes() == 0)
    }

    pub fn skipped_lines(&self) -> u32 {
        self.segments
            .iter()
            .map(|(segment, _)| segment.skipped)
            .sum()
    }

    /// In no particular order.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.sourced().map(|(entry, _)| entry)
    }

    /// The newest `limit` records that `filter` takes, from `before` back.
    pub fn page(&self, filter: &Filter, before: Option<&Position>, limit: usize) -> Page {
        let before = before.map(|Position { time, id }| (*time, id.parse().unwrap_or_default()));
        let key = |entry: &Entry| (entry.time, entry.id);
        let is_wanted =
            |entry: &Entry| filter.takes(entry) && before.is_none_or(|before| key(entry) < before);
        let mut found: Vec<_> = self
            .sourced()
            .filter(|(entry, _)| is_wanted(entry))
            .collect();
        let has_more = found.len() > limit;
        if has_more {
            found.select_nth_unstable_by_key(limit, |(entry, _)| Reverse(key(entry)));
            found.truncate(limit);
        }
        found.sort_unstable_by_key(|(entry, _)| Reverse(key(entry)));
        found.dedup_by_key(|(entry, _)| entry.id);

        let last = found.last().filter(|_| has_more);
        let next = last.map(|(entry, _)| Position {
            time: entry.time,
            id: entry.id.to_string(),
        });
        let row = |(entry, file): &(&Entry, Option<&File>)| {
            let kept = self.recent.iter().rfind(|kept| kept.id == entry.id);
            let record = kept
                .map(|kept| kept.record.clone())
                .or_else(|| entry.load((*file)?))?;
            Some(Row {
                id: entry.id.to_string(),
                record,
                followed: self.followed(entry),
            })
        };
        Page {
            rows: found.iter().filter_map(row).collect(),
            next,
        }
    }

    fn sourced(&self) -> impl Iterator<Item = (&Entry, Option<&File>)> {
        let on_file = self.segments.iter().flat_map(|(segment, file)| {
            segment.entries.iter().map(move |entry| (entry, Some(file)))
        });
        on_file.chain(self.unwritten.iter().map(|entry| (entry, None)))
    }
}
