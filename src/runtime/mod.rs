//! The files, the clock and stderr, so that the supervisor needs none of them.

pub mod conversation;
pub mod engine;
pub mod files;
mod pauses;
