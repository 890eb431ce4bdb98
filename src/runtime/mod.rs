//! The files, the clock and stderr, so that the supervisor needs none of them.

pub mod conversation;
mod disk;
pub mod engine;
pub mod files;
mod judge_fault;
pub mod lock;
mod pauses;
pub mod replacement;
pub mod sharing;
