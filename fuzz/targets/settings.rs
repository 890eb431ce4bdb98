//! A `settings.json`: what is valid of it applies and can be stored, and the rest has a reason in both languages.
#![no_main]

use dsh_backstop::language::Language;
use dsh_backstop::settings::parsed::ParsedSettings;
use dsh_backstop::settings::{Settings, document};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let defaults = Settings::default();
    let issues = match ParsedSettings::of_file(text) {
        Ok(parsed) => {
            let parsed = parsed.without_paths(&defaults);
            let (values, issues) = (parsed.over(Default::default()), parsed.issues);
            assert_eq!(defaults.overridden(&values).audit_file, defaults.audit_file);
            let stored = ParsedSettings::of_file(&document::fresh(&values)).unwrap();
            assert_eq!(stored.faultless(), Ok(values));
            issues
        }
        Err(issue) => vec![issue],
    };
    for issue in issues {
        assert_ne!(issue.describe(Language::En), issue.describe(Language::Zh));
    }
});
