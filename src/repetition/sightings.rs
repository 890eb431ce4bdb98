//! Counts how often each short stretch of text was seen lately.
//!
//! Only a sample of the stretches is looked up. Their own hash picks them, so every copy picks the same ones.

use super::line::ROOM;
use super::order::Order;

/// Text seen up to this often before is a quotation or a second look, and no evidence.
pub const HONEST: u16 = 2;
/// One stretch in this many is looked up.
const SAMPLED: u64 = 4;
/// Visible units after which the count of a stretch starts again: the longest period that the rules find.
const WINDOW: u16 = 10_000;
/// Counting stops here, since one more sighting would prove nothing. It fills two bits.
const OFTEN: u16 = HONEST + 1;
/// The table starts small, so a short stream pays for little, and grows by steps to a fixed size.
const SIZES: [usize; 3] = [1 << 9, 1 << 12, 1 << 14];
/// 2⁶⁴ over the golden ratio, which spreads neighbouring values evenly.
const SCRAMBLE: u64 = 0x9E37_79B9_7F4A_7C15;

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    /// Fourteen bits of the hash, above the count.
    tagged_count: u16,
    seen_at: u16,
}

/// How familiar one line is. The numbers are estimates, from its samples.
#[derive(Clone, Copy, Debug, Default)]
pub struct Familiarity {
    /// How many of its stretches were not seen lately.
    pub new: f32,
    /// How many were seen at most `HONEST` times.
    pub honest: f32,
    /// How many are not in the table at all, which reaches back further than the counts do.
    pub unknown: f32,
    pub is_mostly_new: bool,
    /// At least half were seen more than `HONEST` times. So was a blank line.
    pub is_repeated: bool,
}

/// Room for the hashes of one piece, kept so that it need not be cleared for each.
#[derive(Debug)]
pub struct Samples([u64; ROOM]);

impl Default for Samples {
    fn default() -> Self {
        Self([0; ROOM])
    }
}

#[derive(Debug, Default)]
pub struct Sightings {
    slots: Vec<Slot>,
    hash: u64,
    position: usize,
    was_unknown: bool,
    pub order: Order,
}

impl Sightings {
    /// Notes the stretch that ends at each unit of a piece.
    /// A stretch is the last `64 / shift` units: older ones have been shifted out of the hash.
    #[inline(always)]
    pub fn note(&mut self, units: &[u16], shift: u32, samples: &mut Samples) -> Familiarity {
        if units.is_empty() {
            return Familiarity {
                is_repeated: true,
                ..Familiarity::default()
            };
        }
        self.grow();
        let count = self.sample(units, shift, samples);
        self.position = self.position.wrapping_add(units.len());
        let (mask, now) = (self.slots.len() - 1, self.position as u16);
        let (mut new, mut honest, mut unknown) = (0_u8, 0_u8, 0_u8);
        let (mut digest, mut was_unknown) = (self.hash, self.was_unknown);
        for &hash in &samples.0[..count] {
            let mixed = (hash ^ (hash >> 32)).wrapping_mul(SCRAMBLE);
            digest = digest.wrapping_add(mixed);
            let slot = &mut self.slots[(mixed >> 48) as usize & mask];
            let tag = (mixed >> 32) as u16 & !OFTEN;
            let (earlier, age) = (slot.tagged_count ^ tag, now.wrapping_sub(slot.seen_at));
            let is_unknown = earlier > OFTEN;
            let sightings =
                u16::from(!is_unknown & (age < WINDOW)) * ((earlier & OFTEN) + 1).min(OFTEN);
            *slot = Slot {
                tagged_count: tag | sightings,
                seen_at: now,
            };
            new += u8::from(sightings == 0);
            honest += u8::from(sightings <= HONEST);
            // New text makes many unknown stretches in a row. A lone one only lost its slot.
            unknown += u8::from(is_unknown & was_unknown);
            was_unknown = is_unknown;
        }
        self.was_unknown = was_unknown;

        let is_most = |samples: u8| 2 * usize::from(samples) > count;
        self.order.note((digest >> 48) as u16, !is_most(new));
        let units_each = units.len() as f32 / count as f32;
        Familiarity {
            new: units_each * f32::from(new),
            honest: units_each * f32::from(honest),
            unknown: units_each * f32::from(unknown),
            is_mostly_new: is_most(new),
            is_repeated: !is_most(honest),
        }
    }

    /// Fills `samples`, and tells how many there are. If the hash picks none, the last stretch is one.
    #[inline(always)]
    fn sample(&mut self, units: &[u16], shift: u32, samples: &mut Samples) -> usize {
        let (mut hash, mut count) = (self.hash, 0_u8);
        // Every hash is written and only some are kept, so no branch depends on the text.
        for &unit in units {
            let spread = u64::from(unit).wrapping_mul(SCRAMBLE).rotate_left(32);
            hash = (hash << shift).wrapping_add(spread);
            samples.0[usize::from(count)] = hash;
            count += u8::from(hash < u64::MAX / SAMPLED);
        }
        self.hash = hash;
        count.max(1).into()
    }

    /// Repeating the table keeps every entry where a wider index will look for it.
    fn grow(&mut self) {
        if self.slots.is_empty() {
            self.slots = vec![Slot::default(); SIZES[0]];
        } else if self.position > self.slots.len()
            && let Some(size) = SIZES.into_iter().find(|&size| size > self.slots.len())
        {
            self.slots = self.slots.repeat(size / self.slots.len());
        }
    }
}
