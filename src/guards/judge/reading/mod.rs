//! Reading the judge's answer: which part of it speaks, and which scores in that part are its own.
//!
//! The text is made `plain`, its `layout` becomes lines, `scores` finds the entries in those, and
//! `cues` say which of two entries for one criterion stands.

mod cues;
mod fix;
mod layout;
mod plain;
mod scores;

use std::collections::HashSet;

use super::criteria::Rubric;
use crate::model::{Answer, Finish};
use crate::settings::PASS_MARK;
use crate::text::tail;
use crate::think_tags::split_reasoning;
use cues::{Contradiction, Firmness};
use plain::Names;
use scores::{Entry, Total};

/// A verdict is short, and ends a long text. This bounds the time that reading takes.
const READ_CHARS: usize = 24_000;

/// A verdict on the reply as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overall {
    Score(u8),
    Fail,
}

/// What the judge has said so far.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    /// One for each criterion.
    pub scores: Vec<Option<u8>>,
    /// Only from an answer that scored no criterion.
    pub overall: Option<Overall>,
    pub fix: Option<String>,
}

impl Reading {
    pub fn blank(criteria: usize) -> Self {
        Self {
            scores: vec![None; criteria],
            overall: None,
            fix: None,
        }
    }

    /// Reads `answer`. `data` is the conversation text that the judge saw, and may be quoting.
    ///
    /// An answer that contradicts itself reads as blank.
    pub fn of(answer: &Answer, rubric: &Rubric, data: &str) -> Self {
        let (names, criteria) = (Names::of(rubric), rubric.criteria.len());
        let scan = |text: &str, cut| Scan::new(text, &names, criteria, cut);
        // A verdict that comes first has no reasoning before it, whatever tag its FIX quotes.
        let (reasoning, said) = match split_reasoning(&answer.text) {
            (before, _)
                if answer.text.starts_with(before) && scan(before, false).opens_with_verdict() =>
            {
                ("", &*answer.text)
            }
            parts => parts,
        };
        let (source, voice) = match (said.trim().is_empty(), reasoning.trim().is_empty()) {
            (false, true) => (said, Voice::Answer),
            (false, false) => (said, Voice::AfterReasoning),
            (true, false) => (reasoning, Voice::Reasoning),
            (true, true) => (&*answer.reasoning, Voice::Reasoning),
        };
        let (body, fix) = fix::split(source, voice == Voice::Reasoning);
        let (body, data) = (
            scan(&body, answer.finish != Finish::Stop),
            scan(data, false),
        );
        let entries = body.own_entries(&data, voice);
        let Ok(scores) = body.scores(&entries, criteria, voice) else {
            return Self::blank(criteria);
        };
        // A total never stands in for scores, not even for those that could not be read.
        let is_total = |entry: &Entry| {
            let holds = |total: &Total| total.span.contains(&(entry.span.end - 1));
            entry.criterion.is_none() && body.totals.iter().any(holds)
        };
        let has_parts = scores.iter().any(Option::is_some)
            || entries.len() > 1
            || !entries.iter().all(is_total);
        let overall = body.own_total(&data, voice).filter(|_| !has_parts);
        let fails = || scores.iter().all(Option::is_none) && body.says_fail(&data, voice);
        Self {
            overall: overall
                .map(Overall::Score)
                .or_else(|| fails().then_some(Overall::Fail)),
            scores,
            fix,
        }
    }

    /// Adds a later answer, which wins wherever it speaks.
    pub fn update(&mut self, later: Self) {
        for (score, later) in self.scores.iter_mut().zip(later.scores) {
            *score = later.or(*score);
        }
        self.overall = later.overall.or(self.overall);
        self.fix = later.fix.or(self.fix.take());
    }
}

/// Which part of the model's output is read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Voice {
    Answer,
    /// What follows the think tags.
    AfterReasoning,
    /// There is no answer, only reasoning.
    Reasoning,
}

/// A plain text, and the scores in it.
struct Scan {
    text: String,
    entries: Vec<Entry>,
    totals: Vec<Total>,
}

impl Scan {
    fn new(text: &str, names: &Names, criteria: usize, cut: bool) -> Self {
        let text = tail(text, READ_CHARS);
        let is_open_line = cut && !text.ends_with('\n');
        let text = if cut {
            plain::without_cut_number(text)
        } else {
            text
        };
        let text = names.plain(&layout::without_json(text));
        let text = layout::without_tables(&text, criteria);
        let text = layout::with_numbered_rows(&text, criteria, is_open_line);
        Self {
            entries: scores::entries(&text),
            totals: scores::totals(&text, criteria),
            text,
        }
    }

    fn opens_at(&self, start: usize) -> bool {
        let mut before = self.text[..start].split(|c: char| !c.is_alphanumeric());
        before.all(|word| matches!(word, "" | "json"))
    }

    fn opens_with_verdict(&self) -> bool {
        let entry = self.entries.iter().find(|entry| entry.criterion.is_some());
        let starts = [
            entry.map(|entry| entry.span.start),
            self.totals.first().map(|total| total.span.start),
            scores::failing_verdict(&self.text),
        ];
        starts
            .into_iter()
            .flatten()
            .any(|start| self.opens_at(start))
    }

    /// Without the lists that only repeat `data`. One that opens the answer cannot be a quotation.
    fn own_entries(&self, data: &Self, voice: Voice) -> Vec<Entry> {
        let quotable: HashSet<_> = data
            .entries
            .iter()
            .map(|e| (e.criterion, e.score))
            .collect();
        let is_new = |e: &Entry| e.score.is_none() || !quotable.contains(&(e.criterion, e.score));
        let opens = |e: &Entry| voice == Voice::Answer && self.opens_at(e.span.start);
        let own = lists(&self.entries).filter(|list| opens(&list[0]) || list.iter().any(is_new));
        own.flatten().cloned().collect()
    }

    fn scores(
        &self,
        entries: &[Entry],
        criteria: usize,
        voice: Voice,
    ) -> Result<Vec<Option<u8>>, Contradiction> {
        // The judge counts from 0, so no number means what it seems to.
        if entries
            .first()
            .is_some_and(|entry| entry.criterion == Some(0))
        {
            return Err(Contradiction);
        }
        let is_placed =
            |(place, entry): (usize, &Entry)| entry.criterion.is_none_or(|number| number == place);
        let by_place = voice != Voice::Reasoning
            && entries.len() == criteria
            && (1..).zip(entries).all(is_placed)
            && self.are_scores(entries);
        let mut given = vec![Vec::new(); criteria];
        // Reasoning is one draft after another.
        let (mut is_corrected, mut read) = (voice == Voice::Reasoning, 0);
        let mut lists = lists(entries).peekable();
        while let Some(list) = lists.next() {
            let span = list[0].span.start..list[list.len() - 1].span.end;
            let lead = &self.text[read..span.start];
            // Words after a list of one line are about it, unless they lead to another list.
            let until = lists.peek().map(|next| next[0].span.start);
            let between = &self.text[span.end..until.unwrap_or(self.text.len())];
            let trail = between
                .split_once('\n')
                .map(|(trail, _)| trail)
                .filter(|_| !self.text[span.clone()].contains('\n'));
            let after = trail.and_then(|trail| cues::cue(trail.trim_end_matches(['.', '。'])));
            // The rest of the line before belongs to the list before, unless it takes that list back.
            let own_lead = lead
                .split_once('\n')
                .filter(|_| read > 0)
                .map_or(lead, |(_, own)| own);
            is_corrected |= read > 0 && cues::cue(lead) == Some(Firmness::Corrected);
            let firmness = match (cues::cue(own_lead), after) {
                (Some(cue), _) | (_, Some(cue @ Firmness::Tentative)) => cue,
                _ if is_corrected => Firmness::Corrected,
                _ if is_in_sentence(own_lead) && !cues::offers_choice(own_lead) => {
                    Firmness::InPassing
                }
                _ => Firmness::Stated,
            };
            for (place, entry) in (1..).zip(list) {
                let number = entry.criterion.or(by_place.then_some(place));
                if let Some(given) = number.and_then(|number| given.get_mut(number.checked_sub(1)?))
                {
                    // A number that was barely a score does not contradict a clear one.
                    let firmness = match firmness {
                        Firmness::Stated => firmness.min(entry.firmness),
                        _ => firmness,
                    };
                    given.push((firmness, entry.score));
                }
            }
            read = span.end;
        }
        given.iter().map(|given| cues::firmest(given)).collect()
    }

    /// Under labels that name no criterion, numbers may as well count faults or sentences. Unless the
    /// judge calls them scores, they have to look the part: mostly high, and with a sign of the scale.
    fn are_scores(&self, entries: &[Entry]) -> bool {
        let label = |entry: &Entry| {
            self.text[entry.span.clone()]
                .split(':')
                .next()
                .unwrap_or_default()
        };
        let most = |is: &dyn Fn(&Entry) -> bool| {
            2 * entries.iter().filter(|entry| is(entry)).count() > entries.len()
        };
        let is_marked = |entry: &Entry| {
            entry.criterion.is_some() || cues::speaks_of_scores(&self.text[entry.span.clone()])
        };
        let is_unlabelled = |entry: &Entry| !label(entry).contains(char::is_alphabetic);
        let shows_scale =
            !self.totals.is_empty() || entries.iter().any(|entry| entry.score >= Some(9));
        most(&|entry| is_marked(entry) || is_unlabelled(entry))
            || !most(&|entry| cues::counts_things(label(entry)))
                && (cues::speaks_of_scores(&self.text)
                    || shows_scale && most(&|entry| entry.score >= Some(PASS_MARK)))
    }

    fn own_total(&self, data: &Self, voice: Voice) -> Option<u8> {
        let is_quoted = |total: &Total| {
            !(voice == Voice::Answer && self.opens_at(total.span.start))
                && data.totals.iter().any(|quoted| quoted.score == total.score)
        };
        // "Score: 9/10" among others, or in reasoning that may have more to come, is one criterion's.
        let is_alone = self.totals.len() == 1 && voice != Voice::Reasoning;
        let (mut given, mut read) = (Vec::new(), 0);
        for total in &self.totals {
            let cue = cues::cue(
                &self.text[std::mem::replace(&mut read, total.span.end)..total.span.start],
            );
            let unmarked = match voice {
                Voice::Reasoning => Firmness::Corrected,
                _ => Firmness::Stated,
            };
            if !is_quoted(total) && (is_alone || !total.is_small) {
                given.push((cue.unwrap_or(unmarked), total.score));
            }
        }
        cues::firmest(&given).ok().flatten()
    }

    fn says_fail(&self, data: &Self, voice: Voice) -> bool {
        let is_own = |start| {
            (voice == Voice::Answer && self.opens_at(start))
                || scores::failing_verdict(&data.text).is_none()
        };
        scores::failing_verdict(&self.text).is_some_and(is_own)
    }
}

/// A list of scores ends where a criterion comes up again.
fn lists(mut entries: &[Entry]) -> impl Iterator<Item = &[Entry]> {
    std::iter::from_fn(move || {
        let mut seen = HashSet::new();
        let is_new = |entry: &&Entry| entry.criterion.is_none_or(|number| seen.insert(number));
        let list;
        (list, entries) = entries.split_at(entries.iter().take_while(is_new).count());
        (!list.is_empty()).then_some(list)
    })
}

/// Whether what follows `lead` goes on from its words. After a label such as "Scores:" it stands apart.
fn is_in_sentence(lead: &str) -> bool {
    let line = lead.rsplit('\n').next().unwrap_or_default().trim_end();
    line.ends_with(|c: char| c.is_alphabetic() || c == ',')
}

#[cfg(test)]
mod tests;
