//! An index of the audit file and its archives, built newest first and a little at a time.
//!
//! Each look reads a bounded number of bytes, so the first one costs the same however long the
//! history is. Later looks read what was appended, by any process, and then go further back.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use super::file::AuditFile;
use super::record::{self, Record};
use super::sequel::{self, Key, Sequel, Sequels};
use crate::decision::{Action, Followed, Guard, Reason};
use crate::files::Cause;
use crate::model::Tokens;

/// One read: about 600 lines, and far more than any one line.
pub const CHUNK_BYTES: u64 = 256 << 10;
/// Enough of the first line to hold its time, which tells a file from any other.
const MARK_BYTES: u64 = 128;

/// Names a record for as long as it exists, through rotations and restarts.
pub fn line_id(line: &[u8]) -> u64 {
    xxh3_64(line.trim_ascii())
}

/// What filters and summaries need of a record. The rest stays on disk.
#[derive(Clone)]
pub struct Entry {
    pub id: u64,
    pub time: Timestamp,
    pub session: Arc<str>,
    pub ancestors: Box<[String]>,
    pub turn: u32,
    pub step: u32,
    pub model: Option<Arc<str>>,
    pub reason: Reason,
    pub action: Action,
    pub dry_run: bool,
    /// It is an intervention, or would be but for a dry run. Giving up is one if it fails the turn.
    pub steps_in: bool,
    /// As far as its own line tells.
    pub(super) followed: Option<Followed>,
    pub opinion: Option<bool>,
    pub total: Option<u32>,
    pub calls: u32,
    pub tokens: Tokens,
    pub estimated: bool,
    pub duration_ms: u32,
    /// Its line in its file.
    bytes: Range<u64>,
}

impl Entry {
    pub fn new(
        id: u64,
        Record {
            time,
            session,
            ancestors,
            decision,
            ..
        }: &Record,
    ) -> Self {
        let cost = decision.details.cost.as_ref();
        Self {
            id,
            time: *time,
            session: session.as_str().into(),
            ancestors: ancestors.as_slice().into(),
            turn: decision.turn,
            step: decision.step,
            model: decision.model.as_deref().map(Arc::from),
            reason: decision.reason.clone(),
            followed: decision.followed(),
            action: decision.action,
            dry_run: decision.dry_run,
            steps_in: decision.action.steps_in() || decision.ends_turn(),
            opinion: decision.details.opinion,
            total: decision.details.total,
            calls: cost.map_or(0, |cost| cost.calls),
            tokens: cost.map(|cost| cost.tokens).unwrap_or_default(),
            estimated: cost.is_some_and(|cost| cost.estimated),
            duration_ms: cost.map_or(0, |cost| cost.duration_ms),
            bytes: 0..0,
        }
    }

    pub fn guard(&self) -> Guard {
        self.reason.guard()
    }

    /// The action that its row is labelled with: giving up that fails the turn reads as ending it.
    pub fn shown_action(&self) -> Action {
        if self.steps_in && !self.action.steps_in() {
            Action::Halt
        } else {
            self.action
        }
    }

    /// `since` is in milliseconds.
    pub fn is_since(&self, since: Option<i64>) -> bool {
        since.is_none_or(|since| self.time.as_millisecond() >= since)
    }

    /// Neighbours mostly share a conversation and a model, whose names are a third of an entry's size.
    fn share_names(&mut self, neighbour: &Self) {
        if self.session == neighbour.session {
            self.session = Arc::clone(&neighbour.session);
        }
        if self.model == neighbour.model {
            self.model.clone_from(&neighbour.model);
        }
    }

    pub fn load(&self, file: &File) -> Option<Record> {
        parse_record(&read(file, self.bytes.clone()).ok()?)
    }
}

/// What is known of one file. A rotation renames a file, so it is known by its contents.
#[derive(Default)]
pub struct Segment {
    pub entries: Vec<Entry>,
    pub(super) sequels: Sequels,
    /// Lines that are no record of this format.
    pub skipped: u32,
    /// Everything before this is in `entries` or in `gaps`.
    end: u64,
    gaps: Vec<Range<u64>>,
    /// Of the file up to `end`.
    mark: u64,
}

impl Segment {
    /// Changes whenever what is known does. The mark alone would not: two verdicts can end alike.
    pub fn stamp(&self) -> [u64; 3] {
        [self.mark, self.end, self.unread_bytes()]
    }

    pub fn unread_bytes(&self) -> u64 {
        self.gaps.iter().map(|gap| gap.end - gap.start).sum()
    }

    /// Notes what was appended, then reads backwards while `budget` lasts.
    fn catch_up(&mut self, file: &File, budget: &mut u64) -> io::Result<()> {
        let size = file.metadata()?.len();
        if size > self.end {
            self.gaps.push(self.end..size);
            self.end = size;
        }
        while *budget > 0 {
            let Some(gap) = self.gaps.pop() else { break };
            let chunk = gap.start.max(gap.end.saturating_sub(CHUNK_BYTES))..gap.end;
            *budget = budget.saturating_sub(chunk.end - chunk.start);
            let mut start = chunk.start;
            let bytes = read(file, chunk.clone())?;
            let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
            if start > gap.start {
                // The first line began before this chunk: leave it to the next, unless it fills this one.
                start += lines.next().map_or(0, <[u8]>::len) as u64;
                let rest = if start < chunk.end {
                    start
                } else {
                    chunk.start
                };
                self.gaps.push(gap.start..rest);
            }
            for line in lines {
                self.add(line, start);
                start += line.len() as u64;
            }
        }
        self.mark = mark(file, self.end)?;
        Ok(())
    }

    fn add(&mut self, line: &[u8], start: u64) {
        let bytes = start..start + line.len() as u64;
        if let Some(record) = parse_record(line) {
            let mut entry = Entry {
                bytes,
                ..Entry::new(line_id(line), &record)
            };
            if let Some(last) = self.entries.last() {
                entry.share_names(last);
            }
            self.entries.push(entry);
        } else if let Some(sequel) =
            parse::<Sequel>(line).filter(|sequel| sequel.version == record::VERSION)
        {
            self.sequels
                .add(Key::new(&sequel.session, sequel.time), sequel.followed);
        } else if bytes.end == self.end && !line.ends_with(b"\n") {
            // Another process may be writing it right now.
            self.end = start;
        } else {
            self.skipped += u32::from(!line.trim_ascii().is_empty());
        }
    }
}

#[derive(Default)]
pub struct Index {
    segments: Vec<Segment>,
}

/// What one look found.
#[derive(Default)]
pub struct Look<'a> {
    /// Each with its open file, which a rotation cannot take away.
    pub segments: Vec<(&'a Segment, File)>,
    /// The files that it had to leave out.
    pub unreadable: Vec<(PathBuf, Cause)>,
}

impl Index {
    /// Reads about `budget` bytes that are new to it.
    pub fn catch_up(&mut self, audit: &AuditFile, mut budget: u64) -> Look<'_> {
        let mut known = std::mem::take(&mut self.segments);
        let (mut look, mut files) = (Look::default(), Vec::new());
        for path in look.paths(audit) {
            let read = open(&path).and_then(|file| {
                let is_this = |segment: &Segment| {
                    segment.end > 0 && mark(&file, segment.end).ok() == Some(segment.mark)
                };
                let mut segment = match known.iter().position(is_this) {
                    Some(at) => known.remove(at),
                    None if is_copy(&file, &files)? => return Ok(()),
                    None => Segment::default(),
                };
                segment.catch_up(&file, &mut budget)?;
                self.segments.push(segment);
                files.push(file);
                Ok(())
            });
            look.unless_unreadable(&path, read);
        }
        look.segments = self.segments.iter().zip(files).collect();
        look
    }
}

impl Look<'_> {
    /// The newest first.
    fn paths(&mut self, audit: &AuditFile) -> Vec<PathBuf> {
        let (mut live, mut archived) = (Vec::new(), Vec::new());
        for file in [audit, &sequel::file_beside(audit)] {
            live.extend([file.waiting_path(), file.path().to_owned()]);
            let folder = file.path().parent().unwrap_or(file.path());
            let archives = self.unless_unreadable(folder, file.archives());
            archived.extend(archives.into_iter().flatten().rev().map(|(_, path)| path));
        }
        [live, archived].concat()
    }

    /// A file that is not there is no fault: most of them come into being late, or never.
    fn unless_unreadable<T>(&mut self, path: &Path, result: io::Result<T>) -> Option<T> {
        let is_named = self.unreadable.iter().any(|(named, _)| named == path);
        match result {
            Err(error) if error.kind() != io::ErrorKind::NotFound && !is_named => {
                self.unreadable.push((path.to_owned(), error.into()));
                None
            }
            result => result.ok(),
        }
    }
}

/// A hash of the first and the last bytes before `end`.
fn mark(file: &File, end: u64) -> io::Result<u64> {
    let head = read(file, 0..end.min(MARK_BYTES))?;
    let tail = read(file, end.saturating_sub(MARK_BYTES)..end)?;
    Ok(xxh3_64(&[head, tail].concat()))
}

/// Whether one of `others` begins with all of `file`. A user's copy may be named like an archive.
fn is_copy(file: &File, others: &[File]) -> io::Result<bool> {
    let size = file.metadata()?.len();
    let whole = Some(mark(file, size)?);
    Ok(others.iter().any(|other| mark(other, size).ok() == whole))
}

/// Opening a pipe would wait for ever, so anything but a file is refused first.
pub fn open(path: &Path) -> io::Result<File> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::new(
            io::ErrorKind::IsADirectory,
            "it is not a file",
        ));
    }
    File::open(path)
}

fn parse<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    serde_json::from_slice(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)).ok()
}

fn parse_record(line: &[u8]) -> Option<Record> {
    parse(line).filter(|record: &Record| record.version == record::VERSION)
}

fn read(mut file: &File, range: Range<u64>) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; (range.end - range.start) as usize];
    file.seek(SeekFrom::Start(range.start))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}
