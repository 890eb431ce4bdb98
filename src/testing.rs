//! What the unit tests share.

use proptest::test_runner::{Config, RngSeed};

/// A quick property run that tries the same inputs every time.
pub fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(0x0BAC_5709),
        failure_persistence: None,
        ..Config::default()
    }
}
