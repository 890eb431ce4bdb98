//! `/backstop`: the user's view of one conversation, and their switches for it.

use super::Supervisor;
use crate::audit::record::Guard;
use crate::gate::wording::labels;
use crate::guard::{Mode, Scene};
use crate::language::Language;
use crate::settings::Settings;
use crate::text::one_line;

impl Supervisor {
    /// Runs what the user typed after `/backstop`, and returns what to print.
    pub fn command(&mut self, settings: &Settings, input: &str) -> Result<String, String> {
        let scene = &mut Scene {
            settings,
            now: &mut self.now,
        };
        let language = scene.language();
        let say = |en: &str, zh: &str| Ok(language.pick(en, zh).to_owned());
        match input.trim().to_lowercase().as_str() {
            "" | "status" => Ok(self.status(settings, language)),
            "off" => {
                self.gate.unlock(scene);
                scene.now.paused = true;
                say(
                    "Backstop is paused in this conversation, until /backstop on or a restart of dsh.",
                    "已在本对话中暂停 Backstop，直到输入 /backstop on 或重启 dsh。",
                )
            }
            "on" => {
                scene.now.paused = false;
                Ok(self.status(settings, language))
            }
            "unlock" if self.gate.unlock(scene) => say(
                "The gate is lifted; tools may run again.",
                "闸门已解除，工具可以继续使用。",
            ),
            "unlock" => say(
                "The gate is not holding anything.",
                "闸门当前没有拦截任何调用。",
            ),
            "help" => Ok(help(language).into()),
            other => {
                let lead = language.pick("Unknown subcommand: ", "未知的子命令：");
                Err(format!("{lead}{}\n{}", one_line(other, 40), help(language)))
            }
        }
    }

    fn status(&self, settings: &Settings, language: Language) -> String {
        let headline = match (settings.enabled, self.now.paused) {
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
        let rows = [
            (
                Guard::Gate,
                language.pick("gate   ", "闸门"),
                self.gate_status(language),
            ),
            (
                Guard::Breaker,
                language.pick("breaker", "熔断"),
                budget(self.breaker.cuts(), settings.breaker.max_cuts),
            ),
            (
                Guard::Rescue,
                language.pick("rescue ", "补救"),
                budget(self.rescue.used(), settings.rescue.max_continuations),
            ),
            (
                Guard::Judge,
                language.pick("judge  ", "评审"),
                budget(self.judge.reworks(), settings.judge.max_reworks),
            ),
        ];
        let lines = rows.map(|(guard, name, state)| match settings.mode(guard) {
            Mode::Off => format!("{name}  {}", language.pick("off", "关闭")),
            Mode::DryRun => format!("{name}  {}", language.pick("dry run", "试运行")),
            Mode::On => format!("{name}  {}{state}", language.pick("on; ", "开启；")),
        });
        format!("{headline}\n{}", lines.join("\n"))
    }

    fn gate_status(&self, language: Language) -> String {
        match labels(&self.gate.missing(), language).as_str() {
            "" if self.gate.is_shut() => language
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
