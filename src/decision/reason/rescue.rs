//! The rescue's reasons: why the ending of a turn will not do.

use super::Reason;

worded! {
    pub enum RescueReason {
        Silence = ("the turn ended with nothing said", "回合结束时没有任何回复"),
        Cap = ("the output cap came before any reply or whole call", "还没给出回复或完整的调用就达到了输出上限"),
        Repetition = ("the reasoning looped, and nothing was said", "思考陷入重复，最后什么也没说"),
        Placeholder = ("a placeholder or an echo stood in for the reply", "回复只是占位符或照抄的消息"),
        LeakedCall = ("a tool call came out as text", "工具调用被写成了文字"),
        Unfinished = ("the model announced an action and stopped", "宣布要做某事却停下了"),
        FalseClaim = ("the model said that a check passes, which its own results deny", "声称检查通过，但它自己的运行结果并非如此"),
        NoCall = ("the model reported work, and had made no tool call", "声称做了工作，却没有调用任何工具"),
        OpenTodos = ("the reply reads as finished, with todos still open", "回复像是已完成，但待办事项还没做完"),
    }
}

impl From<RescueReason> for Reason {
    fn from(reason: RescueReason) -> Self {
        Self::Rescue(reason)
    }
}
