//! The gate's reasons: first the ways of being stuck, then those for what follows a trip.

use super::Reason;

worded! {
    pub enum GateReason {
        ToolErrors = ("tools kept failing on one problem", "工具在同一问题上反复报错"),
        SameFailure = ("the same failure kept coming back", "同样的失败反复出现"),
        Rotation = ("the same few failures came round in turn", "同样的几个失败轮流出现"),
        Refusals = ("one refusal came on file after file", "换了文件仍被同样拒绝"),
        DeadEnds = ("guess after guess failed", "接连猜测，全都失败"),
        Repeat = ("one call was repeated with one result", "同一调用反复得到同一结果"),
        Cycle = ("a few calls took turns with nothing new", "几个调用来回打转，毫无新结果"),
        Rereads = ("reads and searches showed no new line", "反复读取和搜索，没有看到新内容"),
        EmptyHanded = ("call after call found nothing", "换着说法查找，始终一无所获"),
        Poll = ("what it waited for never changed", "等待的状态一直没有变化"),
        Undo = ("changes were undone again and again", "改动被一再撤销"),

        Unanswered = ("the questions were not answered yet", "三问尚未回答"),
        SameAnswers = ("the answers were the same as last time", "回答与上一次相同"),
        LastWord = ("the turn was being ended", "回合即将结束"),
        Unchanged = ("it was the very call that got stuck", "仍是卡住的那次调用"),
        Answered = ("the model answered", "模型已作答"),
        User = ("at your request", "由你手动解除"),
        IdleRounds = ("automatic rounds did nothing new and said the same", "自动轮次毫无新进展，回复也一再重复"),
        NoWayForward = ("the model found no way forward", "模型始终找不到出路"),
        Review = ("a review found no progress", "复查认为没有进展"),
        StepLimit = ("the limit on steps was reached", "达到了步数上限"),
        TokenLimit = ("the limit on tokens was reached", "达到了词元上限"),
        TimeLimit = ("the limit on time was reached", "达到了时间上限"),
        SubagentHalted = ("a subagent was stopped", "一个子智能体被停止"),
    }
}

impl From<GateReason> for Reason {
    fn from(reason: GateReason) -> Self {
        Self::Gate(reason)
    }
}
