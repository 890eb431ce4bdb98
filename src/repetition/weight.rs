//! How damning it is that a line was seen before: prose weighs much, data and layout little.

use super::class::Class;
use super::line::{Line, Opening};

/// A Han character says about as much as this many letters.
const IDEOGRAPH: f32 = 3.25;
/// Varied digits and punctuation recur by chance less often than letters do.
const SYMBOL: f32 = 1.8;
/// A line with fewer different letters and digits is a grid, a rule or padding.
const VARIETY: u32 = 4;
/// What a unit of such a line weighs: a 50 by 50 matrix of zeros fits under the alarm.
const FILLER: f32 = 0.06;
/// No table or drawing is wider than this.
const WIDEST_LAYOUT: usize = 400;
/// What punctuation or white space weighs once it has run on too long to be layout.
const STRAY: f32 = 0.85;
/// One letter or digit weighs less there, since base64 and big numbers are padded so.
const PADDING: f32 = 0.35;
/// A number is news, and excuses this many repeated letters around it.
const NUMBER: f32 = 8.0;
/// A sign of code or data excuses more: there, lines of one shape are the point.
const CODE: f32 = 25.0;
/// This many separators make a line a record. One may be a comma in a number.
const FIELDS: f32 = 2.0;

/// Whether `text` says as much as `letters` letters would.
pub fn has_letters(text: &str, letters: u32) -> bool {
    let units = text.encode_utf16().take(letters as usize);
    let weights = units.map(|unit| match Class::of(unit) {
        Class::Ideograph => f64::from(IDEOGRAPH),
        _ => 1.0,
    });
    weights.sum::<f64>() >= f64::from(letters)
}

/// In letters, for each of a line's two spellings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weight {
    pub verbatim: f32,
    pub wording: f32,
    /// Whether the line is a row of fields, though it does not open like one.
    pub has_fields: bool,
}

impl Weight {
    /// Each of `numbers` excuses some of the wording around it.
    pub fn of(line: &Line, numbers: u8) -> Self {
        // Seven bits of `tally` count each class, and one bit of `alphabet` marks each character.
        let (mut tally, mut alphabet) = (0_u64, 0_u64);
        for &unit in line.units {
            let class = Class::of(unit);
            tally += 1 << (7 * class as u32);
            alphabet |= u64::from(class <= Class::Digit) << (unit % 64);
        }
        let count = |class: Class| f32::from((tally >> (7 * class as u32)) as u8 & 0x7F);
        let (length, variety) = (line.units.len() as f32, alphabet.count_ones());

        let mut letters = IDEOGRAPH * count(Class::Ideograph);
        if variety > 1 {
            letters += count(Class::Letter) + count(Class::Capital);
        }
        let verbatim = match variety {
            0 if line.column > WIDEST_LAYOUT => STRAY * length,
            1 if line.column > WIDEST_LAYOUT
                && line.units.iter().all(|&unit| unit == line.units[0]) =>
            {
                letters.max(PADDING * length)
            }
            VARIETY.. => {
                letters
                    + SYMBOL
                        * [Class::Digit, Class::Mark, Class::Code, Class::Stop]
                            .map(count)
                            .iter()
                            .sum::<f32>()
            }
            _ => letters.max(FILLER * length),
        };
        let separators = separators(line.units);
        let prose = match line.opening {
            Opening::Data => 0.0,
            Opening::Prose | Opening::Item => {
                letters - NUMBER * f32::from(numbers) - CODE * (count(Class::Code) + separators)
            }
        };
        Self {
            verbatim,
            wording: prose.max(0.0),
            has_fields: separators >= FIELDS,
        }
    }
}

/// Counts what parts fields and not words: a tab, a bar, a wide gap, or a comma with no space after it.
fn separators(units: &[u16]) -> f32 {
    const TAB: u16 = b'\t' as u16;
    const BAR: u16 = b'|' as u16;
    const SPACE: u16 = b' ' as u16;
    const COMMA: u16 = b',' as u16;
    let parts = |w: &[u16]| {
        let gap = (w[1] == SPACE) & (w[2] == SPACE) & (w[3] == SPACE);
        (w[0] > SPACE)
            & (gap
                | (w[1] == TAB)
                | (w[1] == BAR)
                | (w[2] == BAR)
                | ((w[1] == COMMA) & (w[2] > SPACE)))
    };
    units
        .windows(4)
        .map(|w| u16::from(parts(w)))
        .sum::<u16>()
        .into()
}
