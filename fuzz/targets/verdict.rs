//! What a judge may answer, a call for each NUL-separated part, under every finish.
#![no_main]

use dsh_backstop::decision::JudgeReason;
use dsh_backstop::guards::judge::{criteria::Rubric, prompt::Case, scoring::Scoring};
use dsh_backstop::language::Language;
use dsh_backstop::model::{Answer, Finish};
use dsh_backstop::side_call::Task;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let rubric = Rubric::choose(&Default::default(), None, Language::En);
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
        let mut scoring = Scoring::new(case, rubric.clone(), 80, Language::En);
        for answer in &answers {
            if scoring.prompt().is_some() {
                scoring.read(answer);
            }
        }
        assert!(scoring.prompt().is_none());

        let verdict = scoring.verdict();
        let scores = || {
            verdict
                .scores
                .iter()
                .filter_map(|criterion| criterion.score)
        };
        assert!(verdict.total <= Some(100) && scores().all(|score| score <= 10));
        assert!(verdict.reason != JudgeReason::Pass || scores().all(|score| score >= 6));
        assert!(verdict.rework(Language::Zh).chars().count() < 5_000);
    }
});
