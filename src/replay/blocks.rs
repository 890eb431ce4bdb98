//! A log's bytes, compressed or plain, as blocks of whole lines.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::fault::Fault;

/// Ten times the line of a reply that runs to dsh's default output limit.
pub const MAX_LINE_BYTES: usize = 64 << 20;
/// Far beyond what dsh itself can load, and read in seconds.
pub const MAX_LOG_BYTES: u64 = 4 << 30;
/// dsh's logs expand some 5 to 50 times. This catches a decompression bomb long before `MAX_LOG_BYTES`.
pub const MAX_EXPANSION: u64 = 2000;
/// Up to this size nobody minds how well a log compresses.
pub const FREE_EXPANSION_BYTES: u64 = 256 << 20;
/// Enough work to be worth handing to another core, and small enough to stay in its cache.
const BLOCK_BYTES: usize = 256 << 10;
const FILE_BUFFER_BYTES: usize = 64 << 10;

pub struct Blocks<'a> {
    source: Box<dyn Read + Send + 'a>,
    /// The start of a line that the last block did not finish.
    rest: Vec<u8>,
    allowance: u64,
    end: Option<End>,
}

/// How the bytes ran out.
#[derive(Debug)]
pub enum End {
    /// At the end of the file, even if that is in the middle of a frame.
    Reached,
    /// What came before is good.
    Broken(Fault),
    /// Past a limit: nothing in the log counts.
    Refused(Fault),
}

impl<'a> Blocks<'a> {
    /// `consumed` counts the bytes that are taken from the file.
    pub fn open(path: &Path, size: u64, consumed: &'a AtomicU64) -> Result<Self, Fault> {
        if size > MAX_LOG_BYTES {
            return Err(Fault::TooLarge);
        }
        Self::new(Counted(File::open(path)?, consumed), size)
    }

    pub fn new(file: impl Read + Send + 'a, size: u64) -> Result<Self, Fault> {
        let mut file = BufReader::with_capacity(FILE_BUFFER_BYTES, file);
        let magic = zstd::zstd_safe::MAGICNUMBER.to_le_bytes();
        let source: Box<dyn Read + Send> = if file.fill_buf()?.starts_with(&magic) {
            Box::new(zstd::Decoder::with_buffer(file)?)
        } else {
            // An editor or PowerShell may have saved it with a byte order mark.
            Box::new(
                DecodeReaderBytesBuilder::new()
                    .utf8_passthru(true)
                    .strip_bom(true)
                    .build(file),
            )
        };
        let allowance = size
            .saturating_mul(MAX_EXPANSION)
            .clamp(FREE_EXPANSION_BYTES, MAX_LOG_BYTES);
        Ok(Self {
            source,
            rest: Vec::new(),
            allowance,
            end: None,
        })
    }

    /// Why `next` gave `None`.
    pub fn end(self) -> End {
        self.end.unwrap_or(End::Reached)
    }

    /// Adds to `block`, and says so if there will be no more.
    fn fill(&mut self, block: &mut Vec<u8>) -> Option<End> {
        let start = block.len();
        block.reserve(BLOCK_BYTES);
        let result = self
            .source
            .by_ref()
            .take(BLOCK_BYTES as u64)
            .read_to_end(block);
        let added = &block[start..];
        if start + memchr::memchr(b'\n', added).unwrap_or(added.len()) > MAX_LINE_BYTES {
            return Some(End::Refused(Fault::LongLine));
        }
        let Some(allowance) = self.allowance.checked_sub(added.len() as u64) else {
            return Some(End::Refused(Fault::TooLarge));
        };
        self.allowance = allowance;
        match result {
            Ok(BLOCK_BYTES) => None,
            Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => {
                Some(End::Broken(error.into()))
            }
            _ => Some(End::Reached),
        }
    }
}

impl Iterator for Blocks<'_> {
    /// Only the last block can end without a line break.
    type Item = Vec<u8>;

    fn next(&mut self) -> Option<Vec<u8>> {
        let mut block = std::mem::take(&mut self.rest);
        while self.end.is_none() {
            let start = block.len();
            self.end = self.fill(&mut block);
            match (&self.end, memchr::memrchr(b'\n', &block[start..])) {
                (Some(End::Refused(_)), _) | (None, None) => {}
                (Some(_), _) => return Some(block),
                (None, Some(at)) => {
                    self.rest = block.split_off(start + at + 1);
                    return Some(block);
                }
            }
        }
        None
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
