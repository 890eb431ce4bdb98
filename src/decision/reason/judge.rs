//! The judge's reasons, which are its verdicts.

use super::Reason;

worded! {
    pub enum JudgeReason {
        Pass = ("the reply met the criteria", "达到标准"),
        Fail = ("the reply fell short of the criteria", "未达到标准"),
        Unknown = ("the judge gave no score", "评审没有给出分数"),
        /// And no score that did arrive fails the reply.
        Unavailable = ("the judge failed or timed out, or was cut short", "评审出错或超时，或被中断"),
    }
}

impl From<JudgeReason> for Reason {
    fn from(reason: JudgeReason) -> Self {
        Self::Judge(reason)
    }
}
