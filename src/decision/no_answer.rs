//! Why a side call came to no answer.

use crate::model::Failure;

worded! {
    pub enum NoAnswer {
        Off = ("secondOpinion is off", "secondOpinion 已关闭"),
        UnknownModel = ("this provider or model is unknown", "找不到该提供方或模型"),
        Key = ("the API key is missing or was refused", "API 密钥缺失或被拒绝"),
        Balance = ("the account has no balance or quota left", "账户余额或额度不足"),
        RateLimit = ("the provider is limiting requests", "提供方正在限流"),
        Timeout = ("it did not answer in time", "未能按时回答"),
        Cap = ("it reached the output cap before it answered", "尚未回答就达到了输出上限"),
        Unreadable = ("its reply held no verdict", "其回复中没有结论"),
        #[serde(other)]
        Failed = ("the call failed", "调用失败"),
    }
}

impl NoAnswer {
    pub fn of(failure: &Failure) -> Self {
        // Relays report an empty account or an unknown model under any code.
        let words = failure.message.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
        let is_missing = says(&["not exist", "not found", "unknown", "no such", "不存在"]);
        match failure.code.as_str() {
            _ if says(&["balance", "余额", "欠费"]) => Self::Balance,
            "QUOTA" | "HTTP_402" => Self::Balance,
            "AUTH" | "MISSING_CREDENTIAL" | "INVALID_CREDENTIAL" => Self::Key,
            "NO_ADAPTER" | "UNKNOWN_MODEL" | "HTTP_404" => Self::UnknownModel,
            "RATE_LIMIT" => Self::RateLimit,
            _ if is_missing && says(&["model", "模型"]) => Self::UnknownModel,
            _ => Self::Failed,
        }
    }
}
