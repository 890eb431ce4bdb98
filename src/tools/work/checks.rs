//! How each kind of check last came out, and what has happened to the code since.

use std::cell::LazyCell;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::CheckKind;
use super::act::{Act, Shown};
use super::missing::Missing;
use super::selection::Selection;
use super::tally::{failures_summed_up, tests_run};
use crate::pattern::byte_pattern;
use crate::text::{one_line, tail};
use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::observation::cause;
use crate::tools::observation::complaints::{self, Complaints};

/// Holds a runner's summary and the last error before it.
const ENDING_CHARS: usize = 700;
/// Holds the names of a dozen failing tests.
const COMPLAINT_CHARS: usize = 1_500;
const LINE_CHARS: usize = 160;
/// More test files than an agent writes for one request.
const MAX_WRITTEN: usize = 64;

/// A runner's own word that it failed. A passing suite may log any other error.
static GAVE_UP: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(concat!(
        r"^\s*(?:--- )?FAIL(?:ED)?\b|^not ok |^npm (?:ERR!|error)|ELIFECYCLE|exited with code [1-9]",
        r"|could not compile|BUILD FAIL|^make.*\*\*\* |error TS\d|^(?:exit|EXIT)[ a-z]*[=:] ?[1-9]",
        r"|^\S+\.go:\d+:\d+: |\bno tests ran\b",
    ))
});
/// A test file that does not load fails, though every test that ran has passed.
static FILE_FAILED: LazyLock<Regex> = LazyLock::new(|| byte_pattern(r"Test Files +\d+ failed"));
/// A linter's count of problems that are all warnings.
static ONLY_WARNS: LazyLock<Regex> = LazyLock::new(|| byte_pattern(r"\b0 errors\b"));
static SUCCESS: LazyLock<Regex> =
    LazyLock::new(|| byte_pattern(r"(?i)\b(?:pass|ok\b|succe|done\b|0 fail)|✓|✔|通过|成功"));
/// What hooks and CI print when they run checks.
static OTHERS_CHECK: LazyLock<Regex> = LazyLock::new(|| {
    byte_pattern(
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

impl FailedRun {
    fn new(call: &Call, printed: &str, among: &[CheckKind], is_limited: bool) -> Self {
        let tests_fail = complaints::failing(printed) > 0 || printed.contains("FAIL");
        let lines = || Complaints::find(printed).lines.join("\n");
        Self {
            command: call.preview.clone(),
            line: one_line(&telling_line(printed), LINE_CHARS),
            ending: ending(printed),
            tests: tests_run(printed),
            among: among.to_vec(),
            complaints: (!is_limited && tests_fail)
                .then(|| tail(&lines(), COMPLAINT_CHARS).to_owned()),
        }
    }
}

/// The checks in one command.
#[derive(Default)]
struct Runs {
    ran: Vec<CheckKind>,
    /// Those that could not start.
    absent: Vec<CheckKind>,
    /// How much shows of the last one, if it ran under a known name.
    last: Option<Shown>,
    /// Whether some tests may have been left out.
    is_limited: bool,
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

#[derive(Clone, Default)]
struct Standing {
    failed: Option<Box<FailedRun>>,
    /// The file that changed last, if nothing has been tried since.
    changed: Option<String>,
    /// Whether it has run on the code as it is now.
    has_run: bool,
}

#[derive(Clone, Default)]
pub struct Checks {
    standings: [Standing; CheckKind::ALL.len()],
    dropped: Option<(Box<FailedRun>, String)>,
    unrepeated: Option<(Box<FailedRun>, String)>,
    /// The agent's own test files, which it may throw away again.
    written: Vec<String>,
    /// How things stood with the changes that are stashed. Runs without them say nothing of that.
    stashed: Option<Box<Self>>,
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
        let printed = LazyCell::new(|| complaints::excerpt(output));
        let missing = LazyCell::new(|| Missing::find(&printed));
        let mut runs = Runs::default();
        for act in &call.acts {
            match act {
                Act::Check {
                    kinds,
                    shown,
                    programs,
                    ..
                } if (failed || *shown != Shown::ExitCode)
                    && is_absent(&missing, kinds, programs, call) =>
                {
                    runs.absent.extend(*kinds);
                    runs.last = None;
                }
                Act::Check {
                    kinds, shown, only, ..
                } => {
                    self.note_run(kinds, only.as_ref(), &printed);
                    runs.ran.extend(*kinds);
                    runs.is_limited |= only.is_some();
                    runs.last = Some(*shown);
                }
                Act::Delegate => self.clear(&CheckKind::ALL),
                Act::Try | Act::Submit if !failed && complaints::all_pass(&printed) => {
                    self.clear(&CheckKind::ALL);
                }
                Act::Try if call.kind == Kind::Shell && runs.ran.is_empty() => {
                    self.note_script(call, failed, &printed, &mut runs);
                }
                Act::Try => self.set_changed(None),
                Act::Submit if !failed && OTHERS_CHECK.is_match(printed.as_bytes()) => {
                    self.clear(&CheckKind::ALL);
                }
                Act::Submit => self.was_submitted = true,
                Act::Stash => {
                    self.stashed = None;
                    self.stashed = Some(Box::new(self.clone()));
                }
                Act::Unstash => {
                    if let Some(stashed) = self.stashed.take() {
                        (*self, runs) = (*stashed, Runs::default());
                    }
                }
                Act::Change(file) => self.note_change(file),
                Act::WriteTests(file) if self.written.len() < MAX_WRITTEN => {
                    self.written.push(file.clone());
                }
                Act::DropTest(place) => self.note_drop(place),
                Act::AddTest(file) => drop(self.dropped.take_if(|(_, place)| place == file)),
                _ => {}
            }
        }
        if runs.ran.is_empty() && runs.absent.is_empty() {
            return;
        }
        let goes_on = matches!(call.acts.last(), Some(Act::Try | Act::Submit));
        let owns_exit = |shown| shown == Shown::ExitCode || failed && !goes_on;
        let exit = runs.last.is_some_and(owns_exit).then_some(failed);
        let shown = runs.last.unwrap_or(Shown::Excerpt);
        let own = missing.as_ref().filter(|_| !runs.absent.is_empty());
        let own = own.map_or(&**printed, |missing| &missing.rest);
        runs.ran.retain(|kind| has_failed(*kind, exit, shown, own));
        // A check that could not start takes nothing away from the result of one that ran.
        runs.absent
            .retain(|kind| !self.standings[*kind as usize].has_run);
        let among = [runs.ran, runs.absent].concat();
        for kind in &among {
            let run = FailedRun::new(call, &printed, &among, runs.is_limited);
            self.standings[*kind as usize].failed = Some(Box::new(run));
        }
    }

    /// These checks have run again, or `only` some of the tests have.
    fn note_run(&mut self, kinds: &[CheckKind], only: Option<&Selection>, printed: &str) {
        let unrepeated = only.and_then(|only| self.left_out_by(only));
        self.clear(kinds);
        if let Some(run) = unrepeated {
            self.unrepeated = Some((run, ending(printed)));
        }
        // Any check may also have compiled the code, so neither of these is overdue.
        self.standings[CheckKind::Build as usize].changed = None;
        self.standings[CheckKind::Types as usize].changed = None;
    }

    /// A script of any name has run tests if it prints their summary, or if it did so last time.
    fn note_script(&mut self, call: &Call, failed: bool, printed: &str, runs: &mut Runs) {
        self.set_changed(None);
        let last = self.standings[CheckKind::Tests as usize].failed.as_ref();
        let is_rerun = last.is_some_and(|run| run.command == call.preview);
        match failures_summed_up(printed) {
            Some(1..) => {
                runs.ran.push(CheckKind::Tests);
                runs.is_limited = true;
            }
            summary if !failed && (is_rerun || summary.is_some()) => {
                self.clear(&[CheckKind::Tests])
            }
            _ => {}
        }
    }

    fn note_change(&mut self, file: &String) {
        self.set_changed(Some(file));
        self.standings.iter_mut().for_each(|s| s.has_run = false);
        (self.was_submitted, self.stashed) = (false, None);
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
fn is_absent(
    missing: &Option<Missing>,
    kinds: &[CheckKind],
    programs: &[String],
    call: &Call,
) -> bool {
    let Some(missing) = missing else { return false };
    let is_check = |act: &&Act| matches!(act, Act::Check { .. });
    if call.acts.iter().filter(is_check).count() > 1 {
        return missing.is_among(programs);
    }
    // Tests that did run may log the same words.
    complaints::failing(&missing.rest) == 0
        && !complaints::all_pass(&missing.rest)
        && (missing.is_unnamed || missing.is_among(programs) || missing.does(kinds))
}

/// `exit` is whether the check ended badly, unless a pipe or a later program hides that.
fn has_failed(kind: CheckKind, exit: Option<bool>, shown: Shown, printed: &str) -> bool {
    let counts_failures = || complaints::failing(printed) > 0;
    let all_pass = || complaints::all_pass(printed) && !FILE_FAILED.is_match(printed.as_bytes());
    match (kind, exit) {
        // Pester, for one, exits with 0 whatever fails.
        (_, Some(false)) => kind == CheckKind::Tests && failures_summed_up(printed) > Some(0),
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

fn ending(printed: &str) -> String {
    tail(printed.trim_end(), ENDING_CHARS).to_owned()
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
