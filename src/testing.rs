//! What the unit tests share.

use std::path::Path;
use std::{env, fs};

use proptest::test_runner::{Config, RngSeed};

use crate::model::{Answer, Failure, Finish, Route};
use crate::side_call::effort::{ModelInfo, RefusedEfforts};
use crate::side_call::{Prompt, SideCall, Task};

/// A quick property run that tries the same inputs every time.
pub fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(0x0BAC_5709),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Checks what follows `mark` in one of the project's files or, with `UPDATE_DOCS`, writes it.
pub fn expect_generated(file: &str, mark: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (by_hand, found) = text.split_once(mark).unwrap();
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, [by_hand, mark, generated].concat()).unwrap();
    } else {
        assert_eq!(found, generated, "run `UPDATE_DOCS=1 cargo test`");
    }
}

pub fn route() -> Route {
    Route {
        provider: "mock".into(),
        model: "chat".into(),
    }
}

/// A model that lists these efforts.
pub fn listing(efforts: &[&str]) -> ModelInfo {
    ModelInfo {
        efforts: efforts.iter().map(|&effort| effort.into()).collect(),
        max_tokens: None,
    }
}

/// A side call that wrote `text` and ended with `finish`.
pub fn answered(text: &str, finish: Finish) -> Answer {
    Answer {
        text: text.into(),
        finish,
        ..Answer::default()
    }
}

/// A side call that failed before it wrote anything.
pub fn failed(code: &str, status: Option<u32>, message: &str) -> Answer {
    Answer {
        failure: Some(Failure {
            code: code.into(),
            message: message.into(),
            status,
            retry_after_ms: None,
        }),
        ..answered("", Finish::Error)
    }
}

/// Plays `answers`, which must be exactly as many as `task` asks for. Gives each prompt with its effort.
pub fn play_side_call<T: Task>(task: T, answers: &[Answer]) -> (T, Vec<(Prompt, Option<String>)>) {
    let (info, mut refused) = (listing(&["high", "low", "off"]), RefusedEfforts::default());
    let (mut call, mut prompts) = (SideCall::new(task, Some(route()), 1), Vec::new());
    while let Some(prompt) = call.next_prompt(&info, &refused) {
        let answer = &answers[prompts.len()];
        prompts.push((prompt, call.cost.effort.clone()));
        call.read(answer, &mut refused);
    }
    assert_eq!(prompts.len(), answers.len(), "{answers:?}");
    (call.task, prompts)
}
