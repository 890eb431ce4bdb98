//! Spotting scores and verdicts in a piece of text.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// A number as a model may write it. Signs and exponents are matched so as to be refused whole.
const NUMBER: &str = r"(?<value>[-−]?[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?)
    (?:\ *(?:/|out\ of)\ *(?<scale>[0-9]+))? (?<unit>\ ?[分%])?";

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?xm){}", source.replace("NUMBER", NUMBER))).expect("valid pattern")
}

/// `2:8`, `criterion 2 (plain words) = 8/10`, and at the start of a line `2. plain words: 8`.
static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?: ^[-\ \#>]* (?<listed>[0-9]{1,3}) [.、)] [^:\n0-9]{1,60}
            | (?:criterion|标准|第|c)? \ ? (?<number>[0-9]+) [条项\])]? \ * (?:\([^()\n]{1,60}\))? )
          \ *[:=]\ * NUMBER",
    )
});
/// What may stand between two scores of one run: punctuation, or a remark in brackets.
static BETWEEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\A(?:[-\ ,;.、。|/\#>•(\[\]{}]|\([^()]*\))*\z"));
/// The slash of `1:8 / 2:10` parts two scores; it does not mean 8 out of 2.
static SLASH: LazyLock<Regex> = LazyLock::new(|| pattern(r"/(\ *[0-9]+:)"));
/// A table row such as `| 2 | plain words | 8 |`, or the list item `2. 8`.
static ROW: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\ *\|\ * (?<row>[0-9]{1,3}) (?:[.、)\ ][^|\n]*)? \| (?:[^|\n0-9]*\|)?? \ * (?<cell>[-0-9./]+|n/a|不[适適]用) \ *(?<bar>\|).*
        | ^\ * (?<item>[0-9]{1,3}) (?:\.\ |[、)]) \ * (?<mark>[0-9./]+) \ *$",
    )
});
/// A criterion that cannot apply gets full marks, also where the judge says so in words.
static INAPPLICABLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"([0-9]\ *[:=]\ *)(?:(?:n/?a|not\ applicable)(?-u:\b)|不[适適]用)"));
static OVERALL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:(?-u:\b)(?:score|total|overall)|总分|得分|评分|分数)\ *[:=][\ \n]* NUMBER")
});
static FAILING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?: (?:verdict|result|结论|判定|结果)\ *[:=]\ * FAIL (?:[^a-z/|]|$)
            | ^[-\ \#>]* FAIL \ *(?:[-.。!:,;—(]|$)
            | (?-u:\b)pass(?:ed)?\ *:\ *false )"
            .replace("FAIL", "(?:fail(?:ed)?|不通过|未通过|不合格|不及格)")
            .as_str(),
    )
});

pub fn half_width(c: char) -> char {
    match c {
        '！'..='～' => char::from_u32(c as u32 - 0xFEE0).unwrap_or(c),
        _ => c,
    }
}

/// One criterion's score, as written at one place.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub number: usize,
    /// `None` when out of range, or possibly cut short.
    pub score: Option<u8>,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// Within a sentence, where it may be a time or a ratio.
    Prose,
    /// At the start of a line that goes on in words.
    Leading,
    /// On a line of its own, or in a run of scores.
    Apart,
}

/// A number that follows a word such as `SCORE:`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    /// 0 to 100, or `None` when unusable.
    pub score: Option<u8>,
    /// It was written the way that one criterion's score would be.
    pub small: bool,
}

/// A text without case, width, markdown or quotation marks.
pub struct Plain {
    text: String,
    /// The stream broke off where this text ends.
    cut: bool,
}

impl Plain {
    pub fn new(text: &str, cut: bool) -> Self {
        let plain = |c: char| match half_width(c) {
            '*' | '`' | '_' | '"' | '\'' | '“' | '”' => None,
            '\r' | '\n' => Some('\n'),
            c if c.is_whitespace() => Some(' '),
            c => Some(c.to_ascii_lowercase()),
        };
        // A closing quote or asterisk shows that the number before it is whole.
        let cut = cut && text.chars().next_back().and_then(plain).is_some();
        let text: String = text.chars().filter_map(plain).collect();
        let text = ROW.replace_all(&text, "$row$item:$cell$mark$bar");
        let text = INAPPLICABLE.replace_all(&text, "${1}10");
        let text = SLASH.replace_all(&text, ";$1").into_owned();
        Self { text, cut }
    }

    /// Whether the very first thing said is a score or a verdict.
    pub fn opens_with_verdict(&self) -> bool {
        self.opens_with_scores() || self.opens_with_overall() || self.opens_with(&FAILING)
    }

    pub fn opens_with_scores(&self) -> bool {
        self.opens_with(&PAIR)
    }

    pub fn opens_with_overall(&self) -> bool {
        self.opens_with(&OVERALL)
    }

    fn opens_with(&self, regex: &Regex) -> bool {
        let start = self.text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let start = start.strip_prefix("json").unwrap_or(start);
        let start = start.trim_start_matches(|c: char| !c.is_alphanumeric());
        regex.find(start).is_some_and(|found| found.start() == 0)
    }

    pub fn pairs(&self) -> Vec<Pair> {
        let found: Vec<_> = PAIR.captures_iter(&self.text).collect();
        let span = |index: usize| found.get(index).map(|pair| pair.get_match().range());
        let pair = |(index, pair): (usize, &Captures)| {
            let (here, next) = (span(index)?, span(index + 1));
            let previous = index.checked_sub(1).and_then(span);
            let before = &self.text[previous.as_ref().map_or(0, |p| p.end)..here.start];
            let after = &self.text[here.end..next.as_ref().map_or(self.text.len(), |n| n.start)];
            let in_run = (previous.is_some() && BETWEEN.is_match(before))
                || (next.is_some() && BETWEEN.is_match(after));
            let lead = match before.rsplit_once('\n') {
                Some((_, lead)) => Some(lead),
                None => previous.is_none().then_some(before),
            };
            let leads = lead.is_some_and(|lead| is_label(lead) || BETWEEN.is_match(lead));
            let ends = BETWEEN.is_match(after.lines().next().unwrap_or_default());
            let number = pair.name("number").or(pair.name("listed"))?;
            Some(Pair {
                number: number.as_str().parse().ok()?,
                score: self.value(pair, 10.0),
                place: match (in_run || (leads && ends), leads) {
                    (true, _) => Place::Apart,
                    (false, true) => Place::Leading,
                    (false, false) => Place::Prose,
                },
            })
        };
        found.iter().enumerate().filter_map(pair).collect()
    }

    pub fn overall(&self) -> Vec<Mark> {
        let mark = |found: Captures| {
            let score = self.value(&found, 100.0);
            let bare = found.name("scale").is_none() && !found[0].ends_with('%');
            let short_scale = found
                .name("scale")
                .is_some_and(|scale| scale.as_str() != "100");
            Mark {
                // The judge was asked for 0 to 10, so a bare 8 may mean 8 or 80.
                score: score.filter(|score| !bare || !(6..=10).contains(score)),
                small: short_scale || (bare && score.is_some_and(|score| score <= 10)),
            }
        };
        OVERALL.captures_iter(&self.text).map(mark).collect()
    }

    pub fn says_fail(&self) -> bool {
        FAILING.is_match(&self.text)
    }

    /// The number on a scale from 0 to `top`, rounded down.
    fn value(&self, found: &Captures, top: f64) -> Option<u8> {
        let written: f64 = found["value"].parse().ok()?;
        let scale = match (found.name("scale"), found[0].ends_with('%')) {
            (Some(scale), _) => scale.as_str().parse().ok()?,
            (None, true) => 100.0,
            // 0.9 is a score out of 1 at least as often as it is a tiny one.
            (None, false) if written <= 1.0 && found["value"].contains('.') => return None,
            (None, false) => top,
        };
        let rest = &self.text[found.get_match().end()..];
        let open_ended = rest.is_empty() && found.name("unit").is_none();
        let at_top = written == top && found.name("scale").is_none();
        let cut = self.cut && ((open_ended && !at_top) || matches!(rest.trim_start(), "." | "/"));
        // "score: 1:8" is a list of scores, and "1:0-10" is the scale.
        let range = rest.strip_prefix(['-', '~']).unwrap_or_default();
        let part = rest.starts_with(':') || range.starts_with("10");
        let in_range = scale > 0.0 && (0.0..=scale).contains(&written);
        (in_range && !cut && !part).then(|| (written * top / scale) as u8)
    }
}

/// "Scores:" or "最终评分：" before the first score of a line.
fn is_label(lead: &str) -> bool {
    let label = lead.trim_end_matches([' ', '{', '[']).strip_suffix(':');
    let names = ["score", "scores", "final", "分", "分数"];
    label.is_some_and(|label| names.iter().any(|name| label.ends_with(name)))
}
