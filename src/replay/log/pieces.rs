//! A log's bytes, compressed or plain, in pieces that different cores can work on.
//!
//! dsh's zstd frames are small and independent, so they are handed out still packed. From a frame
//! that is not like that (a huge one, a torn one, damage) zstd's streaming decoder takes over.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use zstd::zstd_safe::{MAGICNUMBER, find_frame_compressed_size};

/// Enough work to be worth handing to another core, and little enough to stay in its cache.
const PACKED_BYTES: usize = 32 << 10;
const PLAIN_BYTES: usize = 128 << 10;
/// How far to look for the end of one frame.
pub const MAX_FRAME_BYTES: usize = 4 << 20;

pub enum Piece {
    /// Whole frames.
    Packed(Vec<u8>),
    Plain(Vec<u8>),
    /// Nothing can be read from here on. A log that merely stops short is not broken.
    Broken(io::Error),
}

type LogBytes<'a> = Box<dyn Read + Send + 'a>;

#[derive(Default)]
pub enum Pieces<'a> {
    /// The start of a frame, and the rest of the file.
    Framed(Vec<u8>, LogBytes<'a>),
    Streamed(LogBytes<'a>),
    Failed(io::Error),
    #[default]
    Spent,
}

impl<'a> Pieces<'a> {
    pub fn new(mut file: impl Read + Send + 'a) -> Self {
        let (magic, mut start) = (MAGICNUMBER.to_le_bytes(), Vec::new());
        match read_more(&mut file, magic.len(), &mut start) {
            Err(error) => Self::Failed(error),
            Ok(_) if start == magic => Self::Framed(start, Box::new(file)),
            Ok(_) => {
                // An editor or PowerShell may have saved it with a byte order mark.
                let file = Cursor::new(start).chain(file);
                Self::Streamed(Box::new(
                    DecodeReaderBytesBuilder::new()
                        .utf8_passthru(true)
                        .strip_bom(true)
                        .build(file),
                ))
            }
        }
    }

    /// Only plain pieces, however large the frames in `packed`.
    pub fn unpacking(packed: impl Read + Send + 'a) -> Self {
        zstd::Decoder::new(packed)
            .map_or_else(Self::Failed, |decoder| Self::Streamed(Box::new(decoder)))
    }

    /// The next piece, if this state has one, and the state after it.
    fn advance(self) -> (Option<Piece>, Self) {
        match self {
            Self::Framed(mut packed, mut file) => match read_frames(&mut file, &mut packed) {
                Err(error) => (None, Self::Failed(error)),
                Ok(_) if packed.is_empty() => (None, Self::Spent),
                Ok(0) => (None, Self::unpacking(Cursor::new(packed).chain(file))),
                Ok(whole) => {
                    let rest = packed.split_off(whole);
                    (Some(Piece::Packed(packed)), Self::Framed(rest, file))
                }
            },
            Self::Streamed(mut source) => {
                let mut plain = Vec::new();
                let next = match read_more(&mut source, PLAIN_BYTES, &mut plain) {
                    Ok(true) => Self::Streamed(source),
                    Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => {
                        Self::Failed(error)
                    }
                    _ => Self::Spent,
                };
                (Some(Piece::Plain(plain)), next)
            }
            Self::Failed(error) => (Some(Piece::Broken(error)), Self::Spent),
            Self::Spent => (None, Self::Spent),
        }
    }
}

impl Iterator for Pieces<'_> {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        let mut piece = None;
        while piece.is_none() && !matches!(self, Self::Spent) {
            (piece, *self) = std::mem::take(self).advance();
        }
        piece
    }
}

/// Adds `count` bytes. False if the source ended first.
fn read_more(source: &mut impl Read, count: usize, bytes: &mut Vec<u8>) -> io::Result<bool> {
    bytes.reserve(count);
    Ok(source.take(count as u64).read_to_end(bytes)? == count)
}

/// Reads on until `packed` begins with a whole frame, and says how far its whole frames reach.
fn read_frames(file: &mut impl Read, packed: &mut Vec<u8>) -> io::Result<usize> {
    loop {
        let has_more = read_more(file, PACKED_BYTES, packed)?;
        let mut whole = 0;
        while let Ok(size @ 1..) = find_frame_compressed_size(&packed[whole..]) {
            whole += size;
        }
        if whole > 0 || !has_more || packed.len() > MAX_FRAME_BYTES {
            return Ok(whole);
        }
    }
}
