//! What a judge may answer, a call for each NUL-separated part, under every finish.
#![no_main]

use dsh_backstop::effort::{ModelInfo, RefusedEfforts};
use dsh_backstop::judge::verdict::Outcome;
use dsh_backstop::judge::{criteria::Rubric, hearing::Hearing, prompt::Case};
use dsh_backstop::language::Language;
use dsh_backstop::model::{Answer, Finish, Route};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let route = Route {
        provider: "p".into(),
        model: "m".into(),
    };
    let rubric = Rubric::choose(&[], None, &[], Language::En);
    for finish in [Finish::Stop, Finish::MaxTokens, Finish::Error] {
        let mut parts = input.split('\0');
        let mut part = || parts.next().unwrap_or_default().to_owned();
        let answers = [(); 2].map(|()| Answer {
            text: part(),
            reasoning: part(),
            finish,
            ..Answer::default()
        });
        let case = Case {
            earlier: None,
            question: "Why?".into(),
            reply: part(),
            tools: Vec::new(),
        };
        let mut hearing = Hearing::new(case, rubric.clone(), 80, Language::En);
        let refused = &mut RefusedEfforts::default();
        for answer in &answers {
            hearing.hear(answer, &route, refused);
        }
        assert!(
            hearing
                .request(&route, &ModelInfo::default(), refused)
                .is_none()
        );

        let verdict = hearing.verdict();
        let scores = || {
            verdict
                .scores
                .iter()
                .filter_map(|criterion| criterion.score)
        };
        assert!(verdict.total <= Some(100) && scores().all(|score| score <= 10));
        assert!(verdict.outcome != Outcome::Pass || scores().all(|score| score >= 6));
        assert!(verdict.rework(Language::Zh).chars().count() < 5_000);
    }
});
