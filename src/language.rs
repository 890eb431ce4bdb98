//! The two languages that Backstop speaks, and how a user's message chooses between them.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Zh,
}

/// Code and quotations are what a message is about, not what it is written in.
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)```.*?```|`[^`\n]*`|"[^"\n]*"|“[^”\n]*”"#).expect("valid pattern")
});

impl Language {
    pub fn pick<T>(self, en: T, zh: T) -> T {
        match self {
            Self::En => en,
            Self::Zh => zh,
        }
    }

    /// The language that `message` is written in, or `None` when it is too short to tell.
    ///
    /// Any Chinese in the user's own words wins, since Chinese users paste English logs and
    /// English users seldom paste Chinese without quoting it.
    pub fn of(message: &str) -> Option<Self> {
        let own_words = || QUOTED.split(message);
        if !message.is_ascii() && own_words().any(|part| part.chars().any(is_han)) {
            let japanese = own_words().any(|part| part.chars().any(is_hiragana));
            return Some(if japanese { Self::En } else { Self::Zh });
        }
        // One word ("ok", a path) is what speakers of either language type.
        own_words()
            .flat_map(str::split_whitespace)
            .filter(|word| word.chars().any(char::is_alphabetic))
            .nth(1)
            .map(|_| Self::En)
    }
}

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9FFF}')
}

fn is_hiragana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{3096}')
}

#[cfg(test)]
mod tests {
    use super::Language::{self, En, Zh};

    #[test]
    fn a_message_is_in_the_language_of_the_users_own_words() {
        for (message, expected) in [
            ("继续", Some(Zh)),
            (
                "TypeError: x is not a function at main.js:3 为什么",
                Some(Zh),
            ),
            ("why is \"你好\" garbled?", Some(En)),
            ("fix this:\n```\n// 注释\n```", Some(En)),
            ("テストを直してください", Some(En)),
            ("ok", None),
            ("", None),
        ] {
            assert_eq!(Language::of(message), expected, "{message}");
        }
    }
}
