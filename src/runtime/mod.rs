//! The files, the clock and stderr, so that the supervisor needs none of them.

pub mod conversation;
mod disk;
pub mod engine;
mod pauses;
mod side_call_fault;
