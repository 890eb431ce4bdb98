//! What a wrong key or value was probably meant to be.

use serde_json::Value;
use strsim::damerau_levenshtein;

use super::schema::{self, Rule};
use super::{Settings, plain};

/// One slip for this many letters, so that a short key is not taken for any other short word.
const LETTERS_PER_SLIP: usize = 4;
/// What people write for `enabled`, and with the opposite meaning.
const LIKE_ENABLED: [&str; 3] = ["active", "mode", "on"];
const AGAINST_ENABLED: [&str; 3] = ["disable", "disabled", "off"];

/// The setting or section that an unknown `key` stands for, and its value then.
pub fn key_meant(key: &str, typed: &Value) -> Option<(String, Value)> {
    let known = || {
        let outer = Settings::FIELDS.iter().map(|field| field.key.to_owned());
        outer.chain(
            schema::keys()
                .map(|(key, _)| key)
                .filter(|key| key.contains('.')),
        )
    };
    let (section, name) = schema::split(key);
    let switch = || nearest(&schema::join(section, "enabled"), known());
    if AGAINST_ENABLED.contains(&name) {
        let opposite = plain::read(Rule::Switch, typed).map(|is_off| is_off == false);
        return Some((switch()?, opposite.into()));
    }
    let in_another_section = || {
        let mut namesakes = known().filter(|known| schema::split(known).1 == name);
        namesakes.next().filter(|_| namesakes.next().is_none())
    };
    let meant = if LIKE_ENABLED.contains(&name) {
        switch()
    } else {
        nearest(key, known()).or_else(in_another_section)
    };
    Some((meant?, typed.clone()))
}

/// The `false` of `flase`.
pub fn switch_meant(typed: &Value) -> Option<bool> {
    nearest(typed.as_str()?, ["true", "false"].map(String::from))?
        .parse()
        .ok()
}

pub fn nearest(word: &str, known: impl IntoIterator<Item = String>) -> Option<String> {
    let letters = |word: &str| word.to_lowercase().replace(['-', '_', ' '], "");
    let typed = letters(word);
    let close = known.into_iter().filter_map(|known| {
        let most = schema::split(&known).1.len().div_ceil(LETTERS_PER_SLIP);
        // The distance takes long to work out for a long word.
        let slips = (typed.len() <= known.len() + most)
            .then(|| damerau_levenshtein(&typed, &letters(&known)))?;
        (slips <= most).then_some((slips, known))
    });
    close.min().map(|(_, known)| known)
}
