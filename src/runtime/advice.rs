//! The one way to carry on after a halt, which depends on where the conversation runs.

use serde::Deserialize;

use crate::language::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Interface {
    /// Messages and commands can be typed.
    Chat,
    /// A program sends the prompts.
    Program,
    /// A headless run, of a dsh that can take up a session again.
    ResumableRun,
    SingleRun,
    Subagent,
}

/// `has_goal` is whether a goal stops with the turn.
pub fn advice(place: Interface, has_goal: bool, session: &str, language: Language) -> String {
    let stopped = language.pick(" The goal has stopped too.", "目标也已停止。");
    let stopped = if has_goal { stopped } else { "" };
    let words = match has_goal {
        true => language.pick("resume the goal", "恢复目标"),
        false => language.pick("continue", "继续"),
    };
    let (en, zh) = match place {
        Interface::Chat if has_goal => (
            "To carry on, send /goal resume.".into(),
            "要继续，请发送 /goal resume。".into(),
        ),
        Interface::Chat | Interface::Program => (
            format!("To carry on, send \"{words}\" or new instructions."),
            format!("要继续，请发送“{words}”或新的指示。"),
        ),
        Interface::ResumableRun => (
            format!(
                "To carry on, run dsh again in this folder with: --session-id {session} \"{words}\""
            ),
            format!(
                "要继续，请在此文件夹中再次运行 dsh，并加上：--session-id {session} \"{words}\""
            ),
        ),
        Interface::SingleRun => (
            format!("To carry on, open session {session} in dsh web and send \"{words}\"."),
            format!("要继续，请在 dsh web 中打开会话 {session}，并发送“{words}”。"),
        ),
        Interface::Subagent => (
            "Its parent agent is told why. To carry on, say so in the main conversation.".into(),
            "它的上级智能体会得知原因。要继续，请在主对话中说明。".into(),
        ),
    };
    language.pick(format!("{stopped} {en}"), format!("{stopped}{zh}"))
}
