//! The running case that one rule makes against the stream, and the bar that it must clear.

/// Repeated letters at which a first attempt is cut.
const ALARM: f32 = 500.0;
/// Each earlier cut multiplies the alarm by this...
const RAISE: f32 = 5.0;
/// ...but repetition that has run for this many code points is always cut.
const CEILING: u64 = 20_000;

#[derive(Debug, Default)]
pub struct Evidence {
    letters: f32,
    /// Code points since the text last said something new with nothing against it.
    run: u64,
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
            f32::MAX
        };
        self.letters = (self.letters + finding.change).min(most).max(0.0);
        self.run = if self.letters == 0.0 && finding.has_news {
            0
        } else {
            self.run + code_points
        };
    }

    /// Whether there is enough to make closer checks worth their time.
    pub fn is_mounting(&self) -> bool {
        self.letters >= ALARM / 8.0
    }

    /// How far the repetition has run, if that is too far after `cuts` earlier cuts.
    pub fn verdict(&self, cuts: u32) -> Option<u64> {
        let loops = self.letters >= ALARM
            && (self.run >= CEILING || self.letters >= ALARM * RAISE.powf(cuts as f32));
        loops.then_some(self.run)
    }
}
