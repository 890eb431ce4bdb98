//! A guard's mode, which the settings store as two switches.

use super::Settings;
use crate::decision::{Guard, Mode};

/// A guard's `enabled` and `dryRun`, borrowed in the way that is given.
macro_rules! switches {
    ($guard:expr, $($borrowed:tt)+) => {
        match $guard {
            Guard::Gate => ($($borrowed)+.gate.enabled, $($borrowed)+.gate.dry_run),
            Guard::Breaker => ($($borrowed)+.breaker.enabled, $($borrowed)+.breaker.dry_run),
            Guard::Rescue => ($($borrowed)+.rescue.enabled, $($borrowed)+.rescue.dry_run),
            Guard::Judge => ($($borrowed)+.judge.enabled, $($borrowed)+.judge.dry_run),
        }
    };
}

impl Settings {
    pub fn mode(&self, guard: Guard) -> Mode {
        let (enabled, dry_run) = switches!(guard, self);
        match (self.enabled && enabled, dry_run) {
            (false, _) => Mode::Off,
            (true, true) => Mode::DryRun,
            (true, false) => Mode::On,
        }
    }

    /// Leaves the switch for all of Backstop as it is.
    pub fn set_mode(&mut self, guard: Guard, mode: Mode) {
        let (enabled, dry_run) = switches!(guard, &mut self);
        (*enabled, *dry_run) = (mode != Mode::Off, mode == Mode::DryRun);
    }
}
