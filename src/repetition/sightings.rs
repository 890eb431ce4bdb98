//! Counts how often each short stretch of text was seen lately.

use super::line::PIECE;
use super::order::Order;

/// Text seen up to this often before is a quotation or a second look, and no evidence.
pub const HONEST: u16 = 2;
/// Visible units after which a stretch is forgotten: the longest period that can be found.
const WINDOW: u16 = 10_000;
/// From the fourth copy on, one within this many units counts twice: honest recaps lie further apart.
const NEAR: u16 = 2400;
/// Counting stops here, since one more sighting would prove nothing. It fills three bits.
pub const OFTEN: u16 = 7;
/// The table starts small, so a short stream pays for little, and grows by steps to a fixed size.
const SIZES: [usize; 3] = [1 << 10, 1 << 13, 1 << 15];
/// Units from here up are mostly ideographs...
const WIDE: u16 = 0x3040;
/// ...which shift the hash further, since fewer of them make a stretch.
const WIDE_SHIFT: u32 = 3;
/// 2⁶⁴ over the golden ratio, which spreads neighbouring values evenly.
pub const SCRAMBLE: u64 = 0x9E37_79B9_7F4A_7C15;

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    /// Thirteen bits of the hash, above the count.
    tagged_count: u16,
    seen_at: u16,
}

/// How familiar one line is.
#[derive(Clone, Copy, Debug)]
pub struct Familiarity {
    /// How many of its stretches were not seen before.
    pub new: u8,
    /// How many were seen at most `HONEST` times.
    pub honest: u8,
    /// The median of its stretches' earlier sightings. A blank line was seen `OFTEN`.
    pub sightings: u16,
}

#[derive(Debug, Default)]
pub struct Sightings {
    slots: Vec<Slot>,
    hash: u64,
    position: usize,
    previous: u16,
    pub order: Order,
}

impl Sightings {
    /// Notes the stretch that ends at each of up to `PIECE` units.
    /// A stretch is the last `64 / shift` units: older ones have been shifted out of the hash.
    #[inline(always)]
    pub fn note(&mut self, units: &[u16], shift: u32) -> Familiarity {
        self.grow();
        let slots = self.slots.as_mut_slice();
        let mask = slots.len() - 1;
        let (mut hash, mut now, mut previous) = (self.hash, self.position as u16, self.previous);
        // One byte for each count. Every stretch starts out as new.
        let mut tally = units.len() as u64;
        let mut digest = 0_u64;
        // Hashing apart from the look-ups lets the processor overlap more of each.
        let mut keys = [0_u32; PIECE];
        for (key, &unit) in keys.iter_mut().zip(units) {
            let spread = u64::from(unit).wrapping_mul(SCRAMBLE);
            let shift = shift + WIDE_SHIFT * u32::from(unit >= WIDE);
            hash = (hash << shift).wrapping_add(spread ^ (spread >> 29));
            let mixed = (hash ^ (hash >> 32)).wrapping_mul(SCRAMBLE);
            digest = digest.wrapping_add(mixed);
            *key = (mixed >> 32) as u32;
        }
        for &key in &keys[..units.len()] {
            let slot = &mut slots[(key >> 16) as usize & mask];
            let tag = key as u16 & !OFTEN;
            let Slot {
                tagged_count,
                seen_at,
            } = *slot;
            *slot = Slot {
                tagged_count: tag,
                seen_at: now,
            };
            let (earlier, age) = (tagged_count ^ tag, now.wrapping_sub(seen_at));
            now = now.wrapping_add(1);
            // Most of a healthy text is new stretches in a row.
            if earlier > OFTEN && previous == 0 {
                continue;
            }
            let known = (earlier <= OFTEN) & (age < WINDOW);
            let step = 1 + u16::from((earlier > 1) & (age < NEAR));
            let count =
                std::hint::select_unpredictable(known, earlier.wrapping_add(step).min(OFTEN), 0);
            slot.tagged_count = tag | count;
            // New text makes many new stretches in a row. A lone one only lost its slot.
            tally += (1 << (8 * count.max(previous))) - 1;
            previous = count;
        }
        (self.hash, self.previous) = (hash, previous);
        self.position = self.position.wrapping_add(units.len());

        let running_totals = tally.wrapping_mul(0x0101_0101_0101_0101).to_le_bytes();
        let below = running_totals
            .iter()
            .filter(|&&total| 2 * usize::from(total) <= units.len());
        let sightings = (below.count() as u16).min(OFTEN);
        if !units.is_empty() {
            self.order.note((digest >> 48) as u16, sightings > 0);
        }
        Familiarity {
            new: running_totals[0],
            honest: running_totals[usize::from(HONEST)],
            sightings,
        }
    }

    /// Repeating the table keeps every entry where a wider index will look for it.
    fn grow(&mut self) {
        if self.slots.is_empty() {
            self.slots = vec![Slot::default(); SIZES[0]];
        } else if self.position > self.slots.len() / 2
            && let Some(size) = SIZES.into_iter().find(|&size| size > self.slots.len())
        {
            self.slots = self.slots.repeat(size / self.slots.len());
        }
    }
}
