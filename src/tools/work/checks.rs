//! How each kind of check last came out, and what has happened to the code since.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::CheckKind;
use super::act::{Act, Shown};
use super::missing::Missing;
use super::selection::Selection;
use super::tally::tests_run;
use crate::text::{one_line, tail};
use crate::tools::call::Call;
use crate::tools::observation::cause;
use crate::tools::observation::complaints::{self, Complaints, pattern};

/// Holds a runner's summary and the last error before it.
const ENDING_CHARS: usize = 700;
/// Holds the names of a dozen failing tests.
const COMPLAINT_CHARS: usize = 1_500;
const LINE_CHARS: usize = 160;
/// More test files than an agent writes for one request.
const MAX_WRITTEN: usize = 64;

/// A runner's own word that it failed. A passing suite may log any other error.
static GAVE_UP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^\s*(?:--- )?FAIL(?:ED)?\b|^not ok |^npm (?:ERR!|error)|ELIFECYCLE|exited with code [1-9]",
        r"|could not compile|BUILD FAIL|^make.*\*\*\* |error TS\d|^(?:exit|EXIT)[ a-z]*[=:] ?[1-9]",
        r"|^\S+\.go:\d+:\d+: |\bno tests ran\b",
    ))
});
/// A test file that does not load fails, though every test that ran has passed.
static FILE_FAILED: LazyLock<Regex> = LazyLock::new(|| pattern(r"Test Files +\d+ failed"));
/// A linter's count of problems that are all warnings.
static ONLY_WARNS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b0 errors\b"));
static SUCCESS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(?:pass|ok\b|succe|done\b|0 fail)|✓|✔|通过|成功"));
/// What hooks and CI print when they run checks.
static OTHERS_CHECK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)husky|lint-staged|lefthook|pre-(?:commit|push)|\.\.\.passed|\b[1-9]\d* pass|\tpass\t|success|✓|✔",
    )
});

/// A run that failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FailedRun {
    pub command: String,
    /// The line that says most about the failure.
    pub line: String,
    /// The end of what it printed.
    pub ending: String,
    /// How many tests it ran, if it says so.
    pub tests: Option<u64>,
    /// All the checks in the command, since the output may not tell which of them failed.
    among: Vec<CheckKind>,
    /// The lines that tell what failed, if all tests ran and some failed.
    complaints: Option<String>,
}

/// What stands against saying that a check passes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt<'a> {
    Failed(&'a FailedRun),
    /// All tests ran and failed. Since then only others have run, with this end to their output.
    Unrepeated(&'a FailedRun, &'a str),
    /// It has not run since this file changed.
    NotRun(&'a str),
    /// After this run, a test was skipped or deleted in this place.
    Dropped(&'a FailedRun, &'a str),
}

#[derive(Default)]
struct Standing {
    failed: Option<Box<FailedRun>>,
    /// The file that changed last, if nothing has been tried since.
    changed: Option<String>,
    /// Whether it has run on the code as it is now.
    has_run: bool,
}

#[derive(Default)]
pub struct Checks {
    standings: [Standing; CheckKind::ALL.len()],
    dropped: Option<(Box<FailedRun>, String)>,
    unrepeated: Option<(Box<FailedRun>, String)>,
    /// The agent's own test files, which it may throw away again.
    written: Vec<String>,
    /// Whether hooks or CI may have run, unseen, since the last change.
    pub was_submitted: bool,
}

impl Checks {
    /// Gravest first.
    pub fn doubts(&self, kind: CheckKind) -> impl Iterator<Item = Doubt<'_>> {
        let Standing {
            failed, changed, ..
        } = &self.standings[kind as usize];
        let dropped = self.dropped.as_ref().filter(|_| kind == CheckKind::Tests);
        let dropped = dropped.map(|(run, place)| Doubt::Dropped(run, place));
        let failed = failed.as_deref().map(Doubt::Failed);
        let unrepeated = self
            .unrepeated
            .as_ref()
            .filter(|_| kind == CheckKind::Tests);
        let unrepeated = unrepeated.map(|(run, ending)| Doubt::Unrepeated(run, ending));
        [
            dropped,
            failed,
            unrepeated,
            changed.as_deref().map(Doubt::NotRun),
        ]
        .into_iter()
        .flatten()
    }

    /// A call goes on in the background. Until it ends, nothing is known of its checks.
    pub(super) fn note_start(&mut self, acts: &[Act]) {
        for act in acts {
            match act {
                Act::Check { kinds, .. } => self.clear(kinds),
                Act::Delegate => self.clear(&CheckKind::ALL),
                _ => {}
            }
        }
    }

    /// `failed` is whether the call's command ended badly.
    pub(super) fn record(&mut self, call: &Call, failed: bool, output: &str) {
        let printed = std::cell::LazyCell::new(|| complaints::excerpt(output));
        let missing = std::cell::LazyCell::new(|| Missing::find(&printed));
        let (mut ran, mut absent) = (Vec::new(), Vec::new());
        let mut ends_absent = false;
        let ending = || tail(printed.trim_end(), ENDING_CHARS).to_owned();
        let (mut last_shown, mut is_limited) = (Shown::ExitCode, false);
        for act in &call.acts {
            match act {
                Act::Check {
                    kinds,
                    shown,
                    only,
                    programs,
                } => {
                    ends_absent = missing
                        .as_ref()
                        .is_some_and(|missing| is_absent(missing, kinds, programs, call));
                    if ends_absent {
                        absent.extend(*kinds);
                        continue;
                    }
                    let unrepeated = only.as_ref().and_then(|only| self.left_out_by(only));
                    self.clear(kinds);
                    if let Some(run) = unrepeated {
                        self.unrepeated = Some((run, ending()));
                    }
                    is_limited |= only.is_some();
                    // Any check may also have compiled the code, so neither of these is overdue.
                    self.standings[CheckKind::Build as usize].changed = None;
                    self.standings[CheckKind::Types as usize].changed = None;
                    ran.extend(*kinds);
                    last_shown = *shown;
                }
                Act::Delegate => self.clear(&CheckKind::ALL),
                Act::Try | Act::Submit if !failed && complaints::all_pass(&printed) => {
                    self.clear(&CheckKind::ALL);
                }
                Act::Try => self.set_changed(None),
                Act::Submit if !failed && OTHERS_CHECK.is_match(printed.as_bytes()) => {
                    self.clear(&CheckKind::ALL);
                }
                Act::Submit => self.was_submitted = true,
                Act::Change(file) => {
                    self.set_changed(Some(file));
                    self.was_submitted = false;
                    self.standings.iter_mut().for_each(|s| s.has_run = false);
                }
                Act::WriteTests(file) if self.written.len() < MAX_WRITTEN => {
                    self.written.push(file.clone());
                }
                Act::DropTest(place) => self.note_drop(place),
                Act::AddTest(file) => drop(self.dropped.take_if(|(_, place)| place == file)),
                _ => {}
            }
        }
        if ran.is_empty() && absent.is_empty() {
            return;
        }
        let goes_on = ends_absent || matches!(call.acts.last(), Some(Act::Try | Act::Submit));
        let exit = (last_shown == Shown::ExitCode || failed && !goes_on).then_some(failed);
        let missing = missing.as_ref().filter(|_| !absent.is_empty());
        let own = missing.map_or(&**printed, |missing| &missing.rest);
        ran.retain(|kind| has_failed(*kind, exit, last_shown, own));
        // A program that is missing takes nothing away from the result of one that ran.
        absent.retain(|kind: &CheckKind| !self.standings[*kind as usize].has_run);
        ran.append(&mut absent);
        for kind in &ran {
            self.standings[*kind as usize].failed = Some(Box::new(FailedRun {
                command: call.preview.clone(),
                line: one_line(&telling_line(&printed), LINE_CHARS),
                ending: ending(),
                tests: tests_run(&printed),
                complaints: (!is_limited
                    && (complaints::failing(&printed) > 0 || printed.contains("FAIL")))
                .then(|| {
                    tail(
                        &Complaints::find(&printed).lines.join("\n"),
                        COMPLAINT_CHARS,
                    )
                    .to_owned()
                }),
                among: ran.clone(),
            }));
        }
    }

    /// The last run of all tests, if it failed in tests that `only` does not run again.
    fn left_out_by(&self, only: &Selection) -> Option<Box<FailedRun>> {
        let earlier = self.unrepeated.as_ref().map(|(run, _)| run);
        let run = earlier.or(self.standings[CheckKind::Tests as usize].failed.as_ref())?;
        (!only.repeats(run.complaints.as_ref()?)).then(|| run.clone())
    }

    /// Forgets what stood against `kinds`, and any failure that may have been theirs.
    fn clear(&mut self, kinds: &[CheckKind]) {
        for standing in &mut self.standings {
            let is_theirs = |run: &mut Box<FailedRun>| run.among.iter().any(|k| kinds.contains(k));
            standing.failed.take_if(is_theirs);
        }
        self.unrepeated
            .take_if(|_| kinds.contains(&CheckKind::Tests));
        for kind in kinds {
            let standing = &mut self.standings[*kind as usize];
            (standing.changed, standing.has_run) = (None, true);
        }
    }

    fn set_changed(&mut self, file: Option<&String>) {
        for standing in &mut self.standings {
            standing.changed = file.cloned();
        }
    }

    fn note_drop(&mut self, place: &str) {
        let is_own = |file: &String| file.ends_with(place) || place.ends_with(file);
        if let Some(run) = &self.standings[CheckKind::Tests as usize].failed
            && !self.written.iter().any(is_own)
        {
            self.dropped = Some((run.clone(), place.to_owned()));
        }
    }
}

/// Whether a check of `call` could not start. A lone task does not name the program that it runs.
fn is_absent(missing: &Missing, kinds: &[CheckKind], programs: &[String], call: &Call) -> bool {
    let is_check = |act: &&Act| matches!(act, Act::Check { .. });
    if call.acts.iter().filter(is_check).count() > 1 {
        return missing.is_among(programs);
    }
    // Tests that did run may log the same words.
    complaints::failing(&missing.rest) == 0
        && !complaints::all_pass(&missing.rest)
        && (missing.is_among(programs) || missing.does(kinds))
}

/// `exit` is whether the check ended badly, unless a pipe or a later program hides that.
fn has_failed(kind: CheckKind, exit: Option<bool>, shown: Shown, printed: &str) -> bool {
    let counts_failures = || complaints::failing(printed) > 0;
    let all_pass = || complaints::all_pass(printed) && !FILE_FAILED.is_match(printed.as_bytes());
    match (kind, exit) {
        (_, Some(false)) => false,
        // A coverage limit or a watcher's timeout is no failure of the tests.
        (CheckKind::Tests, Some(true)) => !all_pass(),
        (_, Some(true)) => true,
        (CheckKind::Tests, None) if all_pass() => false,
        (CheckKind::Tests, None) => {
            counts_failures()
                || FILE_FAILED.is_match(printed.as_bytes())
                || GAVE_UP.is_match(printed.as_bytes())
                || shown == Shown::Ending && ends_in_error(printed)
        }
        (_, None) => {
            let complains = || counts_failures() || Complaints::find_plain(printed).is_some();
            let is_excused =
                ONLY_WARNS.is_match(printed.as_bytes()) || complaints::all_pass(printed);
            GAVE_UP.is_match(printed.as_bytes()) || !is_excused && complains()
        }
    }
}

/// Whether the output ends with an error and no word of success, as when a script crashes.
fn ends_in_error(printed: &str) -> bool {
    let ending = tail(printed, ENDING_CHARS);
    Complaints::find_plain(ending).is_some() && !SUCCESS.is_match(ending.as_bytes())
}

/// The count of failures, or else the error, or else the last words.
fn telling_line(printed: &str) -> String {
    let counts = printed.lines().filter(|line| complaints::failing(line) > 0);
    let count = counts.max_by_key(|line| line.contains("fail"));
    let error = || cause::find(printed, &Complaints::find_plain(printed)?.lines);
    let last = || printed.trim_end().lines().next_back().unwrap_or_default();
    let line = count.map(str::to_owned).or_else(error);
    line.unwrap_or_else(|| last().to_owned())
}
