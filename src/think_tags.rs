//! Some relays leave a model's reasoning in its text, in think tags, of which either may be missing.

const TAGS: [(&str, &str); 2] = [("<think>", "</think>"), ("<thinking>", "</thinking>")];

/// The reasoning and what is said after it, if `text` opens with a think tag.
pub fn tagged_reasoning(text: &str) -> Option<(&str, &str)> {
    TAGS.iter().find_map(|(open, close)| {
        let rest = text.trim_start().strip_prefix(open)?;
        Some(rest.split_once(close).unwrap_or((rest, "")))
    })
}

/// The same for a side call's answer, which has no reason to mention a closing tag.
pub fn split_reasoning(text: &str) -> (&str, &str) {
    tagged_reasoning(text)
        .or_else(|| TAGS.iter().find_map(|(_, close)| text.split_once(close)))
        .unwrap_or(("", text))
}
