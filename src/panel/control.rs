//! A conversation's header: a pending gate or a pause, the buttons for them, and what is used of the limits.
//!
//! The shim finds the conversation, or opens one that has no agent yet.

use serde::{Deserialize, Serialize};

use super::{Answer, Polled, Refusal, RefusalKind, Request};
use crate::decision::{Guard, Mode};
use crate::guards::limits::Use;
use crate::runtime::conversation::Conversation;
use crate::runtime::engine::Engine;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct ControlRequest {
    #[expect(dead_code, reason = "the shim reads it")]
    session: String,
    cursor: Option<String>,
    /// What to do first, as it would follow `/backstop`.
    #[cfg_attr(test, ts(type = r#""off" | "on" | "unlock""#, optional))]
    command: Option<String>,
    /// The user has just opened the conversation in this page, or come back to it.
    is_in_use: Option<bool>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "state", rename_all = "kebab-case")]
enum State {
    Watching,
    /// The gate may deny calls.
    GateShut,
    /// In this conversation, or in one above it.
    Paused {
        session: String,
    },
    /// In the settings.
    Off,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Control {
    #[serde(flatten)]
    state: State,
    /// Why the pause, or its end, could not be stored.
    fault: Option<String>,
    /// None while no limit applies.
    uses: Vec<Use>,
}

pub fn control(
    engine: &mut Engine,
    conversation: &mut Conversation,
    json: &str,
) -> Answer<Polled<Control>> {
    let request = Request::parse(json)?;
    let ControlRequest {
        cursor,
        command,
        is_in_use,
        ..
    } = request.input()?;
    if is_in_use == Some(true) {
        engine.ui_language = Some(request.language);
        conversation.page_language = Some(request.language);
    }
    // A stored conversation gets its agent, and so its `Conversation`, only with the next message.
    conversation.page_language.get_or_insert(request.language);
    engine.catch_up();
    if let Some(command) = command {
        conversation
            .command(engine, &command)
            .map_err(|message| Refusal::new(RefusalKind::Request, message))?;
    }
    let settings = engine.settings();
    let state = match conversation.paused_in(engine).cloned() {
        _ if !settings.enabled => State::Off,
        Some(session) => State::Paused { session },
        None if conversation.supervisor.screens() && settings.mode(Guard::Gate) == Mode::On => {
            State::GateShut
        }
        None => State::Watching,
    };
    let uses = match state {
        State::Watching | State::GateShut => conversation.usage().uses(settings).into(),
        State::Paused { .. } | State::Off => Vec::new(),
    };
    let fault = conversation.pause_fault(engine, request.language);
    Ok(Polled::whole(Control { state, fault, uses }, cursor))
}
