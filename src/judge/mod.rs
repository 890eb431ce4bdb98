//! The judge: a second model scores the reply, and a failing one goes back.

pub mod criteria;
mod criteria_file;
pub mod hearing;
pub mod prompt;
mod reading;
mod scores;
pub mod verdict;
