//! The rescue: a turn that ends with nothing said or done gets one more step.

pub mod confirmation;
pub mod leak;
pub mod unfinished;
