//! The running total of evidence that one rule has for a loop.

/// Repeated letters at which a rule reports a loop.
pub const ALARM: f32 = 500.0;
/// A total stops here, so that it is soon gone once the text says something new.
const MOST: f32 = 2.0 * ALARM;

#[derive(Debug, Default)]
pub struct Evidence {
    pub letters: f32,
    /// Code points since the text last said something new while the total was zero.
    pub run: u64,
}

/// What one line means to one rule.
#[derive(Clone, Copy, Debug)]
pub struct Finding {
    /// Letters of evidence to add, or to take away.
    pub change: f32,
    pub has_news: bool,
}

impl Evidence {
    /// A `held` line cannot bring the evidence to the alarm.
    pub fn add(&mut self, finding: Finding, code_points: u64, held: bool) {
        let most = if held {
            self.letters.max(ALARM * 0.75)
        } else {
            MOST
        };
        self.letters = (self.letters + finding.change).min(most).max(0.0);
        self.run = if self.letters == 0.0 && finding.has_news {
            0
        } else {
            self.run + code_points
        };
    }

    /// Whether an alarm may be near, and has not come yet.
    pub fn nears_alarm(&self) -> bool {
        self.is_mounting() && self.letters < ALARM
    }

    /// Whether there is enough that an alarm may be near.
    pub fn is_mounting(&self) -> bool {
        self.letters >= ALARM / 8.0
    }
}
