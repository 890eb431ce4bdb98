//! The breaker: cuts a stream that has fallen into repetition, and gets the model going again.

use super::{Budget, Context, ErrorCode, Interruption};
use crate::decision::{Action, BreakerReason, Details, Guard, Mode};
use crate::language::Language;
use crate::model::Channel;
use crate::repetition::{Bar, Loop, LoopDetector, LoopKind};

struct Detectors {
    reasoning: LoopDetector,
    text: LoopDetector,
}

#[derive(Default)]
pub struct Breaker {
    /// Cuts in a row. Each raises the bar, since the repetition may be wanted.
    cuts: Budget,
    watching: Option<Box<Detectors>>,
}

impl Breaker {
    pub fn cuts(&self) -> u32 {
        self.cuts.used()
    }

    pub fn note_good_step(&mut self) {
        self.cuts.note_good_step();
    }

    /// Starts on a new stream. False if it need not be shown.
    pub fn begin_attempt(&mut self, context: &Context) -> bool {
        if context.mode(Guard::Breaker) == Mode::Off {
            self.end_attempt();
            return false;
        }
        let bar = Bar::new(&context.settings.breaker, self.cuts());
        self.watching = Some(Box::new(Detectors {
            reasoning: LoopDetector::new(Channel::Reasoning, bar),
            text: LoopDetector::new(Channel::Text, bar),
        }));
        true
    }

    /// The stream has ended or begun a tool call, and is never cut from here on.
    pub fn end_attempt(&mut self) {
        self.watching = None;
    }

    /// Looks at more of the stream. An attempt has at most one loop.
    pub fn find_loop(&mut self, channel: Channel, delta: &[u16]) -> Option<Loop> {
        let detectors = self.watching.as_mut()?;
        let found = match channel {
            Channel::Reasoning => detectors.reasoning.push(delta),
            Channel::Text => detectors.text.push(delta),
        }?;
        self.end_attempt();
        Some(found)
    }

    pub fn is_wary(&self) -> bool {
        self.watching
            .as_ref()
            .is_some_and(|detectors| detectors.reasoning.is_wary() || detectors.text.is_wary())
    }

    pub fn cut(
        &mut self,
        channel: Channel,
        found: &Loop,
        context: &mut Context,
    ) -> Option<Interruption> {
        if context.mode(Guard::Breaker) == Mode::Off {
            return None;
        }
        let retries = self.cuts() < context.settings.breaker.max_cuts;
        let action = if retries { Action::Cut } else { Action::Halt };
        let details = Details {
            channel: Some(channel),
            at: Some(found.at),
            length: Some(found.length),
            ..Details::default()
        };
        let reason = match found.kind {
            LoopKind::Cycle => BreakerReason::Cycle,
            LoopKind::Drift => BreakerReason::Drift,
            LoopKind::Pool => BreakerReason::Pool,
        };
        let language = context.language();
        let decision = context.draft(action, reason, details);
        let nudge = context.instruct(decision, nudge(channel, language).into())?;
        self.cuts.spend();
        let message = if retries {
            language
                .pick(
                    "Backstop cut output that was repeating itself.",
                    "Backstop 切断了陷入重复的输出。",
                )
                .into()
        } else {
            halt(self.cuts(), language)
        };
        Some(Interruption {
            code: ErrorCode::LOOP,
            message,
            retry: retries.then_some(nudge),
        })
    }
}

/// The model never sees the attempt that was cut, so the nudge has to say that there was one.
fn nudge(channel: Channel, language: Language) -> &'static str {
    match channel {
        Channel::Reasoning => language.pick(
            "[Backstop] Your last attempt was discarded because its reasoning went round in circles. Think briefly, without going over the same ground, then call a tool or give your answer.",
            "[Backstop] 你上一次的思考一直在原地打转，已被丢弃。请简短思考，不要重复，然后直接调用工具或给出回答。",
        ),
        Channel::Text => language.pick(
            "[Backstop] Your last attempt was discarded because the reply kept repeating itself. Call a tool or answer again without repeating, unless the user asked for the repetition.",
            "[Backstop] 你上一次的回复不断重复，已被丢弃。请直接调用工具或重新回答，不要重复，除非重复正是用户要求的。",
        ),
    }
}

fn halt(cuts: u32, language: Language) -> String {
    language.pick(
        format!("Backstop ended this turn: the model's output kept repeating itself (attempts cut: {cuts}). Rephrase or try another model; if you want the repetition, send /backstop off first."),
        format!("Backstop 已结束本回合：模型的输出一直在重复（已切断 {cuts} 次）。请换个说法或换个模型；如果你要的就是重复内容，请先发送 /backstop off。"),
    )
}
