//! The settings in force: the static config, and over it whatever is valid of `settings.json`.

use std::io;
use std::path::{Path, PathBuf};

use super::Settings;
use super::changes::Flat;
use super::issue::Issue;
use super::last_good::LastGood;
use super::reading::Reading;
use super::{schema, syntax};
use crate::files::{self, Cause};
use crate::language::Language;

const JUDGE: &str = "judge.enabled";
const SECOND_OPINION: &str = "secondOpinion";
/// With these off, Backstop makes no side call.
const SIDE_CALLS: [&str; 2] = [JUDGE, SECOND_OPINION];
/// The settings by which a user avoids paying for side calls, each with the switches that are held
/// off while it is written wrongly.
const OPT_OUTS: [(&str, &[&str]); 7] = [
    ("enabled", &SIDE_CALLS),
    (JUDGE, &[JUDGE]),
    (
        "rescue.enabled",
        &["rescue.unfinished", "rescue.claims", "rescue.todos"],
    ),
    (SECOND_OPINION, &[SECOND_OPINION]),
    ("rescue.unfinished", &["rescue.unfinished"]),
    ("rescue.claims", &["rescue.claims"]),
    ("rescue.todos", &["rescue.todos"]),
];

/// What `settings.json` held when it was last looked at.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Contents {
    Absent,
    Text(String),
    Unreadable(Cause),
}

/// Where the settings over the static config come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    File,
    /// The file cannot be parsed.
    LastGood,
    /// The file cannot be parsed, and never could.
    Nowhere,
}

#[derive(Clone)]
pub struct Store {
    base: Settings,
    path: Option<PathBuf>,
    last_good: Option<LastGood>,
    /// `None` before the first look.
    contents: Option<Contents>,
    source: Source,
    /// Its values include the last good ones that stand in for wrong ones.
    reading: Reading,
    /// The keys of those.
    kept: Vec<String>,
    /// The switches that are off until the file is mended.
    held: Flat,
    current: Settings,
}

impl Store {
    pub fn new(base: Settings, home: &Path) -> Self {
        let path = files::resolve(&base.settings_file, home);
        Self {
            last_good: path.as_deref().map(LastGood::beside),
            path,
            contents: None,
            source: Source::File,
            reading: Reading::default(),
            kept: Vec::new(),
            held: Flat::new(),
            current: base.clone(),
            base,
        }
    }

    pub fn current(&self) -> &Settings {
        &self.current
    }

    /// The settings that the user has chosen: those in force, but with no switch held off.
    pub fn chosen(&self) -> Settings {
        self.base.overridden(self.overrides())
    }

    /// The static config, with the default for each key that it leaves out.
    pub fn base(&self) -> &Settings {
        &self.base
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn source(&self) -> Source {
        self.source
    }

    /// What is wrong with the file.
    pub fn issues(&self) -> &[Issue] {
        &self.reading.issues
    }

    fn overrides(&self) -> &Flat {
        &self.reading.values
    }

    /// Whether the file sets any key of `section`, even to its default.
    pub fn sets_a_key_of(&self, section: &str) -> bool {
        self.reading.sets_a_key_of(section)
    }

    pub(super) fn doubts(&self, key: &str) -> bool {
        self.reading.doubted.contains_key(key)
    }

    pub(super) fn held(&self) -> impl Iterator<Item = &String> {
        self.held.keys()
    }

    pub(super) fn contents(&self) -> &Contents {
        self.contents.as_ref().unwrap_or(&Contents::Absent)
    }

    /// As `read`, and keeps what could be parsed as the last good settings.
    pub fn refresh(&mut self) -> bool {
        let has_changed = self.read();
        if has_changed && self.source == Source::File {
            let is_there = *self.contents() != Contents::Absent;
            let in_force = is_there.then(|| self.in_force());
            self.last_good
                .iter_mut()
                .for_each(|last_good| last_good.set(in_force.clone()));
        }
        has_changed
    }

    /// Takes in the file as it is now, and writes nothing. True if it has changed.
    ///
    /// Contents are compared, since two quick saves can share a size and a modification time.
    pub fn read(&mut self) -> bool {
        let looks_whole = |contents: &Contents| matches!(contents, Contents::Text(text) if syntax::parse(text).is_ok());
        let contents = files::when_written(self.contents.as_ref(), || self.on_disk(), looks_whole);
        if self.contents.as_ref() == Some(&contents) {
            return false;
        }
        let reading = match &contents {
            Contents::Absent => Ok(Reading::default()),
            Contents::Text(text) => Reading::of_file(text),
            Contents::Unreadable(cause) => Err(Issue::unreadable(cause.clone())),
        };
        self.contents = Some(contents);
        self.kept.clear();
        let held = match reading {
            Ok(reading) => self.apply(reading.without_paths(&self.base)),
            Err(issue) => self.fall_back(issue),
        };
        self.held = held
            .into_iter()
            .map(|key| (key.into(), false.into()))
            .collect();
        self.current = self.base.overridden(&self.in_force());
        true
    }

    fn on_disk(&self) -> Contents {
        match self.path().map(files::read_text) {
            None => Contents::Absent,
            Some(Ok(text)) => Contents::Text(text),
            Some(Err(error))
                if error.kind() == io::ErrorKind::NotFound && !self.is_out_of_reach() =>
            {
                Contents::Absent
            }
            Some(Err(error)) => Contents::Unreadable(error.into()),
        }
    }

    /// A link into a folder that is missing, as on a drive that is not mounted, is no deleted file.
    fn is_out_of_reach(&self) -> bool {
        let link = self.path().filter(|path| path.is_symlink());
        link.is_some_and(|link| !files::follow_links(link).parent().is_some_and(Path::exists))
    }

    /// Gives the switches to hold off.
    fn apply(&mut self, mut reading: Reading) -> Vec<&'static str> {
        let last_good = (!reading.doubted.is_empty())
            .then(|| self.last_good_values())
            .flatten();
        for (key, value) in last_good.unwrap_or_default() {
            if reading.doubted.contains_key(&key) && !reading.values.contains_key(&key) {
                self.kept.push(key.clone());
                reading.values.insert(key, value);
            }
        }
        let may_opt_out = |key| reading.doubted.get(key).is_some_and(|meant| *meant != true);
        let held = OPT_OUTS.iter().filter(|(key, _)| may_opt_out(*key));
        let held = held.flat_map(|(_, switches)| *switches).copied().collect();
        (self.source, self.reading) = (Source::File, reading);
        held
    }

    /// Gives the switches to hold off.
    fn fall_back(&mut self, issue: Issue) -> Vec<&'static str> {
        let (source, values, held) = match self.last_good_values() {
            Some(values) => (Source::LastGood, values, Vec::new()),
            None => (Source::Nowhere, Flat::new(), SIDE_CALLS.into()),
        };
        self.source = source;
        self.reading = Reading {
            values,
            issues: vec![issue],
            doubted: Flat::new(),
        };
        held
    }

    fn last_good_values(&self) -> Option<Flat> {
        let mut values = self.last_good.as_ref()?.get()?;
        values.retain(|key, _| !schema::is_path(key));
        Some(values)
    }

    pub(super) fn in_force(&self) -> Flat {
        self.overrides()
            .clone()
            .into_iter()
            .chain(self.held.clone())
            .collect()
    }

    /// What is in force while the file has issues, as a phrase.
    pub fn consequence(&self, language: Language) -> String {
        let kept: Vec<_> = self
            .kept
            .iter()
            .filter(|key| !self.held.contains_key(*key))
            .cloned()
            .collect();
        let (kept, held) = (
            kept.join(", "),
            Vec::from_iter(self.held.keys().cloned()).join(", "),
        );
        let mut phrase = String::from(match self.source {
            Source::File => language.pick("applying every valid key", "其余有效的设置项照常生效"),
            Source::LastGood => {
                language.pick("keeping the last good settings", "继续沿用上一次有效的设置")
            }
            Source::Nowhere => {
                return language.pick(
                    "applying none of the file, and making no side call (no judge, no second opinion) until it is mended",
                    "其中的设置均未生效；修好之前不会额外调用模型（不评审，也不征求第二意见）",
                ).into();
            }
        });
        if !kept.is_empty() {
            phrase += &language.pick(
                format!(", keeping the earlier value of {kept}"),
                format!("；{kept} 沿用之前的值"),
            );
        }
        if !held.is_empty() {
            phrase += &language.pick(
                format!(", and holding {held} off until the file is mended, so that a mistyped opt-out costs nothing"),
                format!("；为免写错的开关产生费用，修好之前 {held} 保持关闭"),
            );
        }
        phrase
    }

    /// One line on what is wrong with the file and what is in force, if anything is wrong.
    pub fn warning(&self, language: Language) -> Option<String> {
        let path = self.path().filter(|_| !self.issues().is_empty())?.display();
        let issues: Vec<_> = self
            .issues()
            .iter()
            .map(|issue| issue.describe(language))
            .collect();
        let (consequence, issues) = (self.consequence(language), issues.join("; "));
        Some(language.pick(
            format!("{consequence}, because of {path}: {issues}"),
            format!("{path} 有误，{consequence}：{issues}"),
        ))
    }
}
