//! The record of decisions.

pub mod file;
pub mod record;
