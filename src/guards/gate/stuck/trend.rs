//! Telling a measure that moves steadily from a number that wanders.

use crate::tools::observation::measures::Measure;
use crate::tools::observation::signature::Signature;

/// What the numbers of a failure did since it was last seen. The best of them counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Movement {
    /// None has got further than it had been before.
    None,
    /// One has moved for the first time. The next sighting will tell whether it keeps going.
    First,
    /// One has gone further in the direction that it last took.
    Steady,
}

/// How far one measure has been in either direction.
#[derive(Clone, Copy, Debug)]
struct Range {
    name: u64,
    low: f64,
    high: f64,
    /// Whether it last left the range upwards, if it has left it.
    rose: Option<bool>,
}

#[derive(Debug, Default)]
pub struct Trend {
    ranges: Vec<Range>,
    failing: u64,
}

impl Trend {
    pub fn record(&mut self, failure: &Signature) -> Movement {
        let (ranges, moves): (Vec<_>, Vec<_>) = failure
            .measures
            .iter()
            .map(|measure| self.follow(measure))
            .unzip();
        self.ranges = ranges;
        let is_worse = failure.failing > std::mem::replace(&mut self.failing, failure.failing);
        let best = moves.into_iter().max().filter(|_| !is_worse);
        best.unwrap_or(Movement::None)
    }

    fn follow(&self, measure: &Measure) -> (Range, Movement) {
        // Where there is a limit, the measure is the distance to it, and only less is better.
        let value = measure
            .against
            .map_or(measure.value, |limit| (measure.value - limit).abs());
        let known = self.ranges.iter().find(|range| range.name == measure.name);
        let mut range = known.copied().unwrap_or(Range {
            name: measure.name,
            low: value,
            high: value,
            rose: None,
        });
        let rose = value > range.high;
        if !rose && value >= range.low {
            return (range, Movement::None);
        }
        (range.low, range.high) = (range.low.min(value), range.high.max(value));
        let movement = match range.rose.replace(rose) {
            _ if rose && measure.against.is_some() => Movement::None,
            None => Movement::First,
            Some(before) if before == rose => Movement::Steady,
            Some(_) => Movement::None,
        };
        (range, movement)
    }
}
