//! A criteria file, which must always give the judge something to score.
#![no_main]

use dsh_backstop::guards::judge::{criteria::Rubric, prompt::Case, scoring::Scoring};
use dsh_backstop::language::Language;

libfuzzer_sys::fuzz_target!(|file: &str| {
    let criteria = |file: &str| {
        let rubric = Rubric::choose(&Default::default(), Some(file), Language::En);
        Scoring::new(Case::default(), rubric, 80, Language::En)
            .verdict()
            .scores
    };
    let found = criteria(file);
    assert!(!found.is_empty() && found.iter().all(|criterion| !criterion.id.is_empty()));
    if !file.contains('\r') {
        assert_eq!(criteria(&file.replace('\n', "\r\n")).len(), found.len());
    }
});
