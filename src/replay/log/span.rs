//! A piece of a log, unpacked and parsed without knowing what came before it.

use std::cell::RefCell;

use zstd::zstd_safe::DCtx;

use super::batch::Batch;
use super::pieces::Piece;

/// The most that a piece unpacks to at once. It holds the frame of a reply that ran to the output limit.
pub const UNPACKED_BYTES: usize = 8 << 20;

/// A piece may begin and end in the middle of a line.
pub struct Span {
    pub bytes: u64,
    /// All up to the first line break.
    pub head: Vec<u8>,
    /// If there is a line break: the whole lines, and all after the last of them.
    pub rest: Option<(Batch, Vec<u8>)>,
}

impl Span {
    /// Gives back a piece that is broken, or too large to unpack at once.
    pub fn of(piece: Piece) -> Result<Self, Piece> {
        thread_local! {
            /// Making these anew for each log took a tenth of the time.
            static SCRATCH: RefCell<(DCtx<'static>, Vec<u8>)> = RefCell::new((DCtx::create(), Vec::with_capacity(UNPACKED_BYTES)));
        }
        let span = match &piece {
            Piece::Plain(text) => Some(Self::parse(text)),
            Piece::Packed(frames) => SCRATCH.with_borrow_mut(|(context, text)| {
                context.decompress(text, frames).ok()?;
                Some(Self::parse(text))
            }),
            Piece::Broken(_) => None,
        };
        span.ok_or(piece)
    }

    fn parse(text: &[u8]) -> Self {
        let breaks = memchr::memchr(b'\n', text).zip(memchr::memrchr(b'\n', text));
        Self {
            bytes: text.len() as u64,
            head: text[..breaks.map_or(text.len(), |(first, _)| first)].to_vec(),
            rest: breaks
                .map(|(first, last)| (Batch::parse(&text[first..last]), text[last + 1..].to_vec())),
        }
    }
}
