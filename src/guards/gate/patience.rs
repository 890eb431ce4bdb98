//! Counting the steps that run into the gate, so that a model that ignores it does not go on for ever.

/// Steps in which every call was denied.
const FUTILE_STEPS: u32 = 6;
/// Steps with any denial at all, so that a read beside each denied call is no way round.
const DENIED_STEPS: u32 = 24;

#[derive(Default)]
pub struct Patience {
    futile: u32,
    denied: u32,
}

impl Patience {
    /// Counts a step with a denial. Gives the number of steps that used the patience up, if they have.
    pub fn spend(&mut self, ran_another_call: bool) -> Option<u32> {
        self.futile += u32::from(!ran_another_call);
        self.denied += 1;
        if self.futile >= FUTILE_STEPS {
            Some(self.futile)
        } else {
            (self.denied >= DENIED_STEPS).then_some(self.denied)
        }
    }
}
