//! The breaker's reasons. Each wording follows the name of what repeated, such as "the reply".

use super::Reason;

worded! {
    pub enum BreakerReason {
        Cycle = ("kept repeating the same text", "一直重复同一段文字"),
        Drift = ("kept repeating itself with small changes", "一直重复，每次只有细微变化"),
        Pool = ("went round a few short sentences", "在几个短句之间来回打转"),
        Shape = ("went on and on in lines of one shape", "不停地输出格式相同的行"),
        /// Only in replay: a real cut left too little in the log to find the loop again.
        CutLive = ("was cut by Backstop at the time", "当时已被 Backstop 切断"),
    }
}

impl From<BreakerReason> for Reason {
    fn from(reason: BreakerReason) -> Self {
        Self::Breaker(reason)
    }
}
