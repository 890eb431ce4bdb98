//! dsh's session logs, of every version, as events.
//!
//! `find` lists the files. Each then goes through `pieces` (frames), `span` (lines) and `batch` (events).

pub mod act;
pub mod batch;
pub mod event;
pub mod fault;
pub mod find;
pub mod header;
pub mod limits;
pub mod output;
pub mod pieces;
mod shapes;
mod skim;
pub mod span;
pub mod store;
