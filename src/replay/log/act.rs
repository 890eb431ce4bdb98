//! What Backstop did at the time, as its messages and errors in a log show it.
//!
//! They carry a mark. Those of earlier releases have none, and are known by the wording that is kept here.

use crate::decision::{Action, DENIAL_MARK, Guard, Mark, Reason};

/// One intervention.
pub struct Act {
    pub guard: Guard,
    pub action: Action,
    /// Without a mark, the log may not say.
    pub reason: Option<Reason>,
    /// The turn and the step of the decision, if a mark gives them.
    pub position: Option<(u32, u32)>,
}

/// Words in the summary of a message without a mark, and what they show. The first row that fits counts.
#[rustfmt::skip]
const OLD_ACTIONS: &[(Guard, Action, &[&str])] = &[
    (Guard::Gate, Action::Halt, &["Still stuck", "仍然卡住"]),
    (Guard::Gate, Action::Trip, &["three questions", "三问", "三个问题"]),
    (Guard::Breaker, Action::Cut, &["and retried", "并重试"]),
    (Guard::Judge, Action::Rework, &["back", "退回重写"]),
    (Guard::Rescue, Action::Steer, &["one more step", "再走一步", "; asked", "已要求"]),
];

/// Likewise for the reason, as the audit file spells it.
#[rustfmt::skip]
const OLD_REASONS: &[(Guard, &str, &[&str])] = &[
    (Guard::Gate, "tool-errors", &["tools kept failing", "反复报错"]),
    (Guard::Gate, "same-failure", &["same failure", "同样的失败"]),
    (Guard::Gate, "rotation", &["same few failures", "几个失败"]),
    (Guard::Gate, "refusals", &["one refusal", "同样拒绝"]),
    (Guard::Gate, "dead-ends", &["guess after guess", "接连猜测"]),
    (Guard::Gate, "repeat", &["one call was repeated", "同一调用"]),
    (Guard::Gate, "cycle", &["took turns", "来回打转"]),
    (Guard::Gate, "rereads", &["reads and searches", "反复读取"]),
    (Guard::Gate, "empty-handed", &["found nothing", "一无所获"]),
    (Guard::Gate, "poll", &["waited for", "等待的状态"]),
    (Guard::Gate, "undo", &["undone", "撤销"]),
    (Guard::Breaker, "cycle", &["the same text", "同一段文字"]),
    (Guard::Breaker, "drift", &["small changes", "细微变化"]),
    (Guard::Breaker, "pool", &["short sentences", "短句"]),
    (Guard::Breaker, "shape", &["one shape", "格式相同"]),
    (Guard::Rescue, "repetition", &["the reasoning", "陷入重复"]),
    (Guard::Rescue, "silence", &["the turn ended", "回合结束时"]),
    (Guard::Rescue, "cap", &["output cap", "输出上限"]),
    (Guard::Rescue, "placeholder", &["placeholder", "占位符"]),
    (Guard::Rescue, "leaked-call", &["as text", "写成了文字"]),
    (Guard::Rescue, "unfinished", &["announced", "宣布"]),
    (Guard::Rescue, "false-claim", &["results deny", "声称"]),
    (Guard::Rescue, "open-todos", &["todos", "待办"]),
    (Guard::Judge, "fail", &["scored", "回复得", "fell short", "未达到"]),
];

/// The codes of errors without a mark.
const OLD_ERRORS: &[(Guard, Action, &str)] = &[
    (Guard::Gate, Action::Halt, "BACKSTOP_STUCK"),
    (Guard::Breaker, Action::Halt, "BACKSTOP_LOOP"),
    (Guard::Rescue, Action::GiveUp, "BACKSTOP_NO_REPLY"),
];

/// How a denial without a mark opens.
const OLD_DENIALS: [&str; 2] = ["Backstop denied this call", "Backstop 拦截了这次调用"];

impl Act {
    /// For a message of ours.
    pub fn of_message(id: &str, summary: &str) -> Option<Self> {
        let says = |words: &[&str]| words.iter().any(|words| summary.contains(words));
        if let Some(act) = Self::marked(id) {
            // The note that tells a parent of its subagent's halt is none.
            return act.action.steps_in().then_some(act);
        }
        let &(guard, action, _) = OLD_ACTIONS.iter().find(|row| says(row.2))?;
        let reason = OLD_REASONS.iter().find(|row| row.0 == guard && says(row.2));
        Some(Self {
            guard,
            action,
            reason: reason.map(|row| Reason::named(guard, row.1)),
            position: None,
        })
    }

    /// For the error that ended a turn, if that is ours.
    pub fn of_error(request_id: &str, code: &str) -> Option<Self> {
        Self::marked(request_id).or_else(|| {
            let &(guard, action, _) = OLD_ERRORS.iter().find(|row| row.2 == code)?;
            Some(Self {
                guard,
                action,
                reason: None,
                position: None,
            })
        })
    }

    fn marked(id: &str) -> Option<Self> {
        Mark::parse(id).map(|mark| Self {
            guard: mark.reason.guard(),
            action: mark.action,
            reason: Some(mark.reason),
            position: Some((mark.turn, mark.step)),
        })
    }

    pub fn ends_turn(&self) -> bool {
        matches!(self.action, Action::Halt | Action::GiveUp)
    }
}

/// Whether a tool's error is a denial of ours. Code Mode wraps one in an error of its own.
pub fn is_denial(error: &str) -> bool {
    error.contains(DENIAL_MARK) || OLD_DENIALS.iter().any(|words| error.contains(words))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decision::word;

    #[test]
    fn the_summaries_of_earlier_releases_are_known() {
        #[rustfmt::skip]
        let cases = [
            ("Backstop: no progress; three questions before the next attempt", "gate trip"),
            ("Backstop: 没有进展，再试之前先回答三个问题", "gate trip"),
            ("Backstop: cut repeating output and retried", "breaker cut"),
            ("Backstop: the turn ended in silence; asked for a reply", "rescue steer silence"),
            ("Backstop: 思考陷入重复且没有回复，已要求继续", "rescue steer repetition"),
            ("Backstop: an action was announced but not taken; asked to go on", "rescue steer unfinished"),
            ("Backstop: the reply scored 40 and was sent back", "judge rework fail"),
            ("Asked the three questions: the same failure kept coming back", "gate trip same-failure"),
            ("要求回答三问：同样的几个失败轮流出现", "gate trip rotation"),
            ("Still stuck: asked the model to tell you what it needs", "gate halt"),
            ("仍然卡住：已要求模型说明它需要什么", "gate halt"),
            ("切断输出并重试：思考在几个短句之间来回打转", "breaker cut pool"),
            ("Sent one more step: its own results deny that a check passes", "rescue steer false-claim"),
            ("让模型再走一步：回复像是已完成，但待办事项还没做完", "rescue steer open-todos"),
            ("Sent the reply back: fell short of the criteria (it scored 40)", "judge rework fail"),
        ];
        for (summary, expected) in cases {
            let act = Act::of_message("4f0c", summary).unwrap();
            let reason = act.reason.as_ref().map(Reason::word).unwrap_or_default();
            let read = format!("{} {} {reason}", word(act.guard), word(act.action));
            assert_eq!(read.trim_end(), expected, "{summary}");
        }
    }

    #[test]
    fn a_mark_outranks_the_wording() {
        let act = Act::of_message("backstop.rescue.steer.cap.2.5.4f0c", "three questions").unwrap();
        assert_eq!((act.guard, act.position), (Guard::Rescue, Some((2, 5))));
    }
}
