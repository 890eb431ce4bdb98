//! `/backstop`: the user's view of one conversation, and their switches for it.

use super::Supervisor;
use crate::decision::{Guard, Mode};
use crate::guards::gate::wording::labels;
use crate::language::Language;
use crate::settings::Settings;
use crate::text::one_line;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command<'a> {
    Status,
    Off,
    On,
    Unlock,
    Help,
    Unknown(&'a str),
}

impl<'a> Command<'a> {
    /// Reads what the user typed after `/backstop`.
    pub fn parse(input: &'a str) -> Self {
        match input.trim().to_lowercase().as_str() {
            "" | "status" => Self::Status,
            "off" => Self::Off,
            "on" => Self::On,
            "unlock" => Self::Unlock,
            "help" => Self::Help,
            _ => Self::Unknown(input),
        }
    }
}

impl Supervisor {
    /// A pause is stored outside the supervisor, since it outlasts it and reaches subagents.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.state.paused = is_paused;
    }

    /// The language of what only the user reads.
    pub fn language(&mut self, settings: &Settings) -> Language {
        self.split(settings).1.user_language()
    }

    /// Returns what to print.
    pub fn command(&mut self, settings: &Settings, command: Command) -> Result<String, String> {
        let (guards, context) = &mut self.split(settings);
        let language = context.user_language();
        let say = |en: &str, zh: &str| Ok(language.pick(en, zh).to_owned());
        match command {
            Command::Status => Ok(self.status(settings, language)),
            Command::Off => {
                guards.gate.pause(context);
                context.state.paused = true;
                say(
                    "Backstop is paused in this conversation and its subagents, until /backstop on.",
                    "已在本对话及其子智能体中暂停 Backstop，直到输入 /backstop on。",
                )
            }
            Command::On => {
                context.state.paused = false;
                Ok(self.status(settings, language))
            }
            Command::Unlock if guards.gate.unlock(context) => say(
                "The gate is lifted, and leaves this problem alone for the rest of the request.",
                "闸门已解除；本次请求中不再为这个问题拦截。",
            ),
            Command::Unlock => say(
                "The gate is not holding anything.",
                "闸门当前没有拦截任何调用。",
            ),
            Command::Help => Ok(help(language).into()),
            Command::Unknown(other) => {
                let lead = language.pick("Unknown subcommand: ", "未知的子命令：");
                Err(format!("{lead}{}\n{}", one_line(other, 40), help(language)))
            }
        }
    }

    fn status(&self, settings: &Settings, language: Language) -> String {
        let headline = match (settings.enabled, self.state.paused) {
            (false, _) => language.pick(
                "Backstop is turned off in its settings.",
                "Backstop 已在设置中关闭。",
            ),
            (true, true) => language.pick(
                "Backstop is paused in this conversation; /backstop on resumes it.",
                "Backstop 在本对话中已暂停；输入 /backstop on 恢复。",
            ),
            (true, false) => language.pick(
                "Backstop is watching this conversation.",
                "Backstop 正在守护本对话。",
            ),
        };
        let budget = |used: u32, max: u32| {
            language.pick(
                format!("{used} of {max} used in this request"),
                format!("本次请求已用 {used}/{max} 次"),
            )
        };
        let guards = &self.guards;
        let line = |&guard: &Guard| {
            let state = match guard {
                Guard::Gate => self.gate_status(language),
                Guard::Breaker => budget(guards.breaker.cuts(), settings.breaker.max_cuts),
                Guard::Rescue => budget(guards.rescue.used(), settings.rescue.max_continuations),
                Guard::Judge => budget(guards.judge.reworks(), settings.judge.max_reworks),
            };
            let mode = settings.mode(guard);
            let (name, width) = (guard.describe(language), language.pick(7, 2));
            let line = format!("{name:width$}  {}", mode.describe(language));
            match mode {
                Mode::On => format!("{line}{}{state}", language.pick("; ", "；")),
                _ => line,
            }
        };
        let lines: Vec<_> = Guard::ALL.iter().map(line).collect();
        format!("{headline}\n{}", lines.join("\n"))
    }

    fn gate_status(&self, language: Language) -> String {
        match labels(&self.guards.gate.missing(), language).as_str() {
            "" if self.guards.gate.is_shut() => language
                .pick("holding the call that got stuck", "正在拦截卡住的那次调用")
                .into(),
            "" => language.pick("open", "未触发").into(),
            labels => format!("{}{labels}", language.pick("waiting for ", "等待回答：")),
        }
    }
}

fn help(language: Language) -> &'static str {
    language.pick(
        "/backstop         show this conversation's state\n\
         /backstop off     pause every guard here\n\
         /backstop on      resume them\n\
         /backstop unlock  lift a pending gate\n\
         /backstop help    show this list",
        "/backstop         查看本对话的状态\n\
         /backstop off     在本对话中暂停所有防护\n\
         /backstop on      恢复防护\n\
         /backstop unlock  解除正在拦截的闸门\n\
         /backstop help    显示本列表",
    )
}
