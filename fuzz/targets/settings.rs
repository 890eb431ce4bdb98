//! A `settings.json`, which either applies or is refused with a reason in both languages.
#![no_main]

use dsh_backstop::language::Language;
use dsh_backstop::settings::Settings;
use dsh_backstop::settings::layers::{overrides_of, parse_document};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let overrides = parse_document(text).and_then(overrides_of);
    match overrides.and_then(|overrides| Settings::default().overridden(&overrides)) {
        Ok(settings) => {
            assert_eq!(settings.audit_file, Settings::default().audit_file);
            let saved = serde_json::to_value(&settings).unwrap();
            assert_eq!(Settings::from_config(&saved), Ok(settings));
        }
        Err(issues) => {
            assert!(!issues.is_empty());
            for issue in issues {
                assert_ne!(issue.describe(Language::En), issue.describe(Language::Zh));
            }
        }
    }
});
