//! The few sorts of UTF-16 unit that the rules tell apart.

pub const LINE_FEED: u16 = b'\n' as u16;

/// The order matters: letters and digits come first, and white space last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// A small letter, or any letter of an alphabet beyond ASCII.
    Letter,
    Capital,
    /// A Han character, kana or Hangul syllable.
    Ideograph,
    Digit,
    /// Punctuation of prose, and emoji.
    Mark,
    /// Punctuation of code, tables and drawings.
    Code,
    /// What ends a sentence or a Chinese clause.
    Stop,
    LineFeed,
    Blank,
}

impl Class {
    pub fn of(unit: u16) -> Self {
        CLASSES[usize::from(unit)]
    }
}

/// The zero of each script beyond ASCII that has decimal digits. The other nine follow it.
const ZEROS: [usize; 36] = [
    0x0660, 0x06F0, 0x07C0, 0x0966, 0x09E6, 0x0A66, 0x0AE6, 0x0B66, 0x0BE6, 0x0C66, 0x0CE6, 0x0D66,
    0x0DE6, 0x0E50, 0x0ED0, 0x0F20, 0x1040, 0x1090, 0x17E0, 0x1810, 0x1946, 0x19D0, 0x1A80, 0x1A90,
    0x1B50, 0x1BB0, 0x1C40, 0x1C50, 0xA620, 0xA8D0, 0xA900, 0xA9D0, 0xA9F0, 0xAA50, 0xABF0, 0xFF10,
];

/// A look-up has no branch to mispredict.
static CLASSES: [Class; 1 << 16] = {
    let mut classes = [Class::Mark; 1 << 16];
    let mut unit = 0;
    while unit < classes.len() {
        classes[unit] = classify(unit as u16);
        unit += 1;
    }
    let mut digit = 0;
    while digit < 10 * ZEROS.len() {
        classes[ZEROS[digit / 10] + digit % 10] = Class::Digit;
        digit += 1;
    }
    classes
};

const fn classify(unit: u16) -> Class {
    match unit {
        0..0x80 => match unit as u8 {
            b'a'..=b'z' => Class::Letter,
            b'A'..=b'Z' => Class::Capital,
            b'0'..=b'9' => Class::Digit,
            b'|' | b'{' | b'}' | b'[' | b']' | b'<' | b'>' => Class::Code,
            b'_' | b'=' | b'/' | b'\\' | b';' | b'@' => Class::Code,
            b'.' | b'!' | b'?' => Class::Stop,
            b'\n' => Class::LineFeed,
            0..=b' ' => Class::Blank,
            _ => Class::Mark,
        },
        0x3002 | 0xFF01 | 0xFF0C | 0xFF1F => Class::Stop,
        0xA0 | 0x2000..=0x200F | 0x3000 => Class::Blank,
        // Superscripts, subscripts, Roman numerals, and numbers in circles or brackets.
        0xB2 | 0xB3 | 0xB9 | 0x2070 | 0x2074..=0x2079 | 0x2080..=0x2089 => Class::Digit,
        0x2160..=0x217F | 0x2460..=0x249B | 0x2776..=0x2793 | 0x3007 => Class::Digit,
        0x3251..=0x325F | 0x32B1..=0x32BF => Class::Digit,
        // 零二三四五六七八九十百千. 一 is left out: it is mostly "a", as in 看一下.
        0x96F6 | 0x4E8C | 0x4E09 | 0x56DB | 0x4E94 | 0x516D => Class::Digit,
        0x4E03 | 0x516B | 0x4E5D | 0x5341 | 0x767E | 0x5343 => Class::Digit,
        0xC0..0x2B0 | 0x370..0x2000 => Class::Letter,
        0x2190..0x2200 | 0x2500..0x2600 => Class::Code,
        0x3040..0xD800 => Class::Ideograph,
        _ => Class::Mark,
    }
}

/// A surrogate pair is one code point.
pub fn code_points(units: &[u16]) -> u64 {
    let starts_one = |&unit: &u16| u32::from(unit & 0xFC00 != 0xDC00);
    units.iter().map(starts_one).sum::<u32>().into()
}
