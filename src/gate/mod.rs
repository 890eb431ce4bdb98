//! The gate: stops an agent that keeps attacking one problem the same way.

pub mod call;
mod digest;
pub mod observation;
pub mod stuck;
