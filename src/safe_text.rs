//! Text from tools and providers, made safe to pass on: without secrets for a person or a file, and
//! without chat-template tokens for a model.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::pattern::pattern;
use crate::text::{head, one_line};

/// Markup that a provider's chat template acts on, whatever the prompt says about it.
static CONTROL_TOKEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<(/?(?:(?i-u:think(?:ing)?)>|[|｜][A-Za-z|｜]))"));

/// What introduces a secret, and the secret. A parser's "unexpected token" introduces none.
static NAMED_SECRET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?<lead> (?<parser>(?i-u:unexpected)\ )?
                    (?: (?i-u:key|token|secret|passw(?:or)?d|_pass|_pwd|credentials?|authorization|cookie) | 密钥 | 令牌 | 密码 )
                    (?: (?:\ [a-z]+){0,3} \\?["']? \ * (?<colon>[:=：]) \ * | \ is\ + | \ + | [为是] \ *) (?i-u:bearer\ |basic\ )?
                  | (?i-u:bearer) \ + )
           (?<open>\\?["'`“(\[（]?) (?<secret>[[!-~]--["'`\\,;&)\]}]]+)"#,
    )
});
/// A secret by its look: a known prefix, a long run of letters and digits, a masked key, or a login, after
/// `-u` or in a URL, of which an excerpt may have cut off the end.
static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:(?:sk|pk|ak|xai|gsk|hf|gh[opsu]|glpat|xox[bp])[-_]|AKIA|AIza)[-A-Za-z0-9_.*]{3,}
        | [-A-Za-z0-9_.+]* (?:(?<run>[A-Za-z0-9]{24,})|\*{3}) [-A-Za-z0-9_.+=*]*
        | [0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}
        | (?<url>://) [^/\s:@]* : [0-9]* (?: @ | [^/\s0-9] (?:\S*@|[^/\s]*…) )
        | (?<flag>\ (?:-u|--user)\ ) [^\s:]+:\S+
        | [-A-Za-z0-9_.]+:[^/\s@]+@",
    )
});

/// `text` with `‹` for the `<` of each chat-template token.
pub fn disarmed(text: &str) -> Cow<'_, str> {
    CONTROL_TOKEN.replace_all(text, "‹$1")
}

/// `text` between double quotes that nothing in it can close, with no escapes to read.
pub fn quotation(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "'"))
}

/// One masked line of at most `chars` characters.
pub fn shown(text: &str, chars: usize) -> String {
    // The cut comes last, so that it leaves no start of a secret behind.
    let line = one_line(head(text, 10 * chars), usize::MAX).replace(is_invisible, "");
    one_line(&masked(&line), chars)
}

/// `text` with `***` for whatever may be a secret.
pub fn masked(text: &str) -> String {
    let text = NAMED_SECRET.replace_all(text, |found: &Captures| {
        let secret = found["secret"].trim_end_matches(['.', ':']);
        let is_word = secret.chars().all(|c| c.is_ascii_alphabetic());
        let is_prose = is_word && found["open"].is_empty() && found.name("colon").is_none();
        if is_prose || found.name("parser").is_some() {
            found[0].to_owned()
        } else {
            format!("{}{}***", &found["lead"], &found["open"])
        }
    });
    let text = SECRET.replace_all(&text, |found: &Captures| {
        let is_name =
            found.name("run").is_some() && !found[0].contains(|c: char| c.is_ascii_digit());
        if is_name {
            return found[0].to_owned();
        }
        let lead = found.name("url").or(found.name("flag"));
        // Without its `@`, the host would look like the rest of a masked key, and go at the next masking.
        let end = if found[0].ends_with('@') { "@" } else { "" };
        format!("{}***{end}", lead.map_or("", |lead| lead.as_str()))
    });
    text.into_owned()
}

/// Marks that have no width, or turn the direction of the text.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    const WORDS_CHARS: usize = 300;

    fn shown(text: &str) -> String {
        super::shown(text, WORDS_CHARS)
    }

    #[test]
    fn a_secret_is_hidden_however_it_is_echoed() {
        for (message, expected) in [
            (
                "Incorrect API key provided: hunter. See docs",
                "Incorrect API key provided: *** See docs",
            ),
            (
                "Your api key: ****abcd is invalid",
                "Your api key: *** is invalid",
            ),
            ("sk-proj-abc_DEF was revoked", "*** was revoked"),
            ("invalid key 'letmein'", "invalid key '***'"),
            ("the key my-test-key is wrong", "the key *** is wrong"),
            ("Authorization: Bearer abc.def", "Authorization: Bearer ***"),
            (r#"{"api_key":"abc"}"#, r#"{"api_key":"***"}"#),
            (
                "GET https://me:pw@relay.test/v1?key=abc&x=1",
                "GET https://***@relay.test/v1?key=***&x=1",
            ),
            ("无效的令牌：abc123，请检查", "无效的令牌：***，请检查"),
            ("bad 0123456789abcdef0123456789abcdef.AbCd", "bad ***"),
            (
                "no route to postgres://app:p@ss/w0rd@db:5432/x",
                "no route to postgres://***@db:5432/x",
            ),
            ("redis://:12345@cache refused", "redis://***@cache refused"),
            ("psql postgres://app:hunt…", "psql postgres://***"),
            ("PGPASSWORD=p@ss!word psql", "PGPASSWORD=*** psql"),
            (
                r#"run --password \"letmein\" now"#,
                r#"run --password \"***\" now"#,
            ),
            ("DB_PASS=hunter make", "DB_PASS=*** make"),
            (
                "curl -u me:hunter2 -H 'X-Api-Key: abc'",
                "curl -u *** -H 'X-Api-Key: ***'",
            ),
            ("denied for AKIAIOSFODNN7EXAMPLE", "denied for ***"),
            ("密码为hunter2，请重试", "密码为***，请重试"),
        ] {
            assert_eq!(shown(message), expected);
            assert_eq!(shown(expected), expected);
        }
    }

    #[test]
    fn other_words_stay_as_one_bounded_line() {
        for message in [
            "Insufficient Balance",
            "The API key is invalid.",
            "max_tokens is too large",
            "The model claude-3-5-sonnet-20241022 does not exist",
            "SyntaxError: Unexpected token 'export'",
            "KeyError: 'name' in src/keyboard.test.js and tests/test_token.py",
            "java.lang.UnsupportedOperationException at ParserTest.java:42",
            "GET http://localhost:4873/@scope/name failed",
            "make: *** No rule to make target 'all'",
        ] {
            assert_eq!(shown(message), message);
        }
        assert_eq!(shown("a\r\n\u{1b}[2Jb\u{202e}"), "a [2Jb");
        assert_eq!(shown(&"word ".repeat(9000)).chars().count(), WORDS_CHARS);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_cut_leaves_the_start_of_a_secret(
            before in "[a-j 中]{0,40}",
            form in prop::sample::select(vec!["db://me:X@host", "API_KEY=X", "Bearer X", "sk-X"]),
            secret in "Q[0-9][A-Za-z0-9]{4,40}",
            chars in 20..100_usize,
        ) {
            let line = super::shown(&format!("{before} {}", form.replace('X', &secret)), chars);
            prop_assert!(!line.contains('Q'), "{}", line);
        }
    }
}
