//! The rescue's reasons: why the ending of a turn will not do.

use super::Reason;

worded! {
    pub enum RescueReason {
        Silence = ("the turn ended with nothing said", "回合结束时没有任何回复"),
        Cap = ("the output cap came before any reply", "还没回复就达到了输出上限"),
        Repetition = ("the reasoning looped, and nothing was said", "思考陷入重复，最后什么也没说"),
        LeakedCall = ("a tool call came out as text", "工具调用被写成了文字"),
        Unfinished = ("it announced an action and stopped", "宣布要做某事却停下了"),
    }
}

impl From<RescueReason> for Reason {
    fn from(reason: RescueReason) -> Self {
        Self::Rescue(reason)
    }
}
