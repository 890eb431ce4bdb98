//! How often a guard has stepped in without the work getting going again.

/// This many steps that run a tool show that the last intervention worked.
const RENEWING_STEPS: u32 = 5;

#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    used: u32,
    good_steps: u32,
}

impl Budget {
    pub fn used(self) -> u32 {
        self.used
    }

    pub fn spend(&mut self) {
        (self.used, self.good_steps) = (self.used + 1, 0);
    }

    pub fn note_good_step(&mut self) {
        self.good_steps += 1;
        if self.good_steps == RENEWING_STEPS {
            *self = Self::default();
        }
    }
}
