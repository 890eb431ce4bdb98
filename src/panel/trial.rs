//! "Try it": a one-turn conversation, put through a supervisor of its own under unsaved settings.
//! The judge is therefore asked exactly as in a real turn. Nothing is recorded.

use std::sync::Arc;

use serde::Deserialize;

use super::{Answer, Later, Refusal, RefusalKind, Request, Worded, settings};
use crate::decision::{Decision, JudgeReason};
use crate::guards::{Completion, Pending};
use crate::language::Language;
use crate::model::ModelOutput;
use crate::model::Route;
use crate::runtime::engine::Engine;
use crate::settings::LanguageChoice;
use crate::settings::changes::Changes;
use crate::settings::store::Store;
use crate::supervisor::inbound::{Inbound, Sender};
use crate::supervisor::{Next, Stopping, Supervisor};

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub(super) struct TrialRequest {
    #[cfg_attr(test, ts(type = "Values"))]
    changes: Changes,
    question: String,
    reply: String,
}

/// `default_route` stands in for the conversation's own model.
pub fn prepare(engine: &mut Engine, json: &str, default_route: Option<Route>) -> Later<Pending> {
    engine.refresh();
    let request = Request::parse(json).and_then(|request| {
        let criteria_file = engine.read_criteria_file(request.language);
        Ok((request.input()?, request.language, criteria_file))
    });
    let store = Arc::clone(&engine.store);
    Later::or_refusal(move || {
        let (request, language, criteria_file) = request?;
        judge(request, &store, criteria_file, default_route, language)
    })
}

fn judge(
    TrialRequest {
        changes,
        question,
        reply,
    }: TrialRequest,
    store: &Store,
    criteria_file: Option<Result<String, String>>,
    default_route: Option<Route>,
    language: Language,
) -> Answer<Pending> {
    let refuse = |en, zh| Refusal::new(RefusalKind::Failed, language.pick(en, zh));
    let mut settings = settings::drafted(store, &changes, language)?;
    // The user asked for this verdict, whatever would skip it in a conversation.
    (
        settings.enabled,
        settings.judge.enabled,
        settings.judge.min_reply_chars,
    ) = (true, true, 0);
    settings.rescue.enabled = false;
    if settings.language == LanguageChoice::Auto && Language::of(&question).is_none() {
        settings.language = language.pick(LanguageChoice::En, LanguageChoice::Zh);
    }
    if settings.judge.model.is_none() && default_route.is_none() {
        return Err(refuse(
            "Choose the judge's model under Guards first.",
            "请先在“防护”中选择评审模型。",
        ));
    }
    let criteria_file = criteria_file
        .filter(|_| settings.judge.uses_criteria_file())
        .transpose();
    let criteria_file = criteria_file.map_err(|fault| Refusal::new(RefusalKind::Failed, fault))?;

    let mut supervisor = Supervisor::default();
    supervisor.begin_step(
        &settings,
        1,
        1,
        &[Inbound {
            sender: Sender::User,
            text: &question,
        }],
    );
    supervisor.begin_attempt(&settings, default_route);
    supervisor.end_attempt(
        &settings,
        ModelOutput {
            text: reply,
            ..ModelOutput::default()
        },
    );
    match supervisor.stop(
        &settings,
        Stopping {
            criteria_file: criteria_file.as_deref(),
            ..Stopping::default()
        },
    ) {
        Some(Next::Ask(pending)) => Ok(*pending),
        _ => Err(refuse(
            "The reply holds nothing to judge.",
            "回复中没有可评审的内容。",
        )),
    }
}

/// `json` is the request that opened it.
pub fn close(
    engine: &mut Engine,
    json: &str,
    pending: Pending,
    duration_ms: u32,
) -> Answer<Option<Worded<Decision>>> {
    let request = Request::parse(json)?;
    let language = request.language;
    let mut supervisor = Supervisor::default();
    supervisor.conclude(
        engine.settings(),
        pending,
        Completion {
            duration_ms,
            ..Completion::default()
        },
    );
    let verdict = supervisor.take_decisions().pop();
    // An answer from the model that is in force shows that the judge works again.
    let drafted = settings::drafted(
        &engine.store,
        &request.input::<TrialRequest>()?.changes,
        language,
    )?;
    let has_answered = |verdict: &&Decision| verdict.reason != JudgeReason::Unavailable.into();
    if drafted.judge.model == engine.settings().judge.model
        && let Some(verdict) = verdict.as_ref().filter(has_answered)
    {
        engine.observe_fault(verdict);
    }
    Ok(verdict.map(|verdict| Worded::new(verdict, language)))
}
