//! The decision core of Backstop.
//!
//! The supervisor and its guards are deterministic: they do no I/O and read no clock. Events go in
//! and instructions come out, so a live conversation and a replayed log get the same decisions.
//! `docs/maintainers/architecture.md` says what each module is for.

#[macro_use]
pub mod decision;

pub mod audit;
#[cfg(not(test))]
pub mod binding;
pub mod cli;
pub mod files;
pub mod guards;
pub mod hooks;
pub mod language;
pub mod markdown;
pub mod model;
mod numerals;
pub mod panel;
mod pattern;
pub mod repetition;
pub mod replay;
pub mod runtime;
mod safe_text;
pub mod settings;
pub mod side_call;
pub mod supervisor;
#[cfg(test)]
mod testing;
mod text;
mod think_tags;
pub mod tools;
