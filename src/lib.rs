//! The decision core of Backstop.
//!
//! The supervisor and its guards are deterministic: they do no I/O and read no clock. Events go in
//! and instructions come out, so a live conversation and a replayed log get the same decisions.

pub mod audit;
#[cfg(not(test))]
pub mod binding;
pub mod breaker;
pub mod effort;
pub mod engine;
mod exhibit;
pub mod files;
pub mod gate;
pub mod guard;
pub mod judge;
pub mod language;
pub mod model;
pub mod panel;
pub mod replay;
pub mod rescue;
pub mod settings;
pub mod supervisor;
#[cfg(test)]
mod testing;
pub mod text;
mod thought;
