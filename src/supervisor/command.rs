//! `/backstop`: the user's view of one conversation, and their switches for it.

use super::Supervisor;
use crate::decision::{Guard, Mode};
use crate::guards::gate::wording::labels;
use crate::guards::limits::Use;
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
        let state = &mut self.state;
        if state.exchange.is_paused && !is_paused {
            // An opinion on an ending would be shown these, with what was run and written meanwhile.
            (state.work.checks, state.work.open_todos) = Default::default();
        }
        (state.paused, state.exchange.is_paused) = (is_paused, is_paused);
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
        let line = |&guard: &Guard| {
            let mode = match settings.mode(guard) {
                Mode::On => {
                    let state = self.guard_status(guard, settings, language);
                    language.pick(format!("on. {state}"), format!("已开启。{state}"))
                }
                Mode::DryRun => language
                    .pick(
                        "in a dry run, and only records.",
                        "正在试运行，只记录，不干预。",
                    )
                    .into(),
                Mode::Off => language.pick("off.", "已关闭。").into(),
            };
            let name = guard.describe(language);
            language.pick(format!("\nThe {name} is {mode}"), format!("\n{name}{mode}"))
        };
        // No guard and no limit applies then.
        if !settings.enabled || self.state.paused {
            return headline.into();
        }
        let guards: String = Guard::ALL.iter().map(line).collect();
        let uses = self.state.usage.uses(settings);
        let uses = uses.map(|of_one| describe_use(of_one, language));
        language.pick(
            format!(
                "{headline}{guards}\nUsed since your last message: {}.",
                uses.join(", ")
            ),
            format!(
                "{headline}{guards}\n自你上次发话以来已用：{}。",
                uses.join("，")
            ),
        )
    }

    fn guard_status(&self, guard: Guard, settings: &Settings, language: Language) -> String {
        let guards = &self.guards;
        let (used, max, what) = match guard {
            Guard::Gate => return self.gate_status(language),
            Guard::Breaker => (
                guards.breaker.cuts(),
                settings.breaker.max_cuts,
                language.pick("Cuts in a row", "连续切断"),
            ),
            Guard::Rescue => (
                guards.rescue.used(),
                settings.rescue.max_continuations,
                language.pick("Extra steps in this request", "本次请求已补救"),
            ),
            Guard::Judge => (
                guards.judge.reworks(),
                settings.judge.max_reworks,
                language.pick("Replies sent back in this request", "本次请求已退回重写"),
            ),
        };
        language.pick(
            format!("{what}: {used} of {max}."),
            format!("{what} {used} 次，最多 {max} 次。"),
        )
    }

    fn gate_status(&self, language: Language) -> String {
        match labels(&self.guards.gate.missing(), language).as_str() {
            "" if self.guards.gate.is_shut() => language
                .pick(
                    "It is holding the call that got stuck.",
                    "正在拦截卡住的那次调用。",
                )
                .into(),
            "" => language
                .pick("It is holding no call.", "没有拦截任何调用。")
                .into(),
            labels => language.pick(
                format!("It is waiting for {labels}."),
                format!("正在等待回答：{labels}。"),
            ),
        }
    }
}

fn describe_use(
    Use {
        limit,
        used,
        max,
        estimated,
    }: Use,
    language: Language,
) -> String {
    // Only minutes have a fraction.
    let (used, unit) = ((used * 10.0).floor() / 10.0, limit.describe(language));
    let used = format!("{}{used}", if estimated { "≈" } else { "" });
    match max > 0.0 {
        true => language.pick(
            format!("{used} of {max} {unit}"),
            format!("{used} {unit}（上限 {max}）"),
        ),
        false => language.pick(
            format!("{used} {unit} (no limit)"),
            format!("{used} {unit}（不限）"),
        ),
    }
}

fn help(language: Language) -> &'static str {
    language.pick(
        "/backstop shows this conversation's state.\n\
         /backstop off pauses every guard here, and in the subagents.\n\
         /backstop on resumes them.\n\
         /backstop unlock lifts a pending gate.\n\
         /backstop help shows this list.",
        "/backstop：查看本对话的状态。\n\
         /backstop off：在本对话及其子智能体中暂停所有防护。\n\
         /backstop on：恢复防护。\n\
         /backstop unlock：解除正在拦截的闸门。\n\
         /backstop help：显示本列表。",
    )
}
