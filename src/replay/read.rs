//! One log, from its bytes to its report.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use rayon::prelude::*;

use super::Options;
use super::log::batch::Batch;
use super::log::event::Event;
use super::log::fault::Fault;
use super::log::find::Log;
use super::log::header::Header;
use super::log::limits::{self, MAX_BAD_LINES, MAX_LINE_BYTES, MAX_LOG_BYTES};
use super::log::pieces::{Piece, Pieces};
use super::log::span::Span;
use super::playback::Playback;
use super::report::{Remark, Report};
use super::subagents::Subagents;
use crate::guards::Role;

/// Pieces that are parsed while those before them are decided. More would only take memory.
const PIECES_AT_ONCE: usize = 16;

/// Holds a header, unless the log was packed anew in large frames.
const HEADER_BYTES: u64 = 1 << 10;

/// Shared with whoever shows a replay's progress.
#[derive(Debug, Default)]
pub struct Progress {
    /// Bytes taken from the files so far.
    pub bytes: AtomicU64,
    /// Set it to end the replay early, with an incomplete report.
    pub abandoned: AtomicBool,
}

/// Hears the events of one log, in order.
pub trait Listener: Send {
    fn hear(&mut self, event: Event) -> Result<(), Fault>;

    /// Whether the rest of the log need not be read.
    fn has_enough(&self) -> bool {
        false
    }
}

impl Listener for Playback<'_> {
    fn hear(&mut self, event: Event) -> Result<(), Fault> {
        self.play(event)
    }
}

/// Why a log is not read to its end.
enum Stop {
    /// What came before counts.
    Broken(Fault),
    /// Nothing in it counts.
    Refused(Fault),
}

/// By its header alone. A pipe can be read only once, so it is taken for a conversation at the top.
pub fn is_subagent(path: &Path) -> bool {
    let header_within = |bytes| {
        let piece = Pieces::new(File::open(path).ok()?.take(bytes)).next()?;
        Header::parse(&Span::of(piece).ok()?.head).ok()
    };
    let header = || header_within(HEADER_BYTES).or_else(|| header_within(MAX_LOG_BYTES));
    path.is_file() && header().is_some_and(|header| header.role() == Role::Subagent)
}

pub fn read(
    Log {
        path,
        size,
        is_claimed,
    }: Log,
    options: &Options,
    subagents: &Subagents,
    progress: &Progress,
) -> Report {
    let remark = |fault| vec![Remark::new(&path, &fault, options.language)];
    let open =
        |header: &Header| Playback::new(options, subagents, header, path.display().to_string());
    match size
        .map_err(Fault::from)
        .and_then(|size| listen(&path, size, progress, &open))
    {
        Ok((playback, damage)) => Report {
            damaged: damage.map(remark).unwrap_or_default(),
            ..playback.finish()
        },
        Err(Fault::NotALog) if !is_claimed => Report::default(),
        Err(fault) => Report {
            skipped: remark(fault),
            ..Report::default()
        },
    }
}

/// Shows a log to the listener that `open` makes for its header. Gives that back, with any damage.
pub fn listen<L: Listener>(
    path: &Path,
    size: u64,
    progress: &Progress,
    open: &(dyn Fn(&Header) -> L + Sync),
) -> Result<(L, Option<Fault>), Fault> {
    if size > MAX_LOG_BYTES {
        return Err(Fault::TooLarge);
    }
    let mut pieces = Pieces::new(Counted(File::open(path)?, &progress.bytes));
    let mut reader = Reader {
        open,
        listener: None,
        line: Vec::new(),
        allowance: limits::allowance(size),
        bad_lines: 0,
    };
    let mut spans = Vec::new();
    // Only deciding has to go in order, so cores with no log of their own help with the rest.
    let stop = loop {
        let decide = || spans.into_iter().try_for_each(|span| reader.take(span));
        let parse = || {
            Vec::from_iter(pieces.by_ref().take(PIECES_AT_ONCE))
                .into_par_iter()
                .map(Span::of)
                .collect()
        };
        let decided;
        (decided, spans) = rayon::join(decide, parse);
        if reader.listener.as_ref().is_some_and(L::has_enough) {
            break None;
        }
        if decided.is_err() || Vec::is_empty(&spans) || progress.abandoned.load(Ordering::Relaxed) {
            break decided.err();
        }
    };
    reader.finish(stop)
}

/// Joins spans into lines, and holds a log to its limits.
struct Reader<'a, L> {
    open: &'a (dyn Fn(&Header) -> L + Sync),
    /// From the header on.
    listener: Option<L>,
    /// The line that the last span did not finish.
    line: Vec<u8>,
    allowance: u64,
    bad_lines: u64,
}

impl<L: Listener> Reader<'_, L> {
    fn take(&mut self, span: Result<Span, Piece>) -> Result<(), Stop> {
        match span {
            Ok(span) => self.join(span).map_err(Stop::Refused),
            Err(Piece::Broken(error)) => Err(Stop::Broken(error.into())),
            // These pieces are never packed, so this goes one level deep.
            Err(Piece::Packed(bytes) | Piece::Plain(bytes)) => {
                Pieces::unpacking(&bytes[..]).try_for_each(|piece| self.take(Span::of(piece)))
            }
        }
    }

    fn join(&mut self, Span { bytes, head, rest }: Span) -> Result<(), Fault> {
        self.allowance = self.allowance.checked_sub(bytes).ok_or(Fault::TooLarge)?;
        if self.line.len() + head.len() > MAX_LINE_BYTES {
            return Err(Fault::LongLine);
        }
        self.line.extend_from_slice(&head);
        if let Some((batch, tail)) = rest {
            self.end_line(tail)?;
            self.play(batch)?;
        }
        Ok(())
    }

    fn end_line(&mut self, next: Vec<u8>) -> Result<(), Fault> {
        let line = std::mem::replace(&mut self.line, next);
        if self.listener.is_some() {
            return self.play(Batch::parse(&line));
        }
        self.listener = Some((self.open)(&Header::parse(&line)?));
        Ok(())
    }

    fn play(&mut self, Batch { events, bad_lines }: Batch) -> Result<(), Fault> {
        self.bad_lines += bad_lines;
        if self.bad_lines > MAX_BAD_LINES {
            return Err(Fault::TooManyBadLines);
        }
        let listener = self.listener.as_mut().ok_or(Fault::NotALog)?;
        events
            .into_iter()
            .try_for_each(|event| listener.hear(event))
    }

    fn finish(mut self, stop: Option<Stop>) -> Result<(L, Option<Fault>), Fault> {
        let damage = match stop {
            Some(Stop::Broken(fault)) if self.listener.is_some() => Some(fault),
            Some(Stop::Broken(fault) | Stop::Refused(fault)) => return Err(fault),
            None => (self.bad_lines > 0).then_some(Fault::BadLines(self.bad_lines)),
        };
        // A last line with no break is whole or torn, and neither is damage.
        self.end_line(Vec::new())?;
        Ok((self.listener.ok_or(Fault::NotALog)?, damage))
    }
}

struct Counted<'a>(File, &'a AtomicU64);

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}
