//! The setting that an unknown key was probably meant to be. The guess is never applied.

use strsim::damerau_levenshtein;

use super::Settings;
use super::schema;

/// One slip for this many letters, so that a short key is not taken for any other short word.
const LETTERS_PER_SLIP: usize = 4;
/// What people write for `enabled`, and with the opposite meaning.
const LIKE_ENABLED: [&str; 3] = ["active", "mode", "on"];
const AGAINST_ENABLED: [&str; 3] = ["disable", "disabled", "off"];

pub fn meant(key: &str) -> Option<String> {
    let (section, name) = schema::split(key);
    if LIKE_ENABLED.contains(&name) || is_negated(key) {
        return nearest(&schema::join(section, "enabled"));
    }
    nearest(key).or_else(|| {
        // The right name in the wrong section.
        let mut namesakes = schema::keys().filter(|(known, _)| schema::split(known).1 == name);
        let (only, _) = namesakes.next()?;
        namesakes.next().is_none().then_some(only)
    })
}

pub fn is_negated(key: &str) -> bool {
    AGAINST_ENABLED.contains(&schema::split(key).1)
}

fn nearest(key: &str) -> Option<String> {
    let letters = |key: &str| key.to_lowercase().replace(['-', '_', ' '], "");
    let typed = letters(key);
    let outer = Settings::FIELDS.iter().map(|field| field.key.to_owned());
    let close = outer
        .chain(schema::keys().map(|(known, _)| known))
        .filter_map(|known| {
            let most = schema::split(&known).1.len().div_ceil(LETTERS_PER_SLIP);
            // The distance takes long to work out for a long key.
            let slips = (typed.len() <= known.len() + most)
                .then(|| damerau_levenshtein(&typed, &letters(&known)))?;
            (slips <= most).then_some((slips, known))
        });
    close.min().map(|(_, known)| known)
}
