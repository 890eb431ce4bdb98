//! One log, from its bytes to its report.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::Options;
use super::blocks::{Blocks, End};
use super::event::Batch;
use super::fault::Fault;
use super::header::Header;
use super::logs::Log;
use super::playback::Playback;
use super::report::{Remark, Report};

/// With more, the file is something else, and finding that out line by line is slow.
const MAX_BAD_LINES: u64 = 1000;

/// Shared with whoever shows a replay's progress.
#[derive(Debug, Default)]
pub struct Progress {
    /// Bytes taken from the files so far.
    pub bytes: AtomicU64,
    /// Set it to end the replay early, with an incomplete report.
    pub abandoned: AtomicBool,
}

pub fn read(
    Log {
        path,
        size,
        is_claimed,
    }: Log,
    options: &Options,
    progress: &Progress,
) -> Report {
    let remark = |fault| vec![Remark::new(&path, &fault, options.language)];
    let blocks = size
        .map_err(Fault::from)
        .and_then(|size| Blocks::open(&path, size, &progress.bytes));
    match blocks.and_then(|blocks| play(blocks, path.display().to_string(), options, progress)) {
        Ok((report, damage)) => Report {
            damaged: damage.map(remark).unwrap_or_default(),
            ..report
        },
        Err(Fault::NotALog) if !is_claimed => Report::default(),
        Err(fault) => Report {
            skipped: remark(fault),
            ..Report::default()
        },
    }
}

fn play(
    mut blocks: Blocks,
    file: String,
    options: &Options,
    progress: &Progress,
) -> Result<(Report, Option<Fault>), Fault> {
    let Some(mut first) = blocks.next().filter(|block| !block.is_empty()) else {
        return Err(match blocks.end() {
            End::Reached => Fault::NotALog,
            End::Broken(fault) | End::Refused(fault) => fault,
        });
    };
    let header_end = memchr::memchr(b'\n', &first).unwrap_or(first.len());
    let header = Header::parse(first.drain(..header_end).as_slice())?;
    let mut playback = Playback::new(options, &header, file);

    // Decompressing, parsing and deciding are each a block apart, so idle cores can share one large log.
    let (mut block, mut batch) = (Some(first), None::<Batch>);
    let mut bad_lines = 0;
    while (block.is_some() || batch.is_some()) && !progress.abandoned.load(Ordering::Relaxed) {
        let parse = || block.map(|block| Batch::parse(&block, header.seed_length));
        let decide = || {
            batch
                .into_iter()
                .flat_map(|batch| batch.events)
                .try_for_each(|event| playback.play(event))
        };
        let decided;
        (block, (batch, decided)) = rayon::join(|| blocks.next(), || rayon::join(parse, decide));
        decided?;
        bad_lines += batch.as_ref().map_or(0, |batch| batch.bad_lines);
        if bad_lines > MAX_BAD_LINES {
            return Err(Fault::BadLines(bad_lines));
        }
    }
    let damage = match blocks.end() {
        End::Refused(fault) => return Err(fault),
        End::Broken(fault) => Some(fault),
        End::Reached => (bad_lines > 0).then_some(Fault::BadLines(bad_lines)),
    };
    Ok((playback.finish(), damage))
}
