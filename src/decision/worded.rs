//! Enums whose variants have a fixed word for files, and a wording for people in both languages.

/// Declares such an enum from one list. The fixed word is the variant's name in kebab case.
macro_rules! worded {
    ($(#[$meta:meta])* pub enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = ($en:literal, $zh:literal),)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = "kebab-case")]
        pub enum $name {
            $($(#[$variant_meta])* $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn describe(self, language: $crate::language::Language) -> &'static str {
                match self {
                    $(Self::$variant => language.pick($en, $zh),)*
                }
            }
        }
    };
}
