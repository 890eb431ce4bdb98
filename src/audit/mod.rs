//! The record of decisions.

mod archives;
pub mod file;
pub mod history;
pub mod index;
pub mod recent;
pub mod record;
pub mod sequel;
pub mod stats;
pub mod summary;
#[cfg(windows)]
mod waiting;
