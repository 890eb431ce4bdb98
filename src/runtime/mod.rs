//! The files, the clock and stderr, so that the supervisor needs none of them.

pub mod advice;
pub mod conversation;
mod disk;
pub mod engine;
mod family;
mod pauses;
mod side_call_fault;
