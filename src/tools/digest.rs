//! Hashing arguments by what they say, not by how they were written.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The width of one vector search.
const SHORT_STRING: usize = 16;

/// The digest of a string.
pub fn text(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

/// The digest of some strings, in this order.
pub fn texts<'a>(texts: impl IntoIterator<Item = &'a str>) -> u64 {
    texts.into_iter().map(text).fold(0, pair)
}

/// The digest of two digests, in this order.
pub fn pair(first: u64, second: u64) -> u64 {
    xxh3_64_with_seed(&second.to_le_bytes(), first)
}

/// The digest of a digest and a string, in this order.
pub fn then_text(first: u64, text: &str) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), first)
}

/// Keeps a set small. The lowest digests stay, which is a fair sample of a longer list.
const MAX_DIGESTS: usize = 64;

/// A small set of digests.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Digests(Box<[u64]>);

impl Digests {
    pub fn iter(&self) -> impl Iterator<Item = u64> {
        self.0.iter().copied()
    }

    /// Whether one of the two sets has everything that the other has.
    pub fn overlaps_fully(&self, other: &Self) -> bool {
        let within =
            |short: &Self, long: &Self| short.iter().all(|one| long.0.binary_search(&one).is_ok());
        within(self, other) || within(other, self)
    }
}

impl FromIterator<u64> for Digests {
    fn from_iter<I: IntoIterator<Item = u64>>(digests: I) -> Self {
        let mut digests = Vec::from_iter(digests);
        digests.sort_unstable();
        digests.dedup();
        digests.truncate(MAX_DIGESTS);
        Self(digests.into())
    }
}

/// An array or object that is still open.
enum Open {
    Array(u64),
    /// Members are summed, so their order leaves no trace.
    Object {
        sum: u64,
        key: Option<u64>,
    },
}

impl Open {
    fn add(&mut self, value: u64) {
        match self {
            Self::Array(so_far) => *so_far = pair(*so_far, value),
            Self::Object { sum, key } => match key.take() {
                Some(key) => *sum = sum.wrapping_add(pair(key, value)),
                None => *key = Some(value),
            },
        }
    }

    fn close(self) -> u64 {
        match self {
            Self::Array(so_far) => pair(b'['.into(), so_far),
            Self::Object { sum, .. } => pair(b'{'.into(), sum),
        }
    }
}

/// The digest of a JSON value, whatever its key order, spacing, escapes and number spelling.
///
/// One pass with its own stack: serde recurses, and so gives up on deep values.
pub fn json(json: &str) -> u64 {
    // Most values are one string, whose end need not be looked for.
    if json.starts_with('"')
        && let Ok(plain) = serde_json::from_str::<String>(json)
    {
        return text(&plain);
    }
    let mut open = Vec::new();
    let mut at = 0;
    while let Some(byte) = json.as_bytes().get(at) {
        let start = at;
        at += 1;
        let value = match byte {
            b'[' => {
                open.push(Open::Array(0));
                continue;
            }
            b'{' => {
                open.push(Open::Object { sum: 0, key: None });
                continue;
            }
            b']' | b'}' => open.pop().map_or(0, Open::close),
            b'"' => {
                let Some((length, digest)) = string(&json[start..]) else {
                    break;
                };
                at = start + length;
                digest
            }
            b'-' | b'0'..=b'9' | b'a'..=b'z' => {
                let rest = json[at..].bytes();
                at += rest
                    .take_while(|b| b.is_ascii_alphanumeric() || matches!(b, b'+' | b'-' | b'.'))
                    .count();
                scalar(&json[start..at])
            }
            _ => continue,
        };
        match open.last_mut() {
            Some(parent) => parent.add(value),
            None => return value,
        }
    }
    text(json)
}

/// The length and digest of the string literal that `json` starts with, unless it never ends.
fn string(json: &str) -> Option<(usize, u64)> {
    let bytes = json.as_bytes();
    // Most strings are too short to repay the start of a vector search.
    let start = bytes[1..].iter().take(SHORT_STRING);
    let mut end = 1 + start
        .take_while(|byte| !matches!(byte, b'"' | b'\\'))
        .count();
    if bytes.get(end) == Some(&b'"') {
        return Some((end + 1, text(&json[1..end])));
    }
    let mut escaped = false;
    loop {
        end += memchr::memchr2(b'"', b'\\', bytes.get(end..)?)?;
        if bytes[end] == b'"' {
            break;
        }
        escaped = true;
        end += 2;
    }
    let plain = escaped.then(|| serde_json::from_str::<String>(&json[..=end]).ok());
    let digest = text(plain.flatten().as_deref().unwrap_or(&json[1..end]));
    Some((end + 1, digest))
}

/// A number as JavaScript holds it, so that a log's `1.0` is a live call's `1`; or a keyword.
fn scalar(token: &str) -> u64 {
    let number = token.parse::<f64>();
    let bits = number.map_or_else(|_| text(token), |number| (number + 0.0).to_bits());
    pair(b'#'.into(), bits)
}
