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

/// A look-up has no branch to mispredict.
static CLASSES: [Class; 1 << 16] = {
    let mut classes = [Class::Mark; 1 << 16];
    let mut unit = 0;
    while unit < classes.len() {
        classes[unit] = classify(unit as u16);
        unit += 1;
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
        0xFF10..=0xFF19 => Class::Digit,
        // 零二三四五六七八九十百千. 一 is left out: it is mostly "a", as in 看一下.
        0x96F6 | 0x4E8C | 0x4E09 | 0x56DB | 0x4E94 | 0x516D => Class::Digit,
        0x4E03 | 0x516B | 0x4E5D | 0x5341 | 0x767E | 0x5343 => Class::Digit,
        0xC0..0x2B0 | 0x370..0x2000 => Class::Letter,
        0x2190..0x2200 | 0x2500..0x2600 => Class::Code,
        0x3040..0xD800 => Class::Ideograph,
        _ => Class::Mark,
    }
}
