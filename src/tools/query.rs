//! What a call asks for, in a form that tells a rewording from another question.

/// Four bytes are a syllable of English, and a little more than one Chinese character.
const PIECE_BYTES: usize = 4;
/// The start of a long prompt is enough, and more would fill the sketch.
const MAX_BYTES: usize = 80;
const SKETCH_WORDS: usize = 8;
/// Two queries are related when they share one in this many of the shorter one's pieces.
const SHARED_ONE_IN: u32 = 3;

/// A bit for each short piece of the query's letters and digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Query([u64; SKETCH_WORDS]);

impl Query {
    pub fn new<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        let bytes = parts.into_iter().flat_map(str::bytes).take(2 * MAX_BYTES);
        let letters = bytes.filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
        let letters: Vec<_> = letters.take(MAX_BYTES).collect();
        let mut sketch = [0; SKETCH_WORDS];
        for piece in letters.to_ascii_lowercase().windows(PIECE_BYTES) {
            let bit = xxhash_rust::xxh3::xxh3_64(piece) as usize % (64 * SKETCH_WORDS);
            sketch[bit / 64] |= 1 << (bit % 64);
        }
        Self(sketch)
    }

    /// Whether the two ask for one thing, perhaps in other words.
    pub fn is_related_to(&self, other: &Self) -> bool {
        let shared = |a: &Self, b: &Self| -> u32 {
            let words = a.0.iter().zip(b.0);
            words.map(|(a, b)| (a & b).count_ones()).sum()
        };
        let fewer = shared(self, self).min(shared(other, other));
        fewer > 0 && SHARED_ONE_IN * shared(self, other) >= fewer
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewording_is_related_and_another_question_is_not() {
        for (a, b, related) in [
            ("rateLimit", "RATE_LIMITER", true),
            (
                "acme sdk retry option",
                "how to retry in the acme sdk",
                true,
            ),
            ("支付回调配置", "配置支付回调的方法", true),
            ("oldName", "legacyFlag", false),
            ("支付回调配置", "用户头像上传", false),
            ("", "", false),
        ] {
            assert_eq!(
                Query::new([a]).is_related_to(&Query::new([b])),
                related,
                "{a}"
            );
        }
    }
}
