//! Whether dsh calls the hooks that the guards rely on.
//!
//! A listener for a hook that dsh has renamed is never called, and nothing fails. But the session's
//! log shows what happened: a tool ran, so `tools/pre-execute` was due. A hook is missing when it
//! was due and has not fired once, in any conversation. A single miss is no sign, since another
//! plugin may answer a hook ahead of us.

use std::collections::BTreeSet;

use crate::decision::Guard::{self, Breaker, Gate, Judge, Rescue};
use crate::decision::Mode;
use crate::language::Language;
use crate::settings::Settings;

pub struct Hook {
    pub name: &'static str,
    /// The event of the log that cannot happen without it.
    event: &'static str,
    /// How that event must have turned out. If there are none, any outcome will do.
    outcomes: &'static [&'static str],
    guards: &'static [Guard],
}

impl Hook {
    pub const ALL: &[Self] = &[
        Self {
            name: "agent/pre-step",
            event: "assistant/message",
            outcomes: &[],
            guards: Guard::ALL,
        },
        Self {
            name: "llm/stream",
            event: "assistant/message",
            outcomes: &[],
            guards: Guard::ALL,
        },
        // A call that failed may have been refused before it reached either of these two.
        Self {
            name: "tools/pre-execute",
            event: "tool/result",
            outcomes: &["ok"],
            guards: &[Gate],
        },
        Self {
            name: "tools/result",
            event: "tool/result",
            outcomes: &["ok"],
            guards: &[Gate, Rescue],
        },
        Self {
            name: "agent/turn-stopping",
            event: "turn/end",
            outcomes: &["completed", "max-tokens"],
            guards: &[Rescue, Judge],
        },
        // The breaker fails a request, and asks for the retry in this hook.
        Self {
            name: "agent/request-error",
            event: "turn/end",
            outcomes: &["BACKSTOP_LOOP"],
            guards: &[Breaker],
        },
    ];

    fn is_due_at(&self, event: &str, outcome: &str) -> bool {
        self.event == event && (self.outcomes.is_empty() || self.outcomes.contains(&outcome))
    }
}

#[derive(Default)]
pub struct Hooks {
    dsh_version: Option<String>,
    fired: BTreeSet<String>,
    due: BTreeSet<&'static str>,
    /// The missing hooks that stderr has been told of.
    told: BTreeSet<&'static str>,
    /// A whole turn ran, and the log showed no step. Then no hook is ever due.
    is_log_missed: bool,
}

impl Hooks {
    pub fn new(dsh_version: Option<String>) -> Self {
        Self {
            dsh_version,
            ..Self::default()
        }
    }

    pub fn note_fired(&mut self, name: String) {
        self.fired.insert(name);
    }

    /// Gives a warning the first time.
    pub fn note_missed_log(&mut self, language: Language) -> Option<String> {
        let is_news = !std::mem::replace(&mut self.is_log_missed, true);
        self.log_fault(language).filter(|_| is_news)
    }

    /// Takes in an event of the log, and gives a warning for each hook that is newly missed.
    pub fn note_logged(
        &mut self,
        event: &str,
        outcome: &str,
        settings: &Settings,
        language: Language,
    ) -> Vec<String> {
        self.is_log_missed = false;
        let mut warnings = Vec::new();
        for hook in Hook::ALL
            .iter()
            .filter(|hook| hook.is_due_at(event, outcome))
        {
            self.due.insert(hook.name);
            if let Some(warning) = self.fault(hook, settings, language)
                && self.told.insert(hook.name)
            {
                warnings.push(warning);
            }
        }
        warnings
    }

    /// One for each hook that a guard in use is missing now, and one if the log is.
    pub fn faults(&self, settings: &Settings, language: Language) -> Vec<String> {
        Hook::ALL
            .iter()
            .filter_map(|hook| self.fault(hook, settings, language))
            .chain(self.log_fault(language))
            .collect()
    }

    fn log_fault(&self, language: Language) -> Option<String> {
        let version = self.version(language);
        self.is_log_missed.then(|| language.pick(
            format!(
                "cannot check that the guards work. A whole turn ran, but dsh {version} reported no step of it \
                 through session/event. Update Backstop, or go back to an earlier dsh."
            ),
            format!(
                "无法确认各项防护是否生效。已运行完一个回合，但 dsh {version} 没有通过 session/event 报告其中的任何一步。\
                 请更新 Backstop，或退回较早的 dsh。"
            ),
        ))
    }

    fn version(&self, language: Language) -> &str {
        self.dsh_version
            .as_deref()
            .unwrap_or(language.pick("(version unknown)", "（版本未知）"))
    }

    fn fault(&self, hook: &Hook, settings: &Settings, language: Language) -> Option<String> {
        if !self.due.contains(hook.name) || self.fired.contains(hook.name) {
            return None;
        }
        let in_use = hook
            .guards
            .iter()
            .filter(|&&guard| settings.mode(guard) != Mode::Off);
        let guards: Vec<_> = in_use.map(|guard| guard.describe(language)).collect();
        if guards.is_empty() {
            return None;
        }
        let (name, guards) = (hook.name, guards.join(language.pick(", ", "、")));
        let version = self.version(language);
        Some(language.pick(
            format!(
                "switched on, but not working: {guards}. dsh {version} has never called the hook {name}, \
                 although a turn needed it. This version of dsh may have changed the hook, or another plugin \
                 may hold it back. Update Backstop, or go back to an earlier dsh."
            ),
            format!(
                "已开启但未生效：{guards}。有回合需要用到钩子 {name}，但 dsh {version} 从未调用它。\
                 可能是此版本的 dsh 改动了该钩子，也可能是被其他插件拦下了。请更新 Backstop，或退回较早的 dsh。"
            ),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn logged(hooks: &mut Hooks, event: &str, outcome: &str, settings: &Settings) -> Vec<String> {
        hooks.note_logged(event, outcome, settings, Language::En)
    }

    #[test]
    fn a_missing_hook_is_told_once_and_shown_until_it_fires() {
        let (mut hooks, settings) = (Hooks::new(Some("0.4.0".into())), Settings::default());
        hooks.note_fired("tools/result".into());
        assert!(hooks.faults(&settings, Language::En).is_empty());

        let warnings = logged(&mut hooks, "tool/result", "ok", &settings);
        assert_eq!(warnings.len(), 1);
        assert!(
            warnings[0].contains(
                "not working: gate. dsh 0.4.0 has never called the hook tools/pre-execute"
            )
        );
        assert!(logged(&mut hooks, "tool/result", "ok", &settings).is_empty());
        assert_eq!(hooks.faults(&settings, Language::En), warnings);

        hooks.note_fired("tools/pre-execute".into());
        assert!(hooks.faults(&settings, Language::En).is_empty());
    }

    #[test]
    fn a_missed_log_is_told_once_and_shown_until_it_is_heard() {
        let (mut hooks, settings) = (Hooks::default(), Settings::default());
        let warning = hooks.note_missed_log(Language::En).unwrap();
        assert_eq!(hooks.note_missed_log(Language::En), None);
        assert_eq!(hooks.faults(&settings, Language::En), [warning]);

        logged(&mut hooks, "turn/end", "aborted", &settings);
        assert!(hooks.faults(&settings, Language::En).is_empty());
    }

    #[test]
    fn a_guard_that_is_off_is_named_only_once_it_is_switched_on() {
        let (mut hooks, mut settings) = (Hooks::default(), Settings::default());
        settings.set_mode(Rescue, Mode::Off);
        settings.set_mode(Judge, Mode::Off);
        assert!(logged(&mut hooks, "turn/end", "completed", &settings).is_empty());

        settings.set_mode(Rescue, Mode::On);
        assert!(hooks.faults(&settings, Language::Zh)[0].starts_with("已开启但未生效：补救。"));
        assert_eq!(
            logged(&mut hooks, "turn/end", "completed", &settings).len(),
            1
        );
    }
}
