//! How much of a log replay is prepared to read.

/// Ten times the line of a reply that runs to dsh's default output limit.
pub const MAX_LINE_BYTES: usize = 64 << 20;
/// Far beyond what dsh itself can load, and read in seconds.
pub const MAX_LOG_BYTES: u64 = 4 << 30;
/// dsh's logs expand a few times. This catches a decompression bomb long before `MAX_LOG_BYTES`.
pub const MAX_EXPANSION: u64 = 2000;
/// Up to this size nobody minds how well a log compresses.
const FREE_EXPANSION_BYTES: u64 = 256 << 20;
/// With more, the file is something else, and finding that out line by line is slow.
pub const MAX_BAD_LINES: u64 = 1000;

/// The most that a file of `size` bytes may decompress to.
pub fn allowance(size: u64) -> u64 {
    size.saturating_mul(MAX_EXPANSION)
        .clamp(FREE_EXPANSION_BYTES, MAX_LOG_BYTES)
}
