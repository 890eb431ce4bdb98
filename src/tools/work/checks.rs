//! How each kind of check last came out, and what has happened to the code since.

use std::cell::LazyCell;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::CheckKind;
use super::act::Act;
use super::missing::Missing;
use super::selection::Selection;
use crate::pattern::byte_pattern;
use crate::text::{one_line, tail};
use crate::tools::call::Call;
use crate::tools::catalogue::Kind;
use crate::tools::command::Shown;
use crate::tools::observation::{FailureSource, Observation, complaints, tally};

/// Holds a runner's summary and the last error before it.
const ENDING_CHARS: usize = 700;
/// Holds the names of a dozen failing tests.
const COMPLAINT_CHARS: usize = 1_500;
const LINE_CHARS: usize = 160;
/// More test files than an agent writes for one request.
const MAX_WRITTEN: usize = 64;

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
    /// The code may have changed since.
    pub is_stale: bool,
    /// All the checks in the command, since the output may not tell which of them failed.
    among: Vec<CheckKind>,
    /// The lines that tell what failed, if all tests ran and some failed.
    complaints: Option<String>,
}

impl FailedRun {
    fn new(seen: &Observation, printed: &str, among: &[CheckKind], runs: &CheckRuns) -> Self {
        // The count of failures says most, and after it the reason.
        let counts = printed.lines().filter(|line| tally::failing(line) > 0);
        let count = counts.max_by_key(|line| line.contains("fail"));
        let reason = seen.failure.as_ref().map(|failure| &*failure.line);
        let tests_fail = count.is_some() || printed.contains("FAIL");
        let lines = || complaints::find(printed).join("\n");
        Self {
            command: seen.call.preview.clone(),
            line: one_line(count.or(reason).unwrap_or(""), LINE_CHARS),
            ending: tail(printed.trim_end(), ENDING_CHARS).to_owned(),
            is_stale: runs.is_stale,
            among: among.to_vec(),
            complaints: (!runs.is_limited && tests_fail)
                .then(|| tail(&lines(), COMPLAINT_CHARS).to_owned()),
        }
    }
}

/// The checks in one command.
#[derive(Default)]
struct CheckRuns {
    ran: Vec<CheckKind>,
    /// Those that could not start.
    absent: Vec<CheckKind>,
    /// The last thing that the command runs is one of those that ran, so a bad exit code is theirs.
    owns_exit: bool,
    /// Whether some tests may have been left out.
    is_limited: bool,
    /// The command went on to change the code.
    is_stale: bool,
}

/// What stands against saying that a check passes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt<'a> {
    Failed(&'a FailedRun),
    /// All tests ran and failed. Since then only others have run.
    Unrepeated(&'a FailedRun),
    /// It has not run since this file changed.
    NotRun(&'a str),
    /// After this run, a test was skipped or deleted in this place.
    Dropped(&'a FailedRun, &'a str),
}

#[derive(Clone, Default)]
struct CheckState {
    failed: Option<Box<FailedRun>>,
    /// The file that changed last, if nothing has been tried since.
    changed: Option<String>,
    /// Whether it has run on the code as it is now.
    has_run: bool,
    /// And whether it was seen to pass, which a subagent's run never is.
    has_passed: bool,
}

#[derive(Clone, Default)]
pub struct Checks {
    states: [CheckState; CheckKind::ALL.len()],
    dropped: Option<(Box<FailedRun>, String)>,
    unrepeated: Option<Box<FailedRun>>,
    /// The agent's own test files, which it may throw away again.
    written: Vec<String>,
    /// How things stood with the changes that are stashed. Runs without them say nothing of that.
    stashed: Option<Box<Self>>,
}

impl Checks {
    /// Gravest first.
    pub fn doubts(&self, kind: CheckKind) -> impl Iterator<Item = Doubt<'_>> {
        let CheckState {
            failed, changed, ..
        } = &self.states[kind as usize];
        let dropped = self.dropped.as_ref().filter(|_| kind == CheckKind::Tests);
        let dropped = dropped.map(|(run, place)| Doubt::Dropped(run, place));
        let failed = failed.as_deref().map(Doubt::Failed);
        let unrepeated = self.unrepeated.as_deref().map(Doubt::Unrepeated);
        let unrepeated = unrepeated.filter(|_| kind == CheckKind::Tests);
        [
            dropped,
            failed,
            unrepeated,
            changed.as_deref().map(Doubt::NotRun),
        ]
        .into_iter()
        .flatten()
    }

    /// Whether it was seen to pass on the code as it is now, and nothing stands against that.
    pub fn has_passed(&self, kind: CheckKind) -> bool {
        self.states[kind as usize].has_passed && self.doubts(kind).next().is_none()
    }

    /// A call goes on in the background. Its checks show nothing yet, but may come out better than the last.
    pub(super) fn note_start(&mut self, acts: &[Act]) {
        if acts.contains(&Act::Delegate) {
            self.clear(&CheckKind::ALL);
        }
        self.outdate_failures(&mut CheckRuns::default());
    }

    /// The agent has read a job that is still running. One that watches files shows its result, and never ends.
    pub(super) fn note_poll(&mut self, acts: &[Act]) {
        for act in acts {
            if let Act::Check { kinds, .. } = act {
                self.clear(kinds);
            }
        }
    }

    /// `output` is the text of its result.
    pub(super) fn record(&mut self, seen: &Observation, output: &str) {
        let (call, failed) = (&seen.call, seen.failure.is_some());
        let printed = LazyCell::new(|| complaints::excerpt(output));
        let missing = LazyCell::new(|| Missing::find(&printed));
        let mut runs = CheckRuns::default();
        for act in &call.acts {
            match act {
                Act::Check {
                    kinds, programs, ..
                } if failed && is_absent(&missing, kinds, programs, call) => {
                    runs.absent.extend(*kinds);
                    runs.owns_exit = false;
                }
                Act::Check { kinds, only, .. } => {
                    self.note_run(kinds, only.as_ref());
                    runs.ran.extend(*kinds);
                    runs.is_limited |= only.is_some();
                    runs.is_stale = false;
                    let last = call.acts.iter().rfind(|act| **act != Act::MayChange);
                    runs.owns_exit = !matches!(last, Some(Act::Try | Act::Submit));
                }
                Act::Delegate => self.clear(&CheckKind::ALL),
                Act::Try | Act::Submit if !failed && tally::is_green(&printed) => {
                    self.pass(&CheckKind::ALL);
                }
                Act::Try if call.kind == Kind::Shell && runs.ran.is_empty() => {
                    self.note_script(seen, &printed, &mut runs);
                }
                Act::Try => self.set_changed(None),
                Act::Submit if !failed && OTHERS_CHECK.is_match(printed.as_bytes()) => {
                    self.pass(&CheckKind::ALL);
                }
                Act::Stash => {
                    self.stashed = None;
                    self.stashed = Some(Box::new(self.clone()));
                }
                Act::Unstash => {
                    if let Some(stashed) = self.stashed.take() {
                        (*self, runs) = (*stashed, CheckRuns::default());
                    }
                }
                Act::Change(file) => {
                    self.note_change(file);
                    self.outdate_failures(&mut runs);
                }
                Act::MayChange => self.outdate_failures(&mut runs),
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
        let own = missing.as_ref().filter(|_| !runs.absent.is_empty());
        let own = own.map_or(&**printed, |missing| &missing.rest);
        runs.ran
            .retain(|kind| has_failed(*kind, seen, runs.owns_exit, own));
        // A check that could not start takes nothing away from the result of one that ran.
        runs.absent
            .retain(|kind| !self.states[*kind as usize].has_run);
        let among = [&*runs.ran, &*runs.absent].concat();
        for kind in &among {
            let run = FailedRun::new(seen, &printed, &among, &runs);
            let state = &mut self.states[*kind as usize];
            (state.failed, state.has_passed) = (Some(Box::new(run)), false);
        }
    }

    /// These checks have run again, or `only` some of the tests have.
    fn note_run(&mut self, kinds: &[CheckKind], only: Option<&Selection>) {
        let unrepeated = only.and_then(|only| self.left_out_by(only));
        self.pass(kinds);
        self.unrepeated = unrepeated.or(self.unrepeated.take());
        // Any check may also have compiled the code, so neither of these is overdue.
        self.states[CheckKind::Build as usize].changed = None;
        self.states[CheckKind::Types as usize].changed = None;
    }

    /// A script of any name has run tests if it prints their summary, or if it did so last time.
    fn note_script(&mut self, seen: &Observation, printed: &str, runs: &mut CheckRuns) {
        self.set_changed(None);
        let last = self.states[CheckKind::Tests as usize].failed.as_ref();
        let is_rerun = last.is_some_and(|run| run.command == seen.call.preview);
        if tally::has_red_summary(printed) {
            runs.ran.push(CheckKind::Tests);
            (runs.is_limited, runs.is_stale) = (true, false);
        } else if is_rerun && seen.failure.is_none() {
            self.pass(&[CheckKind::Tests]);
        }
    }

    fn note_change(&mut self, file: &String) {
        self.set_changed(Some(file));
        for state in &mut self.states {
            (state.has_run, state.has_passed) = (false, false);
        }
        self.stashed = None;
    }

    fn outdate_failures(&mut self, runs: &mut CheckRuns) {
        runs.is_stale = true;
        for run in self.states.iter_mut().flat_map(|state| &mut state.failed) {
            run.is_stale = true;
        }
    }

    /// The last run of all tests, if it failed in tests that `only` does not run again.
    fn left_out_by(&self, only: &Selection) -> Option<Box<FailedRun>> {
        let earlier = self.unrepeated.as_ref();
        let run = earlier.or(self.states[CheckKind::Tests as usize].failed.as_ref())?;
        (!only.repeats(run.complaints.as_ref()?)).then(|| run.clone())
    }

    /// These checks have passed, unless a failure is then recorded for them.
    fn pass(&mut self, kinds: &[CheckKind]) {
        self.clear(kinds);
        for kind in kinds {
            self.states[*kind as usize].has_passed = true;
        }
    }

    /// Forgets what stood against `kinds`, and any failure that may have been theirs.
    fn clear(&mut self, kinds: &[CheckKind]) {
        for state in &mut self.states {
            let is_theirs = |run: &mut Box<FailedRun>| run.among.iter().any(|k| kinds.contains(k));
            state.failed.take_if(is_theirs);
        }
        self.unrepeated
            .take_if(|_| kinds.contains(&CheckKind::Tests));
        for kind in kinds {
            let state = &mut self.states[*kind as usize];
            (state.changed, state.has_run) = (None, true);
        }
    }

    fn set_changed(&mut self, file: Option<&String>) {
        for state in &mut self.states {
            state.changed = file.cloned();
        }
    }

    fn note_drop(&mut self, place: &str) {
        let is_own = |file: &String| file.ends_with(place) || place.ends_with(file);
        if let Some(run) = &self.states[CheckKind::Tests as usize].failed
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
    tally::failing(&missing.rest) == 0
        && !tally::is_green(&missing.rest)
        && (missing.is_unnamed || missing.is_among(programs) || missing.does(kinds))
}

/// Whether the failure of a command is that of its check of this `kind`.
fn has_failed(kind: CheckKind, seen: &Observation, owns_exit: bool, printed: &str) -> bool {
    match (seen.failure_source(), seen.call.command.shown) {
        _ if !owns_exit => tally::is_red(printed),
        (None, _) => false,
        // Tests that pass may log errors, so only the end of their output can tell.
        (Some(FailureSource::Printed), shown) => {
            shown == Shown::Ending || shown == Shown::Excerpt && kind != CheckKind::Tests
        }
        // A coverage limit or a watcher's timeout is no failure of the tests.
        (Some(_), _) => kind != CheckKind::Tests || !tally::is_green(printed),
    }
}
