//! Finding the scores in plain text: where a criterion is brought up, and which number after it is its score.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::cues::{Firmness, cue, ends_with_correction, firmest};
use super::plain::{NAME, named};
use crate::pattern::pattern;
use crate::settings::PASS_MARK;
use crate::text::tail;

/// A number as a model may write it. Exponents and ranges are matched so as to be refused whole.
const NUMBER: &str = r"(?<value>[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+|[-~][0-9]+)?)
    (?:\ ?分?\ *(?:/|out\ of)\ *(?<scale>[0-9]+))? (?<unit>\ ?(?:分钟?|%|points?))?";
/// How far before a criterion the words that correct its score may stand.
const CUE_CHARS: usize = 60;
const SCORE_WORD: &str = "\\b(?:scores?|rating|rated?)|得分|评分|分数";
const TOTAL_WORD: &str =
    "\\b(?:total|overall|sum|average|avg|mean)|总分|总计|合计|总体|总评|综合|平均";

static VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(NUMBER));
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?: (?:^[-\ \#>•(\[【]* (?:criterion|标准)? | criterion | 标准) \ ?[0-9]{{1,3}}[.、:)\]】]?\ *[-–—]? )?
          \ *[(\[【]? (?<name>{NAME}) [)\]】]?
        | (?:\b(?:criterion|criteria|item|rule|c)|标准|\#) [:\ ]{{0,2}} (?<called>[0-9]{{1,3}})
        | (?<paired>[0-9]+) [条项\])】]? \ * (?:\([^()\n]{{1,60}}\))? \ * (?:(?<arrow>[-=]>|→)|[:=]|should\ be|应为|改为)
        | ^[-\ \#>•(\[【]* (?<listed>[0-9]{{1,3}}) (?:\.(?:\ |$)|[、)\]】]|\ +[-–—]\ |\.(?<glued>[^0-9]))
        | (?<total>{TOTAL_WORD})"
    ))
});
/// The end of the words that call the next number a score.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?:{SCORE_WORD}|give\ it|给)\ *(?:\([^()]*\))?\ *(?:[:=]|of|is|为|是)?[\ \[]*\z"
    ))
});
/// The same for a number that is something else: a deduction, a limit or a negative.
static OTHER_LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:(?:deduct[a-z]*|minus|max[a-z]*|not|from|扣[除了掉分]?|减|满分|不是|而非|从)[:\ ]* | [-−])\z",
    )
});
static NUMBER_NEXT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\A[-—\ :=(]*(?:(?:gets|scores|is|得)\ ?)?[0-9]"));
/// What follows a number that counts something. Chinese puts a measure word there.
static COUNTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\A(?:[a-z]+|[个处句条段行次字项点种张年月日天秒位名份篇步])"));
/// Words that begin a reason.
const NOT_COUNTED: [&str; 8] = [
    "and", "as", "because", "but", "no", "since", "the", "though",
];
static NEXT_PAIR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\A\ *[0-9./]+[\ ,;、]+[0-9]+\ *[:=]\ *[0-9]"));
static OVERALL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?:(?<total>{TOTAL_WORD})[a-z\ 得评分]{{0,8}}|{SCORE_WORD})\ *[:=][\ \n]* {NUMBER}"
    ))
});
static FAILING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?: (?:verdict|result|结论|判定|结果)\ *[:=]\ * FAIL (?:[^a-z/|]|$)
            | ^[-\ \#>]* FAIL \ *(?:[-.。!:,;—(]|$)
            | \bpass(?:ed)?\ *:\ *false )"
            .replace("FAIL", "(?:fail(?:ed)?|不通过|未通过|不合格|不及格)")
            .as_str(),
    )
});

/// One criterion's score, as written at one place.
#[derive(Clone, Debug)]
pub struct Entry {
    /// `None` where only its place among the others can tell.
    pub criterion: Option<usize>,
    /// `None` when out of range or unclear.
    pub score: Option<u8>,
    pub firmness: Firmness,
    /// From the mention of the criterion to the end of the score.
    pub span: Range<usize>,
}

/// A place where the judge turns to a criterion, or to the total.
struct Mention {
    /// `None` for the total.
    criterion: Option<usize>,
    /// It is the `2:` that was asked for, so a number straight after it is a score even if words follow.
    as_asked: bool,
    span: Range<usize>,
}

fn has_words(text: &str) -> bool {
    text.contains(|c: char| c.is_alphanumeric() || named(c).is_some())
}

fn corrects(before: &str) -> bool {
    cue(tail(before, CUE_CHARS)) == Some(Firmness::Corrected)
}

fn mentions(line: &str) -> Vec<Mention> {
    let mention = |found: Captures| {
        let whole = found.get_match();
        let end = found
            .name("glued")
            .map_or(whole.end(), |glued| glued.start());
        let (before, after) = (line[..whole.start()].trim_end(), &line[end..]);
        let number = ["called", "paired", "listed"]
            .iter()
            .find_map(|kind| found.name(kind));
        let number = number.map(|number| number.as_str().parse().unwrap_or(usize::MAX));
        let criterion = number.or_else(|| found.name("name")?.as_str().chars().find_map(named));
        let is_paired = found.name("paired").is_some();
        let has_number = NUMBER_NEXT.is_match(after);
        let follows_word = before.ends_with(|c: char| {
            (c.is_alphabetic() && c != '分') || c == '(' || named(c).is_some()
        });
        // In "2: 9 → 10" the arrow changes a score.
        if found.name("arrow").is_some() && (follows_word || before.ends_with([':', '='])) {
            return None;
        }
        let stands_out = if is_paired {
            // Within a sentence "2:10" is a time or a ratio.
            (has_number && !follows_word) || NEXT_PAIR.is_match(after)
        } else {
            (has_number && !(follows_word && after.trim_start().starts_with('(')))
                || (!follows_word && after.starts_with(':'))
        };
        let is_corrected = || criterion.is_some() && corrects(before);
        (!has_words(before) || stands_out || is_corrected()).then(|| Mention {
            criterion,
            as_asked: is_paired,
            span: whole.start()..end,
        })
    };
    MENTION.captures_iter(line).filter_map(mention).collect()
}

/// Every score in `text`, in order.
pub fn entries(text: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    // A criterion that heads a paragraph has its score on a later line.
    let mut heading: Option<(usize, usize)> = None;
    let mut offset = 0;
    for line in text.split('\n') {
        let mentions = mentions(line);
        // Under a heading, "Typos: 0" is a remark.
        if mentions.is_empty()
            && let Some(found) = score_in(line, false)
            && heading.map_or(found.score.is_some(), |_| {
                found.firmness >= Firmness::Stated
            })
        {
            let (criterion, start) = heading.take().unzip();
            entries.push(Entry {
                criterion,
                score: found.score,
                firmness: found.firmness,
                span: start.unwrap_or(offset)..offset + found.end,
            });
        }
        for (index, mention) in mentions.iter().enumerate() {
            heading = None;
            let Some(criterion) = mention.criterion else {
                continue;
            };
            let until = mentions
                .get(index + 1)
                .map_or(line.len(), |next| next.span.start);
            let (start, remark) = (offset + mention.span.start, &line[mention.span.end..until]);
            // A correction that cannot be read still takes the earlier score back.
            let is_corrected = || corrects(&line[..mention.span.start]);
            let unread = || {
                (VALUE.is_match(remark) && is_corrected()).then_some(Found {
                    score: None,
                    firmness: Firmness::Corrected,
                    end: remark.len(),
                })
            };
            match score_in(remark, mention.as_asked).or_else(unread) {
                Some(Found {
                    score,
                    firmness,
                    end,
                }) => entries.push(Entry {
                    criterion: Some(criterion),
                    score,
                    firmness,
                    span: start..offset + mention.span.end + end,
                }),
                None => heading = Some((criterion, start)),
            }
        }
        offset += line.len() + 1;
    }
    entries
}

struct Found {
    score: Option<u8>,
    firmness: Firmness,
    end: usize,
}

/// The score in what is said of one criterion. A remark also counts things.
fn score_in(remark: &str, as_asked: bool) -> Option<Found> {
    let (mut given, mut read, mut end) = (Vec::new(), 0, 0);
    for found in VALUE.captures_iter(remark) {
        let whole = found.get_match();
        let number = Number {
            lead: &remark[read..whole.start()],
            after: remark[whole.end()..].trim_start(),
            is_first: read == 0,
            is_scaled: found
                .name("scale")
                .is_some_and(|scale| scale.as_str() == "10")
                || whole.as_str().ends_with('分'),
        };
        read = whole.end();
        if whole.as_str().ends_with("分钟") {
            continue;
        }
        if let Some(firmness) = number.firmness(!given.is_empty(), as_asked) {
            given.push((firmness, value(&found, 10.0)));
            end = read;
        }
    }
    Some(Found {
        firmness: given.iter().map(|given| given.0).max()?,
        score: firmest(&given).ok().flatten(),
        end,
    })
}

/// A number in a remark, and what stands around it.
struct Number<'a> {
    /// The text since the number before.
    lead: &'a str,
    after: &'a str,
    is_first: bool,
    /// It is written as `8/10` or `8分`.
    is_scaled: bool,
}

impl Number<'_> {
    /// How surely it is the score, or `None` if it is something else.
    fn firmness(&self, follows_a_score: bool, as_asked: bool) -> Option<Firmness> {
        if OTHER_LABEL.is_match(self.lead) || self.after.starts_with([':', '?']) {
            return None;
        }
        let lead = self.lead.trim();
        let counts = COUNTED
            .find(self.after)
            .is_some_and(|word| !NOT_COUNTED.contains(&word.as_str()));
        let opens = self.is_first && !has_words(lead);
        let is_field = LABEL.is_match(lead) && lead.ends_with(':');
        let is_labelled = is_field || (LABEL.is_match(lead) && (self.is_scaled || !counts));
        let is_marked = self.is_scaled || is_labelled;
        // "the wording of the criterion: 8", or "a remark - 8" at the end of the line.
        let ends_title =
            self.is_first && !counts && lead.find(':').is_some_and(|at| at + 1 == lead.len());
        let closes = lead.ends_with(['-', '–', '—', '→', '>', '=', '.', '。', ',', '('])
            && !has_words(self.after);
        match cue(lead) {
            _ if follows_a_score && matches!(lead, "→" | "->") => Some(Firmness::Corrected),
            // "Actually 9", but not "actually in sentence 1".
            Some(Firmness::Corrected) if is_marked || (!counts && ends_with_correction(lead)) => {
                Some(Firmness::Corrected)
            }
            Some(Firmness::Tentative) if is_marked && !is_field => Some(Firmness::Tentative),
            _ if is_labelled => Some(Firmness::Labelled),
            _ if self.is_scaled || (opens && !counts) => Some(Firmness::Stated),
            _ if (opens && as_asked) || (!follows_a_score && (ends_title || closes)) => {
                Some(Firmness::InPassing)
            }
            _ => None,
        }
    }
}

/// The number on a scale from 0 to `top`, rounded down.
fn value(found: &Captures, top: f64) -> Option<u8> {
    let written: f64 = found["value"].parse().ok()?;
    let scale = match (found.name("scale"), found[0].ends_with('%')) {
        (Some(scale), _) => scale.as_str().parse().ok()?,
        (None, true) => 100.0,
        // 0.9 is a score out of 1 at least as often as it is a tiny one.
        (None, false) if written <= 1.0 && found["value"].contains('.') => return None,
        (None, false) => top,
    };
    (scale > 0.0 && written <= scale).then(|| (written * top / scale) as u8)
}

/// A score for the reply as a whole.
#[derive(Clone, Debug)]
pub struct Total {
    /// 0 to 100, or `None` when out of range or on an unclear scale.
    pub score: Option<u8>,
    /// It was written the way that one criterion's score would be.
    pub is_small: bool,
    pub span: Range<usize>,
}

pub fn totals(text: &str, criteria: usize) -> Vec<Total> {
    let total = |found: Captures| {
        let score = value(&found, 100.0);
        let is_bare = found.name("scale").is_none() && !found[0].ends_with('%');
        let is_named = found.name("total").is_some();
        // The judge was asked for 0 to 10, so a bare 8 may mean 80, and a total of 48 may be out of 50.
        let would_pass = |score: u8, parts: usize| {
            parts != 10 && (usize::from(PASS_MARK) * parts..=10 * parts).contains(&score.into())
        };
        let is_unclear = |&score: &u8| {
            is_bare && (would_pass(score, 1) || (is_named && would_pass(score, criteria)))
        };
        // 43 out of 50 may hold a score that fails the reply.
        let may_hide_a_fail = found
            .name("scale")
            .is_some_and(|scale| scale.as_str().parse() == Ok(10 * criteria))
            && found["value"].parse().is_ok_and(|sum: u8| {
                would_pass(sum, criteria)
                    && usize::from(sum) + 10 < 10 * criteria + usize::from(PASS_MARK)
            });
        let short_scale = found
            .name("scale")
            .is_some_and(|scale| scale.as_str() != "100");
        let span = found.get_match().range();
        // "score: 1:8" is a list of scores.
        (!text[span.end..].starts_with(':')).then(|| Total {
            score: score.filter(|score| !is_unclear(score) && !may_hide_a_fail),
            is_small: !is_named
                && (short_scale || (is_bare && score.is_some_and(|score| score <= 10))),
            span,
        })
    };
    OVERALL.captures_iter(text).filter_map(total).collect()
}

/// Where the text says that the reply fails.
pub fn failing_verdict(text: &str) -> Option<usize> {
    FAILING.find(text).map(|found| found.start())
}
